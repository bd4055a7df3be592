#include "config.h"

#include "testbench/supervisor/program/icd-loader.h"

#include "util/file.h"
#include "util/text.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_LOADER (64 << 20)

bool loader_takes_layers(const char *path)
{
	static const char variable[] = "OPENCL_LAYERS";
	size_t size = 0;
	char *contents = file_read(path, LARGEST_LOADER, &size);
	bool found = contents && memmem(contents, size, variable, strlen(variable));

	free(contents);
	return found;
}

static char *loader_in_use(void)
{
	void *handle = dlopen(LOADER_SONAME, RTLD_LAZY | RTLD_LOCAL);
	struct link_map *map = NULL;
	char *path = NULL;

	if (!handle)
		return NULL;
	if (dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0)
		path = path_absolute(map->l_name);
	dlclose(handle);
	return path;
}

/* Folders of other architectures hold loaders too. */
static bool is_loadable(const char *path)
{
	void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);

	if (handle)
		dlclose(handle);
	return handle;
}

char *loader_find_capable(void)
{
	char *path = loader_in_use();
	glob_t found;

	if (path && loader_takes_layers(path))
		return path;
	free(path);
	path = NULL;
	if (glob("{/usr/local,/usr,}/{lib/*-linux-*,lib64,lib}/" LOADER_SONAME, GLOB_BRACE, NULL,
		 &found) != 0)
		return NULL;
	for (size_t i = 0; !path && i < found.gl_pathc; i++)
		if (loader_takes_layers(found.gl_pathv[i]) && is_loadable(found.gl_pathv[i]))
			path = xstrdup(found.gl_pathv[i]);
	globfree(&found);
	return path;
}
