#include "config.h"

#include "testbench/worker/oclgrind.h"

#include "util/file.h"
#include "util/text.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ICD_NAME "liboclgrind-rt-icd.so"

/* In the libraries of a prefix whose bin/ is on the PATH, or of the system. */
static char *find_library(void)
{
	const char *path = getenv("PATH");
	char *dirs = text_format("%s:/usr/local/bin:/usr/bin", path ? path : ""), *rest = dirs;
	char *library = NULL;

	for (const char *dir; !library && (dir = strsep(&rest, ":"));) {
		char *pattern = text_format("%s/../lib*/{oclgrind/,}" ICD_NAME, dir);
		glob_t found = {0};

		if (dir[0] == '/' && glob(pattern, GLOB_BRACE, NULL, &found) == 0)
			library = xstrdup(found.gl_pathv[0]);
		globfree(&found);
		free(pattern);
	}
	free(dirs);
	return library;
}

static void add_vendor(const char *folder, size_t number, const char *library)
{
	char *path = text_format("%s/%03zu.icd", folder, number);

	/* A failure shows as a device that is not found. */
	if (library)
		file_write(path, library, strlen(library));
	free(path);
}

/* Copies what the loader would have read: a folder of .icd files, one of them, or a library. */
static size_t add_usual_vendors(const char *folder)
{
	const char *usual = getenv("OCL_ICD_VENDORS");
	glob_t found = {0};

	if (!usual || !*usual)
		usual = "/etc/OpenCL/vendors";

	char *pattern = text_format(text_ends_with(usual, ".icd") ? "%s" : "%s/*.icd", usual);

	if (glob(pattern, 0, NULL, &found) != 0)
		add_vendor(folder, 0, usual);

	size_t count = found.gl_pathc;

	for (size_t i = 0; i < count; i++) {
		char *library = file_read(found.gl_pathv[i], BUFSIZ, NULL);

		if (library && !strstr(library, ICD_NAME))
			add_vendor(folder, i, library);
		free(library);
	}
	globfree(&found);
	free(pattern);
	return count;
}

static bool names_oclgrind(const char *selector)
{
	return selector && strcasestr(selector, "oclgrind");
}

/* It is listed after the other devices, so index 0 is never its. */
static bool has_later_index(const char *selector)
{
	for (const char *word = selector; word; word = strchr(word + 1, ',')) {
		if (strtoul(word + (*word == ','), NULL, 10) > 0)
			return true;
		if (!*word)
			break;
	}
	return false;
}

enum listing {
	SHOW_ALONE,
	SHOW_ALSO,
	SHOW_ONLY_WITH_OTHERS,
};

static void show(enum listing listing, const char *scratch)
{
	char *library = find_library(), *folder = text_format("%s/.vendors", scratch);

	if (library && file_make_dirs(folder) == 0) {
		size_t others = listing == SHOW_ALONE ? 0 : add_usual_vendors(folder);

		if (others || listing != SHOW_ONLY_WITH_OTHERS) {
			add_vendor(folder, others + 1, library);
			setenv("OCL_ICD_VENDORS", folder, 1);
		}
	}
	free(folder);
	free(library);
}

void oclgrind_list(const char *selector, const char *scratch)
{
	show(names_oclgrind(selector) ? SHOW_ALSO : SHOW_ONLY_WITH_OTHERS, scratch);
}

void oclgrind_prepare(const char *selector, const char *second_selector, const char *scratch)
{
	setenv("OCLGRIND_DATA_RACES", "1", 0);
	setenv("OCLGRIND_MAX_ERRORS", "2000000000",
	       1); /* it falls silent for good after this many */
	unsetenv("OCLGRIND_LOG");
	if (names_oclgrind(selector) && !strchr(selector, ',') && !second_selector)
		show(SHOW_ALONE, scratch);
	else if (names_oclgrind(selector) || names_oclgrind(second_selector))
		show(SHOW_ALSO, scratch);
	else if (has_later_index(selector) || has_later_index(second_selector))
		show(SHOW_ONLY_WITH_OTHERS, scratch);
}

bool oclgrind_runs(const struct clrig_device *device)
{
	return names_oclgrind(clrig_device_get_platform_name(device));
}
