#include "config.h"

#include "testbench/finding/journal-read.h"

#include "testbench/protocol/control-block.h"
#include "util/file.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct view {
	char *data;
	size_t size;
};

struct module {
	const char *path, *function;
};

struct stack {
	const struct journal_frame *frames;
	size_t count;
};

/* It keeps no descriptor, since a test suite may have more processes than clrig may have files. */
struct journal {
	char *path;
	/* A file that grows is mapped again, and the earlier views stay for the records in them. */
	struct view *views;
	size_t n_views;
	size_t position;
	struct journal_process process;
	struct module *modules;
	struct stack *stacks;
	size_t n_modules, n_stacks;
	struct journal_record *kernel_sources, *kernel_stacks;
	size_t n_kernel_sources, n_kernel_stacks;
};

struct listed {
	char *path;
	uint64_t started;
};

static int read_header(const char *path, struct journal_header *header, char **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, header, sizeof(*header));
	int cause = errno;

	if (fd >= 0)
		close(fd);
	if (size < 0)
		return FAIL(error, "%s: %s", path, strerror(cause));
	if ((size_t)size < sizeof(*header) ||
	    memcmp(header->magic, JOURNAL_MAGIC, sizeof(header->magic)) != 0)
		return FAIL(error, "%s: not a journal of clrig's layer", path);
	if (header->version != JOURNAL_VERSION)
		return FAIL(
			error,
			"%s: journal version %u, but this clrig reads version %d: the layer is from another installation",
			path, header->version, JOURNAL_VERSION);
	return 0;
}

static int check_written(const char *path, char **error)
{
	struct journal_header header;

	if (read_header(path, &header, error) < 0)
		return -1;
	if (header.error)
		return FAIL(error, "the layer could not write all of %s: %s", path,
			    strerror(header.error));
	return 0;
}

int journal_folder_prepare(const char *folder, char **error)
{
	char *path = text_format("%s/" JOURNAL_INTACT_FILE, folder);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	int rc = fd < 0 ? FAIL(error, "%s: %s", path, strerror(errno)) : close(fd);
	struct control_block *control =
		rc == 0 ? control_block_map(folder, CONTROL_BLOCK_SIZE(clients)) : NULL;

	if (rc == 0 && !control)
		rc = FAIL(error, "%s: %s", folder, strerror(errno));
	control_block_unmap(control);
	free(path);
	return rc;
}

int journal_folder_check_listed(const char *folder, char *const *paths, char **error)
{
	char *intact = text_format("%s/" JOURNAL_INTACT_FILE, folder);
	int rc = 0;

	for (char *const *path = paths; rc == 0 && *path; path++)
		rc = check_written(*path, error);
	if (rc == 0 && access(intact, F_OK) != 0)
		rc = FAIL(error, "the layer could not write its journal in %s: is the disk full?",
			  folder);
	free(intact);
	return rc;
}

int journal_folder_check(const char *folder, char **error)
{
	char **paths = journal_folder_list(folder, error);
	int rc = paths ? journal_folder_check_listed(folder, paths, error) : -1;

	journal_folder_list_free(paths);
	return rc;
}

/* An empty file is of a process that was killed as it began, or whose failure is told otherwise. */
static bool list_file(struct listed *entry)
{
	struct journal_header header = {0};
	int fd = open(entry->path, O_RDONLY | O_CLOEXEC);
	bool empty = fd >= 0 && read(fd, &header, sizeof(header)) == 0;

	if (fd >= 0)
		close(fd);
	entry->started = header.started;
	return !empty;
}

static int compare_starts(const void *left, const void *right)
{
	const struct listed *a = left, *b = right;

	return (a->started > b->started) - (a->started < b->started);
}

