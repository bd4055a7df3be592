#include "config.h"

#include "testbench/supervisor/machine.h"

#include "testbench/supervisor/control-kernel.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* What a compiler may write for one program. */
#define BUILD_BYTES ((size_t)4 << 20)
#define BUILD_FILES 32
#define PAGE_BYTES 4096

static const struct limit {
	int resource;
	bool of_memory;
	const char *what, *option;
} limits[] = {
	{RLIMIT_AS, true, "memory", "-v"},
	{RLIMIT_DATA, true, "memory", "-d"},
	{RLIMIT_FSIZE, false, "file size", "-f"},
};

/* Takes @p cause, which may be NULL. */
static void add_cause(char **causes, char *cause)
{
	if (cause)
		text_append(causes, "%s%s", *causes ? "; " : "", cause);
	free(cause);
}

static void add_limits(char **causes, bool of_memory)
{
	for (const struct limit *limit = limits; limit < limits + ARRAY_SIZE(limits); limit++) {
		struct rlimit set;

		if (getrlimit(limit->resource, &set) == 0 && set.rlim_cur != RLIM_INFINITY &&
		    limit->of_memory == of_memory)
			add_cause(causes,
				  text_format("%s is limited to %ju KiB (ulimit %s)", limit->what,
					      (uintmax_t)set.rlim_cur / 1024, limit->option));
	}
}

bool machine_limits_memory(void)
{
	char *causes = NULL;

	add_limits(&causes, true);

	bool is_limited = causes != NULL;

	free(causes);
	return is_limited;
}

char *machine_check_exec(const char *folder)
{
	struct statvfs disk;

	return statvfs(folder, &disk) == 0 && disk.f_flag & ST_NOEXEC
		       ? text_format(
				 "%s is mounted noexec, so compiled code cannot be loaded from it",
				 folder)
		       : NULL;
}

/* A quota shows only in a write. */
static char *check_space(const char *folder)
{
	char *path = text_format("%s/.clrig-XXXXXX", folder), *cause = NULL;
	struct statvfs disk = {0};
	bool is_tight = statvfs(folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < BUILD_BYTES;
	size_t size = is_tight ? BUILD_BYTES : PAGE_BYTES;
	void *zeros = xcalloc(size, 1);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0 || unlink(path) < 0 || file_write_all(fd, zeros, size) < 0)
		cause = text_format("cannot write in %s: %s", folder, strerror(errno));
	else if (disk.f_files && disk.f_favail < BUILD_FILES)
		cause = text_format("%s has room for only %ju more files", folder,
				    (uintmax_t)disk.f_favail);
	if (fd >= 0)
		close(fd);
	free(zeros);
	free(path);
	return cause;
}

/* PoCL's, or as much of its path as exists. */
static char *find_kernel_cache(void)
{
	char *name = install_path_pocl_cache() ?: xstrdup("/tmp/.cache/pocl/kcache");
	char *folder = path_absolute(name);

	while (access(folder, F_OK) < 0 && strcmp(folder, "/") != 0) {
		char *parent = path_dir(folder);

		free(folder);
		folder = parent;
	}
	free(name);
	return folder;
}

char *machine_list_suspects(void)
{
	const char *scratch = getenv("TMPDIR");
	char *cache = find_kernel_cache(), *suspects = NULL;

	add_cause(&suspects, check_space(cache));
	add_cause(&suspects, machine_check_exec(cache));
	add_cause(&suspects, check_space(scratch && *scratch ? scratch : "/tmp"));
	add_limits(&suspects, true);
	add_limits(&suspects, false);
	free(cache);
	return suspects;
}

char *machine_explain_signal(int signal)
{
	char *cause = NULL;

	if (signal == SIGKILL)
		cause = xstrdup(
			"the process was killed from outside (SIGKILL), as by `kill -9`, the out-of-memory killer or a job's limit");
	else if (signal == SIGXCPU)
		cause = xstrdup("the process has used up its limit of CPU time (ulimit -t)");
	else if (signal == SIGXFSZ)
		add_limits(&cause, false);
	return cause;
}

/* Runtimes give up with abort() or exit() when their compiler or linker fails. */
static bool has_given_up(const struct failure *failure)
{
	return failure->symptom == SYMPTOM_DEATH &&
	       (!failure->signal || failure->signal == SIGABRT);
}

/* A broken machine does not excuse a syntax error or a wild pointer. */
static bool fails_alike(const struct failure *failure, const struct control *control)
{
	if (failure->symptom == SYMPTOM_BUILD)
		return control->reached < CONTROL_BUILT;
	if (failure->symptom == SYMPTOM_DEATH && !has_given_up(failure))
		return control->signal == failure->signal;
	return control->reached < CONTROL_RAN;
}

/* The latest control, which holds for as long as the suspects stay the same. */
static struct {
	struct control control;
	char *suspects;
	fsblkcnt_t room; /* in the cache, if that is little */
	bool is_valid, is_cold;
} latest;

static fsblkcnt_t get_room(const char *folder)
{
	struct statvfs disk;

	return statvfs(folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < BUILD_BYTES
		       ? disk.f_bavail
		       : 0;
}

static const struct control *get_control(const char *device, const char *suspects, bool cold)
{
	char *cache = find_kernel_cache();
	bool is_same = (suspects ? text_equal(suspects, latest.suspects) : !latest.suspects) &&
		       get_room(cache) == latest.room;

	if (!latest.is_valid || !is_same || (cold && !latest.is_cold)) {
		free(latest.control.output);
		free(latest.suspects);
		latest.control = control_run(device, cold ? cache : NULL);
		latest.suspects = xstrdup(suspects);
		latest.room = get_room(cache);
		latest.is_cold = cold;
		latest.is_valid = true;
	}
	free(cache);
	return &latest.control;
}

static char *prove(const struct failure *failure, const char *suspects)
{
	const struct control *control =
		get_control(failure->device, suspects, suspects || has_given_up(failure));

	/* A device may serve only one process at a time. */
	if (!fails_alike(failure, control) || (!suspects && control->reached < CONTROL_OPENED))
		return NULL;
	return text_format("a known-good kernel does not %s on this machine%s%s\n%s",
			   control->reached < CONTROL_BUILT ? "build" : "run", suspects ? ": " : "",
			   suspects ? suspects : "", control->output ? control->output : "");
}

char *machine_explain(const struct failure *failure)
{
	char *cause = machine_explain_signal(failure->signal);

	if (!cause && failure->out_of_memory) {
		cause = xstrdup("the process ran out of memory");
		add_limits(&cause, true);
	}
	if (cause)
		return cause;

	char *suspects = machine_list_suspects();

	if (suspects || failure->symptom == SYMPTOM_BUILD ||
	    (failure->only_kernels && has_given_up(failure)))
		cause = prove(failure, suspects);
	free(suspects);
	return cause;
}
