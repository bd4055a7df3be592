/*
 * `matrix`: one document that stands for a vector for each combination of values. This file also
 * puts the values of `matrix` and `vary` in, wherever the document has a ${...} or a `select`.
 */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/yaml/expression.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_SUCH_NAME "'%.*s' is not a name in 'matrix' or 'vary'"

struct binding {
	const char *name;
	const struct node *values, *value; /* a range has no list of values */
	const char *label; /* the value in a vector's name and in the keys of a `select` */
};

struct combination {
	struct binding *bindings;
	size_t count, n_fixed; /* the first are the matrix's */
	size_t drawn_uses;     /* of the others, so far */
	size_t expansion;      /* the weight of what has been put in so far */
	const struct node *root;
	bool in_command; /* a ${NAME} that the matrix lacks is the shell's */
};

static void check_name(struct reader *reader, const struct node *name)
{
	if (name->text[strspn(name->text, VARIABLE_CHARACTERS)])
		refuse(reader, name, "%s is not a name of letters, digits, '_' and '-'",
		       describe(reader, name));
}

size_t read_matrix(struct reader *reader, const struct node *root)
{
	const struct node *matrix = map_get(root, "matrix");
	size_t count = 1;

	if (!matrix)
		return 1;
	check_map(reader, matrix, "'matrix'");
	check_metadata_size(reader, matrix, "matrix");
	for (size_t i = 0; i < node_count_pairs(matrix); i++) {
		const struct node *name = node_key(matrix, i), *values = node_value(matrix, i);

		if (is_note(name))
			continue;
		check_name(reader, name);
		if (values->kind == NODE_NULL || !list_count(values))
			refuse(reader, name, "'%s' has no values, so the matrix has no vectors",
			       name->text);
		count = multiply(count, list_count(values));
	}
	if (count > LIMIT_COMBINATIONS)
		refuse(reader, matrix, "the matrix has more than the limit of %d combinations",
		       LIMIT_COMBINATIONS);
	if (count * root->weight > LIMIT_MATRIX)
		refuse(reader, matrix, "the matrix expands to more than the limit of %zu MiB",
		       LIMIT_MATRIX / MIB);
	return count;
}

static bool has_text(const struct node *node)
{
	return node->kind == NODE_SCALAR || node->kind == NODE_NULL;
}

/* A text is its own label, extents are "4x8", and anything else is its position in the list. */
static const char *make_label(struct reader *reader, const struct node *value, size_t index)
{
	bool is_extents = value->kind == NODE_LIST && value->depth == 1 && value->count &&
			  value->count <= ARRAY_MAX_RANK;
	char *label = NULL;

	if (has_text(value))
		return value->text;
	for (size_t i = 0; is_extents && i < value->count; i++)
		text_append(&label, "%s%s", i ? "x" : "", value->items[i]->text);
	return pool_own(&reader->pool, label ? label : text_format("%zu", index + 1));
}

static struct combination combine(struct reader *reader, const struct node *matrix, size_t number)
{
	size_t count = matrix ? node_count_pairs(matrix) : 0, first = count;
	struct binding *bindings =
		pool_alloc(&reader->pool, count + LIMIT_VARIABLES, sizeof(*bindings));

	for (size_t i = count; i-- > 0;) {
		const struct node *values = node_value(matrix, i), *value;
		size_t index;

		if (is_note(node_key(matrix, i)))
			continue;
		index = number % list_count(values);
		number /= list_count(values);
		value = list_item(values, index);
		bindings[--first] = (struct binding){node_key(matrix, i)->text, values, value,
						     make_label(reader, value, index)};
	}
	return (struct combination){
		.bindings = bindings + first, .count = count - first, .n_fixed = count - first};
}

static const struct binding *find_binding(struct combination *combination, const char *name,
					  size_t length)
{
	for (size_t i = 0; i < combination->count; i++) {
		const struct binding *binding = &combination->bindings[i];

		if (strncmp(binding->name, name, length) == 0 && !binding->name[length]) {
			combination->drawn_uses += i >= combination->n_fixed;
			return binding;
		}
	}
	return NULL;
}

