/*
 * It follows whatever looks like an #include, in comments and under any
 * #if too, into every folder that has such a file, and gives up at the least doubt.
 */
#include "config.h"

#include "util/source-key.h"

#include "util/directive-scan.h"
#include "util/plain-file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_HEADER_BYTES (16 << 20)
#define BLANKS " \t"
#define WHITE_SPACE " \t\n\v\f\r"

/* What looks for files or at the clock, and the trigraphs that spell a backslash and a '#'. */
static const char *const unknowables[] = {"__has_include", "__has_embed", "__DATE__", "__TIME__",
					  "__TIMESTAMP__", "?\?/",	  "?\?=",     NULL};

static void scan(struct source_key *search, const char *text, const char *own_folder);

static void add_text(struct source_key *search, const char *tag, const char *text)
{
	build_key_add_text(search->key, tag);
	build_key_add_text(search->key, text);
}

void source_key_add_folder(struct source_key *search, const char *path)
{
	char *copy = search->n_folders < SOURCE_KEY_MAX_FOLDERS ? strdup(path) : NULL;

	if (copy)
		search->folders[search->n_folders++] = copy;
	else
		search->in_doubt = true;
}

/* @return its number among the headers, and whether it is new */
static size_t number_header(struct source_key *search, const char *path, const char *folder,
			    bool *is_new)
{
	struct stat file, dir;
	size_t i = 0;

	*is_new = false;
	if (stat(path, &file) < 0 || stat(folder, &dir) < 0 ||
	    search->n_seen == SOURCE_KEY_MAX_HEADERS) {
		search->in_doubt = true;
		return 0;
	}
	search->seen[search->n_seen] =
		(struct source_key_header){file.st_dev, dir.st_dev, file.st_ino, dir.st_ino};
	while (memcmp(&search->seen[i], &search->seen[search->n_seen],
		      sizeof(struct source_key_header)) != 0)
		i++;
	*is_new = i == search->n_seen;
	search->n_seen += *is_new;
	return i;
}

/* Takes @p path, which is NULL if memory ran out. @return whether there is such a file */
static bool visit(struct source_key *search, char *path)
{
	size_t size = 0;
	char *text = path ? plain_file_read(path, MAX_HEADER_BYTES, &size) : NULL;
	bool is_absent = path && !text && (errno == ENOENT || errno == ENOTDIR), is_new;
	char *copy = text && strlen(text) == size ? strdup(path) : NULL;

	if (copy) {
		const char *folder = dirname(copy);

		add_text(search, "path", path);
		build_key_add_number(search->key, number_header(search, path, folder, &is_new));
		if (is_new) {
			add_text(search, "file", text);
			scan(search, text, folder);
		}
	} else if (!is_absent) {
		search->in_doubt = true;
	}
	free(copy);
	free(text);
	free(path);
	return !is_absent;
}

static bool is_given_header(const struct source_key *search, const char *name)
{
	for (const char *const *given = search->header_names; given && *given; given++) {
		if (strcmp(*given, name) == 0)
			return true;
	}
	return false;
}

/* @p own_folder is NULL for a text that the runtime keeps in a folder of its own. */
static bool find_header(struct source_key *search, const char *name, bool quoted,
			const char *own_folder)
{
	bool found = is_given_header(search, name);

	if (name[0] == '/')
		return visit(search, strdup(name));
	if (!own_folder && !search->knows_all_folders && strstr(name, ".."))
		return false;
	if (own_folder && quoted)
		found |= visit(search, path_join(own_folder, name));
	for (size_t i = 0; i < search->n_folders; i++)
		found |= visit(search, path_join(search->folders[i], name));
	return found;
}

/* A header that is nowhere to be found may be in a folder that only the compiler knows. */
static void follow(struct source_key *search, const struct directive *directive,
		   const char *own_folder)
{
	const char *start = directive->file_name;
	size_t length = directive->file_name_length;
	bool is_plain = start &&
			directive->operand == directive->after + strspn(directive->after, BLANKS) &&
			start[length] == (directive->is_quoted ? '"' : '>') &&
			!memchr(start, '\\', length);
	char *name = is_plain ? strndup(start, length) : NULL;

	search->has_includes = true;
	if (!name || (!find_header(search, name, directive->is_quoted, own_folder) &&
		      !search->knows_all_folders))
		search->in_doubt = true;
	free(name);
}

/* Joins each line that ends with a backslash to the next. */
static char *join_lines(const char *text)
{
	char *joined = malloc(strlen(text) + 1), *to = joined;

	while (joined && *text) {
		const char *end = *text == '\\' ? text + 1 + strspn(text + 1, BLANKS "\v\f") : "";

		if (*end == '\n' || *end == '\r')
			text = end + (end[0] + end[1] == '\r' + '\n' ? 2 : 1);
		else
			*to++ = *text++;
	}
	if (joined)
		*to = '\0';
	return joined;
}

static void scan(struct source_key *search, const char *text, const char *own_folder)
{
	char *joined = join_lines(text);
	struct directive directive = {.at = joined};

	search->in_doubt |= !joined;
	for (const char *const *word = unknowables; joined && *word; word++)
		search->in_doubt |= strstr(joined, *word) != NULL;
	while (!search->in_doubt && directive_find_next(&directive)) {
		if (directive.kind != DIRECTIVE_DEFINE)
			follow(search, &directive, own_folder);
	}
	free(joined);
}

static bool reads_no_file(const char *option)
{
	return strncmp(option, "-cl-", 4) == 0 || strncmp(option, "-D", 2) == 0 ||
	       strcmp(option, "-w") == 0 || strcmp(option, "-Werror") == 0 ||
	       strcmp(option, "-g") == 0;
}

void source_key_add_options(struct source_key *search, const char *options)
{
	char *copy = strdup(options ? options : ""), *rest;

	add_text(search, "options", options);
	if (!copy) {
		search->in_doubt = true;
		return;
	}
	scan(search, copy, NULL);
	for (char *option = strtok_r(copy, WHITE_SPACE, &rest); option;
	     option = strtok_r(NULL, WHITE_SPACE, &rest)) {
		bool stands_apart = strcmp(option, "-I") == 0 || strcmp(option, "-D") == 0;
		const char *value = stands_apart ? strtok_r(NULL, WHITE_SPACE, &rest) : option + 2;

		if (strncmp(option, "-I", 2) == 0 && value && !strpbrk(value, "\"'\\=$"))
			source_key_add_folder(search, value);
		else if (!reads_no_file(option))
			search->in_doubt = true;
	}
	free(copy);
}

void source_key_add_text(struct source_key *search, const char *text)
{
	add_text(search, "text", text);
	scan(search, text, NULL);
}

bool source_key_finish(struct source_key *search)
{
	for (size_t i = 0; i < search->n_folders; i++)
		free(search->folders[i]);
	return !search->in_doubt;
}
