/* A place in the code under test. Sites last as long as the process. */
#ifndef FINDING_SITE_H
#define FINDING_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whose code it is. The first two are equally worth showing, and each other less than the last. */
enum site_owner {
	OWNER_USER,
	OWNER_INSTALLED, /* a packaged library or program */
	OWNER_BINDING,	 /* PyOpenCL's arrays and algorithms */
	OWNER_WRAPPER,	 /* it only passes a call on, as OpenCL's C++ header does */
	OWNER_SYSTEM,	 /* clrig, the C library or the OpenCL runtime */
};

/* What is not known is NULL, or 0. */
struct site {
	const char *where; /* "driver.c:88"; without debug information, "run (lib.so+0x1a2b)" */
	const char *function;
	const char *path;   /* of the source file; it is of use only if absolute */
	const char *module; /* the base name of the program or library */
	unsigned int line;
	enum site_owner owner;
	/* For a kernel that has no file: the lines around it, and the number of their first. */
	const char *excerpt;
	unsigned int excerpt_line;
	uint64_t entry;	    /* of a function that has no name: its address in the module */
	bool is_under_test; /* --code names it */
};

/* Innermost first. The array is owned. */
struct backtrace {
	const struct site **frames;
	size_t count;
};

/* Keeps a copy of @p site, unless it has one. */
const struct site *site_intern(const struct site *site);

/*
 * The site that a finding's @p where names, or NULL. If files of one name make that ambiguous, it
 * has no function and no path.
 */
const struct site *site_find(const char *where);

struct source_line {
	char *file;	  /* as `where` has it; release it with free() */
	const char *path; /* absolute; or NULL if `file` is one, from the working directory */
	long line;
};

/*
 * The line that @p where names. This is the only reader of that form, which is also the JSON's.
 * @p site is the one that is meant, or NULL to look it up.
 * @return false if it names no line, or if its file cannot be told from others of that name
 */
bool site_get_source_line(const char *where, const struct site *site, struct source_line *place);

/* Whether both are known to be in one function. */
bool sites_share_function(const char *where, const char *other);

/*
 * The frame that the user should look at, or NULL: the innermost of the best owner, among those
 * under test if there are any.
 */
const struct site *backtrace_top(const struct backtrace *backtrace);

/* The innermost frame with that `where`, or NULL. */
const struct site *backtrace_find(const struct backtrace *backtrace, const char *where);

/* Whether a report's text has this frame of a stack whose top is @p top. */
bool site_is_shown(const struct site *site, const struct site *top);

/* NULL gives an empty one. Release its `frames` with free(). */
struct backtrace backtrace_copy(const struct backtrace *backtrace);

#endif
