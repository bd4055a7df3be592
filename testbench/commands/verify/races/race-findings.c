#include "config.h"

#include "testbench/commands/verify/races/race-findings.h"

#include "testbench/finding/grouping.h"
#include "testbench/protocol/violation-format.h"

#include <stdlib.h>
#include <string.h>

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

void races_take(struct findings *races, struct findings *violations,
		const struct variables *variables)
{
	struct findings taken = {0};

	findings_take(violations, RULE_DATA_RACE, &taken);
	for (size_t i = 0; i < taken.count; i++) {
		struct finding *race = &taken.items[i];

		name_race(race, variables);
		race->is_global = race->subject != NULL;
		if (is_known(races, race))
			finding_clear(race);
		else
			*PUSH(races->items, races->count) = *race;
	}
	free(taken.items);
}
