/* Reading the journals that the layer wrote. Errors are messages, released with free(). */
#ifndef FINDING_JOURNAL_READ_H
#define FINDING_JOURNAL_READ_H

#include "testbench/protocol/journal-format.h"

#include <stdbool.h>
#include <stddef.h>

struct journal;

struct journal_record {
	uint32_t type, thread;
	const void *data; /* aligned to 8, in a mapping that lasts until journal_close() */
	size_t size;
};

/* What the core's records have told, as far as the journal has been read. */
struct journal_process {
	int pid, parent_pid;
	const char *name; /* its first argument; NULL if unknown */
	char *command;	  /* quoted for the shell; NULL if unknown */
	const char **arguments;
	size_t n_arguments;
	char *clients; /* NULL until the layer has checked in */
	char **unseen; /* extension functions whose calls the layer could not see */
	size_t n_unseen;
	bool exited;	/* it reached the end of exit(); if not, leaks mean nothing */
	uint64_t calls; /* how many OpenCL calls it made, if it exited */
};

/* Readies an existing folder for the layer. Unless it has a control block, it gets an empty one. */
int journal_folder_prepare(const char *folder, char **error);

/* Fails if any process could not write all of its journal. That is the machine's fault. */
int journal_folder_check(const char *folder, char **error);

/* The same, for the @p paths that journal_folder_list() has just given. */
int journal_folder_check_listed(const char *folder, char *const *paths, char **error);

/*
 * The journals' paths, oldest first, then NULL; or NULL. Release with journal_folder_list_free().
 */
char **journal_folder_list(const char *folder, char **error);
void journal_folder_list_free(char **paths);

struct journal *journal_open(const char *path, char **error);
void journal_close(struct journal *journal);

/*
 * The next record of a client: 1; or 0 at the end of the whole records; or -1 if the journal is
 * damaged or was cut short by a failed write. After 0, a journal that is still growing can be
 * read on.
 */
int journal_next(struct journal *journal, struct journal_record *record, char **error);

/* The latest journal of a process, read to its end for its stacks; NULL if there is none. */
struct journal *journal_read_newest(const char *folder, int pid);

const struct journal_process *journal_process(const struct journal *journal);

/* Takes @p size bytes off the front of a record; NULL if it has fewer. */
const void *journal_take(struct journal_record *record, size_t size);

/* Takes a string and its NUL off the front; NULL if there is no NUL. */
const char *journal_take_text(struct journal_record *record);

/* The frames of a stack that has been read; NULL and 0 for any other id. */
const struct journal_frame *journal_stack(const struct journal *journal, uint32_t id,
					  size_t *count);

/* A JOURNAL_KERNEL_SOURCE or JOURNAL_KERNEL_STACK that has been read; else an empty record. */
struct journal_record journal_kernel_record(const struct journal *journal, uint32_t type,
					    uint32_t number);

/* The path of a frame's module, or NULL. */
const char *journal_module(const struct journal *journal, uint64_t module);

/* For a frame in Python, whose address is a line, its function; else NULL. */
const char *journal_python_function(const struct journal *journal, uint64_t module);

#endif
