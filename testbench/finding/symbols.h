/* From a journal's stacks to sites. */
#ifndef FINDING_SYMBOLS_H
#define FINDING_SYMBOLS_H

#include "testbench/finding/journal-read.h"
#include "testbench/finding/site.h"

/* For any number of journals, while their modules' files stay as they are. Not for two threads. */
struct symbols;

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/* Empty for an unknown stack. Release its `frames` with free(). */
struct backtrace symbols_backtrace(struct symbols *symbols, const struct journal *journal,
				   uint32_t stack);

/* For a stack that is in no journal. @p module is a path, or NULL to add nothing. */
void symbols_add_frame(struct symbols *symbols, struct backtrace *backtrace, const char *module,
		       uint64_t return_address);

/*
 * The declaration of the type @p name in a source file that @p stack passes through, as one frame;
 * or none. It sets @p size. Release its `frames` with free().
 */
struct backtrace symbols_find_type(struct symbols *symbols, const struct journal *journal,
				   uint32_t stack, const char *name, size_t *size);

/* Other look-ups may keep their results here. NULL if there is none for @p key. */
const struct site *symbols_recall(const struct symbols *symbols, const char *key);
void symbols_remember(struct symbols *symbols, const char *key, const struct site *site);

/* The `where` of backtrace_top(), or NULL. Release it with free(). */
char *symbols_where(struct symbols *symbols, const struct journal *journal, uint32_t stack);

#endif
