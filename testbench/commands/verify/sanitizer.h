/* AddressSanitizer: a build of the target with it, and its reports as findings. */
#ifndef VERIFY_SANITIZER_H
#define VERIFY_SANITIZER_H

#include "testbench/finding/finding.h"

#define SANITIZER_CFLAGS "-fsanitize=address"

/* The NAME=value that loads the compiler's runtime into a worker; NULL if it has none. */
char *sanitizer_preload_setting(void);

/* The NAME=value that makes a process leave its report in @p folder. */
char *sanitizer_options_setting(const char *folder);

/* Who made the bad access. */
enum sanitizer_verdict {
	SANITIZER_SILENT,
	SANITIZER_IN_LIBRARY,
	SANITIZER_ELSEWHERE, /* the runtime, say, with a pointer that it was given */
};

/*
 * If process @p pid left a report, rewrites @p finding as the `memory-error` that it tells of, at
 * the frame in @p library that made the access. If another's code did, it keeps its line.
 */
enum sanitizer_verdict sanitizer_explain(const char *folder, int pid, const char *library,
					 struct finding *finding);

#endif
