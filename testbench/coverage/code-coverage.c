#include "config.h"

#include "testbench/coverage/code-coverage.h"

#include "testbench/finding/source-search.h"
#include "util/digest.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *code_part_name(enum code_part part)
{
	return part == PART_KERNELS ? "kernels" : "driver";
}

void code_coverage_clear(struct code_coverage *coverage)
{
	for (size_t i = 0; i < coverage->n_files; i++)
		covered_file_free(coverage->files[i]);
	free(coverage->files);
	json_decref(coverage->places);
	*coverage = (struct code_coverage){0};
}

/* @return the index that @p key has, after giving it @p index if it had none */
static size_t find_place(json_t *places, char *key, size_t index)
{
	if (json_object_get(places, key))
		index = json_get_count(places, key);
	else
		json_object_set_new_nocheck(places, key, json_integer((json_int_t)index));
	free(key);
	return index;
}

static size_t find_file(struct code_coverage *coverage, enum code_part part, const char *name,
			size_t index)
{
	if (!coverage->places)
		coverage->places = must(json_object());
	return find_place(coverage->places, text_format("%d%s", part, name), index);
}

struct covered_file *code_coverage_get_file(struct code_coverage *coverage, enum code_part part,
					    const char *name, const char *path)
{
	size_t index = find_file(coverage, part, name, coverage->n_files);

	if (index == coverage->n_files)
		*PUSH(coverage->files, coverage->n_files) =
			xmemdup(&(struct covered_file){xstrdup(name), xstrdup(path), .part = part},
				sizeof(struct covered_file));
	return coverage->files[index];
}

struct covered_file *code_coverage_open_file(struct code_coverage *coverage, enum code_part part,
					     const char *path)
{
	char *name = path_shorten(path);
	struct covered_file *file = code_coverage_get_file(coverage, part, name, path);
	char *text = file->n_lines ? NULL : source_read(path);

	if (text)
		covered_file_set_text(file, text);
	free(text);
	free(name);
	return file;
}

static bool have_same_text(const struct covered_file *a, const struct covered_file *b)
{
	for (unsigned int i = 0; i < a->n_lines || i < b->n_lines; i++)
		if (strcmp(covered_file_get_line(a, i), covered_file_get_line(b, i)) != 0)
			return false;
	return true;
}

/* Its name is the one that findings give it, unless another source has that. */
struct covered_file *code_coverage_open_text(struct code_coverage *coverage, const char *stem,
					     const char *text)
{
	uint64_t digest = digest_text(0, text);
	char *name = text_format("<%s-%04" PRIx64 ">", stem, digest & 0xffff);
	struct covered_file *file = code_coverage_get_file(coverage, PART_KERNELS, name, NULL);
	struct covered_file *wanted = xcalloc(1, sizeof(*wanted));

	covered_file_set_text(wanted, text);
	if (file->n_lines && !have_same_text(file, wanted)) {
		text_replace(&name, "<%s-%016" PRIx64 ">", stem, digest);
		file = code_coverage_get_file(coverage, PART_KERNELS, name, NULL);
	}
	covered_file_set_text(file, text);
	covered_file_free(wanted);
	free(name);
	return file;
}

void code_coverage_merge(struct code_coverage *coverage, const struct code_coverage *more)
{
	for (size_t i = 0; i < more->n_files; i++) {
		const struct covered_file *from = more->files[i];
		struct covered_file *file =
			code_coverage_get_file(coverage, from->part, from->name, from->path);

		for (unsigned int number = 1; number < from->n_lines; number++) {
			const char *line = covered_file_get_line(from, number);

			covered_file_set_line(file, number, line, strlen(line));
			file->lines[number].is_excluded |= from->lines[number].is_excluded;
			file->lines[number].excludes_branches |=
				from->lines[number].excludes_branches;
		}
		file->is_embedded |= from->is_embedded;
		covered_file_add_all(file, from, 0);
	}
}

static int compare_files(const void *left, const void *right)
{
	const struct covered_file *a = *(struct covered_file *const *)left;
	const struct covered_file *b = *(struct covered_file *const *)right;

	return a->part != b->part ? (int)a->part - (int)b->part : strcmp(a->name, b->name);
}

/* Of the lines from its first point to its last, however they are indented. */
static char *digest_code(const struct covered_file *file)
{
	uint64_t digest = 0;

	for (unsigned int number = file->points->line;
	     number <= file->points[file->n_points - 1].line; number++) {
		const char *line = covered_file_get_line(file, number);

		digest = digest_text(digest, line + strspn(line, " \t"));
	}
	return text_format("%016" PRIx64, digest);
}

/*
 * Vectors with the same source share a build, which is laid to whichever came first. So the copies
 * must count as one, or the figures would depend on the order and on the shards.
 */
static void fold_copies(struct code_coverage *coverage)
{
	json_t *firsts = must(json_object());
	size_t kept = 0;

	for (size_t i = 0; i < coverage->n_files; i++) {
		struct covered_file *file = coverage->files[i];
		size_t first = kept;

		covered_file_sort(file);
		if (file->n_points && file->is_embedded)
			first = find_place(firsts, digest_code(file), kept);
		if (first < kept) {
			struct covered_file *home = coverage->files[first];

			covered_file_add_all(home, file,
					     (int)(home->points->line - file->points->line));
			covered_file_sort(home);
		}
		if (first < kept || !file->n_points)
			covered_file_free(file);
		else
			coverage->files[kept++] = file;
	}
	coverage->n_files = kept;
	json_decref(firsts);
}

void code_coverage_conclude(struct code_coverage *coverage)
{
	if (!coverage->n_files)
		return;
	qsort(coverage->files, coverage->n_files, sizeof(*coverage->files), compare_files);
	fold_copies(coverage);
	json_object_clear(coverage->places);
	for (size_t i = 0; i < coverage->n_files; i++)
		find_file(coverage, coverage->files[i]->part, coverage->files[i]->name, i);
}

void code_coverage_count(const struct code_coverage *coverage, enum code_part part,
			 struct coverage_count counts[N_POINT_KINDS])
{
	memset(counts, 0, N_POINT_KINDS * sizeof(*counts));
	for (size_t i = 0; i < coverage->n_files; i++)
		if (part == N_PARTS || coverage->files[i]->part == part)
			covered_file_count(coverage->files[i], counts);
}
