/* Finding what is out of date in one document, and where it stands. */
#ifndef RECORD_AMEND_H
#define RECORD_AMEND_H

#include "testbench/commands/record/revision.h"

/* Changes one document's tree for its members, and drafts their data files. */
void amend_document(struct revision *revision, struct member *members, size_t count);

#endif
