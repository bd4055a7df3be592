#include "config.h"

#include "testbench/finding/symbols.h"

#include "testbench/finding/demangle.h"
#include "testbench/finding/ownership.h"
#include "util/file.h"
#include "util/text.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct frame_cache {
	json_t *index; /* for each key, its number among the items */
	struct backtrace *items;
	size_t count;
};

/* A file as it was when it was read. A driver that is built again is another module. */
struct module {
	char *path;
	struct stat status;
	Dwfl *session;
	Dwfl_Module *elf; /* NULL if the file cannot be read, or need not be */
	struct frame_cache frames;
};

struct symbols {
	json_t *current; /* for each path, its module's number */
	struct frame_cache others;
};

/*
 * A large library's debug information takes seconds to read, and `verify` has hundreds of runs, so
 * modules last as long as the process.
 */
static struct module **modules;
static size_t n_modules;

static struct backtrace *cache_find(const struct frame_cache *cache, const char *key)
{
	json_t *number = json_object_get(cache->index, key);

	return number ? &cache->items[json_integer_value(number)] : NULL;
}

static struct backtrace *cache_add(struct frame_cache *cache, const char *key)
{
	cache->index = cache->index ?: must(json_object());
	json_object_set_new_nocheck(cache->index, key, json_integer((json_int_t)cache->count));
	return PUSH(cache->items, cache->count);
}

struct symbols *symbols_new(void)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));

	symbols->current = must(json_object());
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->others.count; i++)
		free(symbols->others.items[i].frames);
	json_decref(symbols->others.index);
	free(symbols->others.items);
	json_decref(symbols->current);
	free(symbols);
}

/* A file that is left from another build would give wrong lines. */
static int open_if_same_build(Dwfl_Module *module, const char *path)
{
	const unsigned char *wanted = NULL;
	const void *found = NULL;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &wanted, &address);
	int fd = size > 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool is_same = elf && dwelf_elf_gnu_build_id(elf, &found) == size &&
		       memcmp(found, wanted, (size_t)size) == 0;

	elf_end(elf);
	if (!is_same && fd >= 0)
		close(fd);
	return is_same ? fd : -1;
}

/* Where gdb looks. The standard search of elfutils would go on to ask a server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {"/usr/lib/debug", ""}};
	int fd =
		dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
	char *folder = path_dir(name);

	for (size_t i = 0; fd < 0 && link && i < ARRAY_SIZE(places); i++) {
		char *file = text_format("%s%s%s/%s", places[i][0], folder, places[i][1], link);

		fd = file_is_same(file, name) ? -1 : open_if_same_build(module, file);
		if (fd >= 0)
			*found = file;
		else
			free(file);
	}
	free(folder);
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

static struct module *open_module(const char *path, struct stat status)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_debug_file,
		.section_address = dwfl_offline_section_address,
	};
	struct module *module = xcalloc(1, sizeof(*module));
	/* Reading their symbols would take longer than a short run, and tell the user nothing. */
	int fd = ownership_of_module(path) == OWNER_SYSTEM ? -1 : open(path, O_RDONLY | O_CLOEXEC);

	module->path = xstrdup(path);
	module->status = status;
	if (fd < 0)
		return module;
	module->session = must(dwfl_begin(&callbacks));
	module->elf = dwfl_report_elf(module->session, path, path, fd, 0, true);
	dwfl_report_end(module->session, NULL, NULL);
	if (!module->elf)
		close(fd);
	return module;
}

static bool is_current(const struct module *module, const char *path, const struct stat *status)
{
	return strcmp(module->path, path) == 0 && module->status.st_ino == status->st_ino &&
	       module->status.st_ctim.tv_sec == status->st_ctim.tv_sec &&
	       module->status.st_ctim.tv_nsec == status->st_ctim.tv_nsec;
}

static struct module *find_module(struct symbols *symbols, const char *path)
{
	json_t *known = json_object_get(symbols->current, path);
	struct stat status = {0};
	size_t number = 0;

	if (known)
		return modules[json_integer_value(known)];
	stat(path, &status);
	while (number < n_modules && !is_current(modules[number], path, &status))
		number++;
	if (number == n_modules)
		*PUSH(modules, n_modules) = open_module(path, status);
	json_object_set_new_nocheck(symbols->current, path, json_integer((json_int_t)number));
	return modules[number];
}

static void add_site(struct backtrace *backtrace, struct site site, const char *module)
{
	site.module = basename(module);
	ownership_assign(&site, module);
	*PUSH(backtrace->frames, backtrace->count) = site_intern(&site);
}

/* @p site has its function, path and line. */
static void add_site_at_line(struct backtrace *backtrace, struct site site, const char *module)
{
	char *where = text_format("%s:%u", basename(site.path), site.line);

	site.where = where;
	add_site(backtrace, site, module);
	free(where);
}

/* A relative @p file is seen from the folder in which @p unit was compiled. */
static void add_line(struct backtrace *backtrace, const char *module, const char *symbol,
		     Dwarf_Die *unit, const char *file, int line)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char *path = *file != '/' && folder ? text_format("%s/%s", folder, file) : xstrdup(file);
	char *real = *path == '/' ? realpath(path, NULL) : NULL;
	char *function = demangle(symbol);

	add_site_at_line(backtrace,
			 (struct site){.function = function,
				       .path = real ?: path,
				       .line = (unsigned int)line},
			 module);
	free(function);
	free(real);
	free(path);
}

