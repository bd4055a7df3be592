#include "config.h"

#include "testbench/vector/source/declarations.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LEAVES 4096
#define MAX_DEPTH 32

struct declared {
	char *name;		 /* a typedef's, or "struct TAG" */
	const struct type *type; /* NULL if it is beyond this reader */
};

struct declarations {
	struct declared *names;
	size_t n_names;
	struct type **structs;
	size_t n_structs;
};

struct parser {
	struct declarations *declarations;
	const char *token;
	int length;	       /* 0 at the end */
	bool packing;	       /* there has been a #pragma pack */
	size_t layout_changes; /* attributes and unions so far, which bend the rules of layout */
	unsigned int depth;
};

struct declarator {
	char *name;
	size_t count; /* of an array, or 0 */
	bool understood;
};

struct declarations *declarations_new(void)
{
	return xcalloc(1, sizeof(struct declarations));
}

void declarations_free(struct declarations *declarations)
{
	for (size_t i = 0; i < declarations->n_names; i++)
		free(declarations->names[i].name);
	while (declarations->n_structs)
		type_free(declarations->structs[--declarations->n_structs]);
	free(declarations->names);
	free(declarations->structs);
	free(declarations);
}

static struct declared *look_up(const struct declarations *declarations, const char *name)
{
	for (size_t i = 0; i < declarations->n_names; i++) {
		if (strcmp(declarations->names[i].name, name) == 0)
			return &declarations->names[i];
	}
	return NULL;
}

/* Units may disagree on a name, and then nothing is known of it. */
static void declare(struct declarations *declarations, const char *name, const struct type *type)
{
	struct declared *old = look_up(declarations, name);

	if (!old)
		*PUSH(declarations->names, declarations->n_names) =
			(struct declared){xstrdup(name), type};
	else if (old->type != type &&
		 !(type && old->type && type->fields && old->type->fields &&
		   type->size == old->type->size && type->n_leaves == old->type->n_leaves))
		old->type = NULL;
}

