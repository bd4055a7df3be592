#include "config.h"

#include "testbench/worker/oclgrind-log.h"

#include "testbench/worker/oclgrind-skip.h"
#include "util/file.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FATAL_MARK "OCLGRIND FATAL ERROR"
#define KERNEL_MARK "Kernel:"
#define LINE_MARK "At line "
#define MAIN_SOURCE "input.cl"
#define FOLDER_ALIAS "/proc/self/fd/" /* libclrig's name for a folder that options cannot hold */
#define MAX_SOURCE_BYTES (64 << 20)
#define BLANKS " \t"

static int log_fd = -1, real_stderr = -1;

/* "At line 5 (column 12) of input.cl:", and on the next line the text. */
struct place {
	long line;
	char *file, *text;
};

static char *copy_trimmed_line(const char *text)
{
	text += strspn(text, BLANKS);

	size_t length = strcspn(text, "\r\n");

	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	return text_format("%.*s", (int)length, text);
}

static bool read_place(const char *mark, struct place *place)
{
	const char *end = strchrnul(mark, '\n'), *file = strstr(mark, ") of ");

	if (!file || file > end)
		return false;
	file += strlen(") of ");
	place->line = strtol(mark + strlen(LINE_MARK), NULL, 10);
	place->file = text_format("%.*s", (int)(end - file) - (end[-1] == ':'), file);
	place->text = copy_trimmed_line(end + (*end != '\0'));
	return true;
}

/* NULL if the file cannot be read, or is shorter. */
static char *read_line(const char *path, long number)
{
	char *text = file_read(path, MAX_SOURCE_BYTES, NULL), *line = text;

	for (long i = 1; line && i < number; i++)
		line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
	line = line ? copy_trimmed_line(line) : NULL;
	free(text);
	return line;
}

static bool has_line(const char *path, const struct place *place)
{
	char *line = path ? read_line(path, place->line) : NULL;
	bool has = text_equal(line, place->text);

	free(line);
	return has;
}

/* In the folder and two levels below it. */
static char *search_folder(const char *folder, const struct place *place)
{
	char *pattern = text_format("%s/{,*/,*/*/}*.{cl,ocl}", folder), *path = NULL;
	glob_t found = {0};

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; !path && i < found.gl_pathc; i++) {
		const char *name = found.gl_pathv[i];

		if (has_line(name, place))
			path = xstrdup(name + (text_starts_with(name, "./") ? 2 : 0));
	}
	globfree(&found);
	free(pattern);
	return path;
}

static char *find_main_source(const struct kernel_origin *origin, const struct place *place)
{
	const struct vector *vector = origin->vector;

	if (vector && !vector->call) {
		const struct vector_program *program = &vector->program;

		for (size_t i = 0; i < program->n_sources; i++) {
			if (program->n_sources == 1 || has_line(program->sources[i].path, place))
				return xstrdup(program->sources[i].path);
		}
		return NULL;
	}
	if (origin->firmware)
		return xstrdup(origin->firmware);
	if (!origin->host_code)
		return NULL;

	char *folder = path_dir(origin->host_code);
	char *path = search_folder(folder, place) ?: search_folder(".", place);

	free(folder);
	return path;
}

/* Clang leaves out the folders that a path shares with the working directory. */
static char *resolve_upwards(const char *name)
{
	char *folder = getcwd(NULL, 0), *path = realpath(name, NULL);

	for (char *end; !path && folder && (end = strrchr(folder, '/'));) {
		*end = '\0';

		char *candidate = text_format("%s/%s", folder, name);

		path = realpath(candidate, NULL);
		free(candidate);
	}
	free(folder);
	return path;
}

static char *find_header(const struct kernel_origin *origin, const char *name)
{
	const struct vector_program *program = origin->vector ? &origin->vector->program : NULL;
	const char *rest = text_starts_with(name, FOLDER_ALIAS)
				   ? strchr(name + strlen(FOLDER_ALIAS), '/')
				   : NULL;
	char *path = rest ? NULL : resolve_upwards(name);

	for (size_t i = 0; rest && program && !path && i < program->n_include_dirs; i++) {
		char *candidate = text_format("%s%s", program->include_dirs[i], rest);

		path = realpath(candidate, NULL);
		free(candidate);
	}
	return path;
}

static char *find_file(const struct kernel_origin *origin, const struct place *place)
{
	return strcmp(basename(place->file), MAIN_SOURCE) == 0 ? find_main_source(origin, place)
							       : find_header(origin, place->file);
}

/* For a line of a header, Oclgrind quotes that line of the main source. */
static char *mend_quotes(const struct kernel_origin *origin, const char *body)
{
	char *detail = NULL;
	struct place place;

	for (const char *mark; (mark = strstr(body, LINE_MARK)) && read_place(mark, &place);) {
		bool is_header = strcmp(basename(place.file), MAIN_SOURCE) != 0;
		char *file = find_file(origin, &place);
		char *text = !is_header ? xstrdup(place.text)
			     : file	? read_line(file, place.line)
					: NULL;
		const char *quote = strchrnul(mark, '\n');

		text_append(&detail, "%.*s" LINE_MARK "%ld of %s:\n\t  %s", (int)(mark - body),
			    body, place.line, file ? file : place.file, text ? text : "");
		body = *quote ? strchrnul(quote + 1, '\n') : quote;
		free(text);
		free(file);
		free(place.file);
		free(place.text);
	}
	text_append(&detail, "%s", body);
	return detail;
}

