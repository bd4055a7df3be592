/*
 * libclrig: run jobs on an OpenCL device, from any number of threads.
 *
 * A job says what to do (buffers and steps), a program holds the kernels, and a run binds the two
 * to the caller's memory. Devices, built programs and finished jobs may be shared between threads;
 * a run belongs to one thread at a time.
 *
 * Functions that return int give 0 or a negative code: OpenCL's, or one of enum clrig_error.
 * Failure leaves outputs alone and every object usable. Each _free() accepts NULL. The library
 * never prints and never exits. Fields named reserved must be zero. It is @since 0.1 unless it says
 * otherwise.
 */
#ifndef CLRIG_H
#define CLRIG_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/** Stands where an index is optional and absent. */
#define CLRIG_NONE ((size_t)-1)

/* Status codes */

enum clrig_error {
	/** The status word was still -1 after the last try. */
	CLRIG_DEVICE_BUSY = -10001,
	/** From run_driver(): the firmware wrote outside one of its buffers. */
	CLRIG_FIRMWARE_OVERRUN = -10002,
};

/** @return the constant's name, such as "CL_INVALID_VALUE", or NULL when @p status has none. */
const char *clrig_status_get_name(int status);

/** The inverse of clrig_status_get_name(). @return 0 or CL_INVALID_VALUE. */
int clrig_status_from_name(const char *name, int *status);

/* Devices */

struct clrig_device;

/** Count the devices of all platforms. A machine without any gives 0 devices, not an error. */
int clrig_device_count(size_t *count);

/**
 * Open a device. Release it with clrig_device_free(), after its programs.
 * @param selector an index, a type (cpu, gpu, accelerator) or part of the device's or platform's
 *        name in any case; alternatives are separated by commas and tried in order. NULL or ""
 *        means $CLRIG_DEVICE, else PoCL, else the first device.
 * @return 0, CL_DEVICE_NOT_FOUND or another negative code.
 */
int clrig_device_open(const char *selector, struct clrig_device **out);

/**
 * Split @p device into @p count sub-devices that share one context, with @p units[i] compute
 * units in @p out[i]. Free each like any device. Each is named for its parent and its position.
 */
int clrig_device_partition(struct clrig_device *device, const unsigned int *units, size_t count,
			   struct clrig_device **out);

void clrig_device_free(struct clrig_device *device);

/* These results belong to the device. */
const char *clrig_device_get_name(const struct clrig_device *device);
const char *clrig_device_get_platform_name(const struct clrig_device *device);
cl_device_id clrig_device_get_id(const struct clrig_device *device);
cl_context clrig_device_get_context(const struct clrig_device *device);

/* Programs */

struct clrig_program;

/** Start an empty program: add its parts, then build it. Release it with clrig_program_free(). */
int clrig_program_new(struct clrig_device *device, struct clrig_program **out);
void clrig_program_free(struct clrig_program *program);

/*
 * The parts are copied. A program is one binary, one SPIR-V module, or sources. A single source
 * with neither headers nor options of its own is built in one step; otherwise each source is
 * compiled with the build's options followed by its own (or NULL), and they are linked.
 * CL_INVALID_OPERATION refuses a mixture of kinds, and any change to a built program.
 */
int clrig_program_add_source(struct clrig_program *program, const char *text, const char *options);
int clrig_program_add_header(struct clrig_program *program, const char *name, const char *text);
int clrig_program_add_include_dir(struct clrig_program *program, const char *dir);
int clrig_program_add_binary(struct clrig_program *program, const void *data, size_t size);
int clrig_program_add_spirv(struct clrig_program *program, const void *data, size_t size);

/**
 * Build, or compile and link, with @p options (or NULL). Not to be called beside any other use.
 * @return 0, CL_BUILD_PROGRAM_FAILURE or another negative code. The log is kept either way.
 */
int clrig_program_build(struct clrig_program *program, const char *options);

