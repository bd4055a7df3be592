/* Everything of the caller's that decides what a build gives. */
#ifndef CORE_CACHE_KEY_H
#define CORE_CACHE_KEY_H

#include "driver/core/program.h"
#include "util/build-store.h"

/*
 * Adds the program's texts and options, and every file that they may include.
 * @return false if that may not be all, as when a macro names a header.
 */
bool core_cache_key_add(struct build_key *key, const struct clrig_program *program,
			const char *options);

#endif