/* Inline text has no file, so the vector stands in. */
static char *locate(const struct kernel_origin *origin, const struct place *place)
{
	const struct vector *vector = origin->vector;
	char *where = place->file ? find_file(origin, place) : NULL;

	if (where)
		text_append(&where, ":%ld", place->line);
	else if (vector && vector->file)
		where = text_format("%s:%d", vector->file, vector->program.line);
	return where;
}

static enum rule rule_of(const char *headline)
{
	if (strstr(headline, "data race"))
		return RULE_DATA_RACE;
	if (text_starts_with(headline, "Invalid read") ||
	    text_starts_with(headline, "Invalid write") ||
	    strstr(headline, "exceeds static array size"))
		return RULE_OUT_OF_BOUNDS;
	return strstr(headline, "divergence") ? RULE_BARRIER_DIVERGENCE : RULE_KERNEL_ERROR;
}

/* Each work-item repeats a complaint, so @p seen has those that need no more work. */
static void add_complaint(const struct kernel_origin *origin, char *headline, const char *body,
			  json_t *seen, struct findings *findings)
{
	char *address = strstr(headline, " address 0x"); /* of no use outside Oclgrind */
	const char *mark = strstr(body, LINE_MARK);
	struct findings one = {0};
	struct place place = {0};

	if (address)
		*address = '\0';

	char *key = text_format("%s %.*s", headline, mark ? (int)strcspn(mark, "\n") : 0,
				mark ? mark : "");

	if (!json_object_get(seen, key)) {
		struct finding *finding = findings_append_blamed(
			&one, rule_of(headline), BLAME_FIRMWARE, "Oclgrind: %s", headline);

		if (mark && read_place(mark, &place))
			text_append(&finding->message, ", at the kernel's line %ld", place.line);
		finding->detail = mend_quotes(origin, body);
		finding->where = locate(origin, &place);
		findings_merge(findings, &one);
		json_object_set_new_nocheck(seen, key, json_true());
	}
	free(key);
	free(place.file);
	free(place.text);
}

/* A diagnostic is a headline, then lines that start with a tab. */
void oclgrind_parse(char *log, const struct kernel_origin *origin, FILE *others,
		    struct findings *findings)
{
	json_t *seen = must(json_object());

	for (char *headline; (headline = strsep(&log, "\n"));) {
		char *body = log;

		while (log && *log == '\t')
			log = strchr(log, '\n') ? strchr(log, '\n') + 1 : NULL;
		if (log && log != body)
			log[-1] = '\0';

		bool has_body = body && log != body;

		if (text_starts_with(headline, FATAL_MARK))
			oclgrind_add_skip(body ? body : "", findings);
		else if (has_body && strstr(body, KERNEL_MARK))
			add_complaint(origin, headline, body, seen, findings);
		else if (others && (*headline || has_body))
			fprintf(others, "%s\n%s%s", headline, has_body ? body : "",
				has_body ? "\n" : "");
	}
	for (size_t i = 0; i < findings->count; i++)
		findings->items[i].count = 1; /* runs, not work-items */
	json_decref(seen);
}

static char *name_log(const char *scratch, int pid)
{
	return text_format("%s/.oclgrind-%d", scratch, pid);
}

void oclgrind_recover(const char *scratch, int pid, const struct kernel_origin *origin,
		      struct findings *findings)
{
	char *path = name_log(scratch, pid), *log = file_read(path, SIZE_MAX, NULL);

	oclgrind_parse(log, origin, NULL, findings);
	free(log);
	free(path);
}

void oclgrind_listen(const char *scratch)
{
	char *path = name_log(scratch, getpid());

	log_fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	free(path);
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (log_fd < 0 || real_stderr < 0 || dup2(log_fd, STDERR_FILENO) < 0) {
		perror("clrig: cannot listen to Oclgrind");
		abort(); /* to go on would pass what it complains of */
	}
}

void oclgrind_collect(const struct kernel_origin *origin, struct findings *findings)
{
	dup2(real_stderr, STDERR_FILENO);

	/* A driver may print any amount before the first complaint, so all of it is read. */
	off_t size = lseek(log_fd, 0, SEEK_END);
	char *log = size > 0 && ftruncate(log_fd, size + 1) == 0
			    ? mmap(NULL, (size_t)size + 1, PROT_READ | PROT_WRITE, MAP_SHARED,
				   log_fd, 0)
			    : MAP_FAILED;

	if (log != MAP_FAILED) {
		oclgrind_parse(log, origin, stderr, findings);
		munmap(log, (size_t)size + 1);
	} else if (size != 0) {
		perror("clrig: cannot read what Oclgrind printed");
		abort();
	}
	(void)!ftruncate(log_fd, 0);
	close(real_stderr);
	close(log_fd);
}
