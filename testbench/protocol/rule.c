#include "config.h"

#include "testbench/protocol/rule.h"

#include <string.h>

static const struct rule_info rules[N_RULES] = {
	[RULE_UNKNOWN] = {"unknown", CLASS_SYMPTOM, SEVERITY_ERROR, BLAME_UNKNOWN, HARM_NONE, NULL},
#define RULE(id, name, class, severity, blame, harm, hint) \
	[RULE_##id] = {name, CLASS_##class, SEVERITY_##severity, BLAME_##blame, HARM_##harm, hint},
#include "testbench/protocol/rules.def"
#undef RULE
};

const struct rule_info *rule_get(enum rule rule)
{
	return &rules[rule < N_RULES ? rule : RULE_UNKNOWN];
}

const char *rule_name(enum rule rule)
{
	return rule_get(rule)->name;
}

enum rule rule_find(const char *name)
{
	for (enum rule rule = RULE_UNKNOWN; name && rule < N_RULES; rule++)
		if (strcmp(rules[rule].name, name) == 0)
			return rule;
	return RULE_UNKNOWN;
}
