#include "config.h"

#include "testbench/commands/verify/races/race-findings.h"

#include "testbench/protocol/race-control.h"

#include <stdio.h>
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
	uintmax_t kind = REGION_STACK, offset = 0, size = 0, caller = 0;

	/* NOLINTNEXTLINE(cert-err34-c): the layer wrote it */
	sscanf(race->subject, RACE_PLACE_FORMAT, &kind, &offset, &size, &caller);
	if (kind == REGION_HEAP) {
		name_block(race, variables_name_heap(variables, caller, size, offset), size,
			   offset);
		return;
	}
	free(race->subject);
	race->subject = kind == REGION_STATICS ? variables_name_static(variables, offset) : NULL;
	if (race->subject)
		text_replace(&race->message, "`%s` %s", race->subject, race->message);
	else
		text_replace(&race->message, "a %s variable %s",
			     kind == REGION_STACK ? "local" : "static", race->message);
	strip_member_of_element(race->subject);
}

static bool is_same_memory(const struct finding *a, const struct finding *b)
{
	if (a->subject && b->subject)
		return strcmp(a->subject, b->subject) == 0;
	return !a->subject && !b->subject && a->where && b->where &&
	       strcmp(a->where, b->where) == 0;
}

static bool has_side(const struct finding *race, const char *place)
{
	size_t length = strlen(place);

	for (const char *side = race->sides; side; side = strchr(side, '\n')) {
		side += *side == '\n';
		if (strcspn(side, "\n") == length && strncmp(side, place, length) == 0)
			return true;
	}
	return false;
}

/* So that lines which need a fix of their own are not lost. */
static void mention(struct finding *kept, const struct finding *other)
{
	const char *second = other->sides ? strchr(other->sides, '\n') : NULL;

	if (!second || !kept->sides || (has_side(kept, other->where) && has_side(kept, second + 1)))
		return;

	char *line = text_format(RACE_MENTION "%s and %s\n", other->where, second + 1);

	if (!strstr(kept->detail, line))
		text_replace(&kept->detail, "%s%s", line, kept->detail);
	free(line);
}

/* Keeps the first race on the memory, or its first error, and clears the other. */
static void keep(struct findings *races, struct finding race)
{
	for (struct finding *kept = races->items; kept < races->items + races->count; kept++) {
		if (!is_same_memory(kept, &race))
			continue;
		if (kept->severity != SEVERITY_ERROR && race.severity == SEVERITY_ERROR) {
			finding_clear(kept);
			*kept = race;
		} else {
			mention(kept, &race);
			finding_clear(&race);
		}
		return;
	}
	*PUSH(races->items, races->count) = race;
}

void races_take(struct findings *races, struct findings *violations,
		const struct variables *variables)
{
	size_t n_others = 0;

	for (size_t i = 0; i < violations->count; i++) {
		struct finding violation = violations->items[i];

		if (strcmp(violation.kind, RACE_KIND) == 0) {
			if (variables)
				name_race(&violation, variables);
			keep(races, violation);
		} else {
			violations->items[n_others++] = violation;
		}
	}
	violations->count = n_others;
}
