#include "config.h"

#include "testbench/layer/record/capture/build-headers.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/protocol/option-words.h"
#include "util/directive-scan.h"
#include "util/plain-file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HEADER_BYTES (64 << 20)
#define NOT_IN_A_NAME " \t\r\n\"'<>()=,;\\"

struct texts {
	char **items;
	size_t count;
};

struct includes {
	struct build_record *build;
	char *other_options;
	struct texts folders, files;
	struct texts macros; /* options and #define lines, which may spell a header's name */
	bool computed;	     /* some #include takes its name from a macro */
	bool absolute;	     /* some #include named an absolute path */
};

/* Takes @p text. @return whether it is new. */
static bool texts_add(struct texts *texts, char *text)
{
	for (size_t i = 0; i < texts->count; i++) {
		if (strcmp(texts->items[i], text) == 0) {
			free(text);
			return false;
		}
	}
	*LAYER_PUSH(texts->items, texts->count) = text;
	return true;
}

static void texts_clear(struct texts *texts)
{
	for (size_t i = 0; i < texts->count; i++)
		free(texts->items[i]);
	free(texts->items);
}

static char *join(const char *folder, struct word name)
{
	size_t size = strlen(folder) + name.length + 2;
	char *path = layer_alloc(size);

	snprintf(path, size, "%s/%.*s", *name.start == '/' ? "" : folder, (int)name.length,
		 name.start);
	return path;
}

static void add_folder(struct includes *includes, const char *directory, struct word word)
{
	char *name = layer_alloc(word.length + 1), *end = name;

	for (size_t i = 0; i < word.length; i++) {
		if (word.start[i] == '\\' && i + 1 < word.length)
			*end++ = word.start[++i];
		else if (word.start[i] != '"' && word.start[i] != '\'')
			*end++ = word.start[i];
	}

	char *path = join(directory, (struct word){name, strlen(name)});
	char *real = realpath(path, NULL);

	if (real)
		texts_add(&includes->folders, real);
	free(path);
	free(name);
}

struct includes *includes_new(struct build_record *build, const char *directory,
			      const char *options)
{
	struct includes *includes = layer_alloc(sizeof(*includes));

	options = options ? options : "";
	directory = directory ? directory : "";
	includes->build = build;
	add_folder(includes, directory, (struct word){".", 1});

	char *end = includes->other_options = layer_alloc(strlen(options) + 1);

	for (struct word word; (word = word_next(&options)).length;) {
		if (word_take_option(&word, 'I', &options)) {
			add_folder(includes, directory, word);
			continue;
		}
		if (end > includes->other_options)
			*end++ = ' ';
		end = mempcpy(end, word.start, word.length);
	}
	texts_add(&includes->macros, layer_copy_text(includes->other_options));
	return includes;
}

const char *includes_get_other_options(const struct includes *includes)
{
	return includes->other_options;
}

static char *read_header(const struct includes *includes, const char *path)
{
	size_t size;
	char *text = plain_file_read(path, MAX_HEADER_BYTES, &size);

	includes->build->needs_binary |= !text && errno == EFBIG;
	return text;
}

static struct blob scan_and_store(struct includes *includes, char *text, const char *own_folder);

/* @return whether the folder has it. */
static bool add_file(struct includes *includes, const char *folder, struct word name)
{
	char *path = join(folder, name);
	char *text = read_header(includes, path);

	if (!text) {
		free(path);
		return false;
	}
	path_simplify(path);
	if (texts_add(&includes->files, path)) {
		char *own_folder = layer_copy(path, (size_t)(strrchr(path, '/') - path));
		struct blob contents = scan_and_store(includes, text, own_folder);
		const char *base = strrchr(path, '/');

		build_record_add(includes->build,
				 (struct build_record_part){
					 PART_FILE, (uint32_t)store_hash(base, strlen(base)).low,
					 .label = store_text(path), .contents = contents});
		free(own_folder);
	}
	free(text);
	return true;
}

/* Compilers take the first match. Only #include_next, which @p all is for, reaches the others. */
static bool add_matches(struct includes *includes, struct word name, const char *own_folder,
			bool all)
{
	bool found = own_folder && add_file(includes, own_folder, name);

	for (size_t i = 0; (all || !found) && i < includes->folders.count; i++)
		found |= add_file(includes, includes->folders.items[i], name);
	return found;
}

static void follow(struct includes *includes, const struct directive *directive,
		   const char *own_folder)
{
	struct word name = {directive->file_name, directive->file_name_length};
	char *operand = (char *)directive->operand; /* the text is our own copy */

	if (!name.start) {
		includes->computed = true;
	} else if (*name.start != '/') {
		add_matches(includes, name, directive->is_quoted ? own_folder : NULL,
			    directive->kind == DIRECTIVE_INCLUDE_NEXT);
	} else if (add_file(includes, "", name)) {
		/* The path becomes relative, and the root becomes a folder to search. */
		operand[1] = operand[0];
		operand[0] = ' ';
		includes->absolute = true;
	}
}

static struct blob scan_and_store(struct includes *includes, char *text, const char *own_folder)
{
	for (struct directive directive = {.at = text}; directive_find_next(&directive);) {
		if (!directive.starts_line || directive.kind == DIRECTIVE_IMPORT)
			continue;
		if (directive.kind == DIRECTIVE_DEFINE)
			*LAYER_PUSH(includes->macros.items, includes->macros.count) =
				layer_copy(directive.operand, strcspn(directive.operand, "\r\n"));
		else
			follow(includes, &directive, own_folder);
	}
	return store_text(text);
}

struct blob includes_store(struct includes *includes, const char *text)
{
	char *copy = layer_copy_text(text);
	struct blob blob = scan_and_store(includes, copy, NULL);

	free(copy);
	return blob;
}

/* Short of expanding macros: any word of theirs that names a file may be what is included. */
static bool add_files_named_in(struct includes *includes, const char *text)
{
	bool found = false;

	while (*(text += strspn(text, NOT_IN_A_NAME))) {
		struct word name = {text, strcspn(text, NOT_IN_A_NAME)};
		char *path = join("", name);
		char *header = *text == '/' ? read_header(includes, path) : NULL;

		if (header)
			includes->build->needs_binary = true;
		else if (memchr(name.start, '.', name.length))
			found |= add_matches(includes, name, NULL, false);
		free(header);
		free(path);
		text += name.length;
	}
	return found;
}

void includes_finish(struct includes *includes)
{
	bool found = false;

	for (size_t i = 0; includes->computed && i < includes->macros.count; i++)
		found |= add_files_named_in(includes, includes->macros.items[i]);
	includes->build->needs_binary |= includes->computed && !found;
	if (includes->absolute)
		texts_add(&includes->folders, layer_copy_text("/"));
	for (size_t i = 0; includes->files.count && i < includes->folders.count; i++)
		build_record_add(
			includes->build,
			(struct build_record_part){
				PART_FOLDER, .label = store_text(includes->folders.items[i])});
	texts_clear(&includes->folders);
	texts_clear(&includes->files);
	texts_clear(&includes->macros);
	free(includes->other_options);
	free(includes);
}
