#include "config.h"

#include "testbench/model/model-command.h"

#include "testbench/model/file-model.h"
#include "testbench/vector/paths.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/text.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A word that the shell only takes the quotes from. */
#define WORD "([^][ \t\n|&;<>()$`\\\"'*?~#{}]|'[^'\n]*'|\"[^\n\"$`\\]*\")+"
#define PYTHON "([^ \t\n|&;<>()`]*/)?python(3[.0-9]*)?"

/* [cd FOLDER &&] [NAME=VALUE]... python3 [FLAG]... SCRIPT [ARGUMENT]... */
#define PYTHON_COMMAND                                                          \
	"^((cd (-P )?" WORD " && )?([A-Za-z_][A-Za-z0-9_]*=" WORD " +)*" PYTHON \
	"( +-[BEIOPsu]+)*) +(" WORD ")(( +" WORD ")*)$"

enum {
	GROUP_INTERPRETER = 1,
	GROUP_SCRIPT = 10,
	GROUP_ARGUMENTS = 12,
	GROUP_COUNT
};

static regex_t python_command;

static void compile_pattern(void)
{
	must(regcomp(&python_command, PYTHON_COMMAND, REG_EXTENDED) == 0 ? &python_command : NULL);
}

/* If the command does nothing but run a Python script, has rerun-script.py run that. */
static void wrap_python(struct model_command *command)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	regmatch_t groups[GROUP_COUNT];
	char *text = command->shell;

	pthread_once(&once, compile_pattern);
	if (regexec(&python_command, text, GROUP_COUNT, groups, 0) != 0 ||
	    text[groups[GROUP_SCRIPT].rm_so] == '-')
		return;

	regmatch_t script = groups[GROUP_SCRIPT];
	char *wrapper = install_path_data("testbench/model/rerun-script.py");

	text_replace(&command->arguments, "%s", text + groups[GROUP_ARGUMENTS].rm_so);
	command->shell = text_format("%.*s", groups[GROUP_INTERPRETER].rm_eo, text);
	text_append_word(&command->shell, wrapper);
	text_append(&command->shell, " %.*s", script.rm_eo - script.rm_so, text + script.rm_so);
	free(wrapper);
	free(text);
}

/* The Python that the script's first line names, by default python3; NULL for anything else. */
static char *read_interpreter(FILE *script)
{
	char line[PATH_MAX] = "";

	if (!fgets(line, sizeof(line), script) || !text_starts_with(line, "#!"))
		return xstrdup("python3");
	line[strcspn(line, "\r\n")] = '\0';

	const char *start = line + 2 + strspn(line + 2, " ");

	if (text_starts_with(start, "/usr/bin/env "))
		start += strlen("/usr/bin/env ");
	return text_matches(start, "^" PYTHON "( +-[A-Za-z]+)?$", 0) ? xstrdup(start) : NULL;
}

/* Makes "sum.py 3" into "python3 sum.py 3". */
static void name_interpreter(char **command, const char *file)
{
	char *word = must(strndup(*command, strcspn(*command, " ")));
	char *path = path_beside(file, word);
	FILE *script = text_ends_with(word, ".py") ? fopen(path, "re") : NULL;
	char *interpreter = script ? read_interpreter(script) : NULL;

	if (interpreter)
		text_replace(command, "%s %s", interpreter, *command);
	if (script)
		fclose(script);
	free(interpreter);
	free(path);
	free(word);
}

struct model_command model_command_make(const char *model, const char *file, const char *device)
{
	struct model_command command = {.folder = path_dir(file), .arguments = xstrdup("")};

	if (model_is_file(model)) {
		char *self = install_path_self();

		/* The layer of a worker is not for the reference. */
		command.shell = xstrdup("OPENCL_LAYERS= exec");
		text_append_word(&command.shell, self);
		text_append_word(&command.shell, "file-model");
		if (device)
			text_append_word(&command.shell, device);
		free(self);
	} else {
		command.shell = xstrdup(model);
		name_interpreter(&command.shell, file);
		wrap_python(&command);
	}
	return command;
}

void model_command_clear(struct model_command *command)
{
	free(command->folder);
	free(command->shell);
	free(command->arguments);
	*command = (struct model_command){0};
}

/* -P, since the shell may know the folder by a link; "./" keeps CDPATH out of it. */
static void run_in(const char *folder, char **command)
{
	bool is_marked =
		*folder == '/' || text_equal(folder, "..") || text_starts_with(folder, "../");
	char *line = xstrdup("cd -P"), *way = text_format("%s%s", is_marked ? "" : "./", folder);

	text_append_word(&line, way);
	text_replace(command, "%s && %s", line, *command);
	free(way);
	free(line);
}

char *model_command_for(const char *file, const char *model)
{
	char *dir = path_dir(file), *folder = realpath(dir, NULL), *here = realpath(".", NULL);
	char *way = folder && here ? path_relative(here, folder) : path_absolute(".");
	char *line = xstrdup(model);

	for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
		line[--length] = '\0';
	if (!text_equal(way, ".") && model_is_file(line) && *line != '/') {
		text_replace(&line, "%s/%s", way, line);
	} else if (!text_equal(way, ".") && !model_is_file(line)) {
		name_interpreter(&line, "./");
		run_in(way, &line);
	}
	free(way);
	free(here);
	free(folder);
	free(dir);
	return line;
}
