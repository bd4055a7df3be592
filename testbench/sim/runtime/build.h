/*
 * From a program's source to kernels that sim_run() takes. This starts clrig-sim-compiler when it
 * has to, and keeps the results in clrig's cache. It links only libc, and any thread may call it.
 *
 * A program that cannot be simulated is still a sim_program: asking for a kernel gives the cause.
 */
#ifndef SIM_RUNTIME_BUILD_H
#define SIM_RUNTIME_BUILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

/* The cache's folder, where $CLRIG_CACHE is off so that libclrig builds from source. */
#define SIM_CACHE_VARIABLE "CLRIG_SIM_CACHE"

/* The compiler's path, if it is not the one that was installed with clrig. */
#define SIM_COMPILER_VARIABLE "CLRIG_SIM_COMPILER"

/* PoCL puts this before the names of built-ins, and so before a kernel that has such a name. */
#define POCL_RENAME_PREFIX "_cl_"

struct sim_kernel;
struct sim_program;

/* @return the compiler's path, whether or not it is there */
const char *compiler_get_path(void);

/* What the device says of itself. It decides which macros and built-ins a program sees. */
struct sim_dialect {
	const char *extensions;	  /* CL_DEVICE_EXTENSIONS, and the names of its OpenCL C features */
	unsigned int version;	  /* of the device, as in __OPENCL_VERSION__: 300 */
	unsigned int c_version;	  /* the highest OpenCL C that it has: 300 */
	size_t max_variable_size; /* CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE */
};

struct sim_header {
	const char *name, *text;
};

struct sim_source {
	const char *text;
	const char *options; /* or NULL */
	const struct sim_header *headers;
	size_t n_headers;
	const struct sim_dialect *dialect; /* or NULL, for all that the simulator can do */
	/* Unless NULL, these are searched in place of the working directory. NULL ends them. */
	const char *const *folders;
};

/*
 * For clBuildProgram and clCompileProgram: call it before the device's own build, which the
 * compiler then overlaps, and sim_program_settle() after. It copies what it needs.
 * @return NULL if memory ran out
 */
struct sim_program *sim_program_new(const struct sim_source *source);

/*
 * Waits until the compiler has read the files that the source includes, if it includes any. From
 * then on they may change or go, and so may the working directory.
 */
void sim_program_settle(struct sim_program *program);

/*
 * For clLinkProgram; a library is a program too. The parts may be released afterwards.
 * @return NULL if memory ran out
 */
struct sim_program *sim_program_link(struct sim_program *const *parts, size_t n_parts);

/* Starts to compile a kernel that is likely to be launched, and does not wait. */
void sim_program_prepare_kernel(struct sim_program *program, const char *name);

enum sim_variant {
	SIM_FOR_DEBUGGER = 1 << 0, /* it is not optimised, and traps at each error */
	SIM_TRACES_COMPARISONS = 1 << 1,
	SIM_HAS_MUTANTS = 1 << 2,
};

/*
 * The kernel belongs to the program, and asking again is cheap. @p variant is a set of sim_variant.
 * @return NULL, with one line in @p cause that lasts as long as the program
 */
struct sim_kernel *sim_program_get_kernel(struct sim_program *program, const char *name,
					  unsigned int variant, const char **cause);

/*
 * JSON about its kernels and files, as in sim/compiler/describe.h. It belongs to the program.
 * @return NULL, with a cause as above
 */
const char *sim_program_describe(struct sim_program *program, const char **cause);

/*
 * The map (protocol/coverage-format.h) of the source with this @p index among those that were
 * linked. It belongs to the program. @return false past the last, or if one does not compile
 */
bool sim_program_get_code_map(struct sim_program *program, size_t index, struct iovec *map);

/* Closes its kernels, and stops any work on it. */
void sim_program_free(struct sim_program *program);

#endif
