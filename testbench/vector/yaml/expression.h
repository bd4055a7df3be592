/* The integer arithmetic within ${...}. docs/vectors.md has its grammar and its limits. */
#ifndef YAML_EXPRESSION_H
#define YAML_EXPRESSION_H

#include <stddef.h>
#include <stdint.h>

/* The characters of NAME in ${NAME}, and those of a whole expression. */
#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
#define EXPRESSION_CHARACTERS VARIABLE_CHARACTERS "+*/%<>(), "

struct expression_names {
	/* The text that a name stands for, or NULL if there is no such name. */
	const char *(*find)(void *context, const char *name, size_t length);
	void *context;
};

/* @return 0, or -1 with *error, which is to follow the expression: "divides by zero" */
int expression_evaluate(const char *text, size_t length, struct expression_names names,
			int64_t *value, char **error);

#endif
