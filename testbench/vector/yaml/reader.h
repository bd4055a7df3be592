/*
 * What the read-*.c files share as they turn a document's tree into a vector.
 *
 * Bad input ends in refuse(), which does not return, so the functions here never fail. To leak
 * nothing, whatever is allocated goes at once into the vector or into the reader's pool.
 */
#ifndef YAML_READER_H
#define YAML_READER_H

#include "testbench/vector/bounds.h"
#include "testbench/vector/keyword.h"
#include "testbench/vector/load.h"
#include "testbench/vector/yaml/yaml-parse.h"
#include "util/text.h"

#include <setjmp.h>

#define CONTENT_KEYS "data file fill range random"
#define ARRAY_KEYS "type count shape array " CONTENT_KEYS

struct reader {
	const char *path;
	unsigned int flags;
	size_t loaded; /* bytes, by this vector and the file's earlier ones */
	bool over_limit;
	/* Large generated contents are left out until the whole document is known to fit. */
	bool may_put_off, has_put_off;
	variable_chooser *choose; /* for a template; NULL takes the example */
	void *choose_context;
	bool leaves_random; /* to whoever draws the contents */
	struct vector *vector;
	struct pool pool;
	json_t *buffer_names, *type_names, *step_ids; /* for each name, its index */
	jmp_buf *escape;
	char *error; /* its cause */
	int error_line;
};

/*
 * reader.c: refusals, keys and single values. Key lists look like "from|src to|dst": '|' joins
 * synonyms.
 */

/* Calls @p read. @return whether it came to its end, as opposed to refusing */
bool reader_try(struct reader *reader, void (*read)(struct reader *, void *), void *context);

_Noreturn PRINTF(3, 4) void refuse(struct reader *reader, const struct node *node,
				   const char *format, ...);

/* Counts @p bytes against the limit on what a file loads. */
void reader_spend(struct reader *reader, const struct node *node, size_t bytes);

/* How a message shows a node: its text, shortened and in quotes, or "a list". */
const char *describe(struct reader *reader, const struct node *node);

/* "; did you mean 'x'?" for the word of @p words that is close to @p text, or "". */
const char *suggest(struct reader *reader, const char *text, const char *words);

/* Whether a key starts with "x-". */
bool is_note(const struct node *key);

/* Refuses anything but a mapping; @p what names it in the message. */
void check_map(struct reader *reader, const struct node *node, const char *what);

/* Refuses anything but a mapping whose keys are in @p keys. */
void check_keys(struct reader *reader, const struct node *node, const char *what, const char *keys);

/* The value of @p key, even a null one. NULL when there is none, or @p map is no mapping. */
const struct node *map_find(const struct node *map, const char *key);

/* Likewise, but a null value counts as absent. */
const struct node *map_get(const struct node *map, const char *key);
const struct node *map_need(struct reader *reader, const struct node *map, const char *key);

/* @return the one of @p keys that has a value, or "". Two are refused. */
const char *which_key(struct reader *reader, const struct node *map, const char *keys);

/* Where a list is wanted, NULL is an empty one and anything else is its only item. */
size_t list_count(const struct node *node);
const struct node *list_item(const struct node *node, size_t index);

void name_add(json_t *names, const char *name, size_t index);

/* @return the index of the name in @p node. @p what is "buffer", say. */
size_t name_find(struct reader *reader, json_t *names, const struct node *node, const char *what);

const char *read_text(struct reader *reader, const struct node *node);
bool read_bool(struct reader *reader, const struct node *node);
unsigned int read_keyword(struct reader *reader, const struct node *node,
			  const struct keyword *table);
void read_scalar(struct reader *reader, const struct node *node, enum scalar scalar, void *at);
int read_int(struct reader *reader, const struct node *node);

/* A number of any type, or @p otherwise when @p node is NULL. Likewise a size. */
long double read_number(struct reader *reader, const struct node *node, long double otherwise);
size_t read_size(struct reader *reader, const struct node *node, size_t otherwise);

/* Reads 1 to @p max sizes. @return how many */
size_t read_extents(struct reader *reader, const struct node *node, size_t *extents, size_t max);

/* Elements of @p type, or {bytes: N}. @return bytes */
size_t read_byte_count(struct reader *reader, const struct node *node, const struct type *type,
		       size_t otherwise);

/* The path as seen from the working directory. */
const char *read_path(struct reader *reader, const struct node *node);

/* A file's bytes, which the pool owns. */
void *read_file(struct reader *reader, const struct node *node, size_t *size);

/* Refuses a node too heavy to be kept as JSON. */
void check_metadata_size(struct reader *reader, const struct node *node, const char *what);

/* A product that stops at CLRIG_NONE - 1, which is past every limit. */
size_t multiply(size_t a, size_t b);

/* read-types.c */

void read_types(struct reader *reader, const struct node *node);
const struct type *read_type(struct reader *reader, const struct node *node);
void read_element(struct reader *reader, const struct node *node, const struct type *type,
		  void *at);

/* read-array.c */

/*
 * Reads ARRAY_KEYS, or a bare list, into @p array, whose type is the default or NULL. Where
 * nothing tells the count it is @p count, which may be CLRIG_NONE. The pool owns the data.
 * @p name is the array to take from an archive, unless the node names one.
 */
void read_array(struct reader *reader, const struct node *node, const char *name,
		struct array *array, size_t count);

/* The `random` of the array in @p node, as a vector's buffer keeps it. The pool owns it. */
struct value_range *read_intervals(struct reader *reader, const struct node *node,
				   const struct type *type);

/* Refuses an array past the limit for a buffer. */
void check_array_size(struct reader *reader, const struct node *node, const struct array *array);

/* Gives an array zeroed data, which the pool owns. */
void allocate_array(struct reader *reader, const struct node *node, struct array *array);

/* read-buffers.c */

void read_buffers(struct reader *reader, const struct node *node);
void read_call(struct reader *reader, const struct node *node);
void read_pointers(struct reader *reader, const struct node *list);
void read_status_word(struct reader *reader, const struct node *node);

/* @return the index of the buffer that @p node names. */
size_t read_buffer_name(struct reader *reader, const struct node *node);

/* Refuses what libclrig has refused with @p status. */
void check_job_status(struct reader *reader, const struct node *node, int status);

/* The other parts of a document, each in the file that is named for it */

void read_program(struct reader *reader, const struct node *node);
void read_steps(struct reader *reader, const struct node *node);

/* @p step is CLRIG_NONE for the vector's own. */
struct tolerance read_tolerance(struct reader *reader, const struct node *node);
void read_expect(struct reader *reader, const struct node *node, size_t step);

/* Refuses anything but a mapping in this version of the format. */
void check_version(struct reader *reader, const struct node *root);
void read_document(struct reader *reader, const struct node *root);

/* read-vary.c */

/* Adds one name of `vary` to the vector, with its value but without its label. */
struct variable *read_variable(struct reader *reader, const struct node *name,
			       const struct node *node);

/* read-matrix.c */

/* @return how many vectors the document stands for. */
size_t read_matrix(struct reader *reader, const struct node *root);

/* @return the document with the values of one combination and of `vary`, as the vector notes. */
const struct node *matrix_substitute(struct reader *reader, const struct node *root, size_t number);

/* Appends to the vector's name the values that the document's `name` does not use. */
void matrix_extend_name(struct reader *reader, const struct node *root);

#endif
