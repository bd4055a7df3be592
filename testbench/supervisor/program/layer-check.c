/* layer_confirm(): did the layer check in, and if not, why not? */
#include "config.h"

#include "testbench/supervisor/program/program-launch.h"

#include "testbench/finding/journal-read.h"
#include "testbench/supervisor/program/icd-loader.h"
#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNSEEN "the layer did not check in, so nothing that the program did was seen: "

/* 1 if it did, 0 if not, or -1. */
static int has_checked_in(const char *path, char **error)
{
	struct journal *journal = journal_open(path, error);
	struct journal_record record;
	int rc = journal ? 1 : -1;

	while (rc > 0 && !journal_process(journal)->clients)
		rc = journal_next(journal, &record, error);
	if (rc >= 0)
		rc = journal_process(journal)->clients != NULL;
	journal_close(journal);
	return rc;
}

static char *find_program(const char *name)
{
	char *found = child_find_program(name), *path = realpath(found, NULL);

	free(found);
	return path;
}

/* The program's DT_RPATH, which unlike DT_RUNPATH is searched before LD_LIBRARY_PATH. */
static char *read_rpath(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Dyn entry;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
			continue;
		for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
			if (entry.d_tag == DT_RPATH)
				return xstrdup(elf_strptr(elf, header.sh_link, entry.d_un.d_val));
	}
	return NULL;
}

/* The loader that the program finds by its own search path, or NULL. */
static char *pinned_loader(Elf *elf, const char *program)
{
	char *list = read_rpath(elf), *rest = list;
	char *origin = path_dir(program);
	char *loader = NULL;

	while (!loader && rest) {
		const char *dir = strsep(&rest, ":");
		size_t skipped = text_starts_with(dir, "$ORIGIN")     ? strlen("$ORIGIN")
				 : text_starts_with(dir, "${ORIGIN}") ? strlen("${ORIGIN}")
								      : 0;
		char *path =
			text_format("%s%s/" LOADER_SONAME, skipped ? origin : "", dir + skipped);

		loader = realpath(path, NULL);
		free(path);
	}
	free(origin);
	free(list);
	return loader;
}

static bool blame_elf(Elf *elf, const char *path, const char *capable, char **error)
{
	char *pinned = pinned_loader(elf, path);
	bool blamed = true;

	if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
		text_replace(
			error,
			UNSEEN
			"%s is built for another word size than the layer. Use a clrig built like it",
			path);
	else if (pinned && !loader_takes_layers(pinned))
		text_replace(
			error,
			UNSEEN
			"%s is tied by its RPATH to %s, an OpenCL loader that ignores layers. Run it with LD_PRELOAD=%s",
			path, pinned, capable);
	else
		blamed = false;
	free(pinned);
	return blamed;
}

static bool blame_program(const char *name, const char *capable, char **error)
{
	char *path = find_program(name);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool blamed = false;
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID)) {
		text_replace(
			error,
			UNSEEN
			"%s is set-user-ID or set-group-ID, and so ignores the environment that loads the layer. Run a copy without those bits",
			path);
		blamed = true;
	} else if (fd >= 0 && elf_version(EV_CURRENT) != EV_NONE) {
		Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

		blamed = elf_kind(elf) == ELF_K_ELF && blame_elf(elf, path, capable, error);
		elf_end(elf);
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return blamed;
}

static bool blame_layer(const struct layer_setup *setup, char **error)
{
	char *path = layer_get_path(setup);
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	bool blamed = !handle || !dlsym(handle, "clInitLayer");

	if (blamed)
		text_replace(error, UNSEEN "it does not load (%s). Build or install clrig again",
			     dlerror());
	if (handle)
		dlclose(handle);
	free(path);
	return blamed;
}

/* A loader that finds no platform loads no layer. */
static bool blame_platforms(char **error)
{
	cl_uint count = 0;

	if (clGetPlatformIDs(0, NULL, &count) == CL_SUCCESS && count)
		return false;
	text_replace(
		error, UNSEEN
		"there is no OpenCL platform. Install one, such as PoCL, or check OCL_ICD_VENDORS");
	return true;
}

/* @return whether it found the cause */
static bool explain(const struct layer_setup *setup, const char *program, char **error)
{
	char *capable = loader_find_capable();
	bool found = true;

	if (!capable) {
		text_replace(
			error, UNSEEN
			"no OpenCL loader here loads layers. Install ocl-icd 2.3 or later, or the Khronos loader, and put its folder first in LD_LIBRARY_PATH");
	} else if (!blame_layer(setup, error) && !blame_program(program, capable, error) &&
		   !blame_platforms(error)) {
		text_replace(
			error,
			UNSEEN
			"either %s made no OpenCL call, or it cleared its environment, or it uses a loader of its own that ignores layers (as CUDA's does) or none. If it has its own, run it with LD_PRELOAD=%s",
			program, capable);
		found = false;
	}
	free(capable);
	return found;
}

/* 1 if any process did, 0 if none, or -1. */
static int find_check_in(const struct layer_setup *setup, char **error)
{
	char **paths;
	int rc = 0;

	if (journal_folder_check(setup->folder, error) < 0)
		return -1;
	paths = journal_folder_list(setup->folder, error);
	if (!paths)
		return -1;
	for (char **path = paths; rc == 0 && *path; path++)
		rc = has_checked_in(*path, error);
	journal_folder_list_free(paths);
	return rc;
}

int layer_confirm(const struct layer_setup *setup, const char *program, char **error)
{
	int rc = find_check_in(setup, error);

	if (rc == 0)
		explain(setup, program, error);
	return rc > 0 ? 0 : -1;
}

int layer_find_obstacle(const struct layer_setup *setup, const char *program, char **error)
{
	int rc = find_check_in(setup, error);

	if (rc < 0 || (rc == 0 && explain(setup, program, error)))
		return -1;
	free(*error);
	*error = NULL;
	return 0;
}
