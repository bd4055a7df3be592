/*
 * What the runtime and clrig-sim-compiler say to each other. A message is a list of tagged fields,
 * so two messages end to end are one. The cache holds messages too.
 *
 * The compiler runs as a server, whose standard input is a socket. Each job comes over that as the
 * descriptors of enum job_fd, and is answered with the descriptor of a file that holds the reply.
 */
#ifndef SIM_RUNTIME_MESSAGE_H
#define SIM_RUNTIME_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

#define SIM_COMPILER_NAME "clrig-sim-compiler"

enum job_fd {
	JOB_REQUEST, /* a file that holds the message */
	JOB_REPLY,   /* a socket; closing its other end cancels the job */
	N_JOB_FDS,
};

enum field_tag {
	/* A request to compile a source. The reply is a unit. */
	FIELD_FOLDER,
	FIELD_OPTION,
	FIELD_SOURCE,
	FIELD_DIALECT, /* a struct message_dialect */
	FIELD_EXTENSIONS,
	FIELD_HEADER_NAME, /* each is followed by its text */
	FIELD_HEADER_TEXT,

	/* A unit: its source and each file that it includes, its code, and its map. */
	FIELD_FILE_NAME,
	FIELD_FILE_TEXT,
	FIELD_BITCODE,
	FIELD_CODE_MAP, /* as in protocol/coverage-format.h */

	/* Units, and one of the first two, are a request for a FIELD_RESULT. */
	FIELD_KERNEL,	  /* its name; the result is a shared object */
	FIELD_DESCRIBE,	  /* the result is JSON */
	FIELD_DEBUG_PATH, /* for each unit, where a debugger can read its source */
	FIELD_TRACE,	  /* the kernel is to tell of each comparison */
	FIELD_MUTATE,	  /* the kernel is to have the program's mutants */
	FIELD_RESULT,

	FIELD_CAUSE, /* the reply to a request that failed */
};

struct message_dialect {
	unsigned int version, c_version;
	size_t max_variable_size;
};

/* It starts zeroed. */
struct message {
	char *data;
	size_t size;
	bool is_incomplete; /* memory ran out */
};

/* It points into its message. A NUL follows the data, which is aligned to 8 bytes. */
struct field {
	enum field_tag tag;
	const char *data;
	size_t size;
};

void message_add(struct message *message, enum field_tag tag, const void *data, size_t size);
void message_add_text(struct message *message, enum field_tag tag, const char *text);
void message_append(struct message *message, const struct message *more);
void message_clear(struct message *message);

/* Steps a field that starts zeroed through the message. @return false at the end */
bool message_next(const struct message *message, struct field *field);

/* The first such field. Its data is NULL if there is none. */
struct field message_find(const struct message *message, enum field_tag tag);

/* A file in memory, closed on exec, and above the standard streams. @return -1 with errno set */
int memory_file_new(const void *data, size_t size);

/* Reads a whole file into an empty message. */
bool message_read(struct message *message, int fd);

/* Up to N_JOB_FDS descriptors, over a socket. Failure is -1 with errno set. */
int descriptors_send(int socket, const int *fds, size_t count);
int descriptors_receive(int socket, int *fds, size_t count);

/* Moves @p fd, unless it is -1, out of the place of a standard stream that the program has closed.
 */
int descriptor_raise(int fd);

#endif
