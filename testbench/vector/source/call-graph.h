/* The functions and macros of OpenCL C, and the words that each leads to. Zeroed, it is empty. */
#ifndef SOURCE_CALL_GRAPH_H
#define SOURCE_CALL_GRAPH_H

#include "testbench/vector/vector.h"

struct call_graph {
	struct definition *items;
	size_t count;
};

/* @p word is followed by the rest of its function or macro, with comments blanked. */
typedef bool (*word_test)(const char *word, void *context);

void call_graph_read(struct call_graph *graph, const char *source);

/* Reads its sources, its headers and the files that they include. */
void call_graph_read_program(struct call_graph *graph, const struct vector_program *program);
void call_graph_clear(struct call_graph *graph);

/*
 * Tests each word that @p word leads to and that the sources do not define, such as a built-in
 * function. What an earlier search went through is passed over, until call_graph_rewind().
 * @return the first that is wanted, or NULL.
 */
const char *call_graph_find(struct call_graph *graph, const char *word, word_test wanted,
			    void *context);
void call_graph_rewind(struct call_graph *graph);

size_t identifier_length(const char *text);

#endif
