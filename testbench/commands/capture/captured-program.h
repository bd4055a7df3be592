/* From a build record that the layer took down to a vector's program. */
#ifndef CAPTURE_CAPTURED_PROGRAM_H
#define CAPTURE_CAPTURED_PROGRAM_H

#include "testbench/commands/capture/workspace.h"
#include "testbench/vector/vector.h"

/*
 * Adds a build record to @p program, and copies its headers to the output's data folder. With
 * @p as_units its sources are compiled apart, so that other programs can be linked to them.
 * @return false if a vector cannot hold it beside what @p program has already.
 */
bool build_record_add_to_program(struct workspace *workspace, struct blob build_record,
				 bool as_units, struct vector_program *program);

/* Whether any of its sources, headers or options has @p text in it. Files on disk do not count. */
bool program_mentions(const struct vector_program *program, const char *text);

/* The same for a build record, with all of its files. */
bool build_record_mentions(struct workspace *workspace, struct blob build_record, const char *text);

/* Whether they have different headers of one name, and so cannot be linked into one program. */
bool build_records_clash(struct workspace *workspace, struct blob first, struct blob second);

#endif
