/*
 * A name for a finding that outlasts edits elsewhere in its file, such as "app.c@3f2a9c1e". It is a
 * digest of the kind, the severity, the function and the text of the line. Users keep these in
 * their baselines, so the recipe never changes.
 */
#ifndef FINDING_FINGERPRINT_H
#define FINDING_FINGERPRINT_H

#include "testbench/finding/finding.h"

/* NULL if it has no place, or says that the target's own test fails. Release it with free(). */
char *fingerprint_make(const struct finding *finding);

/* Those that cover it, as an object's keys. An error's covers a warning, but not the reverse. */
json_t *fingerprint_list_matching(const struct finding *finding);

#endif
