/* Writing numbers as text. */
#ifndef IMPORT_NUMBER_WRITE_H
#define IMPORT_NUMBER_WRITE_H

#include "testbench/vector/vector.h"

/*
 * The text of @p array, with a line for each row of its shape or else for each element.
 * @param old NULL, or the text of earlier values. Its titles, header, comments, separator and line
 *        ends are kept, and so is all of its layout if it has as many numbers.
 * @return the text; release it with free().
 */
char *number_text_write(const struct array *array, char separator, const char *old, size_t *size);

#endif
