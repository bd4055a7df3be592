/* Built programs, so that vectors with the same one share a build. */
#ifndef WORKER_PROGRAM_CACHE_H
#define WORKER_PROGRAM_CACHE_H

#include "testbench/vector/vector.h"

struct programs;

struct built {
	struct clrig_program
		*program; /* holds the log after a failed build; NULL if memory ran out */
	int status;
	bool is_stand_in; /* only the simulator has the kernels' bodies */
};

/*
 * Compilers look for headers in the working directory, PoCL's before any other place. So the
 * process moves to an empty folder below @p scratch for each build, and no other thread may use a
 * relative path meanwhile.
 */
struct programs *programs_new(const char *scratch);
void programs_free(struct programs *programs);

/* Builds the program, or finds that it has been; from any thread. */
const struct built *programs_get(struct programs *programs, struct clrig_device *device,
				 const struct vector_program *source);

/* The same, but it may give a stand-in: see stand-in-source.h. */
const struct built *programs_get_for_simulator(struct programs *programs,
					       struct clrig_device *device,
					       const struct vector_program *source);

/* Equal for the programs that share a build. Release it with free(). */
char *programs_name(const struct vector_program *source);

/* Whether the binary cache lacks the program, and would have it after a build. */
bool programs_is_cold(const struct programs *programs, struct clrig_device *device,
		      const struct vector_program *source);

/* Frees the programs that nobody has asked for since the last eviction. */
void programs_evict(struct programs *programs);

#endif
