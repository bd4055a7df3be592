/* What a model answers: the files out/NAME.npy and out/status in its folder. */
#ifndef MODEL_REPLY_H
#define MODEL_REPLY_H

#include "testbench/model/recording.h"

/* @return 0, or -1 with what the model did wrong in *error, such as "did not write out/b.npy" */
int model_reply_read(const char *folder, const struct vector *vector, struct recording *recording,
		     struct findings *findings, char **error);

#endif
