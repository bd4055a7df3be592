#include "config.h"

#include "testbench/vector/load.h"

#include "testbench/vector/import/intercept.h"
#include "testbench/vector/import/oclgrind-sim.h"
#include "testbench/vector/import/piglit.h"
#include "testbench/vector/text-file.h"
#include "testbench/vector/yaml/reader.h"
#include "util/file.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* One document on its way into a file's entries. */
struct loading {
	struct vector_file *file;
	size_t index;
	char *default_name;
	const struct node *root;
	size_t combination, n_combinations;
	size_t first_entry, loaded_before;
};

void vector_file_add_error(struct vector_file *file, const char *name, const char *path, int line,
			   const char *cause)
{
	char *error = text_format("%s:%d: %s", path, line, cause);

	*PUSH(file->entries, file->count) =
		(struct vector_entry){.name = xstrdup(name),
				      .error = error,
				      .line = line,
				      .cause = error + strlen(error) - strlen(cause)};
}

static void read_name(struct reader *reader, const struct node *root)
{
	const struct node *name = map_get(root, "name");

	if (name && !read_text(reader, name)[0])
		refuse(reader, name, "the name is empty");
	if (name)
		text_replace(&reader->vector->name, "%s", name->text);
}

static void read_combination(struct reader *reader, void *context)
{
	struct loading *loading = context;
	const struct node *root;

	check_version(reader, loading->root);
	loading->n_combinations = read_matrix(reader, loading->root);
	root = matrix_substitute(reader, loading->root, loading->combination);
	read_name(reader, root);
	matrix_extend_name(reader, loading->root);
	read_document(reader, root);
}

static struct vector *start_vector(struct reader *reader, const struct loading *loading)
{
	struct vector *vector = vector_new();

	vector->name = xstrdup(loading->default_name);
	vector->file = xstrdup(reader->path);
	vector->line = loading->root->line;
	vector->document = loading->index;
	vector->combination_index = loading->combination;
	reader->vector = vector;
	reader->buffer_names = must(json_object());
	reader->type_names = must(json_object());
	reader->step_ids = must(json_object());
	return vector;
}

static void finish_vector(struct reader *reader)
{
	json_decref(reader->buffer_names);
	json_decref(reader->type_names);
	json_decref(reader->step_ids);
	pool_clear(&reader->pool);
	free(reader->error);
	reader->error = NULL;
}

/* A mistake that every combination of a matrix shares is told once. */
static bool is_last_error(const struct vector_file *file, const struct reader *reader)
{
	const struct vector_entry *last = file->count ? &file->entries[file->count - 1] : NULL;

	return last && last->line == reader->error_line && text_equal(last->cause, reader->error);
}

static void drop_entries(struct vector_file *file, size_t keep)
{
	while (file->count > keep) {
		struct vector_entry *entry = &file->entries[--file->count];

		vector_free(entry->vector);
		free(entry->name);
		free(entry->error);
	}
}

/* Undoes all that the document has added. */
static void take_back(struct reader *reader, const struct loading *loading)
{
	drop_entries(loading->file, loading->first_entry);
	reader->loaded = loading->loaded_before;
}

static void load_combination(struct reader *reader, struct loading *loading)
{
	struct vector *vector = start_vector(reader, loading);
	struct vector_file *file = loading->file;
	size_t loaded = reader->loaded;
	unsigned int flags = reader->flags;

	if (reader_try(reader, read_combination, loading)) {
		PUSH(file->entries, file->count)->vector = vector;
		reader->over_limit = false;
	} else {
		reader->loaded = loaded;
		if (reader->over_limit)
			take_back(reader, loading);
		if (!is_last_error(file, reader))
			vector_file_add_error(file, vector->name, reader->path, reader->error_line,
					      reader->error);
		vector_free(vector);
	}
	reader->flags = flags;
	finish_vector(reader);
}

static void load_combinations(struct reader *reader, struct loading *loading, bool may_put_off)
{
	reader->may_put_off = may_put_off;
	reader->has_put_off = reader->over_limit = false;
	loading->combination = 0;
	do
		load_combination(reader, loading);
	while (!reader->over_limit && ++loading->combination < loading->n_combinations);
}

static void load_tree(struct reader *reader, struct loading *loading)
{
	loading->first_entry = loading->file->count;
	loading->loaded_before = reader->loaded;
	load_combinations(reader, loading, true);
	if (reader->has_put_off && !reader->over_limit) {
		take_back(reader, loading);
		load_combinations(reader, loading, false);
	}
}

static void load_document(struct reader *reader, const struct document *document,
			  struct loading *loading)
{
	struct parse_error error = {0};
	struct pool pool = {0};

	loading->root = node_parse(document, &pool, &error);
	if (!loading->root)
		vector_file_add_error(loading->file, loading->default_name, reader->path,
				      error.line, error.cause);
	else
		load_tree(reader, loading);
	free(error.cause);
	pool_clear(&pool);
}

static void load_yaml(struct reader *reader, const char *text, const char *stem, size_t wanted,
		      struct vector_file *file)
{
	size_t count, n_filled = 0, number = 0;
	struct document *documents = split_documents(text, &count);

