/* The rules, one for each kind of finding. clrig and the layer share their table, rules.def. */
#ifndef PROTOCOL_RULE_H
#define PROTOCOL_RULE_H

enum rule {
	RULE_UNKNOWN, /* a kind that a later version wrote */
#define RULE(id, ...) RULE_##id,
#include "testbench/protocol/rules.def"
#undef RULE
	N_RULES
};

enum rule_class {
	CLASS_SYMPTOM,	 /* what a caller can see, which does not say why */
	CLASS_VIOLATION, /* a defect at a known line, whether or not it did harm in this run */
	CLASS_EVIDENCE,	 /* no defect in itself, and shown only beside a failure */
	CLASS_VECTOR,	 /* about a vector rather than the code under test */
	CLASS_TROUBLE,	 /* bad input, or the machine's fault */
};

enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING
};

enum blame {
	BLAME_UNKNOWN,
	BLAME_HOST,
	BLAME_DRIVER,
	BLAME_FIRMWARE,
	BLAME_DEVICE
};

/* What a symptom is, or what a violation can lead to. */
enum harm {
	HARM_NONE = 0,
	HARM_RESULT = 1 << 0, /* wrong data, or a wrong status */
	HARM_CRASH = 1 << 1,
	HARM_HANG = 1 << 2,
	HARM_CORRUPTION =
		1 << 3, /* of the heap or the runtime, so the process is not to be reused */

	HARM_DATA = HARM_RESULT | HARM_CRASH,
	HARM_MEMORY = HARM_DATA | HARM_CORRUPTION,
	HARM_ANY = HARM_DATA | HARM_HANG,
};

/* A finding starts with its rule's severity and blame, and may be given others. */
struct rule_info {
	const char *name; /* the `kind` in reports */
	enum rule_class class;
	enum severity severity;
	enum blame blame;
	enum harm harm;
	/* NULL where it depends on the case. A symptom's is for a driver, if nothing says more. */
	const char *hint;
};

const struct rule_info *rule_get(enum rule rule);
const char *rule_name(enum rule rule);

/* RULE_UNKNOWN for NULL, and for any name that is not in the table. */
enum rule rule_find(const char *name);

#endif
