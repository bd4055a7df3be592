/* A compiler's log, in the caller's terms. */
#ifndef CORE_LOG_H
#define CORE_LOG_H

#include "driver/core/include-options.h"

/* Copies @p log, where the name that the runtime made up gives way to "<source NUMBER>". */
void core_log_write(char *log, size_t source, const struct includes *includes, FILE *out);

#endif
