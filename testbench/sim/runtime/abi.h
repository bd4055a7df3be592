/*
 * What an instrumented kernel and the runtime agree on. The compiler emits a shared object with
 * three symbols, and the code in it calls back through struct abi_calls.
 *
 * Each value has a shadow of its own size, in which a set bit is uninitialised, and an origin,
 * which says where such bits came from. Each pointer also has the index of the object that it came
 * from. Each place that can go wrong is a site.
 */
#ifndef SIM_RUNTIME_ABI_H
#define SIM_RUNTIME_ABI_H

#include <stdint.h>

#define ABI_ENTRY "clrig_kernel"	  /* void (struct abi_item *) */
#define ABI_TABLES "clrig_kernel_tables"  /* struct abi_tables, and what its offsets point to */
#define ABI_ADDRESSES "clrig_kernel_data" /* void *[n_objects]: each variable's initial bytes */
#define ABI_MAX_SITES 0xffff		  /* site 0 is none */
#define ABI_MAX_OBJECTS 0x7fff		  /* object 0 is unknown; parameters follow it */
#define ABI_MAX_VALUE 128		  /* bytes in a double16 */

/* An origin is the object that was never written and the site that declared or loaded it. */
#define ABI_ORIGIN(object, site) ((uint32_t)(object) << 16 | (site))

enum abi_space {
	SPACE_PRIVATE,
	SPACE_GLOBAL,
	SPACE_CONSTANT,
	SPACE_LOCAL,
};

enum abi_object_kind {
	OBJECT_UNKNOWN,
	OBJECT_POINTER, /* these four are parameters */
	OBJECT_VALUE,
	OBJECT_IMAGE,
	OBJECT_SAMPLER,
	OBJECT_VARIABLE,
};

struct abi_object {
	uint32_t name, type_name; /* strings */
	uint32_t site;		  /* of its declaration, or 0 */
	uint32_t element_size;	  /* what an index counts */
	uint64_t size;		  /* of a variable or a value */
	uint64_t frame_offset;	  /* of a private variable that is `in_frame` */
	uint8_t kind, space;
	uint8_t in_frame;  /* the runtime can reach it: see abi_frame_stride() */
	uint8_t is_struct; /* its elements are */
	uint8_t may_write; /* some access of the kernel may */
	uint8_t has_atomics;
	uint8_t cell_shift; /* each access that may reach it is of whole blocks of 1 << this bytes
			     */
};

/* A variable in the frame has its data, its shadow, and an origin for each 4 bytes. */
static inline uint64_t abi_frame_stride(uint64_t size)
{
	return (size + 2 * ABI_MAX_VALUE - 1) / ABI_MAX_VALUE * ABI_MAX_VALUE;
}

enum abi_site_kind {
	SITE_DECLARATION,
	SITE_LOAD,
	SITE_STORE,
	SITE_ATOMIC, /* `operation` is an abi_atomic */
	SITE_BARRIER,
	SITE_FENCE,
	SITE_LOOP,    /* `operation` is an abi_loop_proof */
	SITE_BUILTIN, /* its loads are at this site, and its stores at the next */

	/* These go to abi_calls.report, with the two numbers that are named. */
	SITE_UNINITIALISED_BRANCH,  /* origin */
	SITE_UNINITIALISED_ADDRESS, /* origin */
	SITE_PRIVATE_LOAD,	    /* object, offset: out of bounds or misaligned */
	SITE_PRIVATE_STORE,	    /* the same */
	SITE_MEMBER_INDEX,	    /* index, length: of an array in a struct */
	SITE_ROW_INDEX,		    /* index, length: of a row in an array */
	SITE_LANE_INDEX,	    /* index, length: of a vector */
	SITE_OVERFLOW,		    /* both operands; `operation` is the operator */
	SITE_DIVISION_BY_ZERO,
	SITE_MUL24,	 /* both operands */
	SITE_CONVERSION, /* the bits of a double; `name` is the type */
	SITE_TRAP,	 /* `name`, if any, is a function that is called within itself */
};

