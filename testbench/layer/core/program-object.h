/* Programs, and how each was made. */
#ifndef CORE_PROGRAM_OBJECT_H
#define CORE_PROGRAM_OBJECT_H

#include "testbench/layer/core/object.h"

enum program_origin {
	PROGRAM_SOURCE,
	PROGRAM_IL,
	PROGRAM_BINARY,
	PROGRAM_BUILT_IN,
	PROGRAM_LINKED,
};

struct program_binary {
	cl_device_id device;
	unsigned char *data;
	size_t size;
};

struct program_constant {
	cl_uint id;
	void *value;
	size_t size;
};

/* A header given to clCompileProgram, or an input of clLinkProgram. */
struct build_input {
	struct program *program;
	char *name;		   /* a header's */
	const struct build *build; /* an input's latest at the time; NULL for a bare binary */
};

/* One build, compile or link that the runtime took on, whether or not the code was good. */
struct build {
	enum {
		BUILD_WHOLE,
		BUILD_COMPILE,
		BUILD_LINK
	} step;
	char *options;	 /* NULL if the application gave NULL */
	char *directory; /* the working directory, from which relative includes start */
	cl_device_id *devices;
	size_t n_devices; /* 0 for all of the program's */
	struct build_input *inputs;
	size_t n_inputs;
	struct build *earlier;

	cl_program described; /* the core's own: a copy built to give argument info */
	bool description_failed;
};

struct program {
	struct object object;
	enum program_origin origin;
	char *text; /* the joined source, the IL or the built-in kernels' names; a NUL follows */
	size_t size;
	struct program_binary *binaries;
	size_t n_binaries;
	struct program_constant *constants; /* specialisation constants, in the order set */
	size_t n_constants;
	struct build *builds; /* newest first; each lasts as long as this struct */

	struct build *refused; /* the core's own */
};

/* The latest of @p newest and those before it that covers @p device; NULL if none does. */
const struct build *build_for_device(const struct build *newest, const struct device *device);

/* For the rest of the core. Each track_*() forwards a call, and notes what it did. */

struct callback;

void track_program(struct call *call);
void track_constant(struct call *call);
void track_build(struct call *call);
void track_link(struct call *call);
/* A link's callback may be the first to see its program. */
void program_adopt_linked(struct callback *callback, cl_program handle);
void program_retire(struct program *program);
void program_clear(struct program *program);

#endif
