#include "config.h"

#include "testbench/finding/finding-record.h"

#define MAX_PLACES 64

/* The host's own struct of that name, as the code that set the argument up sees it. */
static bool add_host_type(struct finding *finding, struct symbols *symbols,
			  const struct journal *journal, struct violation_place place,
			  const char *type)
{
	size_t size = 0;
	struct backtrace declaration =
		symbols_find_type(symbols, journal, place.stack, type, &size);

	if (declaration.count)
		*PUSH(finding->sides.items, finding->sides.count) = (struct event_site){
			xstrdup(declaration.frames[0]->where),
			text_format("the host's %s, of %zu bytes", type, size), 0, declaration};
	return declaration.count;
}

const struct violation_record *finding_record_read(struct findings *findings,
						   struct symbols *symbols,
						   const struct journal *journal,
						   struct journal_record record,
						   const struct kernel_files *files)
{
	const struct violation_record *head = journal_take(&record, sizeof(*head));
	size_t n_places = head ? (size_t)head->n_sides + head->n_steps : 0;

	if (!head || n_places > MAX_PLACES || head->rule >= N_RULES)
		return NULL;

	const struct violation_place *places = journal_take(&record, n_places * sizeof(*places));
	const char *subject = journal_take_text(&record);
	const char *message = journal_take_text(&record);
	const char *hint = journal_take_text(&record);
	const char *kernel = journal_take_text(&record);
	const char *type = journal_take_text(&record);
	const char *labels[MAX_PLACES];

	for (size_t i = 0; i < n_places; i++)
		if (!(labels[i] = journal_take_text(&record)))
			return NULL;
	if (!places || !type)
		return NULL;

	struct finding *finding = findings_append(findings, head->rule, "%s", message);

	finding->severity = head->level == LEVEL_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
	finding->subject = *subject ? xstrdup(subject) : NULL;
	finding->first_request = finding->last_request = head->request;
	finding->object = head->object;
	finding->amount = head->amount;
	finding->status = head->status;
	finding->is_argument = head->is_argument;
	finding->is_global = head->once;
	finding->memory = head->memory;
	if (*kernel) {
		finding->kernel = xstrdup(kernel);
		finding->blame = head->may_be_hosts ? BLAME_UNKNOWN : BLAME_FIRMWARE;
	}
	if (*hint)
		text_replace(&finding->hint, "%s", hint);
	for (size_t i = 0; i < n_places; i++) {
		struct event_sites *list = i < head->n_sides ? &finding->sides : &finding->history;
		uint32_t stack = places[i].stack;
		struct backtrace backtrace =
			stack & KERNEL_STACK_BIT
				? kernel_sites_backtrace(symbols, journal, stack, files)
				: symbols_backtrace(symbols, journal, stack);
		const struct site *top = backtrace_top(&backtrace);

		*PUSH(list->items, list->count) =
			(struct event_site){top ? xstrdup(top->where) : NULL, xstrdup(labels[i]),
					    places[i].thread, backtrace};
		if (top && !finding->where && i < head->n_sides)
			finding->where = xstrdup(top->where);
	}
	for (size_t i = 0; *type && i < head->n_sides; i++)
		if (add_host_type(finding, symbols, journal, places[i], type))
			break;
	return head;
}
