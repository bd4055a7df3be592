#include "config.h"

#include "testbench/layer/memory/loaded-library.h"

#include "testbench/layer/core/layer.h"
#include "testbench/layer/memory/checksum.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct search {
	const struct link_map *map;
	struct dl_phdr_info found;
};

static int match_module(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;

	(void)size;
	if (info->dlpi_addr != search->map->l_addr)
		return 0;
	search->found = *info;
	return 1;
}

static bool find_module(void *handle, struct search *search)
{
	return dlinfo(handle, RTLD_DI_LINKMAP, &search->map) == 0 &&
	       dl_iterate_phdr(match_module, search);
}

static uintptr_t get_entry(const struct link_map *map, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* On most processors the dynamic linker has made these absolute. */
static const void *get_table(const struct link_map *map, ElfW(Sxword) tag)
{
	uintptr_t address = get_entry(map, tag);

	return host_address(address < map->l_addr ? map->l_addr + address : address);
}

/* The page stays writable, which only takes a hardening measure from the library. */
static bool overwrite(uintptr_t slot, void *value)
{
	uintptr_t page = slot & -(uintptr_t)getpagesize();

	if (mprotect(host_address(page), slot + sizeof(value) - page, PROT_READ | PROT_WRITE) != 0)
		return false;
	memcpy(host_address(slot), &value, sizeof(value));
	return true;
}

static bool redirect_in(const struct link_map *map, ElfW(Sxword) table, ElfW(Sxword) size,
			const struct import *imports, size_t count)
{
	const ElfW(Rela) *relocations = get_table(map, table);
	const ElfW(Sym) *symbols = get_table(map, DT_SYMTAB);
	const char *names = get_table(map, DT_STRTAB);
	bool is_done = true;

	for (size_t i = 0; i < get_entry(map, size) / sizeof(*relocations); i++) {
		const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];

		for (size_t k = 0; symbol->st_shndx == SHN_UNDEF && k < count; k++)
			if (strcmp(names + symbol->st_name, imports[k].name) == 0)
				is_done &= overwrite(map->l_addr + relocations[i].r_offset,
						     imports[k].replacement);
	}
	return is_done;
}

bool library_redirect(void *handle, const struct import *imports, size_t count)
{
	const struct link_map *map;

	return sizeof(void *) == sizeof(Elf64_Addr) && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 &&
	       redirect_in(map, DT_JMPREL, DT_PLTRELSZ, imports, count) &&
	       redirect_in(map, DT_RELA, DT_RELASZ, imports, count);
}

size_t library_list_variables(void *handle, struct span **spans)
{
	struct search search;
	const struct dl_phdr_info *module = &search.found;
	size_t count = 0;

	for (unsigned i = 0, found = find_module(handle, &search); found && i < module->dlpi_phnum;
	     i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
			*LAYER_PUSH(*spans, count) =
				span_range(module->dlpi_addr + segment->p_vaddr, segment->p_memsz);
		if (segment->p_type == PT_TLS && module->dlpi_tls_data)
			*LAYER_PUSH(*spans, count) =
				span_range((uintptr_t)module->dlpi_tls_data, segment->p_memsz);
	}
	return count;
}
