/* Laying new YAML nodes into the text around them. */
#ifndef EDIT_YAML_EDIT_H
#define EDIT_YAML_EDIT_H

#include "testbench/vector/edit/yaml-file.h"

/* The file's text with its new and replaced nodes written in. Release it with free(). */
char *yaml_edit_documents(const struct yaml_file *file, size_t *size);

#endif
