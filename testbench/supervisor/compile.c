#include "config.h"

#include "testbench/supervisor/compile.h"

#include "install-dirs.h"
#include "testbench/supervisor/machine.h"
#include "util/child.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_LOG_BYTES 8000
#define SHELL_SIGNAL_BASE 128
#define SHELL_COMMAND_NOT_FOUND 127

/*
 * The macros are those that three-call drivers expect. Calls stay calls, so that stacks name the
 * right lines; the driver's globals bind to its own, and tentative definitions may repeat.
 */
#define FLAGS                                                                                \
	"-shared -fPIC -g -O1 -fno-optimize-sibling-calls -fno-omit-frame-pointer -fcommon " \
	"-pthread -Wl,-Bsymbolic -DMAX_ITERS=100 -DVERBOSE_MT=0 -DNTH=8 -DBUF_SZ=64"

static bool is_cxx(const char *path)
{
	static const char *const extensions[] = {".cc", ".cpp", ".cxx", ".c++", ".C"};

	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (text_ends_with(path, extensions[i]))
			return true;
	return false;
}

bool compile_takes(const char *path)
{
	return path && (text_ends_with(path, ".c") || is_cxx(path));
}

bool compiler_is_clang(void)
{
	return child_run_shell("${CC:-cc} -dM -E - 2>/dev/null | grep -q __clang__", NULL) == 0;
}

static void append_include_dir(char **command, char *dir)
{
	text_append_word(command, "-I");
	text_append_word(command, dir);
	free(dir);
}

static char *make_command(const char *const *sources, size_t count, const char *cflags, bool gpu,
			  const char *output)
{
	char *command = text_format("${CC:-cc} " FLAGS "%s", gpu ? " -DGPU" : "");
	bool has_cxx = false;

	for (size_t i = 0; i < count; i++) {
		has_cxx |= is_cxx(sources[i]);
		append_include_dir(&command, path_dir(sources[i]));
		text_append_word(&command, sources[i]);
	}
	text_append(&command, " %s", cflags ? cflags : "");
	/* With GCC's unique symbols a library is never unloaded, so its statics would not start
	 * over. */
	if (has_cxx)
		text_append(&command, "%s -Wl,--no-as-needed -lstdc++",
			    compiler_is_clang() ? "" : " -fno-gnu-unique");
	append_include_dir(&command, install_path_include_dir());
	text_append(&command, " " INSTALL_OPENCL_FLAGS " -lm -ldl -o");
	text_append_word(&command, output);
	text_replace(&command, "exec 2>&1; %s", command);
	return command;
}

/* The shell gives its command's signal as an exit status. */
static int get_signal(int status)
{
	if (WIFSIGNALED(status))
		return WTERMSIG(status);
	return WEXITSTATUS(status) > SHELL_SIGNAL_BASE ? WEXITSTATUS(status) - SHELL_SIGNAL_BASE
						       : 0;
}

/* @return why not, if even a source that is known to be good fails */
static char *try_control(const char *output)
{
	static const char text[] = "#include <driver.h>\n";
	char *source = text_format("%s-control.c", output), *cause = NULL;
	char *command = make_command((const char *[]){source}, 1, NULL, false, output);
	char *log = NULL;

	if (file_write(source, text, strlen(text)) < 0 || child_run_shell(command, &log) != 0) {
		char *suspects = machine_list_suspects();

		cause = text_format(
			"a known-good C file does not compile on this machine%s%s\n%.*s",
			suspects ? ": " : "", suspects ?: "", MAX_LOG_BYTES, log ?: "");
		free(suspects);
	}
	unlink(source);
	unlink(output);
	free(log);
	free(command);
	free(source);
	return cause;
}

/* @return NULL unless the machine is at fault */
static char *explain(int status, const char *source, const char *output, const char *log)
{
	if (status < 0)
		return text_format("cannot run the compiler: %s", strerror(errno));
	if (status == 0) {
		char *folder = path_dir(output), *cause = machine_check_exec(folder);

		if (cause)
			text_append(&cause, "; set TMPDIR to another folder");
		free(folder);
		return cause;
	}
	if (WEXITSTATUS(status) == SHELL_COMMAND_NOT_FOUND)
		return text_format("%s needs a C compiler; install one, or set CC\n%s", source,
				   log);
	if (interrupt_await(get_signal(status)) || get_signal(status))
		return text_format("the compiler was killed: %s", strsignal(get_signal(status)));
	return try_control(output);
}

enum trouble compile_library(const char *const *sources, size_t count, const char *cflags, bool gpu,
			     const char *output, char **error)
{
	char *command = make_command(sources, count, cflags, gpu, output);
	char *log;
	int status = child_run_shell(command, &log);
	char *cause = explain(status, sources[0], output, log);

	if (cause)
		text_replace(error, "%s", cause);
	else if (status != 0)
		text_replace(error, "%s: does not compile\n%.*s", sources[0], MAX_LOG_BYTES, log);

	enum trouble trouble = cause ? TROUBLE_MACHINE : status != 0 ? TROUBLE_INPUT : TROUBLE_NONE;

	free(cause);
	free(log);
	free(command);
	return trouble;
}
