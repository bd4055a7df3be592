/* Memory objects, SVM allocations and mappings. */
#ifndef CORE_MEM_OBJECT_H
#define CORE_MEM_OBJECT_H

#include "testbench/layer/core/object.h"
#include "testbench/layer/core/span.h"

/* cl_ext_buffer_device_address is newer than the headers may be. */
#ifndef CL_MEM_DEVICE_ADDRESS_EXT
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
#endif

/* Intel's unified shared memory is SVM: fine-grained, or on a device coarse and never mapped. */
enum usm_kind {
	USM_NONE,
	USM_HOST,
	USM_DEVICE,
	USM_SHARED,
};

struct mem {
	struct object object;	 /* OBJECT_MEM; or OBJECT_SVM, whose handle is its address */
	cl_mem_object_type type; /* CL_MEM_OBJECT_BUFFER for sub-buffers and SVM too */
	cl_mem_flags flags;	 /* as the application asked, with what it inherits */
	size_t size;		 /* for an image, of its pixels laid out by the pitches below */
	char *host_ptr;		 /* its first byte, with CL_MEM_USE_HOST_PTR or SVM; else NULL */
	char *address;		 /* where kernels see SVM, or a buffer with a device address */
	enum usm_kind usm;

	/* Sub-buffers, images made from other objects, and buffers made over SVM share storage. */
	struct mem *parent;
	struct mem *root; /* what owns the storage: itself, if it has no parent */
	size_t origin;	  /* of its first byte in the root */

	/* Images. extent counts as regions do: a 1D array's layers are [1], and unused is 1. */
	cl_image_format format;
	size_t pixel_size, extent[3];
	size_t pitch[2]; /* bytes from one index to the next along extent[1] and extent[2] */

	struct mapping *mappings; /* those with no unmap enqueued yet, newest first */

	/* A buffer's bytes, if the runtime is known to work on them in place; else NULL. */
	char *storage;

	bool mipmapped;
	bool disguised; /* a client gave the runtime other flags or another host pointer */
};

/* It is created by the map call, and released by the unmap call. */
struct mapping {
	struct object object;
	struct mem *mem;
	cl_map_flags flags;
	struct span span; /* in mem->root */
	/*
	 * What the application gets. A client that holds the map may set it, in its `command` hook,
	 * to span_end(&host) bytes of its own, which the engine then fills and writes back.
	 */
	char *pointer;
	struct span host; /* the layout from pointer on */
	struct mapping *next;

	/* The engine's own. */
	bool held, owns_pointer;
	char *runtime_pointer;
	struct span runtime_span;
};

bool mem_is_image(const struct mem *mem);

/*
 * Whether a call that makes a memory object has flags or properties that the layer does not know.
 */
bool mem_call_is_opaque(struct call *call);

/* The bytes of a region of an image in memory with these pitches, which are 0 if it is packed. */
struct span mem_image_layout(const struct mem *image, const size_t region[3], size_t row_pitch,
			     size_t slice_pitch);

/* The live SVM allocation that @p pointer points into, or NULL. */
struct mem *mem_find_svm(const void *pointer);

/* Likewise, the live buffer that a device address lies in. */
struct mem *mem_find_by_device_address(const void *address);

/*
 * Blocking transfers for a client's own use, on a buffer or SVM allocation, whatever its
 * CL_MEM_HOST_* flags. They go behind what the runtime has on @p queue, which in `before` and
 * `after` hooks is nothing that the command depends on. They unlock.
 */
cl_int mem_read(struct queue *queue, struct mem *mem, size_t offset, size_t size, void *to);
cl_int mem_write(struct queue *queue, struct mem *mem, size_t offset, size_t size,
		 const void *from);

/* Fills an image or SVM allocation that no command has used yet with a word. Unlocks. */
cl_int mem_fill_new(const struct mem *mem, uint32_t word);

/* For the rest of the core. Each track_*() forwards a call, and notes what it did. */

void track_buffer(struct call *call);
void track_sub_buffer(struct call *call);
void track_other_mem(struct call *call);
void track_svm(struct call *call);
void track_usm(struct call *call);
void track_mem_info(struct call *call);
void mem_forget_address(struct mem *mem);

#endif
