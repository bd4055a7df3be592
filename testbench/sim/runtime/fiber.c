#include "config.h"

#include "testbench/sim/runtime/fiber.h"

#include "testbench/sim/runtime/pages.h"

#include <string.h>
#include <sys/mman.h>

#define MAX_KEPT 64
#define MAX_KEPT_BYTES ((size_t)1 << 30) /* of address space; little of it has pages */

/* swapcontext() would make a system call for the signal mask at each switch. */
#if defined(__x86_64__)
enum {
	SLOT_MAIN = 3,
	SLOT_ARGUMENT = 4,
	SLOT_RETURN = 6,
	N_SLOTS = 7
};
__asm__(".text\n"
	".globl fiber_switch, fiber_start\n"
	".hidden fiber_switch, fiber_start\n"
	".type fiber_switch, @function\n"
	".type fiber_start, @function\n"
	".p2align 4\n"
	"fiber_switch:\n"
	"push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
	"mov %rsp, (%rdi)\n"
	"mov %rsi, %rsp\n"
	"pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
	"ret\n"
	".size fiber_switch, . - fiber_switch\n"
	"fiber_start:\n"
	".cfi_startproc\n"
	".cfi_undefined rip\n"
	"mov %rbx, %rdi\n"
	"call *%r12\n"
	"ud2\n"
	".cfi_endproc\n"
	".size fiber_start, . - fiber_start\n");
#elif defined(__aarch64__)
enum {
	SLOT_MAIN = 0,
	SLOT_ARGUMENT = 1,
	SLOT_RETURN = 11,
	N_SLOTS = 20
};
__asm__(".text\n"
	".globl fiber_switch, fiber_start\n"
	".hidden fiber_switch, fiber_start\n"
	".type fiber_switch, %function\n"
	".type fiber_start, %function\n"
	".p2align 4\n"
	"fiber_switch:\n"
	"stp x19, x20, [sp, #-160]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
	"stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
	"stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]\n"
	"stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
	"mov x2, sp; str x2, [x0]; mov sp, x1\n"
	"ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]\n"
	"ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
	"ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
	"ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x19, x20, [sp], #160\n"
	"ret\n"
	".size fiber_switch, . - fiber_switch\n"
	"fiber_start:\n"
	".cfi_startproc\n"
	".cfi_undefined x30\n"
	"mov x0, x20\n"
	"blr x19\n"
	"brk #0\n"
	".cfi_endproc\n"
	".size fiber_start, . - fiber_start\n");
#else
#define NO_FIBERS
#endif

static struct {
	struct {
		void *stacks;
		size_t size;
	} blocks[MAX_KEPT];
	size_t count, bytes;
	bool lock;
} kept;

#ifdef NO_FIBERS
/* Without stacks no launch starts, so the other two are never called. */
#define HAVE_FIBERS false

void *fiber_prepare(void *top, void (*main)(void *argument), void *argument)
{
	(void)main, (void)argument;
	return top;
}

void fiber_switch(void **from, void *to)
{
	*from = to;
}
#else
#define HAVE_FIBERS true

__attribute__((visibility("hidden"))) void fiber_start(void);

void *fiber_prepare(void *top, void (*main)(void *argument), void *argument)
{
	void **slots = (void **)top - N_SLOTS;

	memset(slots, 0, N_SLOTS * sizeof(*slots));
	slots[SLOT_MAIN] = (void *)main;
	slots[SLOT_ARGUMENT] = argument;
	slots[SLOT_RETURN] = (void *)fiber_start;
	return slots;
}
#endif

/* Few sizes, so that one kernel's block serves the next. */
static size_t round_size(size_t size)
{
	size_t rounded = (size_t)1 << 20;

	while (rounded < size)
		rounded *= 2;
	return rounded;
}

void *fiber_alloc_stacks(size_t size)
{
	void *stacks = NULL;

	if (!HAVE_FIBERS)
		return NULL;
	size = round_size(size);
	spin_lock(&kept.lock);
	for (size_t i = kept.count; !stacks && i-- > 0;) {
		if (kept.blocks[i].size != size)
			continue;
		stacks = kept.blocks[i].stacks;
		kept.blocks[i] = kept.blocks[--kept.count];
		kept.bytes -= size;
	}
	spin_unlock(&kept.lock);
	if (!stacks) {
		stacks = pages_alloc(size);
		if (stacks)
			madvise(stacks, size, MADV_NOHUGEPAGE);
	}
	return stacks;
}

void fiber_free_stacks(void *stacks, size_t size)
{
	size = round_size(size);
	spin_lock(&kept.lock);
	if (stacks && kept.count < MAX_KEPT && kept.bytes + size <= MAX_KEPT_BYTES) {
		kept.blocks[kept.count].stacks = stacks;
		kept.blocks[kept.count++].size = size;
		kept.bytes += size;
		stacks = NULL;
	}
	spin_unlock(&kept.lock);
	pages_free(stacks, size);
}

uint64_t fiber_enter_float_mode(bool flushes_denormals)
{
	uint64_t mode = 0;

#if defined(__x86_64__)
	mode = __builtin_ia32_stmxcsr();
	fiber_restore_float_mode(flushes_denormals ? 0x9fc0 : 0x1f80);
#elif defined(__aarch64__)
	__asm__ volatile("mrs %0, fpcr" : "=r"(mode));
	fiber_restore_float_mode(flushes_denormals ? 1 << 24 : 0);
#else
	(void)flushes_denormals;
#endif
	return mode;
}

void fiber_restore_float_mode(uint64_t mode)
{
#if defined(__x86_64__)
	__builtin_ia32_ldmxcsr(mode);
#elif defined(__aarch64__)
	__asm__ volatile("msr fpcr, %0" : : "r"(mode));
#else
	(void)mode;
#endif
}
