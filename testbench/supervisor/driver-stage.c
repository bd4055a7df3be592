#include "config.h"

#include "testbench/supervisor/driver-stage.h"

#include "testbench/supervisor/compile.h"
#include "testbench/supervisor/covered-build.h"
#include "util/file.h"
#include "util/install-paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_FIRMWARE_BYTES (64 << 20)

char *driver_stage_library(const char *driver, const char *scratch)
{
	if (!driver)
		return install_path_library("libclrig-driver.so.0");
	return compile_takes(driver) ? text_format("%s/driver.so", scratch) : path_absolute(driver);
}

enum trouble driver_stage_compile(const struct rig_settings *settings, const char *flags, bool gpu,
				  const char *library, char **error)
{
	char *cflags =
		text_format("%s %s", settings->cflags ? settings->cflags : "", flags ? flags : "");
	const char **sources = NULL;
	size_t count = 0;

	*PUSH(sources, count) = rig_settings_get_host_code(settings);
	for (char *const *more = settings->more_sources; more && *more; more++)
		*PUSH(sources, count) = *more;

	bool is_built =
		settings->counters_folder &&
		covered_build(settings->counters_folder, sources, count, cflags, gpu, library);
	enum trouble trouble =
		is_built ? TROUBLE_NONE
			 : compile_library(sources, count, cflags, gpu, library, error);

	free(sources);
	free(cflags);
	return trouble;
}

char *driver_stage_firmware(const struct rig_settings *settings)
{
	if (settings->firmware)
		return xstrdup(settings->firmware);

	char *beside = settings->driver ? path_beside(settings->driver, "firmware.cl") : NULL;

	if (beside && access(beside, F_OK) == 0)
		return beside;
	free(beside);
	return install_path_data("firmware/firmware.cl");
}

static enum trouble copy_into(const char *scratch, const char *name, const char *from, char **error)
{
	size_t size;
	char *text = file_read(from, MAX_FIRMWARE_BYTES, &size);
	char *to = text_format("%s/%s", scratch, name);
	enum trouble trouble = TROUBLE_NONE;

	if (!text || file_write(to, text, size) < 0) {
		text_replace(error, "%s: %s", text ? to : from, strerror(errno));
		trouble = text ? TROUBLE_MACHINE : TROUBLE_INPUT;
	}
	free(to);
	free(text);
	return trouble;
}

/* Links, in @p scratch, what @p firmware might include: folders and sources that lie beside it. */
static void link_neighbours(const char *firmware, const char *scratch)
{
	static const char *const suffixes[] = {".h", ".cl", ".clh", ".inc"};
	char *relative = path_dir(firmware), *dir = path_absolute(relative);
	DIR *listing = opendir(dir);

	for (struct dirent *entry; listing && (entry = readdir(listing));) {
		bool wanted = entry->d_type == DT_DIR;
		char *from = text_format("%s/%s", dir, entry->d_name);
		char *to = text_format("%s/%s", scratch, entry->d_name);

		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
			wanted |= text_ends_with(entry->d_name, suffixes[i]);
		/* What is there already stays; a link that is missed shows in the build log. */
		if (wanted && entry->d_name[0] != '.')
			(void)!symlink(from, to);
		free(to);
		free(from);
	}
	if (listing)
		closedir(listing);
	free(dir);
	free(relative);
}

enum trouble driver_stage(const struct rig_settings *settings, bool gpu, const char *scratch,
			  char **error)
{
	const char *driver = rig_settings_get_host_code(settings);
	char *library = driver_stage_library(driver, scratch);
	char *firmware = driver_stage_firmware(settings);
	enum trouble trouble = TROUBLE_NONE;

	if (driver && access(driver, R_OK) < 0) {
		text_replace(error, "%s: %s", driver, strerror(errno));
		trouble = TROUBLE_INPUT;
	} else if (compile_takes(driver)) {
		trouble = driver_stage_compile(settings, NULL, gpu, library, error);
	}
	if (trouble == TROUBLE_NONE && !settings->harness)
		trouble = copy_into(scratch, "firmware.cl", firmware, error);
	if (trouble == TROUBLE_NONE && (settings->driver || settings->firmware))
		link_neighbours(firmware, scratch);
	free(firmware);
	free(library);
	return trouble;
}
