/*
 * A source is compiled once, to a unit. Each kernel is then built from the program's units when it
 * is first wanted. The cache holds both, and a kernel's key is made from the units, so it hits even
 * where the source's key cannot be known.
 */
#include "config.h"

#include "testbench/sim/runtime/build.h"

#include "testbench/sim/runtime/build-cache.h"
#include "testbench/sim/runtime/build-options.h"
#include "testbench/sim/runtime/compiler-client.h"
#include "testbench/sim/runtime/futex-lock.h"
#include "testbench/sim/runtime/sim.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OUT_OF_MEMORY "out of memory"
#define PROCESS_SIZE 32
#define CAUSE_SIZE 512

/* A request, and in time its reply. */
struct task {
	struct message request, reply;
	struct request_key key;
	struct compiler_socket job;
	bool is_done, was_cached;
};

struct kernel {
	struct kernel *next;
	char *name;
	unsigned int variant;
	struct task task;
	struct sim_kernel *loaded;
};

struct sim_program {
	int lock;
	struct task units, description;
	struct kernel *kernels;
};

/* "/proc/PID", which unlike /proc/self means the same to a debugger. */
static void name_process(char name[PROCESS_SIZE])
{
	char id[PROCESS_SIZE / 2] = "";

	snprintf(name, PROCESS_SIZE, "/proc/%s",
		 readlink("/proc/self", id, sizeof(id) - 1) > 0 ? id : "self");
}

static void mark_done(struct task *task)
{
	__atomic_store_n(&task->is_done, true, __ATOMIC_RELEASE);
	message_clear(&task->request);
}

static void look_up(struct task *task)
{
	task->key = build_cache_make_key(&task->request);
	task->was_cached = build_cache_read(&task->key, &task->reply);
	if (task->was_cached)
		mark_done(task);
}

static void start(struct task *task)
{
	if (!task->is_done)
		compiler_start(&task->job, &task->request);
}

static void finish(struct task *task)
{
	if (task->is_done)
		return;
	task->reply = compiler_finish(&task->job, &task->request);
	if (task->key.reads_files) {
		/* A header may have changed while the compiler ran. */
		struct build_key now = build_cache_make_key(&task->request).key;

		task->key.is_whole &= memcmp(&now, &task->key.key, sizeof(now)) == 0;
	}
	build_cache_write(&task->key, &task->reply);
	mark_done(task);
}

static void finish_if_answered(struct task *task)
{
	if (compiler_has_answered(&task->job))
		finish(task);
}

static void clear(struct task *task)
{
	compiler_cancel(&task->job);
	message_clear(&task->request);
	message_clear(&task->reply);
}

/* Several calls below are cancellation points, and the lock must not stay taken. */
static int enter(struct sim_program *program)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	futex_lock(&program->lock);
	return state;
}

static void leave(struct sim_program *program, int state)
{
	futex_unlock(&program->lock);
	pthread_setcancelstate(state, NULL);
}

static void add_source(struct message *request, const struct sim_source *source)
{
	const struct sim_dialect *dialect = source->dialect;

	build_options_add(request, source->options, source->folders);
	message_add_text(request, FIELD_SOURCE, source->text);
	for (size_t i = 0; i < source->n_headers; i++) {
		message_add_text(request, FIELD_HEADER_NAME, source->headers[i].name);
		message_add_text(request, FIELD_HEADER_TEXT, source->headers[i].text);
	}
	if (dialect) {
		struct message_dialect numbers = {dialect->version, dialect->c_version,
						  dialect->max_variable_size};

		message_add(request, FIELD_DIALECT, &numbers, sizeof(numbers));
		message_add_text(request, FIELD_EXTENSIONS, dialect->extensions);
	}
}

struct sim_program *sim_program_new(const struct sim_source *source)
{
	struct sim_program *program = calloc(1, sizeof(*program));

	if (!program)
		return NULL;

	int state = enter(program);

	add_source(&program->units.request, source);
	look_up(&program->units);
	start(&program->units);
	leave(program, state);
	return program;
}

void sim_program_settle(struct sim_program *program)
{
	int state = enter(program);

	if (program->units.key.reads_files)
		finish(&program->units);
	else
		finish_if_answered(&program->units);
	leave(program, state);
}

struct sim_program *sim_program_link(struct sim_program *const *parts, size_t n_parts)
{
	struct sim_program *program = calloc(1, sizeof(*program));

	if (!program)
		return NULL;
	for (size_t i = 0; i < n_parts; i++) {
		int state = enter(parts[i]);

		finish(&parts[i]->units);
		message_append(&program->units.reply, &parts[i]->units.reply);
		leave(parts[i], state);
	}
	program->units.is_done = true;
	return program;
}

static const char *find_cause(const struct message *reply)
{
	return reply->is_incomplete ? OUT_OF_MEMORY : message_find(reply, FIELD_CAUSE).data;
}

/* Each source stays open as a file in memory, for the debugger to list. */
static void add_debug_paths(struct message *request, const struct message *units)
{
	char process[PROCESS_SIZE], path[2 * PROCESS_SIZE];
	bool is_source = true;

	name_process(process);
	for (struct field field = {0}; message_next(units, &field);) {
		if (field.tag == FIELD_FILE_TEXT && is_source) {
			snprintf(path, sizeof(path), "%s/fd/%d", process,
				 memory_file_new(field.data, field.size));
			message_add_text(request, FIELD_DEBUG_PATH, path);
		}
		if (field.tag != FIELD_FILE_NAME)
			is_source = field.tag == FIELD_CODE_MAP;
	}
}

