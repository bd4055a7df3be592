/* Cutting a YAML file into its documents, so that bad syntax in one leaves the others readable. */
#ifndef YAML_YAML_SPLIT_H
#define YAML_YAML_SPLIT_H

#include <stdbool.h>
#include <stddef.h>

struct document {
	const char *text;
	size_t size;
	int line;
	bool has_content; /* more than markers and comments */
};

/* @return the documents, which point into @p text. Release the array with free(). */
struct document *split_documents(const char *text, size_t *count);

#endif
