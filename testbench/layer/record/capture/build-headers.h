/* Finding the headers that a build reads from disk, and adding them to its build record. */
#ifndef CAPTURE_BUILD_HEADERS_H
#define CAPTURE_BUILD_HEADERS_H

#include "testbench/layer/record/capture/build-record.h"

struct includes;

/* Headers are looked for in @p directory, the working one, and in the -I folders of @p options. */
struct includes *includes_new(struct build_record *build, const char *directory,
			      const char *options);

/* The options without their -I folders. */
const char *includes_get_other_options(const struct includes *includes);

/* Stores a source, and every file that it might include, whatever #if it stands under. */
struct blob includes_store(struct includes *includes, const char *text);

/* Completes the build record, and frees @p includes. */
void includes_finish(struct includes *includes);

#endif
