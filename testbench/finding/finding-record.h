/* From a violation in a journal to a finding, with its sites looked up. */
#ifndef FINDING_FINDING_RECORD_H
#define FINDING_FINDING_RECORD_H

#include "testbench/finding/finding.h"
#include "testbench/finding/kernel-sites.h"

/* Adds the finding. @return the record's head, or NULL if it is damaged */
const struct violation_record *finding_record_read(struct findings *findings,
						   struct symbols *symbols,
						   const struct journal *journal,
						   struct journal_record record,
						   const struct kernel_files *files);

#endif
