/*
 * What a program's kernels take and do, as JSON:
 *
 *   files      the paths of the files that it includes
 *   types      a list, whose entries refer to earlier ones by index. Each has `size`, and one of:
 *                number, lanes    `number` is "signed", "unsigned" or "float"
 *                element, count   an array, with its dimensions multiplied
 *                members, name    a struct or a union; each member has `name`, `offset` and `type`
 *                pointer          true
 *              or none of these, for a bool or an opaque type
 *   kernels    by name, each with:
 *     parameters   each has `name`, `type` (of the value, or of what it points to; null for void),
 *                  `spelling`, `base_spelling`, `space`, `access`, `qualifiers`, and whether it
 *                  is surely `unused` or `only_read`
 *     functions    the program's own that it reaches
 *     calls        the built-ins that it reaches. Each has `name`, and `argument` if the first is a
 *                  constant or a variable: its value or its name
 *     local_arrays the extents of each variable in local memory that it uses
 *     required_group its reqd_work_group_size, or an empty list
 */
#ifndef SIM_COMPILER_DESCRIBE_H
#define SIM_COMPILER_DESCRIBE_H

#include "testbench/sim/runtime/message.h"

/* @return a message with a FIELD_RESULT */
struct message describe_program(const struct message *units);

#endif
