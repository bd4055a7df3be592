/* The sources and options that a program was made of, in a form that outlasts its objects. */
#ifndef SIMULATE_RECIPE_H
#define SIMULATE_RECIPE_H

#include "testbench/layer/core/program-object.h"
#include "testbench/protocol/sim-control.h"

struct recipe_text {
	char *text;
	char *label;	 /* a source's options, or a header's name */
	char *directory; /* a source's: where it was built */
	uint32_t stack;	 /* of the call that gave the text; or 0 */
	char *path;	 /* of the file that has the text, if that is known */
};

/* Each source follows its own headers. */
struct recipe {
	struct recipe_text *texts;
	size_t count;
};

static inline bool recipe_text_is_header(const struct recipe_text *text)
{
	return !text->directory;
}

void recipe_add_header(struct recipe *recipe, const char *text, const char *name, uint32_t stack);

/* As built in the working directory, unless @p directory says otherwise. */
void recipe_add_source(struct recipe *recipe, const char *text, const char *options,
		       const char *directory, uint32_t stack);

void recipe_add_all(struct recipe *recipe, const struct recipe *more);
void recipe_add_described(struct recipe *recipe, const struct sim_recipe *described);
void recipe_clear(struct recipe *recipe);

uint64_t recipe_digest(const struct recipe *recipe);

/* Release the bytes with free(). */
char *recipe_pack(const struct recipe *recipe, size_t *size);

/* A NUL must follow the bytes. What is not whole adds nothing. */
void recipe_unpack(struct recipe *recipe, const char *bytes, size_t size, uint32_t stack);

#endif
