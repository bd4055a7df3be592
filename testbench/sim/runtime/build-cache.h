/* The compiler's replies, in clrig's cache. Whatever goes wrong only means a miss. */
#ifndef SIM_RUNTIME_BUILD_CACHE_H
#define SIM_RUNTIME_BUILD_CACHE_H

#include "testbench/sim/runtime/message.h"
#include "util/build-store.h"

struct request_key {
	struct build_key key;
	bool is_whole;	  /* it covers all that the reply depends on */
	bool reads_files; /* or may do so */
};

struct request_key build_cache_make_key(const struct message *request);

bool build_cache_read(const struct request_key *key, struct message *reply);

/* A failure is not kept, since the machine may have caused it. */
void build_cache_write(const struct request_key *key, const struct message *reply);

#endif
