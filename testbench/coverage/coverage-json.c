#include "config.h"

#include "testbench/coverage/coverage-json.h"

#include "testbench/finding/finding.h"
#include "util/json.h"

#include <string.h>
#include <sys/param.h>

/* Around the code of an embedded source. */
#define CONTEXT_LINES 2

static const char *const kind_names[N_POINT_KINDS] = {
	[POINT_LINE] = "lines", [POINT_FUNCTION] = "functions", [POINT_BRANCH] = "branches"};
static const char *const list_names[] = {[false] = "unreached", [true] = "reached"};

static json_t *add_counts(json_t *object, const struct coverage_count counts[N_POINT_KINDS])
{
	for (size_t kind = 0; kind < N_POINT_KINDS; kind++)
		json_object_set_new(object, kind_names[kind],
				    json_pack("{s:I, s:I}", "hit", (json_int_t)counts[kind].hit,
					      "total", (json_int_t)counts[kind].total));
	return object;
}

static json_t *point_to_json(const struct covered_point *point)
{
	if (point->kind == POINT_LINE)
		return json_integer(point->line);
	if (point->kind == POINT_FUNCTION)
		return json_pack("{s:i, s:o}", "line", point->line, "name",
				 json_text(point->label));
	return json_pack("{s:i, s:i, s:i, s:o}", "line", point->line, "column", point->column,
			 "ordinal", point->ordinal, "outcome", json_text(point->label));
}

static json_t *points_to_json(const struct covered_file *file, bool are_hit)
{
	json_t *lists = must(json_object());

	for (size_t kind = 0; kind < N_POINT_KINDS; kind++)
		json_object_set_new(lists, kind_names[kind], json_array());
	for (size_t i = 0; i < file->n_points; i++)
		if (file->points[i].is_hit == are_hit)
			json_array_append_new(
				json_object_get(lists, kind_names[file->points[i].kind]),
				point_to_json(&file->points[i]));
	return lists;
}

static void add_source(json_t *object, const struct covered_file *file)
{
	size_t first = 1, end = file->n_lines;
	json_t *source = must(json_array());

	if (file->is_embedded) {
		first = MAX(file->points->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
		end = MIN(end, file->points[file->n_points - 1].line + CONTEXT_LINES + 1);
	}
	for (size_t number = first; number < end; number++)
		json_array_append_new(source, json_text(covered_file_get_line(file, number)));
	json_object_set_new(object, "first", json_integer((json_int_t)first));
	json_object_set_new(object, "source", source);
}

static json_t *file_to_json(const struct covered_file *file)
{
	struct coverage_count counts[N_POINT_KINDS] = {0};
	json_t *object = must(json_pack("{s:o, s:o*, s:s, s:b}", "file", json_text(file->name),
					"path", json_text(file->path), "part",
					code_part_name(file->part), "embedded", file->is_embedded));

	covered_file_count(file, counts);
	add_counts(object, counts);
	json_object_set_new(object, list_names[false], points_to_json(file, false));
	json_object_set_new(object, list_names[true], points_to_json(file, true));
	add_source(object, file);
	return object;
}

json_t *code_coverage_to_json(const struct code_coverage *coverage)
{
	struct coverage_count counts[N_POINT_KINDS];
	json_t *section = must(json_object()), *files = must(json_array());

	code_coverage_count(coverage, N_PARTS, counts);
	add_counts(section, counts);
	for (enum code_part part = 0; part < N_PARTS; part++) {
		code_coverage_count(coverage, part, counts);
		if (counts[POINT_LINE].total)
			json_object_set_new(section, code_part_name(part),
					    add_counts(must(json_object()), counts));
	}
	for (size_t i = 0; i < coverage->n_files; i++)
		json_array_append_new(files, file_to_json(coverage->files[i]));
	json_object_set_new(section, "files", files);
	return section;
}

static int read_point(struct covered_file *file, struct covered_point point, json_t *value)
{
	int line, column = 0, ordinal = 0;

	if (point.kind == POINT_LINE ? json_unpack(value, "i", &line)
	    : point.kind == POINT_FUNCTION
		    ? json_unpack(value, "{s:i, s:s}", "line", &line, "name", &point.label)
		    : json_unpack(value, "{s:i, s:i, s:i, s:s}", "line", &line, "column", &column,
				  "ordinal", &ordinal, "outcome", &point.label))
		return -1;
	point.line = (unsigned int)line;
	point.column = (unsigned int)column;
	point.ordinal = (unsigned int)ordinal;
	covered_file_add(file, point);
	return line > 0 && line < COVERAGE_MAX_LINE ? 0 : -1;
}

static int read_points(struct covered_file *file, json_t *object, bool are_hit)
{
	for (enum code_point_kind kind = 0; kind < N_POINT_KINDS; kind++) {
		json_t *list = json_object_get(json_object_get(object, list_names[are_hit]),
					       kind_names[kind]);
		struct covered_point point = {kind, .label = "", .is_hit = are_hit};

		if (!json_is_array(list))
			return -1;
		for (size_t i = 0; i < json_array_size(list); i++)
			if (read_point(file, point, json_array_get(list, i)) < 0)
				return -1;
	}
	return 0;
}

static int read_file(struct code_coverage *coverage, json_t *object, char **error)
{
	const char *name, *part;
	json_t *source, *line;
	json_error_t why;
	int first;
	size_t i;

	if (json_unpack_ex(object, &why, 0, "{s:s, s:s, s:i, s:o}", "file", &name, "part", &part,
			   "first", &first, "source", &source) < 0)
		return FAIL(error, "code_coverage: %s", why.text);

	struct covered_file *file = code_coverage_get_file(
		coverage,
		text_equal(part, code_part_name(PART_DRIVER)) ? PART_DRIVER : PART_KERNELS, name,
		json_get_text(object, "path"));

	file->is_embedded = json_is_true(json_object_get(object, "embedded"));
	json_array_foreach(source, i, line)
		covered_file_set_line(file, (unsigned int)first + i, json_string_value(line) ?: "",
				      json_string_length(line));
	if (read_points(file, object, false) < 0 || read_points(file, object, true) < 0)
		return FAIL(error, "code_coverage: what %s reached is not in the expected form",
			    name);
	return 0;
}

int code_coverage_from_json(struct code_coverage *coverage, json_t *section, char **error)
{
	json_t *file;
	size_t i;

	json_array_foreach(json_object_get(section, "files"), i, file) {
		if (read_file(coverage, file, error) < 0)
			return -1;
	}
	return 0;
}
