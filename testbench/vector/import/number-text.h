/* Numbers in text, as people and spreadsheets save them: .txt and .csv. */
#ifndef IMPORT_NUMBER_TEXT_H
#define IMPORT_NUMBER_TEXT_H

#include "testbench/vector/vector.h"

/*
 * Parses @p size bytes as elements of array->type and fills in the rest of @p array; equal rows
 * give it a shape. A count of CLRIG_NONE says that the caller cannot check the count, so text that
 * could give two counts is refused. @return 0, or -1 with *error as "name:line: cause".
 */
int number_text_parse(const char *name, const char *text, size_t size, struct array *array,
		      char **error);

#endif
