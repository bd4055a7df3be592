/* A built-in's name and the types of its parameters, from its mangled name. */
#ifndef SIM_COMPILER_SIGNATURE_H
#define SIM_COMPILER_SIGNATURE_H

#include "testbench/sim/runtime/abi.h"

#include <stdbool.h>
#include <stddef.h>

#define MAX_PARAMETERS 8

struct signature {
	char name[80];
	struct abi_type types[MAX_PARAMETERS]; /* zeros past those that could be read */
};

/* A name that is not mangled is kept, less any leading underscores. */
struct signature signature_parse(const char *mangled);

/* Whether runtime/builtins.def lists it. */
bool signature_is_in_runtime(const struct signature *signature);

#endif
