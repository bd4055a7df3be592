#include "config.h"

#include "testbench/commands/verify/sanitizer.h"

#include "util/child.h"
#include "util/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_NAME "asan"
#define MAX_LOG_BYTES (1 << 20)
#define HEADLINE "ERROR: AddressSanitizer: "
/* Each frame's line is this, then its module, function and source, with tabs between. */
#define FRAME "frame\t"

char *sanitizer_preload_setting(void)
{
	const char *others = getenv("LD_PRELOAD");
	char *path, *setting = NULL;

	child_run_shell("${CC:-cc} -print-file-name=libasan.so 2>/dev/null", &path);
	path[strcspn(path, "\n")] = '\0';
	if (path[0] == '/' && access(path, R_OK) == 0)
		setting = text_format("LD_PRELOAD=%s%s%s", path, others ? ":" : "",
				      others ? others : "");
	free(path);
	return setting;
}

/*
 * Runtimes leak by the megabyte, and the layer counts what matters. Signals are the layer's to
 * explain. An alternate signal stack of the sanitizer's clashes with LLVM's. NVIDIA's runtime maps
 * memory in the shadow gap, and without that hides its platform.
 */
char *sanitizer_options_setting(const char *folder)
{
	return text_format(
		"ASAN_OPTIONS=log_path='%s/" LOG_NAME "':stack_trace_format='" FRAME
		"%%m\t%%f\t%%S':color=never:detect_leaks=0:detect_stack_use_after_return=1:"
		"detect_odr_violation=0:alloc_dealloc_mismatch=0:allocator_may_return_null=1:"
		"handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:protect_shadow_gap=0",
		folder);
}

static const char *hint_for(const char *error)
{
	if (strstr(error, "overflow") || strstr(error, "underflow"))
		return "compare the size that was allocated with the size that is used: bytes against elements, and room for a string's NUL";
	if (strstr(error, "use-after-return") || strstr(error, "use-after-scope"))
		return "wait for the command or the thread that uses this variable before its function returns";
	if (strstr(error, "use-after-free"))
		return "free the memory only after its last use, which includes commands that are still enqueued";
	return "each allocation is freed once, by the pointer that was returned for it";
}

/* @p fields is what follows FRAME. Only the library's own frames are kept. */
static void add_frame(struct finding *finding, char *fields, const char *library)
{
	const char *module = strsep(&fields, "\t"), *function = strsep(&fields, "\t");

	if (!fields || strcmp(module, library) != 0)
		return;

	char *place = strrchr(fields, '/') ? strrchr(fields, '/') + 1 : fields;
	char *line = strchr(place, ':'), *column = line ? strchr(line + 1, ':') : NULL;

	if (column)
		*column = '\0';
	if (!finding->where && line) {
		char *file = text_format("%.*s", (int)(line - fields), fields);
		char *path = realpath(file, NULL); /* clrig compiled it in this folder */

		finding->where = xstrdup(place);
		site_intern(&(struct site){place, function, path, basename(module),
					   (unsigned int)strtoul(line + 1, NULL, 10),
					   .owner = OWNER_USER});
		free(path);
		free(file);
	}
	text_append(&finding->detail, "  %s at %s\n", function, place);
}

/* The lines that say what was done and to which memory; the others are for experts. */
static bool is_worth_showing(const char *line)
{
	static const char *const marks[] = {" of size ", " is located ", "freed by", "allocated by",
					    "<== "};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (strstr(line, marks[i]))
			return true;
	}
	return false;
}

static bool ends_first_report(const char *line)
{
	return text_starts_with(line, "SUMMARY") || text_starts_with(line, "Thread ");
}

/* @return whether the library's own code made the access, which the first stack is of */
static bool read_report(struct finding *finding, char *report, const char *library)
{
	char *headline = strsep(&report, "\n"), *end = strstr(headline, " on ");
	char *last_call = finding->where;
	size_t stacks = 0;
	bool is_own = false;

	if (end)
		*end = '\0';
	finding_set_rule(finding, RULE_MEMORY_ERROR);
	text_replace(&finding->message, "AddressSanitizer: %s", headline);
	text_replace(&finding->hint, "%s", hint_for(headline));
	text_replace(&finding->detail, "%s", "");
	finding->where = NULL;
	for (char *line; (line = strsep(&report, "\n")) && !ends_first_report(line);) {
		if (text_starts_with(line, FRAME))
			add_frame(finding, line + strlen(FRAME), library);
		else if (is_worth_showing(line))
			text_append(&finding->detail, "%s\n", line);
		if (!*line && stacks++ == 0)
			is_own = finding->where != NULL;
	}
	if (!is_own && last_call)
		text_replace(&finding->where, "%s", last_call);
	free(last_call);
	return is_own;
}

enum sanitizer_verdict sanitizer_explain(const char *folder, int pid, const char *library,
					 struct finding *finding)
{
	char *path = text_format("%s/" LOG_NAME ".%d", folder, pid);
	char *log = file_read(path, MAX_LOG_BYTES, NULL);
	char *report = log ? strstr(log, HEADLINE) : NULL;
	enum sanitizer_verdict verdict = SANITIZER_SILENT;

	if (report)
		verdict = read_report(finding, report + strlen(HEADLINE), library)
				  ? SANITIZER_IN_LIBRARY
				  : SANITIZER_ELSEWHERE;
	else if (log)
		text_append(&finding->detail, "%s", log);
	unlink(path);
	free(log);
	free(path);
	return verdict;
}
