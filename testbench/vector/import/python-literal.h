/* The part of Python's literal syntax that .npy headers use. */
#ifndef IMPORT_PYTHON_LITERAL_H
#define IMPORT_PYTHON_LITERAL_H

#include <jansson.h>

/* Tuples and lists both become arrays. @return NULL unless all of @p text is one literal. */
json_t *python_literal_parse(const char *text);

#endif