/* The names that one expression may use, and whether it has. */
struct scope {
	struct combination *combination;
	bool is_used;
};

static const char *find_text(void *context, const char *name, size_t length)
{
	struct scope *scope = context;
	const struct binding *binding = find_binding(scope->combination, name, length);

	scope->is_used |= binding != NULL;
	if (!binding)
		return NULL;
	return has_text(binding->value) ? binding->value->text : "a list or a mapping";
}

static bool starts_with_variable(struct combination *combination, const char *text)
{
	if (!text_starts_with(text, "${") || !combination->in_command)
		return text_starts_with(text, "${");

	struct scope scope = {.combination = combination};
	size_t length = strcspn(text + 2, "}");
	char *error = NULL;
	int64_t value;
	int rc = expression_evaluate(text + 2, length, (struct expression_names){find_text, &scope},
				     &value, &error);

	free(error);
	return (rc == 0 && scope.is_used) || find_binding(combination, text + 2, length);
}

static const struct node *make_number(struct reader *reader, int64_t value, int line)
{
	struct node *node = node_null(&reader->pool, line);

	node->kind = NODE_SCALAR;
	node->text = pool_own(&reader->pool, text_format("%" PRId64, value));
	node->weight = (uint32_t)strlen(node->text);
	return node;
}

static const struct node *evaluate(struct reader *reader, struct combination *combination,
				   const struct node *node, const char *text, size_t length)
{
	const struct binding *binding = find_binding(combination, text, length);
	struct expression_names names = {find_text, &(struct scope){.combination = combination}};
	struct node shown = {.kind = NODE_SCALAR};
	char *error = NULL;
	int64_t value;

	if (binding)
		return binding->value;
	if (expression_evaluate(text, length, names, &value, &error) == 0)
		return make_number(reader, value, node->line);
	pool_own(&reader->pool, error);
	if (length && strspn(text, VARIABLE_CHARACTERS) == length && !memchr(text, '-', length))
		refuse(reader, node, NO_SUCH_NAME, (int)length, text);
	shown.text = pool_own(&reader->pool, text_format("${%.*s}", (int)length, text));
	refuse(reader, node, "%s %s", describe(reader, &shown), error);
}

/* The value of the ${...} that @p text starts with. Moves @p text past it. */
static const struct node *take_variable(struct reader *reader, struct combination *combination,
					const struct node *node, const char **text)
{
	const char *inside = *text + 2;
	size_t length = strcspn(inside, "}");

	if (!inside[length])
		refuse(reader, node, "'${%.60s' lacks its '}'", inside);

	const struct node *value = evaluate(reader, combination, node, inside, length);

	combination->expansion += value->weight;
	if (combination->expansion > LIMIT_EXPANSION)
		refuse(reader, node, "the matrix's values expand to more than the limit of %zu MiB",
		       LIMIT_EXPANSION / MIB);
	*text = inside + length + 1;
	return value;
}

/* Writes the scalar's text with the values put in, unless @p out is NULL. @return its length */
static size_t expand_text(struct reader *reader, struct combination *combination,
			  const struct node *node, char *out)
{
	size_t length = 0;

	for (const char *text = node->text; *text;) {
		const char *piece = text;
		size_t size = 1;

		if (starts_with_variable(combination, text)) {
			const struct node *value = take_variable(reader, combination, node, &text);

			if (!has_text(value))
				refuse(reader, node, "%s cannot be put inside a text",
				       describe(reader, value));
			piece = value->text;
			size = strlen(piece);
		} else {
			text++;
		}
		if (out)
			memcpy(out + length, piece, size);
		length += size;
	}
	return length;
}

static void substitute_scalar(struct reader *reader, struct combination *combination,
			      struct node *node)
{
	const char *text = node->text, *end = strchr(text, '}');
	char *expanded;
	int line = node->line;

