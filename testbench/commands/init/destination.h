/* Where a starter goes, and what its program is called from there. */
#ifndef INIT_DESTINATION_H
#define INIT_DESTINATION_H

#include "testbench/commands/init/init.h"
#include "testbench/report/report.h"

/* Whether the option -o names a folder: one that exists, or any with a final slash. */
bool destination_is_folder(const char *output);

/* The file for @p source's vectors, or "-". Release it with free(). */
char *destination_choose(const char *source, const char *output);

/* @return 0, or -1 with *error if something is there already. */
int destination_check(const char *path, char **error);

/*
 * Names the program with paths that are relative to the folder of the file @p path, or absolute if
 * that is NULL. Finish with starter_program_clear(). @return 0, or -1 with *error
 */
int destination_locate(struct starter_program *program, const char *path, const char *source,
		       const struct init_options *options, char **error);

/* Makes the file's folder, which destination_locate() needs. */
enum trouble destination_prepare(const char *path, char **error);

/* Never replaces a file, and leaves none after a failure. */
enum trouble destination_write(const char *path, const char *text, char **error);

#endif
