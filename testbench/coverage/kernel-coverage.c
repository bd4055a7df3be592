#include "config.h"

#include "testbench/coverage/kernel-coverage.h"

#include "testbench/coverage/line-origins.h"
#include "util/json.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct reader {
	struct code_coverage *coverage;
	struct journal *journal;
	struct symbols *symbols;
	const char *kernel_file;

	struct journal_record *maps, *reaches;
	size_t n_maps, n_reaches;
	json_t *latest; /* for each program, the index of the record that has all it reached */
};

/* A file of a map. */
struct map_file {
	struct kernel_source source;
	struct line_origins *origins;
};

struct key {
	char text[2 * sizeof(uint64_t) + 1];
};

static bool take(struct journal_record *record, void *to, size_t size)
{
	const void *bytes = journal_take(record, size);

	if (bytes)
		memcpy(to, bytes, size);
	return bytes;
}

static struct key name_program(uint64_t program)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%" PRIx64, program);
	return key;
}

static void note_reached(struct reader *reader, struct journal_record record)
{
	uint64_t program;

	if (!take(&record, &program, sizeof(program)))
		return;
	json_object_set_new(reader->latest, name_program(program).text,
			    json_integer((json_int_t)reader->n_reaches));
	*PUSH(reader->reaches, reader->n_reaches) = record;
}

/* The counters of one map; fewer, or none, if they were not reached. */
static struct journal_record find_reached(const struct reader *reader,
					  const struct code_map_record *map)
{
	const json_t *index = json_object_get(reader->latest, name_program(map->program).text);
	struct journal_record reached = {0};

	if (index && reader->reaches)
		reached = reader->reaches[json_integer_value(index)];
	return journal_take(&reached, map->first_counter) ? reached : (struct journal_record){0};
}

static void add_points(struct journal_record record, struct map_file *files, size_t n_files,
		       struct journal_record reached)
{
	struct code_point point;
	const char *label;

	while (take(&record, &point, sizeof(point)) && (label = journal_take_text(&record)) &&
	       point.file < n_files && point.kind < N_POINT_KINDS) {
		struct covered_point covered = {
			point.kind,
			point.line,
			point.column,
			point.ordinal,
			label,
			point.counter < reached.size && ((const uint8_t *)reached.data)[point.counter]};
		struct covered_file *file = line_origins_find(
			files[point.file].origins, &covered.line, point.kind == POINT_FUNCTION);

		covered_file_add(file, covered);
	}
}

/* Those of the record, and then @p last. Release the list with free(). */
static const char **take_paths(struct journal_record *record, const char *last)
{
	const char **paths = NULL;
	size_t count = 0;

	for (const char *path; (path = journal_take_text(record)) && *path;)
		*PUSH(paths, count) = path;
	*PUSH(paths, count) = last;
	*PUSH(paths, count) = NULL;
	return paths;
}

static void add_map(const struct reader *reader, struct journal_record record)
{
	struct code_map_record about;
	struct code_map_head head;
	const char *folder =
		take(&record, &about, sizeof(about)) ? journal_take_text(&record) : NULL;
	const char **paths = take_paths(&record, reader->kernel_file);
	const struct kernel_files likely = {.paths = paths};

	if (!folder || !take(&record, &head, sizeof(head)) || head.n_files > record.size)
		head.n_files = 0;

	struct map_file *files = xcalloc(head.n_files + 1, sizeof(*files));
	size_t n_files = 0;

	for (const char *name, *text;
	     n_files < head.n_files && (name = journal_take_text(&record)) &&
	     (text = journal_take_text(&record));
	     n_files++) {
		files[n_files].source = (struct kernel_source){
			text, folder, about.stack, reader->symbols, reader->journal, &likely};
		files[n_files].origins =
			line_origins_new(reader->coverage, &files[n_files].source, name);
	}
	if (n_files)
		add_points(record, files, n_files, find_reached(reader, &about));
	while (n_files)
		line_origins_free(files[--n_files].origins);
	free(files);
	free((void *)paths);
}

void kernel_coverage_read(struct code_coverage *coverage, const char *path, const char *kernel_file)
{
	char *error = NULL;
	struct reader reader = {coverage, journal_open(path, &error), symbols_new(), kernel_file,
				.latest = must(json_object())};
	struct journal_record record;

	while (reader.journal && journal_next(reader.journal, &record, &error) > 0) {
		if (record.type == JOURNAL_CODE_MAP)
			*PUSH(reader.maps, reader.n_maps) = record;
		else if (record.type == JOURNAL_CODE_REACHED)
			note_reached(&reader, record);
	}
	for (size_t i = 0; i < reader.n_maps; i++)
		add_map(&reader, reader.maps[i]);
	json_decref(reader.latest);
	free(reader.reaches);
	free(reader.maps);
	symbols_free(reader.symbols);
	journal_close(reader.journal);
	free(error);
}