/**
 * While this environment variable names a folder, programs that are built from source for a PoCL
 * CPU device are kept there, and built again only when something that goes into them has changed.
 */
#define CLRIG_CACHE_VARIABLE "CLRIG_CACHE"

enum clrig_cache_state {
	CLRIG_CACHE_UNUSED, /**< there is no cache, or not for such a program or device */
	CLRIG_CACHE_ABSENT,
	CLRIG_CACHE_PRESENT,
};

/** Tell what a build with @p options would find, without building. */
enum clrig_cache_state clrig_program_get_cache_state(const struct clrig_program *program,
						     const char *options);

/**
 * @return the compiler's log, never NULL; it belongs to the program. In place of the names that
 *         PoCL, Oclgrind and NVIDIA make up, it calls the sources <source 1>, <source 2> and so on.
 */
const char *clrig_program_get_log(const struct clrig_program *program);

/** @return the built program's handle, which belongs to @p program, or NULL. */
cl_program clrig_program_get_id(const struct clrig_program *program);

/** Give the built program as a binary for this device. Release @p data with free(). */
int clrig_program_get_binary(struct clrig_program *program, void **data, size_t *size);

struct clrig_parameter {
	const char *name;
	const char *type; /**< as the runtime spells it, such as "float4*" */
	cl_kernel_arg_address_qualifier address;
	cl_kernel_arg_access_qualifier access;
	cl_kernel_arg_type_qualifier qualifiers;
	uint64_t reserved[2];
};

struct clrig_kernel_info {
	size_t n_parameters;
	const struct clrig_parameter *parameters; /**< NULL when the runtime does not tell */
	size_t max_group_size;
	size_t required_group[3]; /**< zeros without reqd_work_group_size */
};

/**
 * Describe a kernel. @p out belongs to the program.
 * @return 0, CL_INVALID_KERNEL_NAME or another negative code.
 */
int clrig_program_get_kernel_info(struct clrig_program *program, const char *kernel,
				  const struct clrig_kernel_info **out);

/** @return the kernels' names, separated by semicolons; the text belongs to the program. */
const char *clrig_program_get_kernel_names(const struct clrig_program *program);

/* Jobs */

enum clrig_buffer_kind {
	CLRIG_BUFFER_PLAIN,
	CLRIG_BUFFER_VIEW, /**< part of a plain buffer: a sub-buffer */
	CLRIG_BUFFER_SVM,  /**< coarse-grained shared virtual memory */
	CLRIG_BUFFER_IMAGE,
};

/** What kernels may do with a buffer. */
enum clrig_access {
	CLRIG_ACCESS_READ_WRITE,
	CLRIG_ACCESS_READ,
	CLRIG_ACCESS_WRITE,
};

/** An image's pixels are packed tightly in host memory. Extents that the type lacks are 0. */
struct clrig_image {
	cl_mem_object_type type;
	cl_image_format format;
	size_t width, height, depth, layers;
};

struct clrig_buffer {
	enum clrig_buffer_kind kind;
	enum clrig_access access;
	size_t size;		  /**< in bytes; may be 0 */
	size_t parent, offset;	  /**< of a view: an earlier buffer, and bytes into it */
	struct clrig_image image; /**< of an image */
	uint64_t reserved[4];
};

enum clrig_arg_kind {
	CLRIG_ARG_NULL, /**< with a size, also local memory for a parameter that takes it */
	CLRIG_ARG_BUFFER,
	CLRIG_ARG_VALUE,
	CLRIG_ARG_LOCAL,
	CLRIG_ARG_SAMPLER,
};

struct clrig_sampler {
	bool normalized;
	cl_addressing_mode addressing;
	cl_filter_mode filter;
};

struct clrig_arg {
	enum clrig_arg_kind kind;
	size_t buffer;	   /**< the buffer's index */
	size_t offset;	   /**< bytes into an SVM buffer */
	const void *value; /**< a value's bytes */
	size_t size;	   /**< of a value or of local memory */
	struct clrig_sampler sampler;
	uint64_t reserved[2];
};

