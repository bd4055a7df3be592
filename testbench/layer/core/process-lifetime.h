/* The layer in a process: starting the clients, checking in, forks and the exit. */
#ifndef CORE_PROCESS_LIFETIME_H
#define CORE_PROCESS_LIFETIME_H

#include "testbench/layer/core/client.h"

struct process {
	struct client *clients[CLIENT_COUNT]; /* those that started, in order */
	unsigned n_clients;
	bool wants_engine, wants_sites;
	uint64_t calls;
};

extern struct process process;

#define TELL_CLIENTS(hook, ...)                             \
	for (unsigned i_ = 0; i_ < process.n_clients; i_++) \
		if (process.clients[i_]->hook)              \
	process.clients[i_]->hook(__VA_ARGS__)

#define TELL_CLIENTS_BACKWARDS(hook, ...)                \
	for (unsigned i_ = process.n_clients; i_-- > 0;) \
		if (process.clients[i_]->hook)           \
	process.clients[i_]->hook(__VA_ARGS__)

void process_start(void);
void process_check_in(void);
/* Writes what a new journal begins with. */
void process_write_preamble(void);

#endif
