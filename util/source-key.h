/*
 * Adds to a build's key its texts and options, and every file that they may include. It needs only
 * libc.
 */
#ifndef UTIL_SOURCE_KEY_H
#define UTIL_SOURCE_KEY_H

#include "util/build-store.h"

#include <stdbool.h>
#include <sys/types.h>

#define SOURCE_KEY_MAX_FOLDERS 64
#define SOURCE_KEY_MAX_HEADERS 256

/* A header's own includes depend on the folder through which it was reached. */
struct source_key_header {
	dev_t device, folder_device;
	ino_t file, folder;
};

/* Set the first three fields, and zero the rest. */
struct source_key {
	struct build_key *key;
	bool knows_all_folders;		 /* so a header that is in none of them raises no doubt */
	const char *const *header_names; /* of texts that come with the source; NULL ends them */

	bool has_includes;
	bool in_doubt;
	char *folders[SOURCE_KEY_MAX_FOLDERS];
	size_t n_folders;
	struct source_key_header seen[SOURCE_KEY_MAX_HEADERS];
	size_t n_seen;
};

/* Folders and options come before texts. @p options may be NULL. */
void source_key_add_folder(struct source_key *search, const char *path);
void source_key_add_options(struct source_key *search, const char *options);
void source_key_add_text(struct source_key *search, const char *text);

/* @return false if the key may not cover everything, as when a macro names a header */
bool source_key_finish(struct source_key *search);

#endif
