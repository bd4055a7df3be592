/* The user's own reference: a command that is given a vector's inputs and writes its outputs. */
#ifndef RECORD_USER_MODEL_H
#define RECORD_USER_MODEL_H

#include "testbench/commands/record/recording.h"
#include "testbench/report/report.h"

struct model {
	const char *command; /* to run in the vector's folder */
	const char *scratch; /* a folder to work in */
	double timeout;
};

/* @return whether there is a recording; if not, the result says why. */
bool model_record(const struct model *model, const struct vector *vector, struct result *result,
		  struct recording *recording);

/*
 * A command that does in the folder of the vector file @p file what @p command does in the working
 * directory. Release it with free().
 */
char *model_command_for(const char *file, const char *command);

#endif
