#include "config.h"

#include "testbench/finding/symbols.h"

#include "util/install-paths.h"
#include "util/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct module {
	char *path;
	Dwfl *session;
	Dwfl_Module *elf; /* NULL if the file cannot be read */
};

struct symbols {
	struct module *modules;
	size_t n_modules;
	char *self;
	struct backtrace *frames; /* those that have been looked up */
	size_t n_frames;
	json_t *index; /* for each module and address, its number among them */
};

/* Code that only carries a call from the user's line to the layer, or starts a thread. */
static const char *const system_modules[] = {
	"libOpenCL*",	"libc.so*",  "libc-*",	    "ld-*",	    "libpthread*",
	"libstdc++*",	"libgcc_s*", "lib?san.so*", "libubsan*",    "libclang_rt*",
	"clrig-layer*", "libffi*",   "libpocl*",    "liboclgrind*",
};

/* The same, for sources that are compiled into the user's module. */
static const char *const system_sources[] = {
	"/usr/include/*", "/usr/lib/gcc/*", "*/CL/cl.hpp", "*/CL/cl2.hpp", "*/CL/opencl.hpp",
};

static const char *const installed[] = {"/usr/lib*", "/lib*/*", "/usr/bin/*", "/bin/*"};

static bool matches_any(const char *text, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], text, 0) == 0)
			return true;
	return false;
}

struct symbols *symbols_new(void)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));

	symbols->self = install_path_self();
	symbols->index = must(json_object());
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->n_modules; i++) {
		dwfl_end(symbols->modules[i].session);
		free(symbols->modules[i].path);
	}
	for (size_t i = 0; i < symbols->n_frames; i++)
		free(symbols->frames[i].frames);
	json_decref(symbols->index);
	free(symbols->frames);
	free(symbols->modules);
	free(symbols->self);
	free(symbols);
}

static Dwfl_Module *open_module(struct symbols *symbols, const char *path)
{
	/* Unlike the standard search, this one never asks a server for debug information. */
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_build_id_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct module *module;

	for (size_t i = 0; i < symbols->n_modules; i++)
		if (strcmp(symbols->modules[i].path, path) == 0)
			return symbols->modules[i].elf;
	module = PUSH(symbols->modules, symbols->n_modules);
	module->path = xstrdup(path);
	module->session = must(dwfl_begin(&callbacks));
	module->elf = dwfl_report_elf(module->session, path, path, -1, 0, true);
	dwfl_report_end(module->session, NULL, NULL);
	return module->elf;
}

/* Adds @p site at a line. A relative @p file is seen from the folder in which @p unit was compiled.
 */
static void add_line(struct backtrace *backtrace, struct site site, Dwarf_Die *unit,
		     const char *file, int line)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char *path = *file != '/' && folder ? text_format("%s/%s", folder, file) : xstrdup(file);
	char *real = *path == '/' ? realpath(path, NULL) : NULL;
	char *where = text_format("%s:%d", basename(file), line);

	if (matches_any(file, system_sources, ARRAY_SIZE(system_sources)))
		site.owner = OWNER_SYSTEM;
	site.where = where;
	site.path = real ? real : path;
	site.line = (unsigned int)line;
	*PUSH(backtrace->frames, backtrace->count) = site_intern(&site);
	free(where);
	free(real);
	free(path);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* The scopes around an address, innermost first, with inlined functions within their callers. */
static int scopes_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die **scopes)
{
	Dwarf_Die *abstract = NULL;
	int count = dwarf_getscopes(unit, address, &abstract);

	count = count > 0 ? dwarf_getscopes_die(&abstract[0], scopes) : 0;
	free(abstract);
	return count;
}

/* Takes the module's bias off @p address. Clang leaves out the index from addresses to units. */
static bool find_unit(Dwfl_Module *elf, Dwarf_Addr *address, Dwarf_Die *unit)
{
	Dwarf_Addr bias = 0;
	Dwarf *dwarf = dwfl_module_getdwarf(elf, &bias);
	Dwarf_CU *cu = NULL;

	*address -= bias;
	while (dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, unit, NULL) == 0)
		if (dwarf_haspc(unit, *address) > 0 && dwarf_getsrc_die(unit, *address))
			return true;
	return false;
}

/* One site for the line, and one for each call that was inlined on the way to it. */
static bool add_lines(struct backtrace *backtrace, struct site site, Dwfl_Module *elf,
		      Dwarf_Addr address)
{
	Dwarf_Addr own = address;
	Dwarf_Die unit, *scopes = NULL;
	Dwarf_Files *files = NULL;
	Dwarf_Line *row = find_unit(elf, &own, &unit) ? dwarf_getsrc_die(&unit, own) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int line = 0, n_scopes;

	if (!file || dwarf_lineno(row, &line) != 0)
		return false;
	n_scopes = scopes_at(&unit, own, &scopes);
	dwarf_getsrcfiles(&unit, &files, NULL);
	for (int i = 0; file && i < n_scopes; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		site.function = dwarf_diename(&scopes[i]);
		add_line(backtrace, site, &unit, file, line);
		file = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
		line = (int)number_of(&scopes[i], DW_AT_call_line);
	}
	site.function = dwfl_module_addrname(elf, address);
	if (file)
		add_line(backtrace, site, &unit, file, line);
	free(scopes);
	return true;
}

