#include "config.h"

#include "testbench/report/status-line.h"

#include "testbench/report/print.h"
#include "testbench/report/report.h"
#include "util/clock.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define DEFAULT_COLUMNS 80
/* An earlier estimate would be mostly noise. */
#define ESTIMATE_AFTER_SECONDS 1

static atomic_bool progress_shown;

void report_progress(const char *format, ...)
{
	const char *term = getenv("TERM");
	struct winsize window;
	va_list args;

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) < 0 || (term && strcmp(term, "dumb") == 0))
		return;
	va_start(args, format);
	char *text = text_vformat(format, args);
	va_end(args);

	/* A line that wraps cannot be erased. */
	char *line = printable(text);
	size_t length = strnlen(line, (window.ws_col ? window.ws_col : DEFAULT_COLUMNS) - 1U);

	while (text_is_continuation(line[length]))
		length--;
	fprintf(stderr, ERASE_LINE "%.*s", (int)length, line);
	progress_shown = true;
	free(line);
	free(text);
}

char *status_line_estimate(double seconds, uint64_t done, uint64_t left)
{
	if (seconds < ESTIMATE_AFTER_SECONDS || !done || !left)
		return xstrdup("");

	double to_go = ceil(seconds * (double)left / (double)done);

	return to_go < 100 ? text_format(", about %.0f s to go", to_go)
			   : text_format(", about %.0f min to go", to_go / 60);
}

void report_progress_of(const char *what, uint64_t done, uint64_t total)
{
	static struct {
		const char *what;
		uint64_t time, done, latest;
	} start;

	if (what != start.what || done < start.latest) {
		start.what = what;
		start.time = clock_now();
		start.done = done;
	}
	start.latest = done;
	total = MAX(total, done);

	char *estimate = status_line_estimate(clock_seconds_since(start.time), done - start.done,
					      total - done);

	report_progress("%s: %ju of %ju%s", what, (uintmax_t)done, (uintmax_t)total, estimate);
	free(estimate);
}

void status_line_erase(void)
{
	if (atomic_exchange(&progress_shown, false))
		fputs(ERASE_LINE, stderr);
}

void report_alert(const char *message)
{
	status_line_erase();
	fputs("clrig: ", stderr);
	print_text(stderr, message);
	fputc('\n', stderr);
}
