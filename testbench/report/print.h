/* Printing text that came from files, compilers and drivers, whatever its bytes. */
#ifndef REPORT_PRINT_H
#define REPORT_PRINT_H

#include "testbench/finding/finding.h"

#include <stdio.h>

/*
 * @p text as one line of UTF-8 that is safe on a terminal and in XML: control characters other
 * than tabs are spelt out, as in "\x1b". Release it with free().
 */
char *printable(const char *text);

/* Prints printable(@p text). */
void print_text(FILE *out, const char *text);

/* Prints each line of @p text, which may be NULL, after @p prefix. */
void print_lines(FILE *out, const char *prefix, const char *text);

/* One line, after @p prefix: "file:line: error: kind (blame): message", as editors read it. */
void print_finding_headline(FILE *out, const char *prefix, const struct finding *finding);

/* The headline and all the rest. A detail is cut after @p max_lines, unless that is 0. */
void print_finding(FILE *out, const char *prefix, const struct finding *finding, size_t max_lines);

#endif
