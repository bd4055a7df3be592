#include "config.h"

#include "testbench/commands/verify/races/race-findings.h"

#include "driver/driver.h"
#include "testbench/commands/verify/races/unmodelled-sync.h"
#include "testbench/finding/grouping.h"
#include "testbench/protocol/violation-format.h"

#include <stdlib.h>
#include <string.h>

#define EXEMPT_MEMBER "thread_num"

/* An object that is shared by mistake is raced on in all its members, so they have one subject. */
static void name_block(struct finding *race, char *name, uintmax_t size, uintmax_t offset)
{
	if (name) {
		text_replace(&race->subject, "%.*s", (int)strcspn(name, "."), name);
		text_replace(&race->message, "`%s` %s", name, race->message);
	} else {
		text_replace(&race->subject, "a heap block of %ju bytes", size);
		text_replace(&race->message, "byte %ju of %s %s", offset, race->subject,
			     race->message);
	}
	free(name);
}

/* So is an element of an array, as when two threads take one slot. */
static void strip_member_of_element(char *name)
{
	char *element = name ? strstr(name, "[].") : NULL;

	if (element)
		element[strlen("[]")] = '\0';
}

/* Puts the memory's name before the layer's message, and in place of its subject. */
static void name_race(struct finding *race, const struct variables *variables)
{
	const struct violation_memory *memory = &race->memory;

	if (memory->region == REGION_HEAP) {
		name_block(race,
			   variables_name_heap(variables, memory->caller, memory->size,
					       memory->offset),
			   memory->size, memory->offset);
		return;
	}
	free(race->subject);
	race->subject = memory->region == REGION_STATICS
				? variables_name_static(variables, memory->offset)
				: NULL;
	if (race->subject)
		text_replace(&race->message, "`%s` %s", race->subject, race->message);
	else
		text_replace(&race->message, "a %s variable %s",
			     memory->region == REGION_STACK ? "local" : "static", race->message);
	strip_member_of_element(race->subject);
}

static bool is_known(const struct findings *races, const struct finding *race)
{
	for (size_t i = 0; i < races->count; i++)
		if (findings_are_same(&races->items[i], race) &&
		    races->items[i].severity <= race->severity)
			return true;
	return false;
}

static void open_library(struct race_list *list, char *path)
{
	list->library = path;
	list->variables = variables_open(path);
}

static void take_races(struct findings *violations, void *context)
{
	struct race_list *list = context;
	const struct race_counts *counts = &list->runner->run_result.control->race_counts;
	struct findings taken = {0}, *races = &list->races;

	if (!list->library)
		open_library(list, text_format("%.*s", (int)sizeof(counts->file), counts->file));
	if (counts->bare_futex)
		list->unmodelled_sync = "a futex without atomic operations";
	findings_take(violations, RULE_DATA_RACE, &taken);
	for (size_t i = 0; i < taken.count; i++) {
		struct finding *race = &taken.items[i];

		name_race(race, list->variables);
		race->is_global = race->subject != NULL;
		if (is_known(races, race))
			finding_clear(race);
		else
			*PUSH(races->items, races->count) = *race;
	}
	free(taken.items);
}

void race_list_begin(struct race_list *list, struct schedule_runner *runner,
		     const struct variant *variant)
{
	uint64_t offset;

	*list = (struct race_list){.runner = runner};
	runner->variant = variant;
	runner->filter = take_races;
	runner->context = list;
	if (!target_can(runner->run->target, TARGET_TAKES_REQUESTS))
		return;
	open_library(list, target_get_library(runner->run->target, variant));
	if (variables_find_member(list->variables, EXEMPT_MEMBER, &offset))
		runner->race_exemption =
			(struct race_exemption){offset, sizeof(((CLObject *)NULL)->thread_num)};
}

void race_list_end(struct race_list *list)
{
	if (list->variables)
		variables_close(list->variables);
	free(list->library);
	findings_clear(&list->races);
}

void race_list_soften(struct race_list *list)
{
	if (!list->unmodelled_sync && findings_have_error(&list->races))
		list->unmodelled_sync =
			races_find_unmodelled_sync(list->runner->run->target, list->library);
	for (size_t i = 0; list->unmodelled_sync && i < list->races.count; i++) {
		struct finding *race = &list->races.items[i];

		if (race->severity == SEVERITY_ERROR)
			text_append(&race->message, ", unless by %s, which clrig cannot see",
				    list->unmodelled_sync);
		race->severity = SEVERITY_WARNING;
	}
}
