/* Gives a drawn request its expected values: from its model, if it has one. */
#ifndef DRAWN_ORACLE_H
#define DRAWN_ORACLE_H

#include "testbench/model/model.h"

/* Keeps one vector's model running, in a few processes that any number of threads share. */
struct oracle;

/* @p settings and @p scratch are as for model_runner_new(). */
struct oracle *oracle_new(const struct rig_settings *settings, const char *scratch,
			  unsigned int threads);
void oracle_free(struct oracle *oracle);

/*
 * Afterwards the vector is a plain one, in which each expectation has values. Those for which there
 * are none are dropped. Warnings go to @p findings.
 * @return 0, or -1 with @p error, which names the vector and its values
 */
int oracle_complete(struct oracle *oracle, unsigned int thread, struct vector *vector,
		    struct findings *findings, struct model_error *error);

#endif
