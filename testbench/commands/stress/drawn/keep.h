/*
 * --keep: the plain vectors that a search leaves in a folder. A later search starts from them, and
 * replaces them, so the set stays small and loses nothing that it reached. A file is the search's
 * own only while the digest in its first line holds, and no other is ever replaced or removed.
 */
#ifndef DRAWN_KEEP_H
#define DRAWN_KEEP_H

#include "testbench/commands/stress/drawn/oracle.h"
#include "testbench/commands/stress/drawn/recipe.h"

/* One drawn vector's files. */
struct kept {
	const char *folder;
	char *stem;   /* of their paths */
	char *source; /* the drawn vector's file, as seen from the folder */
	uint64_t identity;
	char **paths; /* of those that are there, and its own */
	size_t n_paths;
	struct recipe *recipes; /* that they were made from */
	size_t n_recipes;
};

/*
 * Makes @p folder, and finds the files there. @p name is safe for a file. Release the result with
 * kept_clear() either way. @return 0, or -1 with *error
 */
int kept_open(struct kept *kept, const char *folder, const char *file, const char *name,
	      char **error);
void kept_clear(struct kept *kept);

/* Puts the first @p count of the pool's recipes in their place. @return 0, or -1 with @p error */
int kept_replace(struct kept *kept, const struct recipe_pool *pool, size_t count,
		 struct oracle *oracle, struct model_error *error);

#endif
