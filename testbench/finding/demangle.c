/* A file of its own, since libiberty's header declares other functions with the names of ours. */
#include "config.h"

#include "testbench/finding/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

char *demangle(const char *symbol)
{
	char *plain = symbol ? strndup(symbol, strcspn(symbol, "@")) : NULL;
	char *name = plain ? cplus_demangle_v3(plain, DMGL_ANSI) : NULL;

	if (name) {
		free(plain);
		return name;
	}
	/* Go's names have dots of their own, so only the compiler's suffixes are cut. */
	static const char *const suffixes[] = {".cold",	      ".part.",	    ".isra.",
					       ".constprop.", ".lto_priv.", ".llvm."};

	for (size_t i = 0; plain && i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		char *suffix = strstr(plain, suffixes[i]);

		if (suffix)
			*suffix = '\0';
	}
	return plain;
}
