/* The line on a terminal that stands in for the report until it is written. See report.h. */
#ifndef REPORT_STATUS_LINE_H
#define REPORT_STATUS_LINE_H

#include <stdint.h>

/* The end of the line, if @p done steps have taken @p seconds. Release it with free(). */
char *status_line_estimate(double seconds, uint64_t done, uint64_t left);

void status_line_erase(void);

#endif