static bool is_word_char(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static void advance(struct parser *parser)
{
	const char *at = parser->token + parser->length;

	for (at += strspn(at, " \t\r\n"); *at == '#'; at += strspn(at, " \t\r\n")) {
		parser->packing |= text_starts_with(at, "#pragma pack");
		at += strcspn(at, "\n");
	}

	const char *end = at + (*at != '\0');

	while (is_word_char(*at) && is_word_char(*end))
		end++;
	for (bool open = *at == '"' || *at == '\''; open && *end; end++) {
		open = *end != *at && *end != '\n';
		end += *end == '\\' && end[1];
	}
	parser->token = at;
	parser->length = (int)(end - at);
}

static bool is(const struct parser *parser, const char *token)
{
	return (size_t)parser->length == strlen(token) && text_starts_with(parser->token, token);
}

static bool accept(struct parser *parser, const char *token)
{
	bool found = is(parser, token);

	if (found)
		advance(parser);
	return found;
}

/* NULL unless the token is a word. */
static char *take_word(struct parser *parser)
{
	char *word = is_word_char(*parser->token)
			     ? text_format("%.*s", parser->length, parser->token)
			     : NULL;

	if (word)
		advance(parser);
	return word;
}

/* Skips a token, or all that a bracket encloses. */
static void skip(struct parser *parser)
{
	for (size_t open = 0; parser->length;) {
		open += strchr("([{", *parser->token) != NULL;
		open -= open && strchr(")]}", *parser->token);
		advance(parser);
		if (!open)
			return;
	}
}

static bool accept_qualifier(struct parser *parser)
{
	static const char *const words[] = {"const",	  "volatile", "restrict", "global",
					    "__global",	  "local",    "__local",  "constant",
					    "__constant", "private",  "__private"};

	if (accept(parser, "__attribute__") || accept(parser, "__attribute")) {
		parser->layout_changes++;
		skip(parser);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (accept(parser, words[i]))
			return true;
	}
	return false;
}

static void skip_qualifiers(struct parser *parser)
{
	while (accept_qualifier(parser))
		continue;
}

/* Only a plain number is understood, perhaps in brackets. */
static size_t parse_length(struct parser *parser)
{
	const char *digits = parser->token + 1 + strspn(parser->token + 1, " (");
	char *end;
	size_t length = strtoul(digits, &end, 0);

	skip(parser);
	return end[strspn(end, "uUlL )")] == ']' && length <= MAX_LEAVES ? length : 0;
}

/* Reads up to the next ',' or ';'. */
static struct declarator parse_declarator(struct parser *parser)
{
	struct declarator declarator = {.understood = true};

	for (skip_qualifiers(parser); accept(parser, "*"); skip_qualifiers(parser))
		declarator.understood = false;
	declarator.name = take_word(parser);
	while (is(parser, "[")) {
		declarator.count = (declarator.count ? declarator.count : 1) * parse_length(parser);
		declarator.understood &= declarator.count && declarator.count <= MAX_LEAVES;
	}
	for (skip_qualifiers(parser); parser->length && !strchr(",;}", *parser->token);
	     skip(parser))
		declarator.understood = false;
	return declarator;
}

static const struct type *parse_type(struct parser *parser);

/* Of a union, the first member stands for all, if none has another size or padding. */
static bool add_member(struct type *whole, bool is_union, const struct type *type,
		       const struct declarator *member)
{
	size_t count = member->count ? member->count : 1;

	if (!type || !member->understood || whole->n_leaves + count * type->n_leaves > MAX_LEAVES)
		return false;
	if (is_union && whole->n_fields)
		return count * type->size == whole->size && !type_has_padding(type);
	for (size_t i = 0; !member->name && i < type->n_fields; i++)
		type_add_field(whole, type->fields[i].name, type->fields[i].type,
			       type->fields[i].count);
	if (member->name)
		type_add_field(whole, member->name, type, member->count);
	return member->name || (type->fields && !type_has_padding(type));
}

static bool parse_members(struct parser *parser, struct type *whole, bool is_union)
{
	bool understood = true;

	while (parser->length && !accept(parser, "}")) {
		const struct type *type = parse_type(parser);

		do {
			struct declarator member = parse_declarator(parser);

			understood = understood && add_member(whole, is_union, type, &member);
			free(member.name);
		} while (accept(parser, ","));
		accept(parser, ";");
	}
	return understood && whole->n_fields;
}

/* Whether it would mean something else as the key of an argument in a vector. */
static bool is_reserved(const char *name)
{
	static const char *const keys[] = {"buffer", "bytes",	"local",
					   "offset", "sampler", "select"};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strcmp(keys[i], name) == 0)
			return true;
	}
	return type_find(name) != NULL;
}

/* A struct goes by its tag, or else by the name after its body, which is usually a typedef's. */
static struct type *new_struct(struct parser parser, const char *tag)
{
	struct declarations *declarations = parser.declarations;

	skip(&parser);
	skip_qualifiers(&parser);

	char *name = tag ? xstrdup(tag) : take_word(&parser);
	bool taken = !name || is_reserved(name);

	for (size_t i = 0; !taken && i < declarations->n_structs; i++)
		taken = strcmp(declarations->structs[i]->name, name) == 0;
	if (taken)
		text_replace(&name, "%s_%zu", name ? name : "struct", declarations->n_structs + 1);

	struct type *type = type_new_struct(name);

	*PUSH(declarations->structs, declarations->n_structs) = type;
	free(name);
	return type;
}

/* Padding is never compared, so a layout that is in any doubt must have none. */
static const struct type *parse_body(struct parser *parser, const char *tag, bool is_union,
				     size_t layout_changes)
{
	if (parser->depth == MAX_DEPTH) {
		skip(parser);
		return NULL;
	}

	struct type *type = new_struct(*parser, tag);

	advance(parser);
	parser->depth++;

	bool understood = parse_members(parser, type, is_union);

	parser->depth--;
	parser->layout_changes += is_union;
	skip_qualifiers(parser);
	if (understood && (parser->packing || parser->layout_changes > layout_changes) &&
	    type_has_padding(type))
		return NULL;
	return understood ? type : NULL;
}

