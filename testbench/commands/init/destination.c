#include "config.h"

#include "testbench/commands/init/destination.h"

#include "testbench/protocol/option-words.h"
#include "testbench/vector/paths.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_output(const char *path)
{
	return strcmp(path, "-") == 0;
}

bool destination_is_folder(const char *output)
{
	struct stat status;

	return !is_standard_output(output) &&
	       (text_ends_with(output, "/") ||
		(stat(output, &status) == 0 && S_ISDIR(status.st_mode)));
}

char *destination_choose(const char *source, const char *output)
{
	if (output && !destination_is_folder(output))
		return xstrdup(output);

	char *path = path_stem(source);

	text_replace(&path, "%s%s%s.yaml", output ?: "",
		     output && !text_ends_with(output, "/") ? "/" : "", path);
	return path;
}

int destination_check(const char *path, char **error)
{
	struct stat status;

	if (!is_standard_output(path) && lstat(path, &status) == 0)
		return FAIL(error, "%s exists already; remove it, or name another file with -o",
			    path);
	return 0;
}

/* @return NULL with *error */
static char *locate_folder(const char *name, const char *base, char **error)
{
	char *inside = text_format("%s/", name); /* the slash makes a file ENOTDIR */
	char *real = realpath(inside, NULL), *path = NULL;

	if (real)
		path = base ? path_relative(real, base) : xstrdup(real);
	else
		text_replace(error, "cannot use the folder %s: %s", name, strerror(errno));
	free(real);
	free(inside);
	return path;
}

static int add_include(struct starter_program *program, const char *name, const char *base,
		       char **error)
{
	char *path = locate_folder(name, base, error);

	if (path)
		*PUSH(program->includes, program->n_includes) = path;
	return path ? 0 : -1;
}

/* A vector finds -I folders beside itself, so they move to `include` with the others. */
static int split_options(struct starter_program *program, const char *options, const char *base,
			 char **error)
{
	int rc = 0;

	for (struct word word; rc == 0 && (word = word_next(&options)).length;) {
		if (!word_take_option(&word, 'I', &options)) {
			text_append(&program->options, "%s%.*s", program->options ? " " : "",
				    (int)word.length, word.start);
			continue;
		}

		bool quoted = word.length > 1 && (*word.start == '"' || *word.start == '\'');
		char *name = must(strndup(word.start + quoted, word.length - (quoted ? 2 : 0)));

		rc = add_include(program, name, base, error);
		free(name);
	}
	return rc;
}

static int check_spelling(const struct starter_program *program, char **error)
{
	bool sound = is_utf8(program->source) && is_utf8(program->options ?: "");

	for (size_t i = 0; i < program->n_includes; i++)
		sound &= is_utf8(program->includes[i]);
	return sound ? 0 : FAIL(error, "a vector can hold only paths and options that are UTF-8");
}

/* The source keeps its own name, even if that is a link. */
static int locate(struct starter_program *program, const char *base, const char *source,
		  const struct init_options *options, char **error)
{
	const char *name = strrchr(source, '/') ? strrchr(source, '/') + 1 : source;
	char *folder = path_dir(source);

	program->source = locate_folder(folder, base, error);
	free(folder);
	if (!program->source)
		return -1;
	if (strcmp(program->source, ".") == 0)
		text_replace(&program->source, "%s", name);
	else
		text_append(&program->source, "/%s", name);
	for (size_t i = 0; i < options->n_includes; i++) {
		if (add_include(program, options->includes[i], base, error) < 0)
			return -1;
	}
	if (split_options(program, options->options ?: "", base, error) < 0)
		return -1;
	return check_spelling(program, error);
}

int destination_locate(struct starter_program *program, const char *path, const char *source,
		       const struct init_options *options, char **error)
{
	char *folder = path ? path_dir(path) : NULL;
	char *base = folder ? locate_folder(folder, NULL, error) : NULL;
	int rc = folder && !base ? -1 : locate(program, base, source, options, error);

	free(base);
	free(folder);
	return rc;
}

static enum trouble fail_to_write(const char *path, char **error)
{
	int cause = errno;

	text_replace(error, "cannot write %s: %s", path, strerror(cause));
	return cause == ENOSPC || cause == EDQUOT || cause == EIO ? TROUBLE_MACHINE : TROUBLE_INPUT;
}

enum trouble destination_prepare(const char *path, char **error)
{
	char *folder = path_dir(path);
	enum trouble trouble =
		file_make_dirs(folder) < 0 ? fail_to_write(path, error) : TROUBLE_NONE;

	free(folder);
	return trouble;
}

enum trouble destination_write(const char *path, const char *text, char **error)
{
	if (is_standard_output(path)) {
		fputs(text, stdout);
		return TROUBLE_NONE;
	}

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return fail_to_write(path, error);

	int rc = file_write_all(fd, text, strlen(text));

	if (close(fd) == 0 && rc == 0)
		return TROUBLE_NONE;

	enum trouble trouble = fail_to_write(path, error);

	unlink(path);
	return trouble;
}