struct clrig_launch {
	const char *kernel;
	unsigned int dimensions; /**< 1 to 3 */
	size_t global[3];	 /**< a launch with an extent of 0 does nothing */
	size_t local[3];	 /**< all 0: the runtime chooses */
	size_t offset[3];
	const struct clrig_arg *args;
	size_t n_args;
};

/** Offsets and sizes are in bytes. Images can be neither copied nor filled. */
struct clrig_copy {
	size_t from, to;
	size_t from_offset, to_offset, size;
};

struct clrig_fill {
	size_t buffer;
	size_t offset, size;
	const void *pattern;
	size_t pattern_size; /**< a power of two up to 128 */
};

enum clrig_step_kind {
	CLRIG_STEP_LAUNCH,
	CLRIG_STEP_COPY,
	CLRIG_STEP_FILL,
};

struct clrig_step {
	enum clrig_step_kind kind;
	struct clrig_launch launch;
	struct clrig_copy copy;
	struct clrig_fill fill;
	/** The earlier steps that this one waits for; nothing else orders it. */
	const size_t *after;
	size_t n_after;
	size_t repeat; /**< rounds, one after another; 0 means 1 */
	/**
	 * After each round the two buffers, of equal size, trade indices: for the next round, for
	 * the steps added later, and for the run's outputs.
	 */
	bool swaps;
	size_t swap[2];
	uint64_t reserved[4];
};

struct clrig_job;

/** Start an empty job. Release it with clrig_job_free(), after its runs. */
int clrig_job_new(struct clrig_job **out);
void clrig_job_free(struct clrig_job *job);

/*
 * Add a deep copy; buffers and steps are each numbered from 0 in the order added.
 * CL_INVALID_VALUE refuses an index that names nothing, and a range outside its buffer.
 */
int clrig_job_add_buffer(struct clrig_job *job, const struct clrig_buffer *buffer);
int clrig_job_add_step(struct clrig_job *job, const struct clrig_step *step);

/**
 * Make the first int of @p buffer the status word. It is set to -1 before the steps. While it
 * stays -1 the device is busy, and the job starts again from its inputs, @p tries times in all.
 */
int clrig_job_set_status_word(struct clrig_job *job, size_t buffer, unsigned int tries);

/** An address that lies in a buffer, for kernels to follow. Places are in bytes. */
struct clrig_pointer {
	size_t buffer, at; /**< where it lies: not in a view or an image */
	size_t to, offset; /**< what it points to: in an SVM buffer */
};

/**
 * Have an address stored over a buffer's input, and tell each launch of its target. Where it is
 * unchanged, it is read back as zeros.
 * @return 0, CL_INVALID_VALUE or CL_OUT_OF_HOST_MEMORY.
 * @since 0.2
 */
int clrig_job_add_pointer(struct clrig_job *job, const struct clrig_pointer *pointer);

/**
 * @return the pointer, which belongs to the job and lasts until it changes; NULL past the last.
 * @since 0.2
 */
const struct clrig_pointer *clrig_job_get_pointer(const struct clrig_job *job, size_t index);

/* These results belong to the job and last until it changes; a bad index gives NULL. */
size_t clrig_job_count_buffers(const struct clrig_job *job);
size_t clrig_job_count_steps(const struct clrig_job *job);
const struct clrig_buffer *clrig_job_get_buffer(const struct clrig_job *job, size_t index);
const struct clrig_step *clrig_job_get_step(const struct clrig_job *job, size_t index);

/** @return the status word's buffer, or CLRIG_NONE. @p tries may be NULL. */
size_t clrig_job_get_status_word(const struct clrig_job *job, unsigned int *tries);

/* Runs */

struct clrig_run;

enum clrig_queue_mode {
	CLRIG_QUEUE_IN_ORDER,
	CLRIG_QUEUE_OUT_OF_ORDER,
	CLRIG_QUEUE_SEVERAL, /**< steps are spread over in-order queues, joined by events */
};