enum abi_site_flags {
	SITE_POLLS = 1 << 0,	      /* a loop that loads something volatile */
	SITE_SEEDS_EXCHANGE = 1 << 1, /* a load whose address a compare-and-exchange uses later */
	SITE_LEGACY = 1 << 2,	      /* an atomic or a fence of OpenCL 1.x */
	SITE_RESULT_USED = 1 << 3,
	SITE_GROUP_SCOPE = 1 << 4, /* an atomic whose scope is no wider than the work-group */
	SITE_AGGREGATE = 1 << 5,   /* `name` has a 'y' for each byte that is surely not padding */
};

enum abi_atomic {
	ATOMIC_LOAD,
	ATOMIC_STORE,
	ATOMIC_EXCHANGE,
	ATOMIC_COMPARE_EXCHANGE,
	ATOMIC_ADD,
	ATOMIC_SUB,
	ATOMIC_AND,
	ATOMIC_OR,
	ATOMIC_XOR,
	ATOMIC_MIN,
	ATOMIC_MAX,
	ATOMIC_UMIN,
	ATOMIC_UMAX,
	ATOMIC_FADD,
	ATOMIC_FSUB,
	ATOMIC_FMIN,
	ATOMIC_FMAX,
};

/* What it proves if a loop's state repeats. */
enum abi_loop_proof {
	PROOF_NONE,
	PROOF_WHILE_UNCHANGED, /* it spins until shared memory changes */
	PROOF_ENDLESS,
};

/* Clang's values for CLK_LOCAL_MEM_FENCE, memory_order and memory_scope. */
enum {
	FENCE_LOCAL = 1,
	FENCE_GLOBAL = 2,
	FENCE_IMAGE = 4,

	ORDER_RELAXED = 0,
	ORDER_ACQUIRE = 2,
	ORDER_RELEASE = 3,
	ORDER_ACQ_REL = 4,
	ORDER_SEQ_CST = 5,

	SCOPE_WORK_ITEM = 0,
	SCOPE_WORK_GROUP = 1,
	SCOPE_DEVICE = 2,
	SCOPE_ALL_DEVICES = 3,
	SCOPE_SUB_GROUP = 4,
};

/* How an atomic, a fence or a barrier synchronises. */
union abi_mode {
	struct {
		uint8_t order, scope, flags;
		uint8_t failure_order; /* of a compare-and-exchange */
	};
	uint32_t bits;
};

struct abi_site {
	uint32_t frames, n_frames; /* in the table of frames */
	uint32_t name;		   /* a string: for SITE_BUILTIN, the function's */
	uint32_t size, alignment;  /* of an access */
	uint32_t types,
		n_types; /* in the table of types: a built-in's result, then its arguments */
	uint8_t kind, operation, flags;
};

struct abi_frame {
	uint32_t function, file, text; /* strings */
	uint32_t line;
};

/* The strings are as in struct sim_mutant. */
struct abi_mutant {
	uint64_t id;
	uint32_t counter, frame, column;
	uint32_t change, original, replacement;
};

enum abi_number {
	NUMBER_NONE, /* void, an image, a sampler or an event */
	NUMBER_SIGNED,
	NUMBER_UNSIGNED,
	NUMBER_FLOAT,
};

/* The type of a built-in's argument, or of what it points to. */
struct abi_type {
	uint8_t number;	      /* an integer result, or an argument of printf, counts as signed */
	uint8_t element_size; /* in bytes */
	uint8_t lanes;
	uint8_t is_pointer;
};

