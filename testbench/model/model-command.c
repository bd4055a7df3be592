#include "config.h"

#include "testbench/model/model-command.h"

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
static void name_interpreter(struct model_command *command, const char *file)
{
	char *word = must(strndup(command->shell, strcspn(command->shell, " ")));
	char *path = path_beside(file, word);
	FILE *script = text_ends_with(word, ".py") ? fopen(path, "re") : NULL;
	char *interpreter = script ? read_interpreter(script) : NULL;

	if (interpreter)
		text_replace(&command->shell, "%s %s", interpreter, command->shell);
	if (script)
		fclose(script);
	free(interpreter);
	free(path);
	free(word);
}

struct model_command model_command_make(const char *model, const char *file)
{
	struct model_command command = {
		.folder = path_dir(file), .shell = xstrdup(model), .arguments = xstrdup("")};

	name_interpreter(&command, file);
	wrap_python(&command);
	return command;
}

void model_command_clear(struct model_command *command)
{
	free(command->folder);
	free(command->shell);
	free(command->arguments);
	*command = (struct model_command){0};
}

char *model_command_for(const char *file, const char *command)
{
	char *dir = path_dir(file), *folder = realpath(dir, NULL), *here = realpath(".", NULL);
	char *way = folder && here ? path_relative(here, folder) : path_absolute("."), *line = NULL;
	size_t length = strlen(command);

	while (length && isspace((unsigned char)command[length - 1]))
		length--;
	/* -P, since the shell may know the folder by a link; "./" keeps CDPATH out of it. */
	if (strcmp(way, ".") != 0) {
		if (*way != '/' && strcmp(way, "..") != 0 && !text_starts_with(way, "../"))
			text_replace(&way, "./%s", way);
		text_append(&line, "cd -P");
		text_append_word(&line, way);
		text_append(&line, " && ");
	}
	text_append(&line, "%.*s", (int)length, command);
	free(way);
	free(here);
	free(folder);
	free(dir);
	return line;
}
