#include "config.h"

#include "testbench/finding/kernel-findings.h"

#include "testbench/finding/grouping.h"

#include <stdlib.h>

bool finding_is_in_kernel(const struct finding *finding)
{
	/* Oclgrind's findings name no kernel. */
	return finding->kernel || (finding->blame == BLAME_FIRMWARE &&
				   rule_get(finding->rule)->class == CLASS_VIOLATION);
}

static bool is_kernel_error(const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR && finding_is_in_kernel(finding);
}

struct finding *findings_find_proven(const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		if (is_kernel_error(&findings->items[i]))
			return &findings->items[i];
	}
	return NULL;
}

/* Lowest first. A missing barrier lets unwritten cells be read, and a loop may then never end. */
enum rank {
	RANK_DIVERGENCE,
	RANK_CAUSE,
	RANK_UNINITIALISED,
	RANK_HANG,
	RANK_OTHER,
	N_RANKS
};

static enum rank rank_of(const struct finding *finding)
{
	if (!is_kernel_error(finding))
		return RANK_OTHER;
	if (finding->rule == RULE_BARRIER_DIVERGENCE)
		return RANK_DIVERGENCE;
	if (finding->rule == RULE_UNINITIALISED_VALUE)
		return RANK_UNINITIALISED;
	return finding->rule == RULE_TIMEOUT ? RANK_HANG : RANK_CAUSE;
}

static bool is_symptom(const struct finding *finding)
{
	if (finding->rule == RULE_UNSTABLE)
		return true;
	/* No kernel has run if it could not be built or launched. */
	return rule_get(finding->rule)->class == CLASS_SYMPTOM &&
	       rule_get(finding->rule)->harm != HARM_NONE &&
	       !text_equal(finding->subject, SUBJECT_SET_UP);
}

static bool comes_of(const struct finding *finding, const struct finding *cause)
{
	if (!finding_is_in_kernel(finding) || finding->rule == RULE_TIMEOUT)
		return is_symptom(finding);
	return finding_follows(finding, cause, false);
}

/* @return whether it has taken @p finding */
static bool put_under(struct finding *head, struct finding *finding)
{
	bool is_alike = finding_is_in_kernel(finding) && finding->severity >= head->severity &&
			findings_are_alike(head, finding);

	if (!finding_is_in_kernel(head) ||
	    !(is_alike || (is_kernel_error(head) && comes_of(finding, head))))
		return false;
	/* The page shows only the picture of the finding that heads a group. */
	if (!json_object_get(head->attachments, "picture")) {
		finding_attach(head, "picture",
			       json_incref(json_object_get(finding->attachments, "picture")));
		finding_attach(finding, "picture", NULL);
	}
	finding->is_effect = !is_alike;
	*PUSH(head->related.items, head->related.count) = *finding;
	return true;
}

void findings_group_under_kernel(struct findings *findings)
{
	struct findings heads = {0};

	for (enum rank rank = RANK_DIVERGENCE; rank < N_RANKS; rank++) {
		for (size_t i = 0; i < findings->count; i++) {
			struct finding *finding = &findings->items[i];
			size_t head = 0;

			if (!finding->kind || rank_of(finding) != rank)
				continue;
			while (head < heads.count && !put_under(&heads.items[head], finding))
				head++;
			if (head == heads.count)
				*PUSH(heads.items, heads.count) = *finding;
			*finding = (struct finding){0};
		}
	}
	free(findings->items);
	*findings = heads;
}
