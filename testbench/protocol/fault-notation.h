/* Faults in words: the keys that vectors and --fault share, and sentences for reports. */
#ifndef PROTOCOL_FAULT_NOTATION_H
#define PROTOCOL_FAULT_NOTATION_H

#include "testbench/protocol/fault-control.h"

#include <jansson.h>

#define FAULT_KEYS "call nth|occurrence times error terminate busy firmware"

/*
 * Reads an object whose values are strings. Besides FAULT_KEYS it may have `point` and `argument`.
 * @return -1, with the cause and the key at fault (or NULL), if it is not a legal fault.
 */
int fault_from_keys(struct fault *fault, json_t *keys, const char **bad_key, char **error);

/* The inverse, without what goes without saying. Numbers are integers here. */
json_t *fault_to_keys(const struct fault *fault);

/* "call=clFinish,error=CL_OUT_OF_RESOURCES+busy=3". Release it with free(). */
char *fault_plan_format(const struct fault_plan *plan);
int fault_plan_parse(struct fault_plan *plan, const char *text, char **error);

/* Reads KERNEL:INDEX. */
int fault_plan_set_status_arg(struct fault_plan *plan, const char *text, char **error);

/* A clause, such as "clFinish fails with CL_OUT_OF_RESOURCES". Release it with free(). */
char *fault_describe(const struct fault *fault);

#endif
