/* Where clrig's own files are, in a build tree or under any prefix. Release results with free(). */
#ifndef UTIL_INSTALL_PATHS_H
#define UTIL_INSTALL_PATHS_H

/* The running program. */
char *install_path_self(void);

/* The start of a shell command that runs this clrig, as the user called it, with @p verb. */
char *install_path_command(const char *verb);

/* One of our public libraries, such as "libclrig-driver.so.0". */
char *install_path_library(const char *name);

/* A library private to clrig, such as the layer. */
char *install_path_module(const char *name);

/* A file of ours, named as in the source tree, such as "firmware/firmware.cl". */
char *install_path_data(const char *name);

/* The folder that holds driver.h. */
char *install_path_include_dir(void);

/* Where PoCL keeps compiled kernels; NULL if the environment names no place. */
char *install_path_pocl_cache(void);

/*
 * PoCL shows no device when it cannot write its cache, as with a read-only home. In that case this
 * points XDG_CACHE_HOME at a private folder in $TMPDIR. To be called before any thread starts.
 */
void provide_pocl_cache(void);

#endif