enum clrig_memory_mode {
	CLRIG_MEMORY_COPIED, /**< reads and writes */
	CLRIG_MEMORY_MAPPED, /**< maps and unmaps */
	CLRIG_MEMORY_HOST,   /**< CL_MEM_USE_HOST_PTR */
};

/** Prepare to run @p job with a built @p program. Release the result with clrig_run_free(). */
int clrig_run_new(struct clrig_program *program, const struct clrig_job *job,
		  struct clrig_run **out);
void clrig_run_free(struct clrig_run *run);

/**
 * Give a buffer its contents before the first step, and the place for its contents after the
 * last. Either may be NULL, or both the same; a buffer without input starts as bytes of 0xa5. A
 * view has its parent's input. The memory is used only during clrig_run_execute().
 */
int clrig_run_bind(struct clrig_run *run, size_t buffer, const void *input, void *output);

/**
 * Let a device that shares the host's memory work on the buffer's bound output itself, which saves
 * a copy of it. The output must overlap no other buffer's memory. The @p margin bytes on each side
 * of it may be overwritten with guards, and a failed run may leave anything in it.
 * @since 0.2
 */
int clrig_run_lend_output(struct clrig_run *run, size_t buffer, size_t margin);

/** Also read @p buffer into @p output after @p step's last round, before its dependants start. */
int clrig_run_watch(struct clrig_run *run, size_t step, size_t buffer, void *output);

/** Surround plain and SVM buffers with at least @p bytes of a pattern that @p seed picks. */
void clrig_run_set_guards(struct clrig_run *run, size_t bytes, uint64_t seed);

/** Use another work-group size than the job's for a launch; all 0 lets the runtime choose. */
int clrig_run_set_local(struct clrig_run *run, size_t step, const size_t local[3]);

void clrig_run_set_queue_mode(struct clrig_run *run, enum clrig_queue_mode mode);
void clrig_run_set_memory_mode(struct clrig_run *run, enum clrig_memory_mode mode);
void clrig_run_set_profiling(struct clrig_run *run, bool on);

/**
 * Run the job and wait for it. Nothing is in flight when this returns, whatever the result.
 * @return 0, the status word, CLRIG_DEVICE_BUSY or OpenCL's negative code. Outputs are valid
 *         unless clrig_run_get_failure() names a call.
 */
int clrig_run_execute(struct clrig_run *run);

/**
 * From another thread, while clrig_run_execute() is at work: the step that it is waiting for.
 * @p is_running tells whether the device has begun that step.
 * @return the step's index, or CLRIG_NONE if the run is at none, as during a transfer.
 * @since 0.2
 */
size_t clrig_run_find_step(struct clrig_run *run, bool *is_running);

/* What the last clrig_run_execute() saw. Results belong to the run. */

struct clrig_failure {
	const char *call; /**< the OpenCL function */
	size_t step;	  /**< or CLRIG_NONE */
	size_t arg;	  /**< or CLRIG_NONE */
	size_t buffer;	  /**< or CLRIG_NONE */
};

/** @return the call that failed, or NULL when none did. */
const struct clrig_failure *clrig_run_get_failure(const struct clrig_run *run);

struct clrig_overrun {
	size_t bytes;	       /**< how many guard bytes changed */
	ptrdiff_t first, last; /**< offsets from the buffer's start; negative before it */
};

/** @return the damage to the guards of the buffer that had this index at first, or NULL. */
const struct clrig_overrun *clrig_run_get_overrun(const struct clrig_run *run, size_t buffer);

/** Nanoseconds: set-up on the host's clock, the rest from event profiling. */
struct clrig_profile {
	uint64_t setup, upload, download;
	const uint64_t *steps; /**< one for each step, its rounds added up */
};

/** @return the times, or NULL without profiling or after a failure. */
const struct clrig_profile *clrig_run_get_profile(const struct clrig_run *run);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