	for (size_t i = 0; i < count; i++)
		n_filled += documents[i].has_content;
	for (size_t i = 0; i < count && file->count < wanted; i++) {
		struct loading loading = {.file = file, .index = i};

		if (!documents[i].has_content)
			continue;
		loading.default_name =
			n_filled > 1 ? text_format("%s-%zu", stem, ++number) : xstrdup(stem);
		load_document(reader, &documents[i], &loading);
		free(loading.default_name);
	}
	free(documents);
}

/* For each name so far, @p taken has the last number that was tried after it. */
static void make_unique(char **name, json_t *taken)
{
	json_t *tried = json_object_get(taken, *name);
	size_t length = strlen(*name);

	while (json_object_get(taken, *name)) {
		json_integer_set(tried, json_integer_value(tried) + 1);
		(*name)[length] = '\0';
		text_append(name, "#%" JSON_INTEGER_FORMAT, json_integer_value(tried));
	}
	name_add(taken, *name, 1);
}

static void make_names_unique(struct vector_file *file)
{
	json_t *taken = must(json_object());

	for (size_t i = 0; i < file->count; i++) {
		struct vector_entry *entry = &file->entries[i];

		make_unique(entry->vector ? &entry->vector->name : &entry->name, taken);
	}
	json_decref(taken);
}

static void load_file(const char *path, unsigned int flags, size_t wanted, struct vector_file *file)
{
	struct reader reader = {.path = path, .flags = flags};
	char *stem = path_stem(path), *error = NULL;
	size_t size;
	char *text = text_file_read(path, &size, &error);

	*file = (struct vector_file){0};
	if (!text)
		text_replace(&error, "cannot read the file: %s", error);
	else if (path_has_extension(path, ".cl") || path_has_extension(path, ".program_test"))
		piglit_parse(path, text, size, file);
	else if (path_has_extension(path, ".sim"))
		oclgrind_sim_parse(path, text, file);
	else if (intercept_is_capture(path))
		intercept_parse(path, text, file);
	else
		load_yaml(&reader, text, stem, wanted, file);
	if (!file->count)
		vector_file_add_error(file, stem, path, 1, error ?: "the file holds no vector");
	make_names_unique(file);
	free(text);
	free(error);
	free(stem);
}

/* Even which letters are each other's capitals depends on the locale. @return the former one */
static locale_t enter_plain_locale(void)
{
	return uselocale(must(newlocale(LC_ALL_MASK, "C", (locale_t)0)));
}

static void leave_plain_locale(locale_t former)
{
	freelocale(uselocale(former));
}

void vector_file_load_start(const char *path, unsigned int flags, size_t wanted,
			    struct vector_file *file)
{
	locale_t former = enter_plain_locale();

	load_file(path, flags, wanted, file);
	leave_plain_locale(former);
}

void vector_file_load(const char *path, unsigned int flags, struct vector_file *file)
{
	vector_file_load_start(path, flags, SIZE_MAX, file);
}

void vector_file_clear(struct vector_file *file)
{
	drop_entries(file, 0);
	free(file->entries);
	*file = (struct vector_file){0};
}

struct vector_template {
	char *path, *shown_path;
	struct loading loading;
	struct pool pool;
};

struct vector_template *vector_template_new(const struct vector *example, char **error)
{
	size_t size, count = 0;
	char *text = text_file_read(example->file, &size, error);
	struct document *documents = text ? split_documents(text, &count) : NULL;
	struct vector_template *template = xcalloc(1, sizeof(*template));
	struct parse_error parse_error = {0};

	template->path = path_absolute(example->file);
	template->shown_path = xstrdup(example->file);
	template->loading = (struct loading){.index = example->document,
					     .default_name = xstrdup(example->name),
					     .combination = example->combination_index};
	if (example->document < count)
		template->loading.root =
			node_parse(&documents[example->document], &template->pool, &parse_error);
	free(parse_error.cause);
	free(documents);
	free(text);
	if (template->loading.root)
		return template;
	text_replace(error, "%s: " LOAD_READS_DIFFERENTLY, example->file);
	vector_template_free(template);
	return NULL;
}

void vector_template_free(struct vector_template *template)
{
	if (!template)
		return;
	pool_clear(&template->pool);
	free(template->loading.default_name);
	free(template->shown_path);
	free(template->path);
	free(template);
}

struct vector *vector_template_fill(const struct vector_template *template,
				    variable_chooser *choose, void *context, char **error)
{
	struct reader reader = {.path = template->path,
				.flags = LOAD_UNRECORDED,
				.choose = choose,
				.choose_context = context};
	struct loading loading = template->loading;
	struct vector *vector = start_vector(&reader, &loading);
	locale_t former = enter_plain_locale();

	if (reader_try(&reader, read_combination, &loading) && !vector->skip) {
		text_replace(&vector->name, "%s", loading.default_name);
	} else {
		char *values = vector_describe_variables(vector);

		text_replace(error, "%s:%d: %s%s%s", template->shown_path,
			     vector->skip ? vector->line : reader.error_line,
			     vector->skip ? "'skip' cannot depend on 'vary'" : reader.error,
			     values ? ", with " : "", values ?: "");
		free(values);
		vector_free(vector);
		vector = NULL;
	}
	leave_plain_locale(former);
	finish_vector(&reader);
	return vector;
}