static enum site_owner owner_of(const struct symbols *symbols, const char *path)
{
	if (strcmp(path, symbols->self) == 0 ||
	    matches_any(basename(path), system_modules, ARRAY_SIZE(system_modules)))
		return OWNER_SYSTEM;
	return matches_any(path, installed, ARRAY_SIZE(installed)) ? OWNER_INSTALLED : OWNER_USER;
}

static void look_up(struct symbols *symbols, struct backtrace *backtrace, const char *path,
		    uint64_t return_address)
{
	/* The call is the instruction before, which may be on another line. */
	Dwarf_Addr address = return_address - 1;
	struct site site = {.module = basename(path), .owner = owner_of(symbols, path)};
	Dwfl_Module *elf = site.owner == OWNER_SYSTEM ? NULL : open_module(symbols, path);

	if (elf && add_lines(backtrace, site, elf, address))
		return;

	char *where = text_format("%s+0x%" PRIx64, site.module, return_address);

	site.function = elf ? dwfl_module_addrname(elf, address) : NULL;
	if (site.function)
		text_replace(&where, "%s (%s)", site.function, where);
	/* The start-up code in every program is no place to send anyone. */
	if (text_equal(site.function, "_start"))
		site.owner = OWNER_SYSTEM;
	site.where = where;
	*PUSH(backtrace->frames, backtrace->count) = site_intern(&site);
	free(where);
}

/* Walking the debug information takes long, and the same few frames come again and again. */
void symbols_add_frame(struct symbols *symbols, struct backtrace *backtrace, const char *module,
		       uint64_t return_address)
{
	if (!module)
		return;

	char *key = text_format("%" PRIx64 " %s", return_address, module);
	json_t *number = json_object_get(symbols->index, key);

	if (!number) {
		number = must(json_integer((json_int_t)symbols->n_frames));
		json_object_set_new_nocheck(symbols->index, key, number);
		look_up(symbols, PUSH(symbols->frames, symbols->n_frames), module, return_address);
	}

	const struct backtrace *found = &symbols->frames[json_integer_value(number)];

	for (size_t i = 0; i < found->count; i++)
		*PUSH(backtrace->frames, backtrace->count) = found->frames[i];
	free(key);
}

static bool find_type_in(Dwarf_Die *scope, const char *name, Dwarf_Die *found, Dwarf_Word *size)
{
	Dwarf_Die child;

	for (int rc = dwarf_child(scope, &child); rc == 0; rc = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		bool is_type = tag == DW_TAG_typedef || tag == DW_TAG_structure_type ||
			       tag == DW_TAG_union_type || tag == DW_TAG_class_type;

		if (is_type && text_equal(dwarf_diename(&child), name) &&
		    dwarf_aggregate_size(&child, size) == 0) {
			*found = child;
			return true;
		}
		if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram) &&
		    find_type_in(&child, name, found, size))
			return true;
	}
	return false;
}

struct backtrace symbols_find_type(struct symbols *symbols, const struct journal *journal,
				   uint32_t stack, const char *name, size_t *size)
{
	struct backtrace declaration = {0};
	size_t count;
	const struct journal_frame *frames = journal_stack(journal, stack, &count);

	/* The name may follow "struct". */
	name = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
	for (size_t i = 0; i < count && !declaration.count; i++) {
		const char *path = journal_module(journal, frames[i].module);
		Dwfl_Module *elf = path && owner_of(symbols, path) != OWNER_SYSTEM
					   ? open_module(symbols, path)
					   : NULL;
		Dwarf_Die unit, type;
		Dwarf_Word bytes;
		Dwarf_Addr address = frames[i].address - 1;
		int line;

		if (!elf || !find_unit(elf, &address, &unit) ||
		    !find_type_in(&unit, name, &type, &bytes) || !dwarf_decl_file(&type) ||
		    dwarf_decl_line(&type, &line) != 0)
			continue;
		add_line(&declaration, (struct site){.module = basename(path)}, &unit,
			 dwarf_decl_file(&type), line);
		*size = bytes;
	}
	return declaration;
}

const struct site *symbols_recall(const struct symbols *symbols, const char *key)
{
	json_t *number = json_object_get(symbols->index, key);

	return number ? symbols->frames[json_integer_value(number)].frames[0] : NULL;
}

void symbols_remember(struct symbols *symbols, const char *key, const struct site *site)
{
	json_object_set_new_nocheck(symbols->index, key,
				    json_integer((json_int_t)symbols->n_frames));

	struct backtrace *kept = PUSH(symbols->frames, symbols->n_frames);

	*PUSH(kept->frames, kept->count) = site;
}

struct backtrace symbols_backtrace(struct symbols *symbols, const struct journal *journal,
				   uint32_t stack)
{
	struct backtrace backtrace = {0};
	size_t count;
	const struct journal_frame *frames = journal_stack(journal, stack, &count);

	for (size_t i = 0; i < count; i++)
		symbols_add_frame(symbols, &backtrace, journal_module(journal, frames[i].module),
				  frames[i].address);
	return backtrace;
}

char *symbols_where(struct symbols *symbols, const struct journal *journal, uint32_t stack)
{
	struct backtrace backtrace = symbols_backtrace(symbols, journal, stack);
	const struct site *top = backtrace_top(&backtrace);

	free(backtrace.frames);
	return top ? xstrdup(top->where) : NULL;
}