static const struct type *parse_struct(struct parser *parser, bool is_union, size_t layout_changes)
{
	skip_qualifiers(parser);

	char *tag = take_word(parser);
	char *name = text_format("struct %s", tag ? tag : "");
	const struct declared *known = look_up(parser->declarations, name);
	const struct type *type = known ? known->type : NULL;

	if (is(parser, "{")) {
		type = parse_body(parser, tag, is_union, layout_changes);
		if (tag)
			declare(parser->declarations, name, type);
	}
	free(name);
	free(tag);
	return type;
}

static const struct type *parse_enum(struct parser *parser, size_t layout_changes)
{
	skip_qualifiers(parser);
	free(take_word(parser));
	if (is(parser, "{"))
		skip(parser);
	skip_qualifiers(parser);
	return parser->layout_changes > layout_changes ? NULL : type_of(SCALAR_INT, 1);
}

/* Such as "unsigned long int". NULL, with nothing taken, if it is no such type. */
static const struct type *parse_integer(struct parser *parser)
{
	const char *start = parser->token;
	enum scalar scalar = SCALAR_INT;
	bool is_unsigned = false;

	for (;;) {
		if (accept(parser, "unsigned"))
			is_unsigned = true;
		else if (accept(parser, "char"))
			scalar = SCALAR_CHAR;
		else if (accept(parser, "short"))
			scalar = SCALAR_SHORT;
		else if (accept(parser, "long"))
			scalar = SCALAR_LONG;
		else if (!accept(parser, "signed") && !accept(parser, "int"))
			break;
	}
	return parser->token == start ? NULL : type_of(scalar + is_unsigned, 1);
}

static const struct type *parse_name(struct parser *parser)
{
	char *name = take_word(parser);
	const struct declared *known = name ? look_up(parser->declarations, name) : NULL;
	const struct type *built_in = name ? type_find(name) : NULL;

	if (built_in && strcmp(built_in->name, name) != 0)
		built_in = NULL;
	free(name);
	return known ? known->type : built_in;
}

static const struct type *parse_type(struct parser *parser)
{
	size_t layout_changes = parser->layout_changes;

	skip_qualifiers(parser);
	if (accept(parser, "struct"))
		return parse_struct(parser, false, layout_changes);
	if (accept(parser, "union"))
		return parse_struct(parser, true, layout_changes);
	if (accept(parser, "enum"))
		return parse_enum(parser, layout_changes);

	const struct type *integer = parse_integer(parser);

	return integer ? integer : parse_name(parser);
}

static void parse_typedef(struct parser *parser)
{
	size_t layout_changes = parser->layout_changes;
	const struct type *type = parse_type(parser);

	do {
		struct declarator alias = parse_declarator(parser);
		bool odd = parser->layout_changes > layout_changes && type &&
			   (!type->fields || type_has_padding(type));

		if (alias.name)
			declare(parser->declarations, alias.name,
				alias.understood && !alias.count && !odd ? type : NULL);
		free(alias.name);
	} while (accept(parser, ","));
}

static struct parser parser_start(struct declarations *declarations, const char *text)
{
	struct parser parser = {.declarations = declarations, .token = text};

	advance(&parser);
	return parser;
}

void declarations_read(struct declarations *declarations, const char *text)
{
	for (struct parser parser = parser_start(declarations, text); parser.length;) {
		if (accept(&parser, "typedef"))
			parse_typedef(&parser);
		else if (is(&parser, "struct") || is(&parser, "union"))
			parse_type(&parser);
		else
			skip(&parser);
	}
}

const struct type *declarations_find(struct declarations *declarations, const char *name)
{
	struct parser parser = parser_start(declarations, name);
	const struct type *type = parse_type(&parser);

	accept(&parser, "*");
	return parser.length ? NULL : type;
}
