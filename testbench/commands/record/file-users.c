#include "config.h"

#include "testbench/commands/record/file-users.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/edit/yaml-file.h"
#include "testbench/vector/load.h"
#include "testbench/vector/paths.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/json.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_EXPANSIONS 65536 /* of one name; more than a matrix that loads can have */
#define MANY ""

/* JSON objects serve as hash tables. Their keys are canonical paths. */
struct file_users {
	char *const *paths;
	size_t n_paths; /* that are still to be read */
	json_t *read;	/* the files and folders that have been */
	json_t *users;	/* of each file: "FILE:OFFSET" of the one node that names it, or MANY */
};

/* One node that names a file. */
struct mention {
	const char *file;
	const struct node *matrix;
	const char *user;
	size_t expansions;
};

struct file_users *file_users_new(char *const *paths, size_t count)
{
	struct file_users *users = xmalloc(sizeof(*users));

	*users = (struct file_users){paths, count, must(json_object()), must(json_object())};
	return users;
}

void file_users_free(struct file_users *users)
{
	json_decref(users->users);
	json_decref(users->read);
	free(users);
}

static char *canonical(const char *path)
{
	char *real = realpath(path, NULL);

	return real ? real : path_normalize(path);
}

static char *name_user(const char *file, const struct node *node)
{
	char *user = canonical(file);

	text_append(&user, ":%zu", node->edit->span.start);
	return user;
}

static void add_user(struct file_users *users, const char *path, const char *user)
{
	char *key = canonical(path);
	const char *known = json_get_text(users->users, key);

	json_object_set_new_nocheck(
		users->users, key,
		json_string_nocheck(known && strcmp(known, user) != 0 ? MANY : user));
	free(key);
}

void file_users_add(struct file_users *users, const char *path)
{
	add_user(users, path, MANY);
}

/* Adds every name that the matrix can make of @p name, from byte @p from on. */
static void expand(struct file_users *users, struct mention *mention, const char *name, size_t from)
{
	const char *open = strstr(name + from, "${");
	const char *close = open ? strchr(open, '}') : NULL;

	if (++mention->expansions > MAX_EXPANSIONS)
		return;
	if (!close || !mention->matrix) {
		char *path = path_beside(mention->file, name);

		add_user(users, path, mention->user);
		free(path);
		return;
	}

	char *variable = text_format("%.*s", (int)(close - open - 2), open + 2);
	const struct node *values = node_get(mention->matrix, variable);

	for (size_t i = 0; values && i < (node_get_text(values) ? 1 : values->count); i++) {
		const char *value =
			node_get_text(values) ?: node_get_text(node_resolve(values->items[i]));
		char *filled = text_format("%.*s%s%s", (int)(open - name), name, value ? value : "",
					   close + 1);

		expand(users, mention, filled, strlen(filled) - strlen(close + 1));
		free(filled);
	}
	free(variable);
}

static bool names_files(const struct node *key)
{
	static const char *const keys[] = {"file", "source", "binary", "spirv", "program"};
	const char *text = node_get_text(node_resolve(key));

	for (size_t i = 0; text && i < ARRAY_SIZE(keys); i++) {
		if (strcmp(text, keys[i]) == 0)
			return true;
	}
	return false;
}

/* Aliases are not followed, since they can multiply: what they share counts as used by many. */
static void visit(struct file_users *users, struct mention mention, const struct node *node,
		  bool is_name)
{
	if (node->edit->aliased)
		mention.user = MANY;
	if (node->kind == NODE_SCALAR && (is_name || node->edit->aliased)) {
		char *user = name_user(mention.file, node);

		mention.user = mention.user ? mention.user : user;
		expand(users, &mention, node->text, 0);
		free(user);
	}
	for (size_t i = 0; i < node->count; i++) {
		bool is_key = node->kind == NODE_MAP && i % 2 == 0;

		if (!is_key)
			visit(users, mention, node->items[i],
			      is_name ||
				      (node->kind == NODE_MAP && names_files(node->items[i - 1])));
	}
}

static bool is_new(struct file_users *users, const char *path)
{
	char *key = path_normalize(path);
	bool unseen = !json_object_get(users->read, key);

	json_object_set_new_nocheck(users->read, key, json_null());
	free(key);
	return unseen;
}

static void read_file(struct file_users *users, const char *path)
{
	struct yaml_file yaml_file;
	size_t size;
	char *error = NULL;
	char *bytes = is_new(users, path) ? regular_file_read(path, LIMIT_TEXT_FILE, &size, &error)
					  : NULL;

	free(error);
	if (!bytes)
		return;
	yaml_file_parse(&yaml_file, bytes, size);
	for (size_t i = 0; i < yaml_file.n_documents; i++) {
		const struct node *root = yaml_file.documents[i];

		if (root)
			visit(users,
			      (struct mention){.file = path, .matrix = node_get(root, "matrix")},
			      root, false);
	}
	yaml_file_clear(&yaml_file);
	free(bytes);
}

/* Takes @p dir. A folder that holds no vector is no trouble here. */
static void read_folder(struct file_users *users, char *dir)
{
	struct vector_files files = {0};
	char *error = NULL;

	if (is_new(users, dir))
		vector_files_find(&files, dir, &error);
	for (size_t i = 0; i < files.count; i++)
		read_file(users, files.paths[i]);
	vector_files_clear(&files);
	free(error);
	free(dir);
}

/* Only three levels of it: that far from the vector, a folder may be anything. */
static void read_parent_folder(struct file_users *users, const char *file)
{
	char *parent = path_beside(file, ".."), *pattern = xstrdup("");
	char *mark = text_format("%s/*", parent);
	glob_t found = {0};

	for (const char *c = parent; *c; c++)
		text_append(&pattern, *c == '/' ? "%c" : "\\%c", *c);
	text_append(&pattern, "/{,*/,*/*/}*.{yaml,yml}");
	if (is_new(users, mark))
		glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		read_file(users, found.gl_pathv[i]);
	globfree(&found);
	free(mark);
	free(pattern);
	free(parent);
}

/* A project that is under version control has known bounds. */
static void read_repository(struct file_users *users, const char *file)
{
	char *dir = canonical(file), *mark = NULL, *slash;

	while ((slash = strrchr(dir, '/')) && slash != dir) {
		*slash = '\0';
		text_replace(&mark, "%s/.git", dir);
		if (access(mark, F_OK) == 0) {
			read_folder(users, xstrdup(dir));
			break;
		}
	}
	free(mark);
	free(dir);
}

/* The folder that a name such as "../golden/c.npy" climbs to from @p file. */
static char *folder_climbed_to(const char *file, const char *name)
{
	char *dir = path_dir(file);

	for (; text_starts_with(name, "../"); name += strlen("../"))
		text_append(&dir, "/..");
	return dir;
}

bool file_users_have_another(struct file_users *users, const char *path, const char *file,
			     const struct node *own)
{
	while (users->n_paths)
		read_file(users, users->paths[--users->n_paths]);
	read_folder(users, folder_climbed_to(file, own->text));
	read_folder(users, path_dir(path));
	read_parent_folder(users, file);
	read_repository(users, file);

	char *key = canonical(path), *self = name_user(file, own);
	const char *user = json_get_text(users->users, key);
	bool another = user && (!own->edit->span.exists || strcmp(user, self) != 0);

	free(self);
	free(key);
	return another;
}
