#include "config.h"

#include "util/install-paths.h"

#include "install-dirs.h"

#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *install_path_self(void)
{
	char *path = realpath("/proc/self/exe", NULL);

	return path ? path : xstrdup(INSTALL_BINDIR "/clrig");
}

char *install_path_command(const char *verb)
{
	char *command = NULL;

	text_append_word(&command, program_invocation_name);
	text_append_word(&command, verb);
	return command;
}

/* @p dir as configured, moved along with the program if the prefix has been moved. */
static char *relocate(const char *self, const char *dir)
{
	size_t prefix = strlen(INSTALL_PREFIX);
	char *bindir = path_dir(self);
	char *moved;

	if (text_starts_with(INSTALL_BINDIR, INSTALL_PREFIX) &&
	    text_starts_with(dir, INSTALL_PREFIX) &&
	    text_ends_with(bindir, &INSTALL_BINDIR[prefix])) {
		size_t kept = strlen(bindir) - strlen(&INSTALL_BINDIR[prefix]);

		moved = text_format("%.*s%s", (int)kept, bindir, dir + prefix);
	} else {
		moved = xstrdup(dir);
	}
	free(bindir);
	return moved;
}

/*
 * Before installation, the file is in @p source_dir of the source tree or, if NULL, is a library.
 */
static char *locate(const char *installed_dir, const char *source_dir, const char *name)
{
	char *self = install_path_self();
	char *marker = path_beside(self, "source-tree");
	char *path = file_read(marker, PATH_MAX, NULL);

	if (!path) {
		path = relocate(self, installed_dir);
	} else if (source_dir) {
		text_append(&path, "%s", source_dir);
	} else {
		free(path);
		path = path_beside(self, ".libs");
	}
	if (name)
		text_append(&path, "/%s", name);
	free(marker);
	free(self);
	return path;
}

char *install_path_library(const char *name)
{
	return locate(INSTALL_LIBDIR, NULL, name);
}

char *install_path_module(const char *name)
{
	return locate(INSTALL_LIBDIR "/clrig", NULL, name);
}

char *install_path_data(const char *name)
{
	return locate(INSTALL_DATADIR "/clrig", "", name);
}

char *install_path_include_dir(void)
{
	return locate(INSTALL_INCLUDEDIR "/clrig", "/driver", NULL);
}

/* Whether the absolute @p path is a folder that can be written, or can be made. */
static bool can_hold_files(const char *path)
{
	char *inside = text_format("%s/.", path), *parent = path_dir(path);
	bool can = access(inside, W_OK | X_OK) == 0 ||
		   (errno == ENOENT && strcmp(parent, path) != 0 && can_hold_files(parent));

	free(parent);
	free(inside);
	return can;
}

char *install_path_pocl_cache(void)
{
	const char *chosen = getenv("POCL_CACHE_DIR"), *caches = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (chosen && *chosen)
		return xstrdup(chosen);
	if (caches && *caches)
		return text_format("%s/pocl/kcache", caches);
	return home && *home == '/' ? text_format("%s/.cache/pocl/kcache", home) : NULL;
}

static bool has_cache(void)
{
	char *path = install_path_pocl_cache();
	bool has = path && can_hold_files(path);

	free(path);
	return has;
}

/* A cache holds code, so one that somebody else could have filled will not do. */
static bool make_private(const char *path)
{
	struct stat status;

	return (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) && lstat(path, &status) == 0 &&
	       S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
	       !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* Workers change their folder. */
static void make_absolute(const char *variable)
{
	const char *value = getenv(variable);
	char *path = value && *value ? path_absolute(value) : NULL;

	if (path)
		setenv(variable, path, 1);
	free(path);
}

void provide_pocl_cache(void)
{
	make_absolute("POCL_CACHE_DIR");
	make_absolute("XDG_CACHE_HOME");
	if (getenv("POCL_CACHE_DIR") || has_cache())
		return;

	const char *base = getenv("TMPDIR");
	char *name = text_format("%s/clrig-cache-%u", base && *base ? base : "/tmp", geteuid());
	char *path = path_absolute(name);

	if (make_private(path))
		setenv("XDG_CACHE_HOME", path, 1);
	else
		fprintf(stderr,
			"clrig: neither the home folder nor %s can hold a cache, which PoCL needs; set XDG_CACHE_HOME\n",
			path);
	free(path);
	free(name);
}
