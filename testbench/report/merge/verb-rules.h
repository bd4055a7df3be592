/* What a merge must know about the findings and figures of particular verbs. */
#ifndef MERGE_VERB_RULES_H
#define MERGE_VERB_RULES_H

#include "testbench/report/internal.h"

/* Makes one finding of what one run would have told once, and words the merged figures. */
void merge_conclude_verb(struct report *merged);

#endif