	if (starts_with_variable(combination, text) && end && !end[1]) {
		*node = *take_variable(reader, combination, node, &text);
		node->line = line;
		return;
	}
	expanded = pool_alloc(&reader->pool, expand_text(reader, combination, node, NULL) + 1, 1);
	node->weight += (uint32_t)expand_text(reader, combination, node, expanded);
	node->text = expanded;
}

/* Moves @p text past "=label", if that is all the rest of a condition. */
static bool take_label(const char **text, const char *label)
{
	const char *end;

	if (!**text || !text_starts_with(*text + 1, label))
		return false;
	end = *text + 1 + strlen(label);
	if (*end && *end != ',')
		return false;
	*text = end;
	return true;
}

static bool take_any_label(struct reader *reader, const char **text, const struct node *values)
{
	if (!values) {
		*text += strcspn(*text, ",");
		return true;
	}
	for (size_t i = 0; i < list_count(values); i++) {
		if (take_label(text, make_label(reader, list_item(values, i), i)))
			return true;
	}
	return false;
}

/*
 * Whether each NAME=label in @p key holds in this combination, or with @p anywhere in some other.
 */
static bool holds(struct reader *reader, struct combination *combination, const struct node *key,
		  bool anywhere)
{
	for (const char *text = key->text; *(text += strspn(text, ", "));) {
		size_t length = strcspn(text, "=");
		const struct binding *binding = find_binding(combination, text, length);

		/* Keys that are left from another matrix are about to be recorded again. */
		if (!binding && !(reader->flags & LOAD_UNRECORDED))
			refuse(reader, key, NO_SUCH_NAME, (int)length, text);
		text += length;
		if (!binding || !(anywhere ? take_any_label(reader, &text, binding->values)
					   : take_label(&text, binding->label)))
			return false;
	}
	return true;
}

static const struct node *choose(struct reader *reader, struct combination *combination,
				 const struct node *choices)
{
	const struct node *otherwise = map_find(choices, "default");

	for (size_t i = 0; i < node_count_pairs(choices); i++) {
		const struct node *key = node_key(choices, i), *value = node_value(choices, i);

		if (value != otherwise && !is_note(key) && holds(reader, combination, key, false))
			return value;
	}
	if (otherwise)
		return otherwise;
	/* No value may mean no check, so a misspelt case must not be the reason for it. */
	for (size_t i = 0; !(reader->flags & LOAD_UNRECORDED) && i < node_count_pairs(choices);
	     i++) {
		const struct node *key = node_key(choices, i);

		if (!is_note(key) && !holds(reader, combination, key, true))
			refuse(reader, key,
			       "no case is chosen, and '%s' holds for no combination of the matrix",
			       key->text);
	}
	return node_null(&reader->pool, choices->line);
}

static void substitute(struct reader *reader, struct combination *combination, struct node *node);

/* The item belongs to the document, so one that varies is copied first. */
static const struct node *substitute_item(struct reader *reader, struct combination *combination,
					  struct node **slot)
{
	if ((*slot)->varies) {
		*slot = memcpy(pool_alloc_small(&reader->pool, sizeof(**slot)), *slot,
			       sizeof(**slot));

		size_t uses = combination->drawn_uses;

		substitute(reader, combination, *slot);
		(*slot)->is_drawn = combination->drawn_uses != uses;
	}
	return *slot;
}

static void substitute_pairs(struct reader *reader, struct combination *combination,
			     struct node *map)
{
	const struct node *repeated;
	bool was_in_command = combination->in_command;

	for (size_t i = 0; i < node_count_pairs(map); i++) {
		const struct node *key = substitute_item(reader, combination, &map->items[2 * i]);

		if (!has_text(key))
			refuse(reader, key, "a key must be a name, not %s", describe(reader, key));
		combination->in_command = was_in_command || (strcmp(key->text, "model") == 0 &&
							     map == combination->root);
		/* These are not read as part of the vector, so they may mention ${ANYTHING}. */
		if (!is_note(key) && strcmp(key->text, "origin") != 0 &&
		    strcmp(key->text, "matrix") != 0 &&
		    (strcmp(key->text, "vary") != 0 || map != combination->root))
			substitute_item(reader, combination, &map->items[2 * i + 1]);
		combination->in_command = was_in_command;
	}
	repeated = node_find_repeated_key(map);
	if (repeated)
		refuse(reader, repeated, "duplicate key '%s'", repeated->text);
}

