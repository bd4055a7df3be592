/* An entry is two files: the preprocessed source, which gives the points again, and its counters.
 */
#include "config.h"

#include "testbench/coverage/driver-coverage.h"

#include "testbench/coverage/c-counters.h"
#include "testbench/protocol/control-block.h"
#include "util/digest.h"
#include "util/file.h"
#include "util/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SOURCE_BYTES (256 << 20)
#define SOURCE_SUFFIX ".i"
#define COUNTERS_SUFFIX ".counters"

/* What each source of a library exports: its counters, and the path of their file. */
#define COUNTERS_SYMBOL "clrig_counters_%zu"
#define PATH_SYMBOL "clrig_counters_path_%zu"

/*
 * The array fills whole pages, for the file to be mapped over. Only the assembler exports it, so
 * the optimiser knows that no pointer of the driver's can lead there.
 */
static char *make_prelude(size_t index, size_t size, const char *path, bool uses_calls)
{
	char *text = text_format(
		"static unsigned char " C_COUNTERS_ARRAY "[%zu] __attribute__((used, aligned(%d)));"
		"__asm__(\".globl " COUNTERS_SYMBOL "; .set " COUNTERS_SYMBOL ", " C_COUNTERS_ARRAY
		"\");"
		"__attribute__((visibility(\"default\"))) const char " PATH_SYMBOL "[] = \"",
		size, getpagesize(), index, index, index);

	for (; *path; path++)
		text_append(&text, "\\%03o", (unsigned char)*path);
	text_append(&text, "\";");
	if (uses_calls)
		text_append(
			&text,
			"__attribute__((no_sanitize_thread, noinline)) static int " C_COUNTERS_FUNCTION
			"(int i) { return " C_COUNTERS_ARRAY "[i] || (" C_COUNTERS_ARRAY
			"[i] = %d); }",
			DRIVER_COUNTER_SET);
	return text;
}

/* Another process may have made it already, and set some. */
static bool reserve_counters(const char *path, size_t size)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	bool is_reserved = fd >= 0 && mapped_file_reserve(fd, size) == 0;

	if (fd >= 0)
		close(fd);
	return is_reserved;
}

static bool write_counted(const struct c_counters *counters, const char *text, const char *prelude,
			  const char *path)
{
	char *counted = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&counted, &size));

	c_counters_write(counters, text, prelude, out);
	fclose(out);

	bool is_written = file_write(path, must(counted), size) == 0;

	free(counted);
	return is_written;
}

char *driver_coverage_instrument(const char *folder, const char *path, size_t index,
				 bool uses_calls)
{
	char *text = file_read(path, MAX_SOURCE_BYTES, NULL);
	struct c_counters counters;

	if (!text)
		return NULL;

	bool is_done = c_counters_place(&counters, text, uses_calls);
	size_t page = (size_t)getpagesize(), size = (counters.count / page + 1) * page;
	char *entry = text_format("%s/%016" PRIx64 SOURCE_SUFFIX, folder, digest_text(0, text));
	char *counters_path = text_format("%s" COUNTERS_SUFFIX, entry);
	char *prelude = make_prelude(index, size, counters_path, uses_calls);

	if (!is_done || !reserve_counters(counters_path, size) ||
	    !write_counted(&counters, text, prelude, path) ||
	    file_write(entry, text, strlen(text)) < 0) {
		free(entry);
		entry = NULL;
	}
	free(prelude);
	free(counters_path);
	c_counters_clear(&counters);
	free(text);
	return entry;
}

void driver_coverage_withdraw(const char *entry)
{
	unlink(entry);
}

/* The library's constructors have run already. */
static void map_counters(uint8_t *counters, const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return;
	if (fstat(fd, &status) == 0) {
		size_t size = (size_t)status.st_size;
		uint8_t *before = xmemdup(counters, size);

		if (mmap(counters, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
		    counters)
			for (uint8_t *set = before;
			     (set = memchr(set, DRIVER_COUNTER_SET, size - (size_t)(set - before)));
			     set++)
				counters[set - before] = DRIVER_COUNTER_SET;
		free(before);
	}
	close(fd);
}

void driver_coverage_attach(void *library)
{
	char name[sizeof(PATH_SYMBOL) + 3 * sizeof(size_t)];

	for (size_t i = 0;; i++) {
		snprintf(name, sizeof(name), COUNTERS_SYMBOL, i);

		uint8_t *counters = dlsym(library, name);

		snprintf(name, sizeof(name), PATH_SYMBOL, i);

		const char *path = counters ? dlsym(library, name) : NULL;

		if (!path)
			return;
		map_counters(counters, path);
	}
}

/*
 * Columns are those of the preprocessed text, which depend on the build's macros. So a decision is
 * known by its place among those of its line.
 */
static unsigned int find_ordinal(const struct c_counters *counters, json_t *lines, size_t index)
{
	const struct code_point *point = &counters->points[index].point;
	char *line = text_format("%u %u", point->file, point->line);
	char *column = text_format("%u", point->column);

	if (!json_object_get(lines, line))
		json_object_set_new(lines, line, json_object());

	json_t *columns = json_object_get(lines, line);

	if (!json_object_get(columns, column))
		json_object_set_new(columns, column,
				    json_integer((json_int_t)json_object_size(columns)));

	unsigned int ordinal = (unsigned int)json_integer_value(json_object_get(columns, column));

	free(column);
	free(line);
	return ordinal;
}

static struct covered_file *open_file(struct code_coverage *coverage, const char *name)
{
	char *path = realpath(name, NULL) ?: path_absolute(name);
	struct covered_file *file = code_coverage_open_file(coverage, PART_DRIVER, path);

	free(path);
	return file;
}

static void add_points(struct code_coverage *coverage, const struct c_counters *counters,
		       const uint8_t *reached)
{
	struct covered_file **files = xcalloc(counters->tokens.n_files, sizeof(*files));
	json_t *lines = must(json_object());

	for (size_t i = 0; i < counters->n_points; i++) {
		const struct code_point *point = &counters->points[i].point;

		if (!files[point->file])
			files[point->file] =
				open_file(coverage, counters->tokens.files[point->file]);
		covered_file_add(files[point->file],
				 (struct covered_point){
					 point->kind, point->line,
					 .ordinal = point->kind == POINT_BRANCH
							    ? find_ordinal(counters, lines, i)
							    : 0,
					 .label = counters->points[i].label,
					 .is_hit = reached[point->counter] == DRIVER_COUNTER_SET});
	}
	json_decref(lines);
	free(files);
}

static bool read_entry(struct code_coverage *coverage, const char *folder, const char *name)
{
	char *path = text_format("%s/%s", folder, name);
	char *text = file_read(path, MAX_SOURCE_BYTES, NULL);
	struct c_counters counters;
	size_t size = 0;

	text_append(&path, COUNTERS_SUFFIX);

	char *reached = file_read(path, MAX_SOURCE_BYTES, &size);
	bool is_whole =
		c_counters_place(&counters, text ?: "", false) && reached && counters.count < size;

	if (is_whole)
		add_points(coverage, &counters, (const uint8_t *)reached);
	c_counters_clear(&counters);
	free(reached);
	free(text);
	free(path);
	return is_whole;
}

size_t driver_coverage_read(struct code_coverage *coverage, const char *folder)
{
	DIR *listing = opendir(folder);
	size_t count = 0;

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (text_ends_with(entry->d_name, SOURCE_SUFFIX))
			count += read_entry(coverage, folder, entry->d_name);
	if (listing)
		closedir(listing);
	return count;
}
