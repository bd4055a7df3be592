/* A report's file. It replaces an earlier report, and nothing else. */
#ifndef REPORT_REPORT_FILE_H
#define REPORT_REPORT_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether writing @p path would destroy what clrig did not write as a report. */
bool report_file_holds_other_data(const char *path);

/* A pipe or a log cannot. */
bool report_file_can_be_rewritten(const char *path);

/* @return 0 or an errno, which is EEXIST if the file holds other data */
int report_file_write(const char *path, const char *text, size_t size);

#endif
