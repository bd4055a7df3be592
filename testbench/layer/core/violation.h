/* How any client reports a finding. clrig adds the files and lines: see finding/finding.h. */
#ifndef CORE_VIOLATION_H
#define CORE_VIOLATION_H

#include "testbench/layer/core/api-call.h"
#include "testbench/protocol/violation-format.h"

#define VIOLATION_MAX_SIDES 8

struct side {
	const char *label; /* what happened there: "released", "clEnqueueReadBuffer" */
	uint32_t thread, stack;
};

struct violation {
	enum rule rule;
	enum violation_level level; /* to make it milder than its rule's severity */
	const char *hint;	    /* in place of its rule's; may be NULL */
	const char *subject;	    /* tells apart causes that share a line; may be NULL */
	bool once; /* the kind and subject alone name the cause, whatever the lines */
	/* How many things it counts, or 0. clrig adds them up by cause, and ends the message so. */
	size_t amount;
	/* The first is the line that the user should look at. They end at one with no label. */
	struct side sides[VIOLATION_MAX_SIDES];
	/* The account favours calls on this object, then those of the sides' threads. */
	const struct object *object;

	const void *lock; /* in place of an object */
	cl_int status;	  /* of a call that OpenCL refused */
	bool is_argument; /* the object was used as a kernel's argument */
	struct violation_memory memory;

	const char *kernel;   /* the simulator found it in this one; or NULL */
	int kernel_argument;  /* the subject's index, or -1 */
	bool may_be_hosts;    /* the kernel may be right, and what it was given wrong */
	const char *type;     /* a struct of the kernel's, to look for among the host's; or NULL */
	violation_sink *sink; /* takes it in place of the journal, repeats too; or NULL */
	void *sink_context;
};

/*
 * Writes a finding with a one-line message, and an account of the calls that led there if the
 * monitor is on. Within a scenario, one with the same kind, level, subject and stacks as an earlier
 * one is dropped. It does not unlock.
 */
__attribute__((format(printf, 2, 3))) void violation_report(const struct violation *violation,
							    const char *format, ...);

/* The side for a call that is under way, labelled with its name. */
struct side side_of_call(struct call *call);
struct side side_of_command(const struct command *command);
struct side side_of_creation(const struct object *object);

/* The same side under another label, unless it has none and so is absent. */
struct side side_labelled(struct side side, const char *label);

/* Says, once a process, that something went unchecked. @p sentence must be a constant. */
void violation_unchecked(const char *sentence);

/* Tags later findings with @p scenario, and lets earlier ones be reported again. */
void violation_begin_scenario(uint64_t scenario);

/* A call into the driver begins. A symptom is grouped only with the violations of its request. */
void violation_begin_request(void);

/* @p observer is called for each error or warning that is written. */
typedef void violation_observer(const struct violation *violation, size_t n_sides);
void violation_set_observer(violation_observer *observer);

/* How many findings of that level the scenario has had. */
size_t violation_count(enum violation_level level);

#endif
