/* Where clrig's own files are, in a build tree or under any prefix. Release results with free(). */
#ifndef UTIL_INSTALL_PATHS_H
#define UTIL_INSTALL_PATHS_H

/* The running program. */
char *paths_self(void);

/* The start of a shell command that runs this clrig, as the user called it, with @p verb. */
char *paths_command(const char *verb);

/* One of our public libraries, such as "libclrig-driver.so.0". */
char *paths_library(const char *name);

/* A library private to clrig, such as the layer. */
char *paths_module(const char *name);

/* A file of ours, named as in the source tree, such as "firmware/firmware.cl". */
char *paths_data(const char *name);

/* The folder that holds driver.h. */
char *paths_include_dir(void);

/*
 * PoCL shows no device when it cannot write its cache, as with a read-only home. In that case this
 * points XDG_CACHE_HOME at a private folder in $TMPDIR. To be called before any thread starts.
 */
void paths_provide_cache(void);

#endif
