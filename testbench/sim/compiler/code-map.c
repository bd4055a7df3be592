#include "config.h"

#include "testbench/sim/compiler/code-map.h"

#include "testbench/protocol/coverage-format.h"
#include "testbench/sim/compiler/source-lines.h"
#include "util/text.h"

#include <jansson.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct file {
	LLVMMetadataRef node;
	const char *name;
};

struct code_map {
	struct source_lines *lines;
	struct file *files;
	size_t n_files;

	FILE *points;
	char *bytes;
	size_t size;
	uint32_t n_points;

	struct code_point latest_line, decision;
	json_t *decisions; /* how many there are at each place */
};

struct code_map *code_map_new(const struct message *unit)
{
	struct code_map *map = xcalloc(1, sizeof(*map));

	map->lines = source_lines_new(unit);
	map->points = must(open_memstream(&map->bytes, &map->size));
	map->decisions = must(json_object());
	return map;
}

static uint32_t find_file(struct code_map *map, LLVMMetadataRef scope)
{
	LLVMMetadataRef node = LLVMDIScopeGetFile(scope);

	for (size_t i = 0; i < map->n_files; i++)
		if (map->files[i].node == node)
			return i;
	*PUSH(map->files, map->n_files) =
		(struct file){node, source_lines_name_scope(map->lines, scope)};
	return map->n_files - 1;
}

static struct code_point make_point(struct code_map *map, enum code_point_kind kind,
				    LLVMMetadataRef location)
{
	return (struct code_point){.kind = kind,
				   .file = find_file(map, LLVMDILocationGetScope(location)),
				   .line = LLVMDILocationGetLine(location)};
}

static void add_point(struct code_map *map, struct code_point point, const char *label)
{
	fwrite(&point, sizeof(point), 1, map->points);
	fwrite(label, strlen(label) + 1, 1, map->points);
	map->n_points++;
}

void code_map_add_function(struct code_map *map, uint32_t counter, LLVMMetadataRef subprogram,
			   const char *name)
{
	struct code_point point = {counter, POINT_FUNCTION, find_file(map, subprogram),
				   .line = LLVMDISubprogramGetLine(subprogram)};

	if (!point.line)
		return;
	add_point(map, point, name);
	point.kind = POINT_LINE;
	add_point(map, point, "");
}

/* The end of a scope has code, but is no statement that a test could be written for. */
static bool is_closing_brace(const struct code_map *map, const struct code_point *point,
			     unsigned int column)
{
	const char *text =
		source_lines_get_line(map->lines, map->files[point->file].name, point->line);

	return column && column <= strlen(text) && text[column - 1] == '}';
}

void code_map_add_line(struct code_map *map, uint32_t counter, LLVMMetadataRef location)
{
	struct code_point point = make_point(map, POINT_LINE, location);

	point.counter = counter;
	if (memcmp(&point, &map->latest_line, sizeof(point)) == 0 ||
	    is_closing_brace(map, &point, LLVMDILocationGetColumn(location)))
		return;
	map->latest_line = point;
	add_point(map, point, "");
}

void code_map_begin_decision(struct code_map *map, LLVMMetadataRef location)
{
	struct code_point *point = &map->decision;

	*point = make_point(map, POINT_BRANCH, location);
	point->column = LLVMDILocationGetColumn(location);

	char *place = text_format("%u %u %u", point->file, point->line, point->column);

	point->ordinal = json_integer_value(json_object_get(map->decisions, place));
	json_object_set_new(map->decisions, place, json_integer(point->ordinal + 1));
	free(place);
}

void code_map_add_branch(struct code_map *map, uint32_t counter, const char *label)
{
	map->decision.counter = counter;
	add_point(map, map->decision, label);
}

void code_map_finish(struct code_map *map, uint32_t n_counters, struct message *unit)
{
	struct code_map_head head = {n_counters, map->n_files, map->n_points};
	char *bytes = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&bytes, &size));

	fwrite(&head, sizeof(head), 1, out);
	for (size_t i = 0; i < map->n_files; i++) {
		fwrite(map->files[i].name, strlen(map->files[i].name) + 1, 1, out);
		source_lines_write_text(map->lines, map->files[i].name, out);
		fputc('\0', out);
	}
	fclose(map->points);
	fwrite(map->bytes, 1, map->size, out);
	fclose(out);
	message_add(unit, FIELD_CODE_MAP, bytes, size);
}
