#include "config.h"

#include "testbench/layer/core/process-lifetime.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/unknown-calls.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The linker makes these for the section that LAYER_CLIENT() fills, unless it is empty. */
extern struct client *const __start_clrig_clients[] __attribute__((weak));
extern struct client *const __stop_clrig_clients[] __attribute__((weak));

struct process process;

static bool checked_in;
static uint64_t inherited_calls;
static bool forker_was_inside;

static void before_fork(void)
{
	struct thread *thread = layer_thread();
	bool was_inside = thread->inside;

	thread->inside = true;
	layer_lock();
	forker_was_inside = was_inside;
}

static void after_fork(void)
{
	bool was_inside = forker_was_inside;

	layer_unlock();
	layer_thread()->inside = was_inside;
}

static void after_fork_in_child(void)
{
	inherited_calls = process.calls;
	journal_forked();
	stack_forked();
	engine_forked();
	unknown_forked();
	TELL_CLIENTS(forked);
	after_fork();
}

static void start_client(struct client *client)
{
	if (!client->start())
		return;
	process.clients[process.n_clients++] = client;
	process.wants_engine |= client->wants_engine;
	process.wants_sites |= client->wants_sites;
}

void process_start(void)
{
	struct client *linked[CLIENT_COUNT] = {0};

	for (struct client *const *entry = __start_clrig_clients; entry != __stop_clrig_clients;
	     entry++)
		linked[(*entry)->id] = *entry;
	control_open();
	for (unsigned id = 0; id < CLIENT_COUNT; id++)
		if (linked[id])
			start_client(linked[id]);
	control_arm_program();
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void write_check_in(void)
{
	char names[256] = "";

	for (unsigned i = 0; i < process.n_clients; i++) {
		const char *name = process.clients[i]->name;
		size_t used = strlen(names);

		if (name)
			snprintf(names + used, sizeof(names) - used, "%s%s", used ? " " : "", name);
	}
	journal_write(JOURNAL_CHECK_IN, names, strlen(names) + 1, NULL, 0);
}

void process_check_in(void)
{
	if (!checked_in && journal_begin())
		write_check_in();
	checked_in = true;
}

static void write_command_line(void)
{
	enum {
		LIMIT = 65536
	};
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	char *text;
	ssize_t size;

	if (fd < 0)
		return;
	text = layer_alloc(LIMIT + 1);
	size = read(fd, text, LIMIT);
	if (size > 0)
		journal_write(JOURNAL_COMMAND_LINE, text, (size_t)size + (text[size - 1] != '\0'),
			      NULL, 0);
	free(text);
	close(fd);
}

void process_write_preamble(void)
{
	write_command_line();
	if (checked_in)
		write_check_in();
	stack_write_new();
}

static void finish(int status, void *unused)
{
	(void)status;
	(void)unused;
	if (!layer_enter())
		return;
	/* A child that only inherited its parent's objects has nothing to answer for. */
	if (process.calls > inherited_calls) {
		struct journal_exit record = {process.calls - inherited_calls};

		TELL_CLIENTS(finish);
		journal_write(JOURNAL_EXIT, &record, sizeof(record), NULL, 0);
	}
	layer_leave();
}

/*
 * Other libraries' destructors may yet release objects. A handler registered now runs after all
 * of them, and the layer is linked so that it is never unloaded.
 */
__attribute__((destructor)) static void finish_last(void)
{
	if (checked_in && on_exit(finish, NULL) != 0)
		finish(0, NULL);
}
