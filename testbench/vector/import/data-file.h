/* The formats of the files that hold arrays. A file's extension says which it is in. */
#ifndef IMPORT_DATA_FILE_H
#define IMPORT_DATA_FILE_H

#include "testbench/vector/vector.h"

/* The separator that goes with a file of numbers as text; 0 for any other file. */
char data_file_get_separator(const char *path);

/*
 * Whether bytes that would be taken as they are for elements of @p type are plainly something else.
 * @return NULL, or what they are and how to have them read, to follow the file's name
 */
const char *data_file_check_raw(const char *path, const void *data, size_t size,
				const struct type *type);

/*
 * Whether the file holds numbers in the format of its extension, however many and of whatever type.
 */
bool data_file_holds_numbers(const char *path, const struct type *type);

#endif
