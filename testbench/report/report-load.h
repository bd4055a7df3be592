/* A JSON report, read back. */
#ifndef REPORT_REPORT_LOAD_H
#define REPORT_REPORT_LOAD_H

#include "testbench/report/report.h"

/*
 * Every verdict and total in the file must follow from its results, so one that is cut or edited
 * is refused. @p path "-" is standard input. @return NULL with "path: cause" in *error
 */
struct report *report_load(const char *path, char **error);

/* Whether @p path is a file with the report of one shard. */
bool report_file_is_shard(const char *path);

#endif
