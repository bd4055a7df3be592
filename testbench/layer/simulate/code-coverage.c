/*
 * A record is written only when a launch has reached something new, so a long run adds nothing, and
 * a process that is killed loses at most its last launch.
 */
#include "config.h"

#include "testbench/layer/simulate/code-coverage.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/protocol/coverage-format.h"
#include "testbench/sim/runtime/build.h"
#include "util/digest.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void *programs; /* a tree of struct code_coverage */

static int compare_digests(const void *a, const void *b)
{
	const struct code_coverage *first = a, *second = b;

	return (first->digest > second->digest) - (first->digest < second->digest);
}

static uint32_t count_counters(const struct iovec *map)
{
	return ((const struct code_map_head *)map->iov_base)->n_counters;
}

/* A recipe has its sources in the order of their maps. */
static const struct recipe_text *next_source(const struct recipe_text *text)
{
	while (recipe_text_is_header(text))
		text++;
	return text;
}

static void append(struct iovec *texts, const char *text)
{
	texts->iov_base = layer_resize(texts->iov_base, texts->iov_len + strlen(text) + 1);
	memcpy((char *)texts->iov_base + texts->iov_len, text, strlen(text) + 1);
	texts->iov_len += strlen(text) + 1;
}

/* The folder and the files of a source, whose headers start at @p first. */
static struct iovec list_paths(const struct recipe_text *first, const struct recipe_text *source)
{
	struct iovec texts = {0};

	append(&texts, source->directory);
	for (const struct recipe_text *text = source + 1; text-- > first;)
		if (text->path && *text->path)
			append(&texts, text->path);
	append(&texts, "");
	return texts;
}

static void write_maps(const struct simulated_program *program)
{
	struct code_map_record record = {.program = program->coverage->digest};
	const struct recipe_text *first = program->recipe.texts;
	struct iovec map;

	if (program->coverage->is_in_journal)
		return;
	program->coverage->is_in_journal = true;
	for (size_t i = 0; sim_program_get_code_map(program->built, i, &map); i++) {
		const struct recipe_text *source = next_source(first);
		struct iovec parts[] = {{&record, sizeof(record)}, list_paths(first, source), map};

		record.stack = source->stack;
		journal_write_parts(JOURNAL_CODE_MAP, parts, COUNT_OF(parts));
		free(parts[1].iov_base);
		record.first_counter += count_counters(&map);
		first = source + 1;
	}
}

/* The same text from two files is two programs. */
static struct code_coverage identify(const struct simulated_program *program)
{
	struct code_coverage coverage = {.digest = program->digest};
	const struct recipe_text *source = program->recipe.texts;
	struct iovec map;

	for (size_t i = 0; sim_program_get_code_map(program->built, i, &map); i++, source++) {
		source = next_source(source);
		coverage.digest = digest_text(coverage.digest, source->path);
		coverage.digest = digest_bytes(coverage.digest, map.iov_base, map.iov_len);
		coverage.n_counters += count_counters(&map);
	}
	return coverage;
}

void code_coverage_add_program(struct simulated_program *program)
{
	if (program->coverage || !program->built)
		return;
	layer_unlock();

	struct code_coverage wanted = identify(program);

	layer_lock();

	struct code_coverage **found = tsearch(&wanted, &programs, compare_digests);

	if (!found)
		return;
	if (*found == &wanted) {
		wanted.reached = layer_alloc(wanted.n_counters);
		*found = layer_copy(&wanted, sizeof(wanted));
	}
	program->coverage = *found;
	write_maps(program);
}

void code_coverage_add_reached(struct simulated_program *program, const uint8_t *reached)
{
	struct code_coverage *coverage = program->coverage;
	uint8_t is_new = !coverage->is_in_journal;

	for (size_t i = 0; i < coverage->n_counters; i++) {
		is_new |= reached[i] & ~coverage->reached[i];
		coverage->reached[i] |= reached[i];
	}
	write_maps(program);
	if (is_new)
		journal_write(JOURNAL_CODE_REACHED, &coverage->digest, sizeof(coverage->digest),
			      coverage->reached, coverage->n_counters);
}

static void forget_journal(const void *node, VISIT visit, int depth)
{
	(void)visit;
	(void)depth;
	(*(struct code_coverage *const *)node)->is_in_journal = false;
}

void code_coverage_forked(void)
{
	twalk(programs, forget_journal);
}
