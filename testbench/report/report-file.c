#include "config.h"

#include "testbench/report/report-file.h"

#include "util/alloc.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_BYTES 1024

/* How the JSON, the trace, SARIF, the JUnit XML, LCOV and the page begin. */
#define REPORT_HEAD                                                                               \
	"^\\{\\s*\"clrig\":\\s*[0-9]+,\\s*\"(verb|devices)\"|"                                    \
	"^\\{\"traceEvents\":\\[\n\\{\"name\":\"process_name\",\"ph\":\"M\",\"ts\":0,\"pid\":1,|" \
	"^\\{\\s*\"\\$schema\":.*\"driver\":\\s*\\{\\s*\"name\":\\s*\"clrig\"|"                   \
	"^<\\?xml .*<testsuite name=\"clrig |"                                                    \
	"^(TN:[[:alnum:]_]*\n(SF:|$)|SF:)|"                                                       \
	"^<!DOCTYPE html>.*<title>[a-z]+: clrig "

/* The descriptor of standard output or error if that goes to this file, or else -1. */
static int find_standard_stream(const char *path)
{
	struct stat file, stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && stat(path, &file) == 0; fd++) {
		if (fstat(fd, &stream) == 0 && stream.st_dev == file.st_dev &&
		    stream.st_ino == file.st_ino)
			return fd;
	}
	return -1;
}

static bool is_empty_or_report(const char *path)
{
	char head[HEAD_BYTES + 1] = "";
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	regex_t regex;

	if (fd < 0)
		return false;

	ssize_t size = read(fd, head, HEAD_BYTES);

	close(fd);
	if (size <= 0 || regcomp(&regex, REPORT_HEAD, REG_EXTENDED | REG_NOSUB) != 0)
		return size == 0;

	bool matches = regexec(&regex, head, 0, NULL, 0) == 0;

	regfree(&regex);
	return matches;
}

bool report_file_can_be_rewritten(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       find_standard_stream(path) < 0;
}

bool report_file_holds_other_data(const char *path)
{
	return report_file_can_be_rewritten(path) && !is_empty_or_report(path);
}

int report_file_write(const char *path, const char *text, size_t size)
{
	/* With /dev/stderr as the path, the log that it leads to is added to. */
	int fd = find_standard_stream(path);

	if (report_file_holds_other_data(path))
		return EEXIST;
	fflush(stdout);
	return (fd >= 0 ? file_write_all(fd, text, size) : file_write(path, text, size)) < 0 ? errno
											     : 0;
}
