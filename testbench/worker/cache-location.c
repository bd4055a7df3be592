#include "config.h"

#include "testbench/worker/cache-location.h"

#include "driver/clrig.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *find_default(void)
{
	const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (caches && caches[0] == '/')
		return text_format("%s/clrig", caches);
	/* A home that is not there is not ours to make. */
	return home && home[0] == '/' && access(home, F_OK) == 0
		       ? text_format("%s/.cache/clrig", home)
		       : NULL;
}

char *cache_location_find(const char *scratch)
{
	const char *choice = getenv(CLRIG_CACHE_VARIABLE);

	if (text_equal(choice, "off"))
		return text_format("%s/.cache", scratch);

	char *folder = choice && *choice ? path_absolute(choice) : find_default();

	if (!folder || file_make_dirs(folder) < 0 || access(folder, R_OK | W_OK | X_OK) < 0)
		text_replace(&folder, "%s/.cache", scratch);
	return folder;
}

void cache_location_choose(const char *scratch)
{
	if (text_equal(getenv(CLRIG_CACHE_VARIABLE), "off"))
		return;

	char *folder = cache_location_find(scratch);

	setenv(CLRIG_CACHE_VARIABLE, folder, 1);
	free(folder);
}

char *cache_location_suspend(void)
{
	char *folder = xstrdup(getenv(CLRIG_CACHE_VARIABLE));

	if (folder)
		setenv(CLRIG_CACHE_VARIABLE, "off", 1);
	return folder;
}

void cache_location_resume(char *folder)
{
	if (folder)
		setenv(CLRIG_CACHE_VARIABLE, folder, 1);
	free(folder);
}
