/*
 * A model in C has a function for each kernel, which does the work of a whole launch. The rest of a
 * job, such as fills, copies and swaps, is done here.
 */
#ifndef MODEL_C_MODEL_H
#define MODEL_C_MODEL_H

#include "testbench/report/report.h"
#include "testbench/scoreboard/outcome.h"

struct c_model;

/* It builds in the folder @p scratch. */
struct c_model *c_model_new(const char *scratch);
void c_model_free(struct c_model *model);

/*
 * Compiles the vector's program, a C file, with the calls that its steps make. The last build is
 * reused if it serves. @return TROUBLE_NONE, or whose fault it is, with *error
 */
enum trouble c_model_build(struct c_model *model, const struct vector *vector, char **error);

/* As fixture_run(), for the vector that was built last. It runs in this process. */
void c_model_run(const struct c_model *model, const struct vector *vector, unsigned char poison,
		 struct outcome *outcome);

#endif
