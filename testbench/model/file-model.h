/*
 * Models that are a C file or a reference kernel. Their command is `clrig file-model`, which gets
 * each request as a vector file whose program is the model, and answers as any other command does.
 */
#ifndef MODEL_FILE_MODEL_H
#define MODEL_FILE_MODEL_H

#include "testbench/vector/vector.h"

/* Whether a vector's `model` names such a file. */
bool model_is_file(const char *model);

/*
 * Writes the request for the file @p model, which is beside the vector. If the vector expects no
 * buffer, it asks for each that a step could change. @return 0, or -1 with *error
 */
int file_model_write_request(const char *folder, const char *model, const struct vector *vector,
			     char **error);

/* The child. @p device may be NULL. @return its exit status, one of enum exit_status */
int file_model_serve(const char *folder, const char *device);

#endif
