#include "config.h"

#include "testbench/worker/driver-plugin.h"

#include "util/text.h"

#include <dlfcn.h>
#include <string.h>

static int find(void *handle, const char *name, void *function, char **error)
{
	void *address = dlsym(handle, name);

	if (!address)
		return FAIL(error, "the driver does not export %s()", name);
	memcpy(function, &address, sizeof(address));
	return 0;
}

int plugin_load(const char *library, struct plugin *plugin, char **error)
{
	void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);

	if (!handle)
		return FAIL(error, "cannot load the driver: %s", dlerror());
	plugin->handle = handle;
	if (find(handle, "init_driver", &plugin->init, error) < 0 ||
	    find(handle, "run_driver", &plugin->run, error) < 0)
		return -1;
	return find(handle, "shutdown_driver", &plugin->shutdown, error);
}

void plugin_unload(struct plugin *plugin)
{
	dlclose(plugin->handle);
	*plugin = (struct plugin){0};
}
