#include "config.h"

#include "driver/core/cache-key.h"

#include "util/source-key.h"

#include <stdlib.h>

bool core_cache_key_add(struct build_key *key, const struct clrig_program *program,
			const char *options)
{
	const char **names = calloc(program->n_parts + 1, sizeof(*names));
	struct source_key search = {.key = key, .header_names = names};
	const struct part *end = program->parts + program->n_parts;
	size_t n_names = 0;

	if (!names)
		return false;
	source_key_add_folder(&search, "."); /* PoCL searches it unasked */
	for (const struct part *part = program->parts; part < end; part++) {
		if (part->kind == PART_INCLUDE_DIR) {
			source_key_add_folder(&search, part->data);
		} else if (part->kind == PART_SOURCE) {
			source_key_add_options(&search, part->label);
		} else if (part->kind == PART_HEADER) {
			names[n_names++] = part->label;
			build_key_add_text(key, "name");
			build_key_add_text(key, part->label);
		} else {
			search.in_doubt = true; /* it is compiled already */
		}
	}
	source_key_add_options(&search, options);
	for (const struct part *part = program->parts; part < end && !search.in_doubt; part++)
		if (part->kind != PART_INCLUDE_DIR)
			source_key_add_text(&search, part->data);

	bool is_whole = source_key_finish(&search);

	free(names);
	return is_whole;
}
