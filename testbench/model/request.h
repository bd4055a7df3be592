/* What a model is told: the files vector.json and in/NAME.npy in its folder. */
#ifndef MODEL_REQUEST_H
#define MODEL_REQUEST_H

#include "testbench/vector/vector.h"

/* "FOLDER/c.npy" or, after a step, "FOLDER/c@2.npy". Release it with free(). */
char *model_file_name(const char *folder, const struct vector *vector, size_t buffer, size_t step);

/* @p folder has an empty folder "in". @return 0, or -1 with *error */
int model_request_write(const char *folder, const struct vector *vector, char **error);

#endif