/* Each table is given by its offset from this struct. A string is an offset into `strings`. */
struct abi_tables {
	uint32_t objects, n_objects, n_parameters;
	uint32_t sites, n_sites;
	uint32_t mutants, n_mutants; /* of the whole program, if it is built with them */
	uint32_t frames, types, strings;
	uint32_t name;
	uint32_t n_counters;	   /* the kernel sets none past these */
	uint32_t required_size[3]; /* reqd_work_group_size, or zeros */
	uint64_t frame_size, stack_size;
	uint64_t work; /* of a work-item, outside its loops */
	uint8_t has_loops;
	uint8_t flushes_denormals;
	uint8_t depends_on_order; /* its results may depend on the order of groups, with no race */
	uint8_t synchronises;	  /* more than the barriers of a group may order accesses */
};

/* An argument or the result of a built-in that the runtime implements. */
struct abi_value {
	_Alignas(16) uint8_t data[ABI_MAX_VALUE];
	uint8_t shadow[ABI_MAX_VALUE];
	uint32_t origin;
	uint32_t object; /* of a pointer or an image */
};

/* A value of up to 8 bytes. Its origin is in abi_item.origin. */
struct abi_word {
	uint64_t data, shadow;
};

enum abi_compare_flags {
	COMPARES_FLOATS = 1 << 8,
	COMPARES_CONSTANT = 1 << 9, /* which is the second operand */
};

struct abi_item;

/* `access` is ABI_ORIGIN(object, site). */
struct abi_calls {
	struct abi_word (*load[4])(struct abi_item *item, const void *pointer, uint32_t access);
	void (*store[4])(struct abi_item *item, void *pointer, uint32_t access, uint64_t data,
			 uint64_t shadow, uint32_t origin);
	void (*load_wide)(struct abi_item *item, const void *pointer, uint32_t access,
			  struct abi_value *value);
	void (*store_wide)(struct abi_item *item, void *pointer, uint32_t access,
			   const struct abi_value *value);
	void (*copy)(struct abi_item *item, void *to, uint32_t to_access, const void *from,
		     uint32_t from_access, uint64_t size);
	void (*fill)(struct abi_item *item, void *to, uint32_t access, uint64_t byte,
		     uint64_t size);
	/* The operand's shadow and origin, and the value to compare with, are in the item. */
	struct abi_word (*atomic)(struct abi_item *item, void *pointer, uint32_t access,
				  uint32_t mode, uint64_t operand);
	void (*fence)(struct abi_item *item, uint32_t site, uint32_t mode);
	/* `iterations` is a hash of the counts of the loops around it. */
	void (*barrier)(struct abi_item *item, uint32_t site, uint32_t mode, uint64_t iterations);
	/* The item's fuel has run out. `state` is a hash of all that steers the loop. */
	void (*loop)(struct abi_item *item, uint32_t site, uint64_t state);
	/* values[0] takes the result. */
	void (*builtin)(struct abi_item *item, uint32_t site, struct abi_value *values,
			uint64_t iterations);
	void (*report)(struct abi_item *item, uint32_t site, uint64_t a, uint64_t b);
	void (*set_origins)(uint32_t *origins, uint32_t origin, uint64_t count);
	/* `form` is the size of an operand, and abi_compare_flags. */
	void (*compare)(struct abi_item *item, uint32_t site, uint32_t form, uint64_t a,
			uint64_t b);
};

/* Element 3 of each array is the answer for any dimension past the third. */
struct abi_group {
	uint64_t group_id[4], global_size[4], local_size[4], num_groups[4], global_offset[4];
	uint64_t work_dim, size, sub_group_size;
	uint64_t mutant;   /* the id of the one that is selected, or 0 */
	void **pointers;   /* for each object: its address, or a parameter's pointer */
	uint8_t *counters; /* for code coverage: each is set to 1 when its code is reached */
};

/* What every call uses comes first. */
struct abi_item {
	const struct abi_calls *calls;
	int64_t fuel; /* each iteration of a loop takes its work from this */
	uint32_t origin;
	uint32_t has_error; /* a kernel that is built for a debugger traps when this is set */
	uint64_t local_linear_id;
	uint64_t global_id[4], local_id[4];
	const struct abi_group *group;
	uint8_t *frame;
	uint64_t compare, operand_shadow;
};

#endif