static struct kernel *find_kernel(struct sim_program *program, const char *name,
				  unsigned int variant)
{
	struct kernel *kernel;

	for (kernel = program->kernels; kernel; kernel = kernel->next)
		if (kernel->variant == variant && strcmp(kernel->name, name) == 0)
			return kernel;
	kernel = calloc(1, sizeof(*kernel));
	if (!kernel || !(kernel->name = strdup(name))) {
		free(kernel);
		return NULL;
	}
	kernel->variant = variant;
	kernel->next = program->kernels;
	program->kernels = kernel;
	message_append(&kernel->task.request, &program->units.reply);
	message_add_text(&kernel->task.request, FIELD_KERNEL, name);
	if (variant & SIM_TRACES_COMPARISONS)
		message_add_text(&kernel->task.request, FIELD_TRACE, "");
	if (variant & SIM_HAS_MUTANTS)
		message_add_text(&kernel->task.request, FIELD_MUTATE, "");
	if (variant & SIM_FOR_DEBUGGER)
		add_debug_paths(&kernel->task.request, &program->units.reply);
	else
		look_up(&kernel->task);
	return kernel;
}

void sim_program_prepare_kernel(struct sim_program *program, const char *name)
{
	int state = enter(program);

	finish_if_answered(&program->units);
	/* If an earlier run had the program, the cache lacks only what that run never launched. */
	if (program->units.is_done && !program->units.was_cached &&
	    !find_cause(&program->units.reply)) {
		struct kernel *kernel = find_kernel(program, name, 0);

		if (kernel)
			start(&kernel->task);
	}
	leave(program, state);
}

/*
 * The dynamic linker takes a path that it has seen for the library that it found there, and the
 * numbers of descriptors repeat. So each path has a serial number, in binary, as "./" and "/".
 */
static void name_descriptor(char path[PATH_MAX], int fd)
{
	static unsigned long count;
	char *end;

	name_process(path);
	end = stpcpy(path + strlen(path), "/fd/");
	for (unsigned long serial = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED); serial;
	     serial /= 2)
		end = stpcpy(end, serial % 2 ? "./" : "/");
	snprintf(end, PROCESS_SIZE, "%d", fd);
}

/* From memory, so it does not matter whether the cache's disk has room or may hold programs. */
static void load(struct kernel *kernel)
{
	struct message *reply = &kernel->task.reply;
	struct field code = message_find(reply, FIELD_RESULT);
	int fd = memory_file_new(code.data, code.size);
	char path[PATH_MAX], cause[CAUSE_SIZE];

	if (fd < 0) {
		snprintf(cause, sizeof(cause), "cannot load its code: %s", strerror(errno));
	} else {
		name_descriptor(path, fd);
		kernel->loaded = sim_kernel_open(path, cause, sizeof(cause));
		/* A debugger may read the file again at any time. */
		if (!(kernel->variant & SIM_FOR_DEBUGGER))
			close(fd);
	}
	message_clear(reply);
	if (!kernel->loaded)
		message_add_text(reply, FIELD_CAUSE, cause);
}

static struct sim_kernel *get_kernel(struct sim_program *program, const char *name,
				     unsigned int variant, const char **cause)
{
	finish(&program->units);
	*cause = find_cause(&program->units.reply);
	if (*cause)
		return NULL;

	struct kernel *kernel = find_kernel(program, name, variant);

	if (!kernel) {
		*cause = OUT_OF_MEMORY;
		return NULL;
	}
	finish(&kernel->task);
	if (!kernel->loaded && !find_cause(&kernel->task.reply))
		load(kernel);
	*cause = find_cause(&kernel->task.reply);
	return kernel->loaded;
}

struct sim_kernel *sim_program_get_kernel(struct sim_program *program, const char *name,
					  unsigned int variant, const char **cause)
{
	int state = enter(program);
	struct sim_kernel *kernel = get_kernel(program, name, variant, cause);

	leave(program, state);
	return kernel;
}

const char *sim_program_describe(struct sim_program *program, const char **cause)
{
	int state = enter(program);
	struct task *task = &program->description;

	finish(&program->units);
	*cause = find_cause(&program->units.reply);
	if (!*cause && !task->is_done) {
		message_append(&task->request, &program->units.reply);
		message_add_text(&task->request, FIELD_DESCRIBE, "");
		look_up(task);
		finish(task);
	}
	*cause = *cause ?: find_cause(&task->reply);
	leave(program, state);
	return message_find(&task->reply, FIELD_RESULT).data;
}

bool sim_program_get_code_map(struct sim_program *program, size_t index, struct iovec *map)
{
	const struct message *units = &program->units.reply;

	/* Once they are done the units do not change, so no lock is held up by a kernel's build. */
	if (!__atomic_load_n(&program->units.is_done, __ATOMIC_ACQUIRE)) {
		int state = enter(program);

		finish(&program->units);
		leave(program, state);
	}
	for (struct field field = {0}; !find_cause(units) && message_next(units, &field);) {
		if (field.tag == FIELD_CODE_MAP && !index--) {
			*map = (struct iovec){(char *)field.data, field.size};
			return true;
		}
	}
	return false;
}

void sim_program_free(struct sim_program *program)
{
	if (!program)
		return;

	int state = enter(program);

	for (struct kernel *kernel; (kernel = program->kernels);) {
		program->kernels = kernel->next;
		finish_if_answered(&kernel->task);
		clear(&kernel->task);
		if (kernel->loaded)
			sim_kernel_close(kernel->loaded);
		free(kernel->name);
		free(kernel);
	}
	finish_if_answered(&program->units);
	clear(&program->units);
	clear(&program->description);
	leave(program, state);
	free(program);
}
