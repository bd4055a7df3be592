/*
 * Which existing files `record` may replace: only those that it wrote itself, for the same vector
 * file. A file beside the vector proves that by the name and the type that `record` gives it. Any
 * other is listed with a digest under the document's `recorded`, and is its own while the digest
 * holds.
 */
#ifndef RECORD_OWNERSHIP_H
#define RECORD_OWNERSHIP_H

#include "testbench/vector/yaml/yaml-node.h"

/* @p path as the vector file @p file spells it. The result points into @p path. */
const char *ownership_spell(const char *file, const char *path);

/* Whether @p path lies beside @p file and is named STEM.npy or STEM-NUMBER.npy. */
bool ownership_is_named(const char *file, const char *path, const char *stem);

/* Whether @p document lists @p path with the contents that it has. */
bool ownership_is_listed(const struct node *document, const char *file, const char *path);

/* Lists @p path with the contents of its draft. */
void ownership_list(struct node *document, const char *file, const char *path);

#endif
