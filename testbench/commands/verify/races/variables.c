#include "config.h"

#include "testbench/commands/verify/races/variables.h"

#include "util/text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_MEMBER_DEPTH 2
/* Smaller blocks are too often of a struct's size by chance. */
#define LEAST_TELLING_SIZE 64

#define FOR_CHILDREN(child, parent) \
	for (int none_ = dwarf_child(parent, child); !none_; none_ = dwarf_siblingof(child, child))

struct variables {
	int fd;
	Dwarf *dwarf; /* may be NULL */
};

/* What is sought, and what has been found. */
struct query {
	const char *member;
	uint64_t address, size, offset;
	char *name;
	bool ambiguous;
};

struct variables *variables_open(const char *library)
{
	struct variables *variables = xcalloc(1, sizeof(*variables));

	variables->fd = open(library, O_RDONLY | O_CLOEXEC);
	if (variables->fd >= 0)
		variables->dwarf = dwarf_begin(variables->fd, DWARF_C_READ);
	return variables;
}

void variables_close(struct variables *variables)
{
	dwarf_end(variables->dwarf);
	if (variables->fd >= 0)
		close(variables->fd);
	free(variables);
}

/* Visits each entry below @p parent, until one gives true. */
static bool walk(Dwarf_Die *parent, bool (*visit)(Dwarf_Die *, struct query *), struct query *query)
{
	Dwarf_Die child;

	FOR_CHILDREN(&child, parent)
	{
		if (visit(&child, query) || walk(&child, visit, query))
			return true;
	}
	return false;
}

static bool search(const struct variables *variables, bool (*visit)(Dwarf_Die *, struct query *),
		   struct query *query)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	while (variables->dwarf &&
	       dwarf_get_units(variables->dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0)
		if (walk(&unit, visit, query))
			return true;
	return false;
}

static bool declared_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

/* Without typedefs and qualifiers. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	return declared_type_of(die, type) && dwarf_peel_type(type, type) == 0;
}

static uint64_t size_of(Dwarf_Die *type)
{
	Dwarf_Word size = 0;

	return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool is_struct(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

/* A bit-field may have none. */
static bool offset_of(Dwarf_Die *member, uint64_t *offset)
{
	Dwarf_Attribute attribute;

	return dwarf_formudata(dwarf_attr(member, DW_AT_data_member_location, &attribute),
			       offset) == 0;
}

/* Moves from an array or struct to the part of it that holds the offset. */
static bool descend(char **name, Dwarf_Die *type, uint64_t *offset)
{
	Dwarf_Die member, part;
	uint64_t start;

	if (dwarf_tag(type) == DW_TAG_array_type && type_of(type, &part)) {
		uint64_t stride = size_of(&part);

		if (!stride)
			return false;
		text_append(name, "[]");
		*offset %= stride;
		*type = part;
		return true;
	}
	if (!is_struct(type))
		return false;
	FOR_CHILDREN(&member, type)
	{
		if (!offset_of(&member, &start) || !type_of(&member, &part) ||
		    *offset - start >= size_of(&part))
			continue;
		/* The parts of libc's and C++'s own objects are nobody's business. */
		if (dwarf_diename(&member) && *dwarf_diename(&member) == '_')
			return false;
		if (dwarf_diename(&member))
			text_append(name, ".%s", dwarf_diename(&member));
		*offset -= start;
		*type = part;
		return true;
	}
	return false;
}

static char *name_part(char *name, Dwarf_Die type, uint64_t offset)
{
	while (descend(&name, &type, &offset))
		;
	return name;
}

static bool is_member(Dwarf_Die *die, struct query *query)
{
	return dwarf_tag(die) == DW_TAG_member && dwarf_diename(die) &&
	       strcmp(dwarf_diename(die), query->member) == 0 && offset_of(die, &query->offset);
}

bool variables_find_member(const struct variables *variables, const char *name, uint64_t *offset)
{
	struct query query = {.member = name};
	bool found = search(variables, is_member, &query);

	*offset = query.offset;
	return found;
}

static bool address_of(Dwarf_Die *variable, Dwarf_Addr *address)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) != 0 || count != 1)
		return false;
	*address = ops->number;
	return ops->atom == DW_OP_addr ||
	       (ops->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, ops, &indexed) == 0 &&
		dwarf_formaddr(&indexed, address) == 0);
}

static bool holds_address(Dwarf_Die *die, struct query *query)
{
	Dwarf_Addr start;
	Dwarf_Die type;

	if (dwarf_tag(die) != DW_TAG_variable || !dwarf_diename(die) || !address_of(die, &start) ||
	    !type_of(die, &type) || query->address - start >= size_of(&type))
		return false;
	query->name = name_part(xstrdup(dwarf_diename(die)), type, query->address - start);
	return true;
}

char *variables_name_static(const struct variables *variables, uint64_t address)
{
	struct query query = {.address = address};

	search(variables, holds_address, &query);
	return query.name;
}

/* A struct's tag, or else the name of the nearest typedef. */
static const char *name_of_pointee(Dwarf_Die *pointer, Dwarf_Die *pointee)
{
	Dwarf_Die type = *pointer;
	const char *name = dwarf_diename(pointee);

	while (!name && declared_type_of(&type, &type))
		name = dwarf_diename(&type);
	return name;
}

static void consider_struct(Dwarf_Die *pointer, Dwarf_Die *pointee, struct query *query)
{
	const char *type = name_of_pointee(pointer, pointee);

	if (size_of(pointee) != query->size || !type)
		return;

	char *name = name_part(xstrdup(type), *pointee, query->offset);

	query->ambiguous |= query->name && strcmp(query->name, name) != 0;
	free(query->name);
	query->name = name;
}

/* The structs that a variable or member leads to, through at most @p depth members. */
static void follow(Dwarf_Die *die, int depth, struct query *query)
{
	Dwarf_Die declared, type, member;

	if (!type_of(die, &declared))
		return;
	type = declared;

	bool is_pointer = dwarf_tag(&declared) == DW_TAG_pointer_type ||
			  dwarf_tag(&declared) == DW_TAG_reference_type;

	if ((is_pointer && !type_of(&declared, &type)) || !is_struct(&type))
		return;
	if (is_pointer)
		consider_struct(&declared, &type, query);
	if (!depth)
		return;
	FOR_CHILDREN(&member, &type)
	follow(&member, depth - 1, query);
}

static bool consider_variable(Dwarf_Die *die, struct query *query)
{
	if (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter)
		follow(die, MAX_MEMBER_DEPTH, query);
	return false;
}

/* Statics, and the variables of the function at the address. */
static bool consider_in_scope(Dwarf_Die *die, struct query *query)
{
	Dwarf_Addr address;

	if (dwarf_tag(die) == DW_TAG_subprogram && dwarf_haspc(die, query->address) > 0)
		walk(die, consider_variable, query);
	else if (address_of(die, &address))
		consider_variable(die, query);
	return false;
}

char *variables_name_heap(const struct variables *variables, uint64_t caller, uint64_t size,
			  uint64_t offset)
{
	struct query query = {.address = caller - 1, .size = size, .offset = offset};

	search(variables, consider_in_scope, &query);
	/* The function may have been given only a part of the block. */
	if (!query.name && size >= LEAST_TELLING_SIZE)
		search(variables, consider_variable, &query);
	if (!query.ambiguous)
		return query.name;
	free(query.name);
	return NULL;
}