/* Copies only what varies; the rest stays shared with the document. */
static void substitute(struct reader *reader, struct combination *combination, struct node *node)
{
	if (!node->varies)
		return;
	if (has_text(node)) {
		substitute_scalar(reader, combination, node);
		return;
	}
	if (node_get_choices(node)) {
		*node = *choose(reader, combination, node_get_choices(node));
		substitute(reader, combination, node);
		return;
	}
	node->items =
		pool_own(&reader->pool, xmemdup(node->items, node->count * sizeof(*node->items)));
	if (node->kind == NODE_MAP)
		substitute_pairs(reader, combination, node);
	for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++)
		substitute_item(reader, combination, &node->items[i]);
	node_measure(node);
}

static void label_vector(struct vector *vector, const struct combination *combination)
{
	vector->matrix = must(json_object());
	for (size_t i = 0; i < combination->count; i++) {
		const struct binding *binding = &combination->bindings[i];

		json_object_set_new(vector->matrix, binding->name, json_string(binding->label));
		text_append(&vector->combination, "%s%s=%s", i ? "," : "", binding->name,
			    binding->label);
	}
}

/* A name's values may depend on those of the matrix, and on the names before it. */
static void bind_variable(struct reader *reader, struct combination *combination,
			  const struct node *name, struct node *values)
{
	struct binding binding = {.name = name->text};

	check_name(reader, name);
	if (find_binding(combination, name->text, strlen(name->text)))
		refuse(reader, name, "'%s' is in both 'matrix' and 'vary'", name->text);
	substitute_item(reader, combination, &values);

	struct variable *variable = read_variable(reader, name, values);

	binding.values = variable->is_list ? values : NULL;
	binding.value = variable->is_list ? list_item(values, (size_t)variable->value)
					  : make_number(reader, variable->value, name->line);
	binding.label = make_label(reader, binding.value, (size_t)variable->value);
	variable->label = xstrdup(binding.label);
	combination->bindings[combination->count++] = binding;
}

static void bind_variables(struct reader *reader, struct combination *combination,
			   const struct node *vary)
{
	check_map(reader, vary, "'vary'");
	check_metadata_size(reader, vary, "vary");
	reader->vector->varies = true;
	for (size_t i = 0; i < node_count_pairs(vary); i++) {
		if (!is_note(node_key(vary, i)))
			bind_variable(reader, combination, node_key(vary, i),
				      vary->items[2 * i + 1]);
	}
}

const struct node *matrix_substitute(struct reader *reader, const struct node *root, size_t number)
{
	const struct node *matrix = map_get(root, "matrix"), *vary = map_get(root, "vary");
	struct combination combination;
	struct node *copy;

	if (!matrix && !vary)
		return root;
	combination = combine(reader, matrix, number);
	if (matrix)
		label_vector(reader->vector, &combination);
	if (vary)
		bind_variables(reader, &combination, vary);
	copy = pool_own(&reader->pool, xmemdup(root, sizeof(*root)));
	combination.root = copy;
	substitute(reader, &combination, copy);
	return copy;
}

void matrix_extend_name(struct reader *reader, const struct node *root)
{
	const struct node *pattern = map_get(root, "name");
	struct vector *vector = reader->vector;
	const char *name;
	char separator = ':';
	json_t *label;

	json_object_foreach(vector->matrix, name, label) {
		const char *variable = pool_own(&reader->pool, text_format("${%s}", name));

		if (pattern && has_text(pattern) && strstr(pattern->text, variable))
			continue;
		text_append(&vector->name, "%c%s=%s", separator, name, json_string_value(label));
		separator = ',';
	}
}
