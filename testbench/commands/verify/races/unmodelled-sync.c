#include "config.h"

#include "testbench/commands/verify/races/unmodelled-sync.h"

#include "util/file.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LISTING_BYTES (256 << 20)

static const struct {
	const char *pattern, *means;
} imports[] = {
	{"pipe", "a pipe"},
	{"pipe2", "a pipe"},
	{"mkfifo*", "a pipe"},
	{"socket*", "a socket"},
	{"eventfd", "an eventfd"},
	{"mq_open", "a message queue"},
	{"msgget", "a message queue"},
	{"semget", "a System V semaphore"},
	{"flock", "a file lock"},
	{"lockf*", "a file lock"},
	{"flockfile", "a stream's lock"},
	{"sig*wait*", "signals"},
	{"sigsuspend", "signals"},
	{"signalfd", "signals"},
	{"__atomic_*", "libatomic"},
	{"GOMP_*", "OpenMP"},
	{"__kmpc_*", "OpenMP"},
	{"g_*_lock", "GLib's locks"},
	{"g_async_queue_*", "GLib's queues"},
	{"g_thread_pool_*", "GLib's thread pools"},
	{"g_once_*", "GLib's locks"},
	{"g_main_*", "GLib's main loop"},
	{"_ZN3tbb*", "TBB"},
	{"_ZN*QMutex*", "Qt's locks"},
	{"_ZN*QBasicMutex*", "Qt's locks"},
};

static const char *unmodelled_sync_in_symbols(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		for (size_t k = 0; name && symbol.st_shndx == SHN_UNDEF && k < ARRAY_SIZE(imports);
		     k++)
			if (fnmatch(imports[k].pattern, name, 0) == 0)
				return imports[k].means;
	}
	return NULL;
}

static const char *unmodelled_sync_in_imports(const char *library)
{
	int fd = open(library, O_RDONLY | O_CLOEXEC);
	const char *unmodelled_sync = NULL;
	GElf_Shdr header;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
			unmodelled_sync = unmodelled_sync_in_symbols(elf, section, &header);
	elf_end(elf);
	close(fd);
	return unmodelled_sync;
}

/* Comments, directives, and the instructions that only pass or tell the time, cannot. */
static bool may_synchronise(const char *line)
{
	static const char *const idle[] = {"nop", "pause", "rdtsc", "rep", "yield"};

	for (size_t i = 0; i < ARRAY_SIZE(idle); i++)
		if (text_starts_with(line, idle[i]) && !strpbrk(line, "(["))
			return false;
	return isalpha((unsigned char)*line) || text_starts_with(line, ".byte");
}

/* Compilers put a comment of APP before inline assembly, and one of NO_APP after it. */
static bool listing_has_assembly(char *listing)
{
	bool within = false;

	for (char *line; (line = strsep(&listing, "\n"));) {
		line += strspn(line, " \t");

		const char *comment = line + strspn(line, "#/@");

		if (comment != line && text_ends_with(comment, "APP"))
			within = strcmp(comment, "APP") == 0;
		else if (within && may_synchronise(line))
			return true;
	}
	return false;
}

static bool has_assembly(struct target *target)
{
	const char *scratch = target_get_scratch(target);
	struct variant listed = {.name = "listed", .cflags = "-g0 -w -save-temps=obj"};
	char *error = NULL;
	bool found = false;

	/* The listings are written even if the link fails. */
	target_build(target, &listed, &error);
	free(error);

	DIR *folder = opendir(scratch);

	for (struct dirent *entry; folder && !found && (entry = readdir(folder));) {
		if (!text_ends_with(entry->d_name, ".s"))
			continue;

		char *path = text_format("%s/%s", scratch, entry->d_name);
		char *listing = file_read(path, MAX_LISTING_BYTES, NULL);

		found = listing_has_assembly(listing);
		free(listing);
		free(path);
	}
	if (folder)
		closedir(folder);
	return found;
}

const char *races_find_unmodelled_sync(struct target *target, const char *library)
{
	const char *unmodelled_sync = unmodelled_sync_in_imports(library);

	return unmodelled_sync || !has_assembly(target) ? unmodelled_sync : "inline assembly";
}
