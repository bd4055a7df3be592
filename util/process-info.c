#include "config.h"

#include "util/process-info.h"

#include "util/file.h"
#include "util/proc.h"
#include "util/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STATUS_MAX_BYTES (1 << 20)

double process_get_cpu_seconds(pid_t pid)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) < 0)
		return 0;
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

bool process_is_busy(pid_t pid)
{
	char *pattern = text_format("/proc/%d/task/*/stat", pid);
	glob_t threads = {0};
	bool busy = false;

	glob(pattern, GLOB_NOSORT, NULL, &threads);
	for (size_t i = 0; !busy && i < threads.gl_pathc; i++) {
		char state = proc_stat_read(threads.gl_pathv[i]).state;

		busy = state == 'R' || state == 'D';
	}
	globfree(&threads);
	free(pattern);
	return busy;
}

size_t process_get_resident(pid_t pid)
{
	char *path = text_format("/proc/%d/statm", pid);
	char *statm = file_read(path, STATUS_MAX_BYTES, NULL);
	const char *second = statm ? strchr(statm, ' ') : NULL;
	size_t pages = second ? strtoull(second, NULL, 10) : 0;

	free(statm);
	free(path);
	return pages * (size_t)getpagesize();
}

size_t process_get_peak_resident(void)
{
	char *status = file_read("/proc/self/status", STATUS_MAX_BYTES, NULL);
	const char *line = status ? strstr(status, "\nVmHWM:") : NULL;
	size_t kibibytes = line ? strtoull(strchr(line, ':') + 1, NULL, 10) : 0;

	free(status);
	return kibibytes * 1024;
}

void process_reset_peak_resident(void)
{
	int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	file_write_all(fd, "5", 1);
	close(fd);
}

static struct proc_stat get_stat(pid_t pid)
{
	char *path = text_format("/proc/%d/stat", pid);
	struct proc_stat stat = proc_stat_read(path);

	free(path);
	return stat;
}

bool process_has_lost_main_thread(pid_t pid)
{
	return get_stat(pid).state == 'Z';
}

bool process_is_zombie(pid_t pid)
{
	return process_has_lost_main_thread(pid) && !process_is_busy(pid);
}

pid_t process_get_parent(pid_t pid)
{
	return get_stat(pid).parent;
}

static long find_tracer(void)
{
	static const char key[] = "TracerPid:";
	char *status = file_read("/proc/self/status", STATUS_MAX_BYTES, NULL);
	const char *line = status ? strstr(status, key) : NULL;
	long pid = line ? strtol(line + strlen(key), NULL, 10) : 0;

	free(status);
	return pid;
}

bool process_is_debugged(void)
{
	return find_tracer() != 0;
}

char *process_get_tracer_name(void)
{
	char *path = text_format("/proc/%ld/comm", find_tracer());
	char *name = file_read(path, STATUS_MAX_BYTES, NULL);

	free(path);
	return name;
}

size_t process_count_if(bool (*test)(pid_t pid, void *context), void *context)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	size_t count = 0;

	while (processes && (entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		count += pid > 0 && test(pid, context);
	}
	if (processes)
		closedir(processes);
	return count;
}
