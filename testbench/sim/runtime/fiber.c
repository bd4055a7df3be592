#include "config.h"

#include "testbench/sim/runtime/fiber.h"

#include <string.h>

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

#ifdef NO_FIBERS
/* No launch starts, so these two are never called. */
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

bool fiber_is_supported(void)
{
	return HAVE_FIBERS;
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
