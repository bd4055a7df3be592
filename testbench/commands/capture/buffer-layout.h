/*
 * Which buffers a candidate's vector has. Storage keeps its buffer from step to step, until
 * something that is no step changes it, such as a write from the host: it then starts anew as
 * another.
 */
#ifndef CAPTURE_BUFFER_LAYOUT_H
#define CAPTURE_BUFFER_LAYOUT_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/commands/capture/parameter-types.h"

struct place {
	const struct region_record *region; /* as it is first used */
	struct blob latest;
	bool written;	  /* some step may change it */
	bool is_writable; /* by its flags, in some launch */
	bool is_misused;  /* a launch changed it against its flags */
	char *name;
	const struct type *type; /* NULL if unknown; images have their own */
	bool mixed;		 /* kernels disagree on its type */
};

struct layout {
	struct place *places;
	size_t count;
	size_t **of_step; /* for each step, the place of each of its regions */
	size_t n_steps;
	json_t *names;
};

void layout_make(struct layout *layout, const struct candidate *candidate, struct types *types);
void layout_clear(struct layout *layout);

/* A name for a buffer that no other has, after argument @p index. Release it with free(). */
char *layout_claim_name(struct layout *layout, const struct captured_step *step, size_t index,
			const char *suffix);

bool region_changed(const struct region_record *region);
bool step_may_write(const struct captured_step *step, size_t region);

/* Whether a launch's argument is a sub-buffer that is less than its region. */
bool arg_is_view(const struct captured_step *step, const struct captured_arg *arg);

/* @p type, which may be NULL, or the nearest to it whose elements fill @p size bytes. */
const struct type *type_to_fill(const struct type *type, size_t size);

#endif
