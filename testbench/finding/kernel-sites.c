#include "config.h"

#include "testbench/finding/kernel-sites.h"

#include "testbench/finding/source-search.h"
#include "testbench/protocol/violation-format.h"
#include "util/digest.h"
#include "util/file.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONTEXT_LINES 3

struct frame {
	unsigned int line;
	const char *function, *file, *text;
	/* Of its program. */
	const char *source, *folder;
	uint32_t stack;
};

static bool take_frame(struct journal_record *record, const struct journal *journal,
		       struct frame *frame)
{
	struct kernel_frame_record head;
	const void *bytes = journal_take(record, sizeof(head));

	if (!bytes)
		return false;
	memcpy(&head, bytes, sizeof(head));

	struct journal_record source =
		journal_kernel_record(journal, JOURNAL_KERNEL_SOURCE, head.source);
	const struct kernel_source_record *about = journal_take(&source, sizeof(*about));

	frame->line = head.line;
	frame->function = journal_take_text(record);
	frame->file = journal_take_text(record);
	frame->text = journal_take_text(record);
	frame->stack = about ? about->stack : 0;
	frame->folder = about ? journal_take_text(&source) : NULL;
	frame->source = frame->folder ? journal_take_text(&source) : NULL;
	return frame->text && frame->source;
}

static char *resolve(const char *folder, const char *path)
{
	char *joined = *path == '/' || !folder ? xstrdup(path) : text_format("%s/%s", folder, path);
	char *real = realpath(joined, NULL);

	free(joined);
	return real;
}

/* Where a frame is, and what to call that. */
struct place {
	char *name, *path; /* the latter is absolute, or NULL */
	unsigned int line;
};

/* After a #line with no name, the number counts in the file that the text was taken from. */
static bool is_renumbered(const struct frame *frame)
{
	const char *line = source_find_line(frame->source, frame->line);

	return strstr(frame->source, "#line ") &&
	       !(line && *frame->text &&
		 memmem(line, strcspn(line, "\n"), frame->text, strlen(frame->text)));
}

static bool find_named(const struct frame *frame, const struct kernel_files *files,
		       struct place *place)
{
	struct source_search search = {.source = frame->source, .line = frame->line};
	const char *name = NULL;

	for (const char *const *given = files->paths; given && *given; given++) {
		char *path = resolve(files->folder, *given);
		size_t score = search.score;

		if (path && !*frame->file && is_renumbered(frame)) {
			free(search.path);
			*place = (struct place){xstrdup(*given), path, frame->line};
			return true;
		}
		if (path)
			source_search_file(&search, path);
		name = search.score > score ? *given : name;
		free(path);
	}
	if (name)
		*place = (struct place){xstrdup(name), search.path, search.line_in_file};
	return name != NULL;
}

static void search_beside(struct source_search *search, const char *path)
{
	char *folder = path_dir(path);

	source_search_folder(search, folder);
	free(folder);
}

/* Near the code that gave the text to OpenCL, near the program, and where that ran. */
static bool find_near_host(const struct frame *frame, struct symbols *symbols,
			   const struct journal *journal, struct place *place)
{
	struct source_search search = {.source = frame->source, .line = frame->line};
	struct backtrace host = symbols_backtrace(symbols, journal, frame->stack);
	const struct journal_process *process = journal_process(journal);
	const struct site *top = backtrace_top(&host);

	for (size_t i = 0; i < host.count; i++)
		if (host.frames[i]->path && *host.frames[i]->path == '/')
			source_search_file(&search, host.frames[i]->path);
	for (size_t i = 0; i < process->n_arguments; i++) {
		char *path = resolve(frame->folder, process->arguments[i]);

		if (path)
			source_search_file(&search, path);
		free(path);
	}
	source_search_folder(&search, frame->folder);
	if (top && top->path && *top->path == '/' && top->owner == OWNER_USER)
		search_beside(&search, top->path);
	free(host.frames);
	if (!search.path)
		return false;
	*place = (struct place){xstrdup(basename(search.path)), realpath(search.path, NULL),
				search.line_in_file};
	free(search.path);
	return true;
}

