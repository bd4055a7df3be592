#include "config.h"

#include "testbench/finding/grouping.h"

/* Some rules are a closer diagnosis of another, which only some runs can make. They count as it. */
static enum rule general_rule(const struct finding *finding)
{
	switch (finding->rule) {
	case RULE_UNWRITTEN_OUTPUT:
		return RULE_WRONG_OUTPUT;
	case RULE_LOST_WAKEUP:
		return RULE_DEADLOCK;
	case RULE_LIVELOCK:
		return RULE_TIMEOUT;
	case RULE_MEMORY_ERROR:
		return RULE_CRASH;
	default:
		return finding->rule;
	}
}

bool findings_have_one_rule(const struct finding *a, const struct finding *b)
{
	return a->rule == RULE_UNKNOWN ? text_equal(a->kind, b->kind)
				       : general_rule(a) == general_rule(b);
}

/* One line of the host launches many kernels, so it does not tie their findings together. */
static size_t count_shared_sides(const struct finding *finding, const struct finding *other)
{
	size_t count = 0;

	for (size_t i = 0; i < finding->sides.count; i++) {
		const struct event_site *side = &finding->sides.items[i];

		if (!(finding->kernel && other->kernel && side->thread))
			count += finding_has_site(other, side->where);
	}
	return count;
}

static bool is_violation(const struct finding *finding)
{
	return rule_get(finding->rule)->class == CLASS_VIOLATION;
}

bool findings_are_same(const struct finding *a, const struct finding *b)
{
	if (!findings_have_one_rule(a, b) ||
	    (is_violation(a) && is_violation(b) && !text_equal(a->subject, b->subject)))
		return false;
	/* Which side of a race or of a cycle of locks comes first is a matter of chance. */
	if (a->sides.count > 1 && b->sides.count > 1 &&
	    count_shared_sides(a, b) == a->sides.count &&
	    count_shared_sides(b, a) == b->sides.count)
		return true;
	return text_equal(a->where, b->where);
}

bool findings_are_alike(const struct finding *a, const struct finding *b)
{
	return findings_have_one_rule(a, b) &&
	       (text_equal(a->where, b->where) || sites_share_function(a->where, b->where) ||
		count_shared_sides(a, b) ||
		(a->is_global && b->is_global && text_equal(a->subject, b->subject)));
}

bool finding_is_closer_diagnosis(const struct finding *finding, const struct finding *other)
{
	return finding->rule != other->rule && other->rule == general_rule(finding);
}

/*
 * A kernel's error may spoil any result. Within the kernel, what is read before the barrier that
 * should have come first, or from outside an array, seems uninitialised too.
 */
static bool follows_kernel_error(const struct finding *effect, const struct finding *cause)
{
	enum harm harm = rule_get(effect->rule)->harm;

	if (!effect->kernel)
		return rule_get(effect->rule)->class == CLASS_SYMPTOM && !effect->status &&
		       (harm == HARM_RESULT || harm & rule_get(cause->rule)->harm);
	if (!text_equal(effect->kernel, cause->kernel) || effect->rule == cause->rule)
		return false;
	if (cause->rule == RULE_BARRIER_DIVERGENCE)
		return effect->rule == RULE_DATA_RACE || effect->rule == RULE_UNINITIALISED_VALUE;
	return cause->rule == RULE_DATA_RACE && effect->rule == RULE_UNINITIALISED_VALUE &&
	       (text_equal(effect->subject, cause->subject) || count_shared_sides(effect, cause));
}

bool finding_follows(const struct finding *effect, const struct finding *cause,
		     bool requests_overlap)
{
	enum harm harm = rule_get(effect->rule)->harm;
	/* One site is one call, and so one command or object. */
	bool share_site =
		finding_has_site(cause, effect->where) || count_shared_sides(effect, cause);

	if (cause->kernel)
		return follows_kernel_error(effect, cause);
	if (!is_violation(cause) || !(rule_get(cause->rule)->harm & harm) || effect->kernel ||
	    effect->blame == BLAME_FIRMWARE)
		return false;
	if (is_violation(effect))
		return cause->order && cause->order < effect->order &&
		       (share_site || (cause->object && cause->object == effect->object));
	/* On one thread, a symptom of a refused call concerns that call alone. */
	if (effect->status && !requests_overlap && effect->rule != RULE_CRASH)
		return share_site;
	/* A crash or a hang ends every request, and a program's whole run is one. */
	if (harm != HARM_RESULT || !effect->first_request)
		return true;
	return cause->first_request && cause->first_request <= effect->first_request &&
	       (requests_overlap || effect->first_request <= cause->last_request);
}