char **journal_folder_list(const char *folder, char **error)
{
	DIR *dir = opendir(folder);
	struct listed *files = NULL;
	const struct dirent *item;
	size_t count = 0;
	char **paths;

	if (!dir) {
		text_replace(error, "%s: %s", folder, strerror(errno));
		return NULL;
	}
	while ((item = readdir(dir))) {
		struct listed file = {text_format("%s/%s", folder, item->d_name), 0};

		if (text_ends_with(item->d_name, JOURNAL_SUFFIX) && list_file(&file))
			*PUSH(files, count) = file;
		else
			free(file.path);
	}
	closedir(dir);
	if (count)
		qsort(files, count, sizeof(*files), compare_starts);
	paths = xcalloc(count + 1, sizeof(*paths));
	for (size_t i = 0; i < count; i++)
		paths[i] = files[i].path;
	free(files);
	return paths;
}

void journal_folder_list_free(char **paths)
{
	for (char **path = paths; path && *path; path++)
		free(*path);
	free(paths);
}

struct journal *journal_open(const char *path, char **error)
{
	struct journal_header header;
	struct journal *journal;

	if (read_header(path, &header, error) < 0)
		return NULL;
	journal = xcalloc(1, sizeof(*journal));
	journal->path = xstrdup(path);
	journal->position = sizeof(header);
	journal->process.pid = header.pid;
	journal->process.parent_pid = header.parent_pid;
	return journal;
}

void journal_close(struct journal *journal)
{
	if (!journal)
		return;
	for (size_t i = 0; i < journal->n_views; i++)
		munmap(journal->views[i].data, journal->views[i].size);
	for (size_t i = 0; i < journal->process.n_unseen; i++)
		free(journal->process.unseen[i]);
	free(journal->process.unseen);
	free(journal->process.command);
	free(journal->process.clients);
	free(journal->views);
	free(journal->modules);
	free(journal->stacks);
	free(journal->kernel_sources);
	free(journal->kernel_stacks);
	free(journal->process.arguments);
	free(journal->path);
	free(journal);
}

/* 1 if the file has grown, 0 if not, or -1. */
static int map_more(struct journal *journal, char **error)
{
	size_t mapped = journal->n_views ? journal->views[journal->n_views - 1].size : 0;
	struct stat status;

	if (stat(journal->path, &status) < 0)
		return FAIL(error, "%s: %s", journal->path, strerror(errno));
	if ((size_t)status.st_size <= mapped)
		return 0;

	int fd = open(journal->path, O_RDONLY | O_CLOEXEC);
	void *data = fd < 0 ? MAP_FAILED
			    : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0);
	int cause = errno;

	if (fd >= 0)
		close(fd);
	if (data == MAP_FAILED)
		return FAIL(error, "%s: %s", journal->path, strerror(cause));
	*PUSH(journal->views, journal->n_views) = (struct view){data, (size_t)status.st_size};
	return 1;
}

static bool take_record(struct journal *journal, struct journal_record *record)
{
	const struct view *view = journal->n_views ? &journal->views[journal->n_views - 1] : NULL;
	const struct journal_record_header *header;
	struct journal_record rest;

	if (!view || view->size < journal->position)
		return false;
	rest.data = view->data + journal->position;
	rest.size = view->size - journal->position;
	header = journal_take(&rest, sizeof(*header));
	if (!header || header->size > rest.size)
		return false;
	*record = (struct journal_record){header->type, header->thread, rest.data, header->size};
	journal->position += sizeof(*header) + header->size + -header->size % JOURNAL_ALIGNMENT;
	return true;
}

static void note_unseen(struct journal_process *process, const char *name)
{
	for (size_t i = 0; i < process->n_unseen; i++)
		if (strcmp(process->unseen[i], name) == 0)
			return;
	*PUSH(process->unseen, process->n_unseen) = xstrdup(name);
}

static bool absorb_text(struct journal *journal, struct journal_record *record)
{
	const char *text = journal_take_text(record);

	if (!text)
		return false;
	if (record->type == JOURNAL_CHECK_IN)
		text_replace(&journal->process.clients, "%s", text);
	else if (record->type == JOURNAL_MODULE)
		*PUSH(journal->modules, journal->n_modules) =
			(struct module){text, journal_take_text(record)};
	else
		note_unseen(&journal->process, text);
	return true;
}

