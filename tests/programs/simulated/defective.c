/* Programs whose kernels, or whose dealings with them, are wrong. */
#include "config.h"

#include "tests/programs/simulated/setup.h"

#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
static const char source[] =
	"int neighbour(local int *tile, size_t i)\n"
	"{\n"
	"	return tile[(i + 1) % get_local_size(0)];\n" /* race: data-race */
	"}\n"
	"kernel void rotate_left(global int *x)\n"
	"{\n"
	"	local int tile[64];\n"
	"	size_t i = get_local_id(0);\n"
	"	tile[i] = x[i];\n" /* race: data-race */
	"	x[i] = neighbour(tile, i);\n"
	"}\n"
	"kernel void add(global const int *from, global int *to, int at)\n"
	"{\n"
	"	size_t i = get_global_id(0);\n"
	"	int value = from[i + at];\n" /* overread: out-of-bounds */ /* short-upload: uninitialised-value */ /* in-place: data-race */
	"	to[i] = value + 1;\n" /* in-place: data-race */ /* short-upload: uninitialised-value */ /* read-only: access-flags */
	"}\n"
	"typedef struct { char tag; long count; } job;\n"
	"kernel void count(global job *jobs)\n" /* packed: argument-layout */
	"{\n"
	"	jobs[0].tag = 1;\n"
	"}\n"
	"kernel void endless(global int *x)\n"
	"{\n"
	"	while (x[1] != 0)\n" /* endless: timeout */
	"		;\n"
	"}\n";
/* clang-format on */

static void race(void)
{
	cl_mem x = FILLED(0);

	use_kernel(build(source, NULL), "rotate_left");
	SET(0, x);
	RUN(N); /* race: data-race */
	READ(x);
	for (int i = 0; i < N; i++)
		EXPECT(result[i], (i + 1) % N);
}

static void set_up_add(cl_program program, cl_mem from, cl_mem to, cl_int at)
{
	use_kernel(program, "add");
	SET(0, from);
	SET(1, to);
	SET(2, at);
}

static void overread_in(cl_program program)
{
	cl_mem from = FILLED(0); /* overread: out-of-bounds */

	set_up_add(program, from, FILLED(0), 1);
	RUN(N); /* overread: out-of-bounds */
}

static void overread(void)
{
	overread_in(build(source, NULL));
}

static void short_upload(void)
{
	cl_mem from = BUFFER(0, BYTES, NULL); /* short-upload: uninitialised-value */
	cl_mem to = FILLED(0);

	WRITE(queue, from, 0, N); /* short-upload: uninitialised-value */
	set_up_add(build(source, NULL), from, to, 0);
	RUN(N);	  /* short-upload: uninitialised-value */
	READ(to); /* short-upload: uninitialised-value */
}

static void in_place(void)
{
	cl_mem both = FILLED(0);

	set_up_add(build(source, NULL), both, both, 1);
	RUN(N / 2); /* in-place: data-race */
}

static void read_only(void)
{
	cl_mem to = FILLED(CL_MEM_READ_ONLY); /* read-only: access-flags */

	set_up_add(build(source, NULL), FILLED(0), to, 0);
	RUN(N); /* read-only: access-flags */
}

struct __attribute__((packed)) job { /* packed: argument-layout */
	cl_char tag;
	cl_long count;
};

static void packed_struct(void)
{
	struct job job = {0};
	cl_mem jobs = BUFFER(CL_MEM_COPY_HOST_PTR, sizeof(job), &job); /* packed: argument-layout */

	use_kernel(build(source, NULL), "count");
	SET(0, jobs);
	RUN(1); /* packed: argument-layout */
}

static void endless(void)
{
	cl_mem x = FILLED(0);

	use_kernel(build(source, NULL), "endless");
	SET(0, x);
	RUN(1);
	READ(x);
	puts("went on");
}

/* The kernel reads and writes the first half of a buffer, and nothing orders a write to it. */
static void write_beside_launch(size_t offset, cl_event gate)
{
	cl_command_queue other = new_queue(0);
	const cl_event *list = gate ? &gate : NULL;
	cl_mem x = FILLED(0);

	set_up_add(build(source, NULL), x, x, 0);
	RUN_ON(queue, N / 2, !!gate, list, NULL); /* hazard: unordered-access */
	WRITE(other, x, offset, BYTES / 4);	  /* hazard: unordered-access */
	if (gate)
		OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
	OK(clFinish(other));
}

static void hazard(void)
{
	write_beside_launch(BYTES / 4, NULL);
}

static void gated_hazard(void)
{
	cl_event gate = clCreateUserEvent(context, NULL);

	write_beside_launch(BYTES / 4, gate);
	OK(clReleaseEvent(gate));
}

static void no_hazard(void)
{
	write_beside_launch(BYTES / 2, NULL);
}

/* As a library does that keeps its programs on disk. */
static void save_binary(void)
{
	cl_program program = build(source, NULL);
	FILE *file = fopen("program.bin", "w");
	size_t size = 0;

	OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));

	unsigned char *binary = malloc(size);

	OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
	EXPECT(file && fwrite(binary, size, 1, file) == 1 && fclose(file) == 0, true);
	free(binary);
}

static size_t read_file(const char *path, void *to, size_t room)
{
	FILE *file = fopen(path, "r");
	size_t size = file ? fread(to, 1, room, file) : 0;

	EXPECT(file && fclose(file) == 0 && size && size < room, true);
	return size;
}

static cl_program load_binary(void)
{
	static unsigned char binary[1 << 22];
	size_t size = read_file("program.bin", binary, sizeof(binary));
	cl_program program = keep_program(clCreateProgramWithBinary(
		context, 1, &device, &size, &(const unsigned char *){binary}, NULL, NULL));

	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	return program;
}

static void overread_from_binary(void)
{
	overread_in(load_binary());
}

static void overread_from_file(void)
{
	static char text[4096] = "#define UNUSED 1\n";
	size_t prefix = sizeof("#define UNUSED 1\n") - 1;

	read_file(getenv("KERNEL_FILE") ?: "", text + prefix, sizeof(text) - prefix - 1);
	overread_in(build(text, NULL));
}

const struct test_case defective_cases[] = {
	{"race", race},
	{"overread", overread},
	{"short-upload", short_upload},
	{"in-place", in_place},
	{"read-only", read_only},
	{"packed", packed_struct},
	{"endless", endless},
	{"hazard", hazard},
	{"gated-hazard", gated_hazard},
	{"no-hazard", no_hazard},
	{"save-binary", save_binary},
	{"overread-from-binary", overread_from_binary},
	{"overread-from-file", overread_from_file},
	{0},
};