static struct place find_place(const struct frame *frame, struct symbols *symbols,
			       const struct journal *journal, const struct kernel_files *files)
{
	struct place place = {.line = frame->line};

	if (*frame->source &&
	    (find_named(frame, files, &place) || find_near_host(frame, symbols, journal, &place)))
		return place;
	if (*frame->file) {
		place.name = xstrdup(basename(frame->file));
		place.path = resolve(frame->folder, frame->file);
	} else {
		/* Sources with no file must not be taken for one another. */
		place.name = text_format("<source-%04" PRIx64 ">",
					 digest_text(0, frame->source) & 0xffff);
	}
	return place;
}

char *kernel_source_guess_path(const struct kernel_source *source, const char *name)
{
	char *path = *name ? resolve(source->folder, name) : NULL;

	for (const char *const *given = source->files->paths; !path && given && *given; given++)
		if (!*name || strcmp(basename(name), basename(*given)) == 0)
			path = resolve(source->files->folder, *given);
	return path;
}

char *kernel_source_find_line(const struct kernel_source *source, unsigned int line,
			      bool looks_around, unsigned int *line_in_file)
{
	/* Its lines have their final numbers, as those of a file that has a name. */
	const struct frame frame = {line, "", "-", "", source->text, source->folder, source->stack};
	struct place place = {0};

	if (!find_named(&frame, source->files, &place) && looks_around)
		find_near_host(&frame, source->symbols, source->journal, &place);
	free(place.name);
	*line_in_file = place.line;
	return place.path;
}

/* For want of a file, the site has the lines that a report would quote. */
static char *cut_excerpt(const struct frame *frame, unsigned int *first)
{
	*first = frame->line > CONTEXT_LINES ? frame->line - CONTEXT_LINES : 1;

	const char *start = source_find_line(frame->source, *first);
	const char *end = source_find_line(start, frame->line - *first + CONTEXT_LINES + 2);

	if (start && *start && !is_renumbered(frame))
		return text_format("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)),
				   start);
	*first = frame->line;
	return *frame->text ? xstrdup(frame->text) : NULL;
}

static const struct site *make_site(const struct frame *frame, struct place place)
{
	char *where = text_format("%s:%u", place.name, place.line);
	struct site site = {.where = where,
			    .function = *frame->function ? frame->function : NULL,
			    .path = place.path,
			    .line = place.line};
	char *excerpt = place.path ? NULL : cut_excerpt(frame, &site.excerpt_line);

	site.excerpt = excerpt;

	const struct site *kept = site_intern(&site);

	free(excerpt);
	free(where);
	free(place.name);
	free(place.path);
	return kept;
}

/* The search reads files, and one finding may come with every request. */
static const struct site *find_site(const struct frame *frame, struct symbols *symbols,
				    const struct journal *journal, const struct kernel_files *files)
{
	uint64_t digest = digest_text(digest_text(0, frame->source), frame->folder);

	for (const char *const *path = files->paths; path && *path; path++)
		digest = digest_text(digest, *path);

	char *key = text_format("kernel %" PRIx64 " %u %s %s", digest, frame->line, frame->function,
				frame->file);
	const struct site *site = symbols_recall(symbols, key);

	if (!site) {
		site = make_site(frame, find_place(frame, symbols, journal, files));
		symbols_remember(symbols, key, site);
	}
	free(key);
	return site;
}

struct backtrace kernel_sites_backtrace(struct symbols *symbols, const struct journal *journal,
					uint32_t stack, const struct kernel_files *files)
{
	struct journal_record record =
		journal_kernel_record(journal, JOURNAL_KERNEL_STACK, stack & ~KERNEL_STACK_BIT);
	struct backtrace backtrace = {0};
	struct frame frame;

	while (take_frame(&record, journal, &frame))
		*PUSH(backtrace.frames, backtrace.count) =
			find_site(&frame, symbols, journal, files);
	return backtrace;
}
