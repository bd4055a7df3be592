#include "config.h"

#include "testbench/supervisor/program/layer-environment.h"

#include "driver/clrig.h"
#include "testbench/finding/journal-read.h"
#include "testbench/protocol/device-list.h"
#include "testbench/sim/runtime/build.h"
#include "testbench/supervisor/program/icd-loader.h"
#include "testbench/worker/cache-location.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct environment {
	char **entries;
	size_t count;
};

/* ocl-icd cuts the list short in place when it starts, so it is saved before that can happen. */
static char *original_layers;

__attribute__((constructor)) static void save_layers(void)
{
	original_layers = xstrdup(getenv("OPENCL_LAYERS"));
}

static const char *users_layers(void)
{
	const char *now = getenv("OPENCL_LAYERS");
	bool cut = now && original_layers && text_starts_with(original_layers, now) &&
		   original_layers[strlen(now)] == ':';

	return cut ? original_layers : now;
}

static char **find(struct environment *environment, const char *name, size_t length)
{
	for (size_t i = 0; i < environment->count; i++) {
		char *entry = environment->entries[i];

		if (strncmp(entry, name, length) == 0 && entry[length] == '=')
			return &environment->entries[i];
	}
	return NULL;
}

/* Takes over @p entry, which is NAME=value. */
static void put(struct environment *environment, char *entry)
{
	char **place = find(environment, entry, strcspn(entry, "="));

	if (!place)
		place = PUSH(environment->entries, environment->count);
	free(*place);
	*place = entry;
}

static const char *get(struct environment *environment, const char *name)
{
	char **place = find(environment, name, strlen(name));

	return place ? *place + strlen(name) + 1 : NULL;
}

/* Sets a list that colons divide. Either part may be NULL or empty. */
static void put_list(struct environment *environment, const char *name, const char *first,
		     const char *second)
{
	first = first ? first : "";
	second = second ? second : "";
	put(environment,
	    text_format("%s=%s%s%s", name, first, *first && *second ? ":" : "", second));
}

/* The lists cannot hold every path, but can hold a link to it in the journals' folder. */
static char *make_link(const char *folder, const char *name, const char *target, char **error)
{
	char *link = text_format("%s/%s", folder, name);

	unlink(link);
	if (strpbrk(link, ": ;$"))
		text_replace(
			error,
			"%s cannot be put in a search path: set TMPDIR to a folder with a plainer name",
			link);
	else if (symlink(target, link) != 0)
		text_replace(error, "%s: %s", link, strerror(errno));
	else
		return link;
	free(link);
	return NULL;
}

char *layer_get_path(const struct layer_setup *setup)
{
	return setup->layer ? path_absolute(setup->layer) : install_path_module("clrig-layer.so");
}

static char *listable_layer(const struct layer_setup *setup, const char *folder, char **error)
{
	char *path = layer_get_path(setup);
	char *listable = NULL;

	if (access(path, R_OK) != 0)
		text_replace(error,
			     "cannot read clrig's layer, %s: %s; build or install clrig again",
			     path, strerror(errno));
	else if (strpbrk(path, ": $"))
		listable = make_link(folder, "clrig-layer.so", path, error);
	else
		listable = xstrdup(path);
	free(path);
	return listable;
}

static void add_layer(struct environment *environment, const char *layer, bool preload)
{
	/* Ours is first, next to the runtime, where it sees what the other layers do too. */
	put_list(environment, "OPENCL_LAYERS", layer, users_layers());
	put_list(environment, LAYERS_COPY_VARIABLE, layer, users_layers());
	if (!preload)
		return;
	put_list(environment, "LD_PRELOAD", get(environment, "LD_PRELOAD"), layer);
	/* A program built with AddressSanitizer otherwise refuses to start behind a preload. */
	put_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0",
		 get(environment, "ASAN_OPTIONS"));
}

/*
 * The program may search in places that clrig does not, so a capable loader always goes first.
 * A folder of its own brings no other library with it.
 */
static int add_loader(struct environment *environment, const char *folder, char **error)
{
	char *loader = loader_find_capable();
	char *own = text_format("%s/loader", folder);
	static const char *const names[] = {LOADER_SONAME, "libOpenCL.so"};
	int rc = 0;

	if (loader && file_make_dirs(own) < 0)
		rc = FAIL(error, "%s: %s", own, strerror(errno));
	for (size_t i = 0; loader && rc == 0 && i < ARRAY_SIZE(names); i++) {
		char *link = make_link(own, names[i], loader, error);

		rc = link ? 0 : -1;
		free(link);
	}
	if (loader && rc == 0)
		put_list(environment, "LD_LIBRARY_PATH", own, get(environment, "LD_LIBRARY_PATH"));
	free(own);
	free(loader);
	return rc;
}

/* A clrig that runs under the layer has had the user's choice taken away. */
static void add_simulator_cache(struct environment *environment, const char *folder)
{
	if (get(environment, SIM_CACHE_VARIABLE))
		return;

	char *cache = cache_location_find(folder);

	put(environment, text_format(SIM_CACHE_VARIABLE "=%s", cache));
	free(cache);
}

char **layer_environment(const struct layer_setup *setup, char **error)
{
	struct environment environment = {0};
	char *folder = path_absolute(setup->folder);
	char *layer = NULL;
	bool ready;

	for (char **entry = environ; *entry; entry++)
		*PUSH(environment.entries, environment.count) = xstrdup(*entry);
	add_simulator_cache(&environment, folder);
	if (!setup->keeps_build_cache)
		put(&environment, xstrdup(CLRIG_CACHE_VARIABLE "=off"));
	/* PyOpenCL's cache gives binaries, which the simulator cannot run. */
	if (setup->wants_sources)
		put(&environment, xstrdup("PYOPENCL_NO_CACHE=1"));
	for (const char *const *setting = setup->settings; setting && *setting; setting++)
		put(&environment, xstrdup(*setting));
	if (setup->only_device) {
		put(&environment, text_format(ONLY_DEVICE_VARIABLE "=%s", setup->only_device));
		put(&environment, xstrdup("CLRIG_DEVICE=0"));
	}
	put(&environment, text_format(JOURNAL_FOLDER_VARIABLE "=%s", folder));
	ready = journal_folder_prepare(folder, error) == 0 &&
		(layer = listable_layer(setup, folder, error)) &&
		add_loader(&environment, folder, error) == 0;
	if (ready)
		add_layer(&environment, layer, setup->preload);
	*PUSH(environment.entries, environment.count) = NULL;
	free(layer);
	free(folder);
	if (ready)
		return environment.entries;
	layer_environment_free(environment.entries);
	return NULL;
}

void layer_environment_free(char **environment)
{
	for (char **entry = environment; entry && *entry; entry++)
		free(*entry);
	free(environment);
}
