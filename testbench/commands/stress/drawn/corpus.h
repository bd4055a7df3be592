/* For each feature that a search has seen, the smallest request that has it. */
#ifndef DRAWN_CORPUS_H
#define DRAWN_CORPUS_H

#include "testbench/commands/stress/drawn/recipe.h"
#include "testbench/worker/trace.h"

#define CORPUS_MAX 1024

struct corpus_entry {
	struct recipe recipe;
	struct trace trace;
	size_t bytes;	 /* of its buffers */
	uint64_t work;	 /* of the simulator */
	bool is_typical; /* it stays, and is kept, whatever its features */
};

/* What is left of a corpus when the search ends. */
struct corpus_summary {
	struct recipe recipes[CORPUS_MAX];
	size_t count;
	size_t n_covering; /* the first so many have every feature but the hints */
	bool was_full;	   /* so that some feature has no request */
};

struct corpus;

struct corpus *corpus_new(void);
void corpus_free(struct corpus *corpus);

bool corpus_has(const struct corpus *corpus, uint64_t feature);

/* Whether @p trace has a feature that it lacks and has room for. */
bool corpus_wants(const struct corpus *corpus, const struct trace *trace);

/* Whether an entry has something new, is the smallest to have something, or is typical. */
bool corpus_would_take(const struct corpus *corpus, const struct corpus_entry *entry);

/* Takes over the entry's trace. Entries that it makes needless are dropped. */
void corpus_add(struct corpus *corpus, struct corpus_entry *entry);

/* At random, but rather a quick one. It lasts until the next is added. NULL if there is none. */
const struct corpus_entry *corpus_pick(const struct corpus *corpus, struct rng *rng);

void corpus_summarise(const struct corpus *corpus, struct corpus_summary *summary);

#endif
