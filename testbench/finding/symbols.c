#include "config.h"

#include "testbench/finding/symbols.h"

#include "testbench/report/excerpt.h"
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
	struct places *frames; /* those that have been looked up */
	size_t n_frames;
	json_t *index; /* for each module and address, its number among them */
};

/* Whose code a frame is in, from the most worth showing to the least. */
enum owner {
	USERS,
	INSTALLED,
	PLUMBING
};

struct place {
	enum owner owner;
	char *function; /* NULL if unknown */
	char *where;
};

struct places {
	struct place *list;
	size_t count;
};

/* Code that only carries a call from the user's line to the layer, or starts a thread. */
static const char *const plumbing[] = {
	"libOpenCL*",	"libc.so*",  "libc-*",	    "ld-*",	    "libpthread*",
	"libstdc++*",	"libgcc_s*", "lib?san.so*", "libubsan*",    "libclang_rt*",
	"clrig-layer*", "libffi*",   "libpocl*",    "liboclgrind*",
};

/* The same, for sources that are compiled into the user's module. */
static const char *const plumbing_sources[] = {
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

	symbols->self = paths_self();
	symbols->index = must(json_object());
	return symbols;
}

static void places_clear(struct places *places)
{
	for (size_t i = 0; i < places->count; i++) {
		free(places->list[i].function);
		free(places->list[i].where);
	}
	free(places->list);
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
		places_clear(&symbols->frames[i]);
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

/* A relative @p file is seen from the folder in which @p unit was compiled. */
static void add_line(struct places *places, enum owner owner, const char *function, Dwarf_Die *unit,
		     const char *file, uint64_t line)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char *path = *file != '/' && folder ? text_format("%s/%s", folder, file) : xstrdup(file);
	char *where = text_format("%s:%" PRIu64, basename(file), line);

	if (matches_any(file, plumbing_sources, ARRAY_SIZE(plumbing_sources)))
		owner = PLUMBING;
	*PUSH(places->list, places->count) = (struct place){owner, xstrdup(function), where};
	excerpt_locate(where, path);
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

/* One place for the line, and one for each call that was inlined on the way to it. */
static bool add_lines(struct places *places, enum owner owner, Dwfl_Module *elf, Dwarf_Addr address)
{
	Dwarf_Addr bias = 0;
	Dwarf *dwarf = dwfl_module_getdwarf(elf, &bias);
	Dwarf_Die unit, *scopes = NULL;
	Dwarf_CU *cu = NULL;
	Dwarf_Files *files = NULL;
	Dwarf_Line *row = NULL;
	const char *file;
	int line = 0, n_scopes;

	/* Clang leaves out the index from addresses to units. */
	while (!row && dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0)
		if (dwarf_haspc(&unit, address - bias) > 0)
			row = dwarf_getsrc_die(&unit, address - bias);
	file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	if (!file || dwarf_lineno(row, &line) != 0)
		return false;
	n_scopes = scopes_at(&unit, address - bias, &scopes);
	dwarf_getsrcfiles(&unit, &files, NULL);
	for (int i = 0; file && i < n_scopes; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		add_line(places, owner, dwarf_diename(&scopes[i]), &unit, file, (uint64_t)line);
		file = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
		line = (int)number_of(&scopes[i], DW_AT_call_line);
	}
	if (file)
		add_line(places, owner, dwfl_module_addrname(elf, address), &unit, file,
			 (uint64_t)line);
	free(scopes);
	return true;
}

static enum owner owner_of(const struct symbols *symbols, const char *path)
{
	if (strcmp(path, symbols->self) == 0 ||
	    matches_any(basename(path), plumbing, ARRAY_SIZE(plumbing)))
		return PLUMBING;
	return matches_any(path, installed, ARRAY_SIZE(installed)) ? INSTALLED : USERS;
}

static void add_frame(struct symbols *symbols, struct places *places, const char *path,
		      uint64_t return_address)
{
	/* The call is the instruction before, which may be on another line. */
	Dwarf_Addr address = return_address - 1;
	enum owner owner = owner_of(symbols, path);
	Dwfl_Module *elf = owner == PLUMBING ? NULL : open_module(symbols, path);
	const char *function;
	char *where;

	if (elf && add_lines(places, owner, elf, address))
		return;
	function = elf ? dwfl_module_addrname(elf, address) : NULL;
	where = text_format("%s+0x%" PRIx64, basename(path), return_address);
	if (function) {
		char *bare = where;

		where = text_format("%s (%s)", function, bare);
		free(bare);
	}
	/* The start-up code in every program is no place to send anyone. */
	if (function && strcmp(function, "_start") == 0)
		owner = PLUMBING;
	*PUSH(places->list, places->count) = (struct place){owner, NULL, where};
}

/* Walking the debug information takes long, and the same few frames come again and again. */
static const struct places *find_frame(struct symbols *symbols, const char *path,
				       uint64_t return_address)
{
	char *key = text_format("%" PRIx64 " %s", return_address, path);
	json_t *number = json_object_get(symbols->index, key);

	if (!number) {
		number = must(json_integer((json_int_t)symbols->n_frames));
		json_object_set_new_nocheck(symbols->index, key, number);
		add_frame(symbols, PUSH(symbols->frames, symbols->n_frames), path, return_address);
	}
	free(key);
	return &symbols->frames[json_integer_value(number)];
}

static void append_frame(struct symbols *symbols, struct places *places, struct symbols_frame frame)
{
	const struct places *found =
		frame.module ? find_frame(symbols, frame.module, frame.address) : NULL;

	for (size_t k = 0; found && k < found->count; k++)
		*PUSH(places->list, places->count) = found->list[k];
}

/* Innermost first. Only the list is the caller's to free. */
static struct places places_of(struct symbols *symbols, const struct journal *journal,
			       uint32_t stack)
{
	struct places places = {0};
	size_t count;
	const struct journal_frame *frames = journal_stack(journal, stack, &count);

	for (size_t i = 0; i < count; i++)
		append_frame(symbols, &places,
			     (struct symbols_frame){journal_module(journal, frames[i].module),
						    frames[i].address});
	return places;
}

static enum owner best_owner(const struct places *places)
{
	enum owner best = PLUMBING;

	for (size_t i = 0; i < places->count; i++)
		if (places->list[i].owner < best)
			best = places->list[i].owner;
	return best;
}

static char *describe(const struct places *places, bool all)
{
	enum owner best = best_owner(places);
	char *text = NULL;

	for (size_t i = 0; i < places->count; i++) {
		const struct place *place = &places->list[i];

		if (place->owner == best && all && place->function)
			text_append(&text, "%s at %s\n", place->function, place->where);
		else if (place->owner == best && (all || !text))
			text_append(&text, "%s%s", place->where, all ? "\n" : "");
	}
	return text;
}

static char *describe_stack(struct symbols *symbols, const struct journal *journal, uint32_t stack,
			    bool all)
{
	struct places places = places_of(symbols, journal, stack);
	char *text = describe(&places, all);

	free(places.list);
	return text;
}

char *symbols_where(struct symbols *symbols, const struct journal *journal, uint32_t stack)
{
	return describe_stack(symbols, journal, stack, false);
}

char *symbols_backtrace(struct symbols *symbols, const struct journal *journal, uint32_t stack)
{
	return describe_stack(symbols, journal, stack, true);
}

struct symbols_stack symbols_look_up(struct symbols *symbols, const struct symbols_frame *frames,
				     size_t count)
{
	struct places places = {0};

	for (size_t i = 0; i < count; i++)
		append_frame(symbols, &places, frames[i]);

	struct symbols_stack stack = {describe(&places, false), describe(&places, true),
				      best_owner(&places) == PLUMBING};

	free(places.list);
	return stack;
}
