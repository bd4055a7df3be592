/* Where the sources are that findings name by their debug information. */
#ifndef REPORT_EXCERPT_H
#define REPORT_EXCERPT_H

/*
 * A finding's "driver.c:88" has no folder. This says that @p place is in the file at @p path, for
 * the rest of the process. Unless that is absolute the file is unknown, and none is quoted: a file
 * of that name in the working directory may be any other.
 */
void excerpt_locate(const char *place, const char *path);

#endif
