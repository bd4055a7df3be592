/* Laying new YAML nodes into the text around them. */
#ifndef EDIT_YAML_EDIT_H
#define EDIT_YAML_EDIT_H

#include "testbench/vector/edit/yaml-file.h"

/* The manuscript's text with its new and replaced nodes written in. Release it with free(). */
char *splice_documents(const struct manuscript *manuscript, size_t *size);

#endif
