/* A library that dlopen() has loaded. These take the dynamic linker's lock, so not the layer's. */
#ifndef MEMORY_LOADED_LIBRARY_H
#define MEMORY_LOADED_LIBRARY_H

#include "testbench/layer/core/span.h"

struct import {
	const char *name;
	void *replacement;
};

/* Sends the library's own uses of these functions elsewhere. @return whether that was possible */
bool library_redirect(void *handle, const struct import *imports, size_t count);

/* Its static variables, and this thread's thread-local ones. Release @p spans with free(). */
size_t library_list_variables(void *handle, struct span **spans);

#endif
