/* From the text of a vector's `model` to the command that runs it. */
#ifndef MODEL_MODEL_COMMAND_H
#define MODEL_MODEL_COMMAND_H

struct model_command {
	char *folder; /* to run in */
	char *shell;
	/* Words that follow `shell`, and that may change while its process keeps running; or "". */
	char *arguments;
};

/* For the @p model of a vector in @p file. A kernel runs on @p device, which may be NULL. */
struct model_command model_command_make(const char *model, const char *file, const char *device);
void model_command_clear(struct model_command *command);

/*
 * A model that does in the folder of the vector file @p file what @p model does in the working
 * directory. Release it with free().
 */
char *model_command_for(const char *file, const char *model);

#endif
