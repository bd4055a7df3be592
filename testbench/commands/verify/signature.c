#include "config.h"

#include "testbench/commands/verify/signature.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A letter for each type that is passed in a way of its own. */
enum {
	TYPE_VOID = 'v',
	TYPE_INT = 'i',
	TYPE_OTHER_INTEGER = 'n', /* which usually works in an int's place */
	TYPE_POINTER = 'p',
	TYPE_OTHER = '?',
};

static const struct signature {
	const char *name;
	const char *types; /* of the result, then of the parameters */
	const char *prototype;
} signatures[] = {
	{"init_driver", "p", "CLObject *init_driver(void)"},
	{"run_driver", "ipippiip",
	 "int run_driver(CLObject *ocl, unsigned int buffer_size, int *input1, int *input2, int w1, int w2, int *output)"},
	{"shutdown_driver", "ip", "int shutdown_driver(CLObject *ocl)"},
};

struct search {
	const char *library;
	struct findings *findings;
};

static char classify(Dwarf_Die *declaration)
{
	Dwarf_Attribute attribute;
	Dwarf_Word encoding = 0;
	Dwarf_Die type;

	if (!dwarf_formref_die(dwarf_attr_integrate(declaration, DW_AT_type, &attribute), &type) ||
	    dwarf_peel_type(&type, &type) != 0)
		return TYPE_VOID;
	if (dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_reference_type)
		return TYPE_POINTER;
	dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
	if (encoding == DW_ATE_float || (!encoding && dwarf_tag(&type) != DW_TAG_enumeration_type))
		return TYPE_OTHER;
	return dwarf_bytesize(&type) == sizeof(int) ? TYPE_INT : TYPE_OTHER_INTEGER;
}

static char *list_types(Dwarf_Die *function)
{
	char *types = text_format("%c", classify(function));
	Dwarf_Die child;

	for (int none = dwarf_child(function, &child); !none;
	     none = dwarf_siblingof(&child, &child))
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			text_append(&types, "%c", classify(&child));
	return types;
}

static const char *describe(char type)
{
	switch (type) {
	case TYPE_VOID:
		return "nothing";
	case TYPE_INT:
		return "an int";
	case TYPE_OTHER_INTEGER:
		return "an integer of another size";
	case TYPE_POINTER:
		return "a pointer";
	default:
		return "a floating-point number or a struct";
	}
}

static bool is_tolerable(char given, char wanted)
{
	return given == wanted || (given == TYPE_OTHER_INTEGER && wanted == TYPE_INT);
}

/* It names the worst difference. NULL if there is none. */
static struct finding *compare(const struct signature *signature, const char *types,
			       struct findings *findings)
{
	const char *wanted = signature->types;
	size_t count = strlen(wanted), i = 0;

	if (strlen(types) != count)
		return findings_append(findings, RULE_WRONG_SIGNATURE,
				       "%s has %zu parameter%s, but is called with %zu",
				       signature->name, strlen(types) - 1,
				       text_plural(strlen(types) - 1), count - 1);
	while (i < count && is_tolerable(types[i], wanted[i]))
		i++;

	bool is_error = i < count;

	for (i = is_error ? i : 0; i < count && types[i] == wanted[i];)
		i++;
	if (i == count)
		return NULL;

	struct finding *finding =
		i ? findings_append(findings, RULE_WRONG_SIGNATURE,
				    "parameter %zu of %s is %s, but it is given %s", i,
				    signature->name, describe(types[i]), describe(wanted[i]))
		  : findings_append(findings, RULE_WRONG_SIGNATURE,
				    "%s returns %s, but its caller expects %s", signature->name,
				    describe(types[i]), describe(wanted[i]));

	finding->severity = is_error ? SEVERITY_ERROR : SEVERITY_WARNING;
	return finding;
}

static void place(struct finding *finding, Dwarf_Die *function, const char *library)
{
	const char *file = dwarf_decl_file(function);
	int line;

	if (!file || dwarf_decl_line(function, &line) != 0)
		return;

	char *path = realpath(file, NULL);

	finding->where = text_format("%s:%d", basename(file), line);
	site_intern(&(struct site){.where = finding->where,
				   .function = dwarf_diename(function),
				   .path = path,
				   .module = basename(library),
				   .line = (unsigned int)line,
				   .owner = OWNER_USER});
	free(path);
}

static int check_function(Dwarf_Die *function, void *data)
{
	const struct search *search = data;

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		if (!text_equal(dwarf_diename(function), signatures[i].name) ||
		    !dwarf_hasattr(function, DW_AT_external))
			continue;

		char *types = list_types(function);
		struct finding *finding = compare(&signatures[i], types, search->findings);

		if (finding) {
			finding->detail = text_format("it must be: %s\n", signatures[i].prototype);
			place(finding, function, search->library);
		}
		free(types);
	}
	return DWARF_CB_OK;
}

void signatures_check(const char *library, struct findings *findings)
{
	int fd = open(library, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	while (dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0)
		dwarf_getfuncs(&unit, check_function, &(struct search){library, findings}, 0);
	dwarf_end(dwarf);
	if (fd >= 0)
		close(fd);
}
