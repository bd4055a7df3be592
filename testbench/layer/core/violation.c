#include "config.h"

#include "testbench/layer/core/violation.h"

#include "testbench/layer/core/call-history.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/journal-write.h"
#include "util/digest.h"
#include "util/rng.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each level in a scenario. Beyond that, more findings would tell nobody anything. */
#define MAX_CAUSES 1024
#define MESSAGE_SIZE 1024

static uint64_t current_scenario, current_request;
static violation_observer *current_observer;
static struct causes {
	struct violation_repeat *list;
	size_t count;
} causes[LEVEL_EVIDENCE + 1];

static size_t count_sides(const struct violation *violation)
{
	size_t count = 0;

	while (count < VIOLATION_MAX_SIDES && violation->sides[count].label)
		count++;
	return count;
}

static enum violation_level level_of(const struct violation *violation)
{
	const struct rule_info *rule = rule_get(violation->rule);

	if (rule->class == CLASS_EVIDENCE)
		return LEVEL_EVIDENCE;
	if (rule->severity == SEVERITY_WARNING && violation->level == LEVEL_ERROR)
		return LEVEL_WARNING;
	return violation->level;
}

static uint64_t key_of(const struct violation *violation)
{
	uint64_t key =
		digest_text(rng_derive(violation->rule, violation->level), violation->subject);
	uint64_t stacks = 0;

	key = rng_derive(rng_derive(key, violation->memory.offset), violation->memory.caller);
	/* A sum, since a race is the same whichever side came first. */
	for (size_t i = 0; !violation->once && i < count_sides(violation); i++)
		stacks += rng_derive(0, violation->sides[i].stack);
	return rng_derive(key, stacks);
}

static bool is_new(const struct violation *violation)
{
	struct causes *known = &causes[violation->level];
	struct violation_repeat now = {current_scenario, key_of(violation), current_request};

	for (size_t i = 0; i < known->count; i++) {
		if (known->list[i].key != now.key)
			continue;
		if (known->list[i].request != now.request && violation->level != LEVEL_EVIDENCE)
			journal_write(JOURNAL_VIOLATION_REPEAT, &now, sizeof(now), NULL, 0);
		known->list[i] = now;
		return false;
	}
	if (known->count < MAX_CAUSES) {
		*LAYER_PUSH(known->list, known->count) = now;
		return true;
	}
	if (violation->level != LEVEL_EVIDENCE)
		violation_unchecked("further findings, since there were too many to record");
	return false;
}

struct texts {
	char *data;
	size_t size;
};

static void add_text(struct texts *texts, const char *text)
{
	size_t size = text ? strlen(text) : 0;

	texts->data = layer_resize(texts->data, texts->size + size + 1);
	memcpy(texts->data + texts->size, text ? text : "", size + 1);
	texts->size += size + 1;
}

static void give_to_sink(const struct violation *violation, const struct iovec *parts, size_t count)
{
	struct texts payload = {0};

	for (size_t i = 0; i < count; i++) {
		payload.data = layer_resize(payload.data, payload.size + parts[i].iov_len);
		memcpy(payload.data + payload.size, parts[i].iov_base, parts[i].iov_len);
		payload.size += parts[i].iov_len;
	}
	violation->sink(violation->sink_context, payload.data, payload.size);
	free(payload.data);
}

static void write_violation(const struct violation *violation, const char *message)
{
	struct call_history_step steps[CALL_HISTORY_MAX_STEPS];
	struct violation_place places[VIOLATION_MAX_SIDES + CALL_HISTORY_MAX_STEPS],
		*place = places;
	struct violation_record record = {
		.scenario = current_scenario,
		.level = violation->level,
		.key = key_of(violation),
		.request = current_request,
		.object = violation->object ? violation->object->generation
					    : (uintptr_t)violation->lock,
		.rule = violation->rule,
		.memory = violation->memory,
		.status = violation->status,
		.is_argument = violation->is_argument,
		.n_sides = (uint32_t)count_sides(violation),
		.n_steps = violation->kernel ? 0 : (uint32_t)call_history_select(violation, steps),
		.amount = violation->amount,
		.once = violation->once,
		.may_be_hosts = violation->may_be_hosts,
		.kernel_argument = violation->kernel ? violation->kernel_argument : -1,
	};
	struct texts texts = {0};

	add_text(&texts, violation->subject);
	add_text(&texts, message);
	add_text(&texts, violation->hint);
	add_text(&texts, violation->kernel);
	add_text(&texts, violation->type);
	for (size_t i = 0; i < record.n_sides; i++) {
		*place++ = (struct violation_place){violation->sides[i].thread,
						    violation->sides[i].stack};
		add_text(&texts, violation->sides[i].label);
	}
	for (size_t i = 0; i < record.n_steps; i++) {
		*place++ = steps[i].place;
		add_text(&texts, steps[i].text);
	}

	struct iovec parts[] = {
		{&record, sizeof(record)},
		{places, (size_t)(place - places) * sizeof(*place)},
		{texts.data, texts.size},
	};

	if (violation->sink)
		give_to_sink(violation, parts, COUNT_OF(parts));
	else
		journal_write_parts(JOURNAL_VIOLATION, parts, COUNT_OF(parts));
	free(texts.data);
}

void violation_report(const struct violation *violation, const char *format, ...)
{
	char message[MESSAGE_SIZE];
	struct violation resolved = *violation;
	va_list args;

	resolved.level = level_of(&resolved);
	if (!resolved.sink && !is_new(&resolved))
		return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	write_violation(&resolved, message);
	if (current_observer && resolved.level != LEVEL_EVIDENCE)
		current_observer(&resolved, count_sides(&resolved));
}

struct side side_of_call(struct call *call)
{
	return (struct side){call_name(call->id), call->thread->id, call_stack(call)};
}

struct side side_of_command(const struct command *command)
{
	return (struct side){call_name(command->id), command->thread, command->stack};
}

struct side side_of_creation(const struct object *object)
{
	return (struct side){object->creator, object->thread, object->stack};
}

struct side side_labelled(struct side side, const char *label)
{
	side.label = side.label ? label : NULL;
	return side;
}

void violation_unchecked(const char *sentence)
{
	static const char **said;
	static size_t n_said;

	for (size_t i = 0; i < n_said; i++)
		if (said[i] == sentence)
			return;
	*LAYER_PUSH(said, n_said) = sentence;
	journal_write(JOURNAL_UNCHECKED, sentence, strlen(sentence) + 1, NULL, 0);
}

void violation_begin_scenario(uint64_t scenario)
{
	current_scenario = scenario;
	for (size_t level = 0; level <= LEVEL_EVIDENCE; level++)
		causes[level].count = 0;
	call_history_clear();
}

void violation_begin_request(void)
{
	current_request++;
}

void violation_set_observer(violation_observer *observer)
{
	current_observer = observer;
}

size_t violation_count(enum violation_level level)
{
	return causes[level].count;
}
