#include "config.h"

#include "testbench/finding/finding-record.h"

#include "testbench/protocol/violation-format.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PLACES 64
#define SHOWN_FRAMES 5

struct parsed {
	const struct violation_record *head;
	const struct violation_place *places;
	const char *subject, *message, *hint;
	const char *labels[MAX_PLACES];
};

static bool parse(struct parsed *parsed, struct journal_record *record)
{
	const struct violation_record *head = parsed->head = journal_take(record, sizeof(*head));
	size_t n_places = head ? (size_t)head->n_sides + head->n_steps : 0;

	if (!head || n_places > MAX_PLACES || head->rule >= N_RULES)
		return false;
	parsed->places = journal_take(record, n_places * sizeof(*parsed->places));
	parsed->subject = journal_take_text(record);
	parsed->message = journal_take_text(record);
	parsed->hint = journal_take_text(record);
	for (size_t i = 0; i < n_places; i++)
		if (!(parsed->labels[i] = journal_take_text(record)))
			return false;
	return parsed->places && parsed->hint;
}

void finding_record_append_stack(char **text, struct symbols *symbols,
				 const struct journal *journal, uint32_t stack)
{
	char *lines = symbols_backtrace(symbols, journal, stack);
	char *rest = lines;

	for (size_t i = 0; rest && *rest && i < SHOWN_FRAMES; i++)
		text_append(text, "  %s\n", strsep(&rest, "\n"));
	free(lines);
}

static char *describe(const struct parsed *parsed, struct symbols *symbols,
		      const struct journal *journal)
{
	size_t n_sides = parsed->head->n_sides;
	char *detail = NULL;

	for (size_t i = 0; i < n_sides; i++) {
		text_append(&detail, "%s, in thread %u:\n", parsed->labels[i],
			    parsed->places[i].thread);
		finding_record_append_stack(&detail, symbols, journal, parsed->places[i].stack);
	}
	if (parsed->head->n_steps)
		text_append(&detail, "the calls that led there:\n");
	for (size_t i = n_sides; i < n_sides + parsed->head->n_steps; i++) {
		char *where = symbols_where(symbols, journal, parsed->places[i].stack);

		text_append(&detail, "  thread %u: %s%s%s\n", parsed->places[i].thread,
			    parsed->labels[i], where ? " at " : "", where ? where : "");
		free(where);
	}
	return detail;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, since a race is the same whichever side came first. */
static char *name_cause(const struct parsed *parsed, struct symbols *symbols,
			const struct journal *journal)
{
	size_t count = parsed->head->once ? 0 : parsed->head->n_sides;
	char *cause = text_format("%u %ju\n%s", parsed->head->rule,
				  (uintmax_t)parsed->head->memory.offset, parsed->subject);
	char *lines[MAX_PLACES];

	for (size_t i = 0; i < count; i++) {
		lines[i] = symbols_where(symbols, journal, parsed->places[i].stack);
		if (!lines[i])
			lines[i] = xstrdup(parsed->labels[i]);
	}
	qsort(lines, count, sizeof(*lines), compare_texts);
	for (size_t i = 0; i < count; i++) {
		text_append(&cause, "\n%s", lines[i]);
		free(lines[i]);
	}
	return cause;
}

static void list_frames(char **list, struct symbols *symbols, const struct journal *journal,
			uint32_t stack)
{
	char *lines = symbols_backtrace(symbols, journal, stack);
	size_t count;
	const struct journal_frame *frames = journal_stack(journal, stack, &count);

	/* Each is "function at file:line", "function (module+offset)" or a place alone. */
	for (char *rest = lines; rest && *rest;) {
		char *line = strsep(&rest, "\n");
		const char *at = strstr(line, " at ");

		text_append(list, "%.*s\n%s\n", (int)strcspn(line, " "), line,
			    at ? at + strlen(" at ") : line);
	}
	for (size_t i = 0; i < count; i++) {
		const char *module = journal_module(journal, frames[i].module);

		if (module)
			text_append(list, "%s\n", basename(module));
	}
	free(lines);
}

static char *list_sides(const struct parsed *parsed, struct symbols *symbols,
			const struct journal *journal)
{
	char *sides = NULL;

	for (size_t i = 0; parsed->head->n_sides > 1 && i < parsed->head->n_sides; i++) {
		char *where = symbols_where(symbols, journal, parsed->places[i].stack);

		if (where)
			text_append(&sides, "%s%s", sides ? "\n" : "", where);
		free(where);
	}
	return sides;
}

static char *unless_empty(const char *text)
{
	return *text ? xstrdup(text) : NULL;
}

bool finding_record_read(struct finding_record *finding_record, struct symbols *symbols,
			 const struct journal *journal, struct journal_record record)
{
	struct parsed parsed = {0};

	if (!parse(&parsed, &record))
		return false;
	*finding_record = (struct finding_record){
		.scenario = parsed.head->scenario,
		.evidence = parsed.head->level == LEVEL_EVIDENCE,
		.amount = parsed.head->amount,
		.cause = name_cause(&parsed, symbols, journal),
	};

	struct finding *finding =
		findings_append(&finding_record->finding, parsed.head->rule, "%s", parsed.message);

	finding->sides = list_sides(&parsed, symbols, journal);
	if (parsed.head->level != LEVEL_ERROR)
		finding->severity = SEVERITY_WARNING;
	finding->subject = unless_empty(parsed.subject);
	if (parsed.head->rule == RULE_DATA_RACE && !finding->subject)
		finding->subject = text_format(
			"%ju %ju %ju %ju", (uintmax_t)parsed.head->memory.region,
			(uintmax_t)parsed.head->memory.offset, (uintmax_t)parsed.head->memory.size,
			(uintmax_t)parsed.head->memory.caller);
	if (*parsed.hint)
		text_replace(&finding->hint, "%s", parsed.hint);
	finding->detail = describe(&parsed, symbols, journal);
	if (parsed.head->n_sides)
		finding_record_append_stack(&finding_record->path, symbols, journal,
					    parsed.places->stack);
	for (size_t i = 0; i < parsed.head->n_sides; i++) {
		if (!finding->where)
			finding->where = symbols_where(symbols, journal, parsed.places[i].stack);
		list_frames(&finding_record->frames, symbols, journal, parsed.places[i].stack);
	}
	return true;
}

void finding_record_clear(struct finding_record *finding_record)
{
	findings_clear(&finding_record->finding);
	free(finding_record->cause);
	free(finding_record->path);
	free(finding_record->frames);
}