/* Takes in one of the core's records; false if it is malformed. */
static bool absorb(struct journal *journal, struct journal_record *record)
{
	const struct journal_exit *end;
	const char *word;

	switch (record->type) {
	case JOURNAL_CHECK_IN:
	case JOURNAL_MODULE:
	case JOURNAL_UNSEEN:
		return absorb_text(journal, record);
	case JOURNAL_COMMAND_LINE:
		while ((word = journal_take_text(record))) {
			if (!journal->process.name)
				journal->process.name = word;
			text_append_word(&journal->process.command, word);
			*PUSH(journal->process.arguments, journal->process.n_arguments) = word;
		}
		return !record->size;
	case JOURNAL_STACK:
		*PUSH(journal->stacks, journal->n_stacks) =
			(struct stack){record->data, record->size / sizeof(struct journal_frame)};
		return record->size % sizeof(struct journal_frame) == 0;
	case JOURNAL_EXIT:
		end = journal_take(record, sizeof(*end));
		journal->process.exited = end;
		journal->process.calls = end ? end->calls : 0;
		return end;
	default:
		return false;
	}
}

int journal_next(struct journal *journal, struct journal_record *record, char **error)
{
	for (;;) {
		size_t position = journal->position;
		int grown;

		if (take_record(journal, record)) {
			if (record->type == JOURNAL_KERNEL_SOURCE)
				*PUSH(journal->kernel_sources, journal->n_kernel_sources) = *record;
			if (record->type == JOURNAL_KERNEL_STACK)
				*PUSH(journal->kernel_stacks, journal->n_kernel_stacks) = *record;
			if (record->type >= JOURNAL_CAPTURE)
				return 1;
			if (!absorb(journal, record))
				return FAIL(error, "%s: the record at byte %zu is damaged",
					    journal->path, position);
			continue;
		}
		grown = map_more(journal, error);
		if (grown <= 0)
			return grown < 0 ? -1 : check_written(journal->path, error);
	}
}

const struct journal_process *journal_process(const struct journal *journal)
{
	return &journal->process;
}

const void *journal_take(struct journal_record *record, size_t size)
{
	const char *data = record->data;

	if (size > record->size)
		return NULL;
	record->data = data + size;
	record->size -= size;
	return data;
}

const char *journal_take_text(struct journal_record *record)
{
	size_t length = strnlen(record->data, record->size);

	return journal_take(record, length + 1);
}

const struct journal_frame *journal_stack(const struct journal *journal, uint32_t id, size_t *count)
{
	bool known = id && id <= journal->n_stacks;

	*count = known ? journal->stacks[id - 1].count : 0;
	return known ? journal->stacks[id - 1].frames : NULL;
}

struct journal_record journal_kernel_record(const struct journal *journal, uint32_t type,
					    uint32_t number)
{
	bool is_source = type == JOURNAL_KERNEL_SOURCE;

	if (!number || number > (is_source ? journal->n_kernel_sources : journal->n_kernel_stacks))
		return (struct journal_record){.data = ""};
	return (is_source ? journal->kernel_sources : journal->kernel_stacks)[number - 1];
}

const char *journal_module(const struct journal *journal, uint64_t module)
{
	return module && module <= journal->n_modules ? journal->modules[module - 1].path : NULL;
}

const char *journal_python_function(const struct journal *journal, uint64_t module)
{
	return journal_module(journal, module) ? journal->modules[module - 1].function : NULL;
}

struct journal *journal_read_newest(const char *folder, int pid)
{
	char *error = NULL, *prefix = text_format("%d-", pid);
	char **paths = journal_folder_list(folder, &error);
	const char *newest = NULL;

	for (char **path = paths; path && *path; path++)
		if (text_starts_with(basename(*path), prefix))
			newest = *path;

	struct journal *journal = newest ? journal_open(newest, &error) : NULL;
	struct journal_record record;

	while (journal && journal_next(journal, &record, &error) > 0)
		;
	if (paths)
		journal_folder_list_free(paths);
	free(prefix);
	free(error);
	return journal;
}
