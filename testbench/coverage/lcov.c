#include "config.h"

#include "testbench/coverage/lcov.h"

#include "util/digest.h"
#include "util/file.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A tracefile has no way to escape the end of a line. */
static bool has_usable_path(const struct covered_file *file)
{
	return file->path && !strpbrk(file->path, "\r\n") && access(file->path, R_OK) == 0;
}

static int save_source(struct covered_file *file, const char *folder)
{
	char *text = NULL, *name = path_safe_name(basename(file->name));
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	for (unsigned int number = 1;
	     number < file->n_lines || number <= file->points[file->n_points - 1].line; number++)
		fprintf(out, "%s\n", covered_file_get_line(file, number));
	fclose(out);
	if (file->path)
		text_replace(&file->path, "%s/%08" PRIx32 "-%s", folder,
			     (uint32_t)digest_text(0, file->name), name);
	else /* without the brackets */
		file->path =
			text_format("%s/%.*s.cl", folder, (int)strlen(name) - 2, name + !!*name);

	int rc = file_make_dirs(folder) < 0 ? -1 : file_write(file->path, must(text), size);

	free(name);
	free(text);
	return rc;
}

int lcov_save_sources(struct code_coverage *coverage, const char *tracefile)
{
	char *folder = path_absolute(tracefile);
	int rc = 0;

	text_append(&folder, ".sources");
	for (size_t i = 0; rc == 0 && i < coverage->n_files; i++)
		if (!has_usable_path(coverage->files[i]))
			rc = save_source(coverage->files[i], folder);
	free(folder);
	return rc;
}

/* LCOV knows a function only by its name, which overloads share. */
static void write_functions(const struct covered_file *file, FILE *out)
{
	json_t *names = must(json_object());

	for (const struct covered_point *point = file->points;
	     point < file->points + file->n_points; point++) {
		if (point->kind != POINT_FUNCTION)
			continue;

		char *name = xstrdup(point->label);

		if (json_object_get(names, name))
			text_append(&name, "@%u", point->line);
		json_object_set_new_nocheck(names, name, json_boolean(point->is_hit));
		fprintf(out, "FN:%u,%s\n", point->line, name);
		free(name);
	}

	const char *name;
	json_t *is_hit;

	json_object_foreach(names, name, is_hit)
		fprintf(out, "FNDA:%d,%s\n", json_is_true(is_hit), name);
	json_decref(names);
}

/* A decision is a block, and "-" says that its line never ran. */
static void write_branches(const struct covered_file *file, FILE *out)
{
	unsigned int block = 0, branch = 0;
	bool has_run = true;

	for (size_t i = 0; i < file->n_points; i++) {
		const struct covered_point *point = &file->points[i];
		bool starts_line = !i || point[-1].line != point->line;

		if (starts_line)
			has_run = point->is_hit || point->kind != POINT_LINE;
		if (point->kind != POINT_BRANCH)
			continue;
		if (starts_line || point[-1].kind != POINT_BRANCH) {
			block = branch = 0;
		} else if (!points_share_decision(point - 1, point)) {
			block++;
			branch = 0;
		}
		fprintf(out, "BRDA:%u,%u,%u,%c\n", point->line, block, branch++,
			point->is_hit ? '1'
			: has_run     ? '0'
				      : '-');
	}
}

static void write_file(const struct covered_file *file, FILE *out)
{
	struct coverage_count counts[N_POINT_KINDS] = {0};
	const char *path = file->path ?: file->name;

	covered_file_count(file, counts);
	fprintf(out, "SF:%.*s\n", (int)strcspn(path, "\r\n"), path);
	write_functions(file, out);
	fprintf(out, "FNF:%zu\nFNH:%zu\n", counts[POINT_FUNCTION].total,
		counts[POINT_FUNCTION].hit);
	write_branches(file, out);
	fprintf(out, "BRF:%zu\nBRH:%zu\n", counts[POINT_BRANCH].total, counts[POINT_BRANCH].hit);
	for (size_t i = 0; i < file->n_points; i++)
		if (file->points[i].kind == POINT_LINE)
			fprintf(out, "DA:%u,%d\n", file->points[i].line, file->points[i].is_hit);
	fprintf(out, "LF:%zu\nLH:%zu\nend_of_record\n", counts[POINT_LINE].total,
		counts[POINT_LINE].hit);
}

void lcov_write(const struct code_coverage *coverage, FILE *out)
{
	fputs("TN:clrig\n", out);
	for (size_t i = 0; i < coverage->n_files; i++)
		write_file(coverage->files[i], out);
}
