/* Whose code a frame is, which decides the frame that a finding names. */
#ifndef FINDING_OWNERSHIP_H
#define FINDING_OWNERSHIP_H

#include "testbench/finding/site.h"

/* The globs of --code, then NULL. They must last as long as the process. */
void ownership_set_code(const char *const *globs);
const char *const *ownership_get_code(void);

/* Whether frames were looked at, and none of them matched that glob. */
bool ownership_code_is_unused(size_t index);

/* @p path is of a program, a library or a script. */
enum site_owner ownership_of_module(const char *path);

/* Sets `owner` and `is_under_test`, from the other fields and the path of the site's module. */
void ownership_assign(struct site *site, const char *module_path);

#endif