static const char *symbol_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(function);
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
static bool add_lines(struct backtrace *backtrace, const char *module, Dwfl_Module *elf,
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
		add_line(backtrace, module, symbol_of(&scopes[i]), &unit, file, line);
		file = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
		line = (int)number_of(&scopes[i], DW_AT_call_line);
	}
	if (file)
		add_line(backtrace, module, dwfl_module_addrname(elf, address), &unit, file, line);
	free(scopes);
	return true;
}

/* Stripped code still has the unwinder's sorted table of functions. 0 if it has not. */
static uint64_t find_entry(Dwfl_Module *module, Dwarf_Addr address)
{
	/* The version, and the encodings that every linker uses. */
	static const unsigned char usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					      DW_EH_PE_datarel | DW_EH_PE_sdata4};
	const size_t head = 3; /* in words; then a pair for each function */
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);
	GElf_Phdr segment = {0};

	for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(elf, i, &segment))
			return 0;

	Elf_Data *data =
		elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
	const int32_t *words = data ? data->d_buf : NULL;
	uint64_t entry = 0;

	if (!words || data->d_size < sizeof(usual) || memcmp(words, usual, sizeof(usual)) != 0)
		return 0;
	for (size_t i = head;
	     i < data->d_size / sizeof(*words) && segment.p_vaddr + words[i] <= address - bias;
	     i += 2)
		entry = segment.p_vaddr + words[i];
	return entry;
}

static void look_up(const struct module *module, struct backtrace *backtrace,
		    uint64_t return_address)
{
	/* The call is the instruction before, which may be on another line. */
	Dwarf_Addr address = return_address - 1;
	Dwfl_Module *elf = module->elf;
	const char *path = module->path;

	if (elf && add_lines(backtrace, path, elf, address))
		return;

	char *function = elf ? demangle(dwfl_module_addrname(elf, address)) : NULL;
	char *where = text_format("%s+0x%" PRIx64, basename(path), return_address);

	if (function)
		text_replace(&where, "%s (%s)", function, where);
	add_site(backtrace,
		 (struct site){where, .function = function,
			       .entry = elf && !function ? find_entry(elf, address) : 0},
		 path);
	free(where);
	free(function);
}

/* Walking the debug information takes long, and the same few frames come again and again. */
static void add_frame(struct symbols *symbols, struct backtrace *backtrace, const char *path,
		      const char *python_function, uint64_t address)
{
	if (!path)
		return;

	struct module *module = python_function ? NULL : find_module(symbols, path);
	struct frame_cache *cache = module ? &module->frames : &symbols->others;
	char *key = text_format("%" PRIx64 " %s %s", address, path, python_function ?: "");
	struct backtrace *found = cache_find(cache, key);
	struct site site = {
		.function = python_function, .path = path, .line = (unsigned int)address};

	if (!found && module)
		look_up(module, found = cache_add(cache, key), address);
	else if (!found)
		add_site_at_line(found = cache_add(cache, key), site, path);
	for (size_t i = 0; i < found->count; i++)
		*PUSH(backtrace->frames, backtrace->count) = found->frames[i];
	free(key);
}

void symbols_add_frame(struct symbols *symbols, struct backtrace *backtrace, const char *module,
		       uint64_t return_address)
{
	add_frame(symbols, backtrace, module, NULL, return_address);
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
		Dwfl_Module *elf = path ? find_module(symbols, path)->elf : NULL;
		Dwarf_Die unit, type;
		Dwarf_Word bytes;
		Dwarf_Addr address = frames[i].address - 1;
		int line;

		if (!elf || !find_unit(elf, &address, &unit) ||
		    !find_type_in(&unit, name, &type, &bytes) || !dwarf_decl_file(&type) ||
		    dwarf_decl_line(&type, &line) != 0)
			continue;
		add_line(&declaration, path, NULL, &unit, dwarf_decl_file(&type), line);
		*size = bytes;
	}
	return declaration;
}

const struct site *symbols_recall(const struct symbols *symbols, const char *key)
{
	const struct backtrace *kept = cache_find(&symbols->others, key);

	return kept ? kept->frames[0] : NULL;
}

void symbols_remember(struct symbols *symbols, const char *key, const struct site *site)
{
	struct backtrace *kept = cache_add(&symbols->others, key);

	*PUSH(kept->frames, kept->count) = site;
}

struct backtrace symbols_backtrace(struct symbols *symbols, const struct journal *journal,
				   uint32_t stack)
{
	struct backtrace backtrace = {0};
	size_t count;
	const struct journal_frame *frames = journal_stack(journal, stack, &count);

	for (size_t i = 0; i < count; i++)
		add_frame(symbols, &backtrace, journal_module(journal, frames[i].module),
			  journal_python_function(journal, frames[i].module), frames[i].address);
	return backtrace;
}

char *symbols_where(struct symbols *symbols, const struct journal *journal, uint32_t stack)
{
	struct backtrace backtrace = symbols_backtrace(symbols, journal, stack);
	const struct site *top = backtrace_top(&backtrace);

	free(backtrace.frames);
	return top ? xstrdup(top->where) : NULL;
}
