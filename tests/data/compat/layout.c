/* It compiles while the public headers keep their promises to programs that are already built. */
#include "clrig.h"
#include "harness.h"

#include <stddef.h>

#define SIZE_OF(type, field) sizeof(((type *)0)->field)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FIELD(name, field)                                                                       \
	_Static_assert(offsetof(struct name, field) == offsetof(struct old_##name, field) &&     \
			       SIZE_OF(struct name, field) == SIZE_OF(struct old_##name, field), \
		       #name "." #field)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Programs allocate these, or index arrays of them. New fields take the place of `reserved`. */
#define SIZE(name) _Static_assert(sizeof(struct name) == sizeof(struct old_##name), #name)

#define VALUE(name, value) _Static_assert((name) == (value), #name)

struct old_clrig_parameter {
	const char *name;
	const char *type;
	cl_kernel_arg_address_qualifier address;
	cl_kernel_arg_access_qualifier access;
	cl_kernel_arg_type_qualifier qualifiers;
	uint64_t reserved[2];
};
SIZE(clrig_parameter);
FIELD(clrig_parameter, name);
FIELD(clrig_parameter, type);
FIELD(clrig_parameter, address);
FIELD(clrig_parameter, access);
FIELD(clrig_parameter, qualifiers);

struct old_clrig_kernel_info {
	size_t n_parameters;
	const struct clrig_parameter *parameters;
	size_t max_group_size;
	size_t required_group[3];
};
FIELD(clrig_kernel_info, n_parameters);
FIELD(clrig_kernel_info, parameters);
FIELD(clrig_kernel_info, max_group_size);
FIELD(clrig_kernel_info, required_group);

struct old_clrig_image {
	cl_mem_object_type type;
	cl_image_format format;
	size_t width, height, depth, layers;
};
SIZE(clrig_image);
FIELD(clrig_image, type);
FIELD(clrig_image, format);
FIELD(clrig_image, width);
FIELD(clrig_image, height);
FIELD(clrig_image, depth);
FIELD(clrig_image, layers);

struct old_clrig_buffer {
	enum clrig_buffer_kind kind;
	enum clrig_access access;
	size_t size;
	size_t parent, offset;
	struct clrig_image image;
	uint64_t reserved[4];
};
SIZE(clrig_buffer);
FIELD(clrig_buffer, kind);
FIELD(clrig_buffer, access);
FIELD(clrig_buffer, size);
FIELD(clrig_buffer, parent);
FIELD(clrig_buffer, offset);
FIELD(clrig_buffer, image);

struct old_clrig_sampler {
	bool normalized;
	cl_addressing_mode addressing;
	cl_filter_mode filter;
};
SIZE(clrig_sampler);
FIELD(clrig_sampler, normalized);
FIELD(clrig_sampler, addressing);
FIELD(clrig_sampler, filter);

struct old_clrig_arg {
	enum clrig_arg_kind kind;
	size_t buffer;
	size_t offset;
	const void *value;
	size_t size;
	struct clrig_sampler sampler;
	uint64_t reserved[2];
};
SIZE(clrig_arg);
FIELD(clrig_arg, kind);
FIELD(clrig_arg, buffer);
FIELD(clrig_arg, offset);
FIELD(clrig_arg, value);
FIELD(clrig_arg, size);
FIELD(clrig_arg, sampler);

struct old_clrig_launch {
	const char *kernel;
	unsigned int dimensions;
	size_t global[3];
	size_t local[3];
	size_t offset[3];
	const struct clrig_arg *args;
	size_t n_args;
};
SIZE(clrig_launch);
FIELD(clrig_launch, kernel);
FIELD(clrig_launch, dimensions);
FIELD(clrig_launch, global);
FIELD(clrig_launch, local);
FIELD(clrig_launch, offset);
FIELD(clrig_launch, args);
FIELD(clrig_launch, n_args);

struct old_clrig_copy {
	size_t from, to;
	size_t from_offset, to_offset, size;
};
SIZE(clrig_copy);
FIELD(clrig_copy, from);
FIELD(clrig_copy, to);
FIELD(clrig_copy, from_offset);
FIELD(clrig_copy, to_offset);
FIELD(clrig_copy, size);

struct old_clrig_fill {
	size_t buffer;
	size_t offset, size;
	const void *pattern;
	size_t pattern_size;
};
SIZE(clrig_fill);
FIELD(clrig_fill, buffer);
FIELD(clrig_fill, offset);
FIELD(clrig_fill, size);
FIELD(clrig_fill, pattern);
FIELD(clrig_fill, pattern_size);

struct old_clrig_step {
	enum clrig_step_kind kind;
	struct clrig_launch launch;
	struct clrig_copy copy;
	struct clrig_fill fill;
	const size_t *after;
	size_t n_after;
	size_t repeat;
	bool swaps;
	size_t swap[2];
	uint64_t reserved[4];
};
SIZE(clrig_step);
FIELD(clrig_step, kind);
FIELD(clrig_step, launch);
FIELD(clrig_step, copy);
FIELD(clrig_step, fill);
FIELD(clrig_step, after);
FIELD(clrig_step, n_after);
FIELD(clrig_step, repeat);
FIELD(clrig_step, swaps);
FIELD(clrig_step, swap);

struct old_clrig_failure {
	const char *call;
	size_t step;
	size_t arg;
	size_t buffer;
};
FIELD(clrig_failure, call);
FIELD(clrig_failure, step);
FIELD(clrig_failure, arg);
FIELD(clrig_failure, buffer);

struct old_clrig_overrun {
	size_t bytes;
	ptrdiff_t first, last;
};
FIELD(clrig_overrun, bytes);
FIELD(clrig_overrun, first);
FIELD(clrig_overrun, last);

struct old_clrig_profile {
	uint64_t setup, upload, download;
	const uint64_t *steps;
};
FIELD(clrig_profile, setup);
FIELD(clrig_profile, upload);
FIELD(clrig_profile, download);
FIELD(clrig_profile, steps);

VALUE(CLRIG_NONE, SIZE_MAX);
VALUE(CLRIG_DEVICE_BUSY, -10001);
VALUE(CLRIG_FIRMWARE_OVERRUN, -10002);
VALUE(CLRIG_BUFFER_PLAIN, 0);
VALUE(CLRIG_BUFFER_VIEW, 1);
VALUE(CLRIG_BUFFER_SVM, 2);
VALUE(CLRIG_BUFFER_IMAGE, 3);
VALUE(CLRIG_ACCESS_READ_WRITE, 0);
VALUE(CLRIG_ACCESS_READ, 1);
VALUE(CLRIG_ACCESS_WRITE, 2);
VALUE(CLRIG_ARG_NULL, 0);
VALUE(CLRIG_ARG_BUFFER, 1);
VALUE(CLRIG_ARG_VALUE, 2);
VALUE(CLRIG_ARG_LOCAL, 3);
VALUE(CLRIG_ARG_SAMPLER, 4);
VALUE(CLRIG_STEP_LAUNCH, 0);
VALUE(CLRIG_STEP_COPY, 1);
VALUE(CLRIG_STEP_FILL, 2);
VALUE(CLRIG_QUEUE_IN_ORDER, 0);
VALUE(CLRIG_QUEUE_OUT_OF_ORDER, 1);
VALUE(CLRIG_QUEUE_SEVERAL, 2);
VALUE(CLRIG_MEMORY_COPIED, 0);
VALUE(CLRIG_MEMORY_MAPPED, 1);
VALUE(CLRIG_MEMORY_HOST, 2);
VALUE(CLRIG_ANSWER_RIGHT, 0);
VALUE(CLRIG_ANSWER_CLEAN_ERROR, 1);
VALUE(CLRIG_ANSWER_WRONG, 2);

/* NOLINTBEGIN(readability-redundant-declaration): a changed prototype conflicts with these. */
const char *clrig_status_get_name(int status);
int clrig_status_from_name(const char *name, int *status);
int clrig_device_count(size_t *count);
int clrig_device_open(const char *selector, struct clrig_device **out);
int clrig_device_partition(struct clrig_device *device, const unsigned int *units, size_t count,
			   struct clrig_device **out);
void clrig_device_free(struct clrig_device *device);
const char *clrig_device_get_name(const struct clrig_device *device);
const char *clrig_device_get_platform_name(const struct clrig_device *device);
cl_device_id clrig_device_get_id(const struct clrig_device *device);
cl_context clrig_device_get_context(const struct clrig_device *device);
int clrig_program_new(struct clrig_device *device, struct clrig_program **out);
void clrig_program_free(struct clrig_program *program);
int clrig_program_add_source(struct clrig_program *program, const char *text, const char *options);
int clrig_program_add_header(struct clrig_program *program, const char *name, const char *text);
int clrig_program_add_include_dir(struct clrig_program *program, const char *dir);
int clrig_program_add_binary(struct clrig_program *program, const void *data, size_t size);
int clrig_program_add_spirv(struct clrig_program *program, const void *data, size_t size);
int clrig_program_build(struct clrig_program *program, const char *options);
const char *clrig_program_get_log(const struct clrig_program *program);
cl_program clrig_program_get_id(const struct clrig_program *program);
int clrig_program_get_binary(struct clrig_program *program, void **data, size_t *size);
int clrig_program_get_kernel_info(struct clrig_program *program, const char *kernel,
				  const struct clrig_kernel_info **out);
const char *clrig_program_get_kernel_names(const struct clrig_program *program);
int clrig_job_new(struct clrig_job **out);
void clrig_job_free(struct clrig_job *job);
int clrig_job_add_buffer(struct clrig_job *job, const struct clrig_buffer *buffer);
int clrig_job_add_step(struct clrig_job *job, const struct clrig_step *step);
int clrig_job_set_status_word(struct clrig_job *job, size_t buffer, unsigned int tries);
size_t clrig_job_count_buffers(const struct clrig_job *job);
size_t clrig_job_count_steps(const struct clrig_job *job);
const struct clrig_buffer *clrig_job_get_buffer(const struct clrig_job *job, size_t index);
const struct clrig_step *clrig_job_get_step(const struct clrig_job *job, size_t index);
size_t clrig_job_get_status_word(const struct clrig_job *job, unsigned int *tries);
int clrig_job_add_pointer(struct clrig_job *job, const struct clrig_pointer *pointer);
const struct clrig_pointer *clrig_job_get_pointer(const struct clrig_job *job, size_t index);
int clrig_run_new(struct clrig_program *program, const struct clrig_job *job,
		  struct clrig_run **out);
void clrig_run_free(struct clrig_run *run);
int clrig_run_bind(struct clrig_run *run, size_t buffer, const void *input, void *output);
int clrig_run_watch(struct clrig_run *run, size_t step, size_t buffer, void *output);
void clrig_run_set_guards(struct clrig_run *run, size_t bytes, uint64_t seed);
int clrig_run_set_local(struct clrig_run *run, size_t step, const size_t local[3]);
void clrig_run_set_queue_mode(struct clrig_run *run, enum clrig_queue_mode mode);
void clrig_run_set_memory_mode(struct clrig_run *run, enum clrig_memory_mode mode);
void clrig_run_set_profiling(struct clrig_run *run, bool on);
int clrig_run_execute(struct clrig_run *run);
const struct clrig_failure *clrig_run_get_failure(const struct clrig_run *run);
int clrig_run_lend_output(struct clrig_run *run, size_t buffer, size_t margin);
size_t clrig_run_find_step(struct clrig_run *run, bool *is_running);
const struct clrig_overrun *clrig_run_get_overrun(const struct clrig_run *run, size_t buffer);
const struct clrig_profile *clrig_run_get_profile(const struct clrig_run *run);
int clrig_harness_setup(void **state);
enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size);
int clrig_harness_teardown(void *state);
/* NOLINTEND(readability-redundant-declaration) */
