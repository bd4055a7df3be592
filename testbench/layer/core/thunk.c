#include "config.h"

#include "testbench/layer/core/thunk.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel reads the mask before it refuses the operation, so this has no effect. */
bool thunk_can_read(const void *address)
{
	int saved = errno;
	bool readable =
		address && (syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == 0 ||
			    errno != EFAULT);

	errno = saved;
	return readable;
}

#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))

#define THUNK_SIZE 16
/* How much of the caller's stack is copied: room for 256 more arguments. */
#define STACK_BYTES 2048
#define LEAST_PAGE 4096

_Static_assert(offsetof(struct thunk_frame, stack) == 80 && sizeof(struct thunk_frame) == 224 &&
		       THUNK_COUNT == 1024,
	       "the assembly code has these numbers");

extern char thunk_table[] __attribute__((visibility("hidden")));
/* @p stack_bytes is a multiple of 16. */
void thunk_invoke(struct thunk_frame *frame, void (*function)(void), size_t stack_bytes)
	__attribute__((visibility("hidden")));

/* clang-format off */
#ifdef __x86_64__
__asm__(".pushsection .text\n"
	".macro thunk_begin\n"
	"	.cfi_startproc\n"
	"	endbr64\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	".endm\n"
	".macro thunk_end\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".endm\n"

	".balign 16\n"
	".globl thunk_table\n"
	".hidden thunk_table\n"
	"thunk_table:\n"
	".set thunk_index, 0\n"
	".rept 1024\n"
	"	endbr64\n"
	"	mov $thunk_index, %r11d\n"
	"	jmp thunk_save\n"
	"	.balign 16\n"
	"	.set thunk_index, thunk_index + 1\n"
	".endr\n"

	"thunk_save:\n"
	"	thunk_begin\n"
	"	sub $224, %rsp\n"
	"	mov %rdi, 0(%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp); mov %rcx, 24(%rsp)\n"
	"	mov %r8, 32(%rsp); mov %r9, 40(%rsp); mov %rax, 48(%rsp)\n"
	"	lea 16(%rbp), %rax; mov %rax, 80(%rsp)\n"
	"	mov 8(%rbp), %rax; mov %rax, 88(%rsp)\n"
	"	.irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
	"	movups %xmm\\n, 96 + 16 * \\n(%rsp)\n"
	"	.endr\n"
	"	mov %r11, %rdi; mov %rsp, %rsi\n"
	"	call thunk_called\n"
	"	mov 0(%rsp), %rax; mov 8(%rsp), %rdx\n"
	"	movups 96(%rsp), %xmm0; movups 112(%rsp), %xmm1\n"
	"	thunk_end\n"

	".globl thunk_invoke\n"
	".hidden thunk_invoke\n"
	"thunk_invoke:\n"
	"	thunk_begin\n"
	"	push %rdi; push %rsi\n"
	"	mov %rdi, %r10\n"
	"	sub %rdx, %rsp\n"
	"	mov 80(%r10), %rsi; mov %rsp, %rdi; mov %rdx, %rcx; rep movsb\n"
	"	mov 0(%r10), %rdi; mov 8(%r10), %rsi; mov 16(%r10), %rdx; mov 24(%r10), %rcx\n"
	"	mov 32(%r10), %r8; mov 40(%r10), %r9; mov 48(%r10), %rax\n"
	"	.irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
	"	movups 96 + 16 * \\n(%r10), %xmm\\n\n"
	"	.endr\n"
	"	call *-16(%rbp)\n"
	"	mov -8(%rbp), %r10\n"
	"	mov %rax, 0(%r10); mov %rdx, 8(%r10)\n"
	"	movups %xmm0, 96(%r10); movups %xmm1, 112(%r10)\n"
	"	thunk_end\n"
	".popsection\n");
#else
__asm__(".pushsection .text\n"
	".macro thunk_begin\n"
	"	.cfi_startproc\n"
	"	hint 34\n" /* bti c */
	"	stp x29, x30, [sp, -16]!\n"
	"	mov x29, sp\n"
	"	.cfi_def_cfa x29, 16\n"
	"	.cfi_offset x29, -16\n"
	"	.cfi_offset x30, -8\n"
	".endm\n"
	".macro thunk_end\n"
	"	mov sp, x29\n"
	"	ldp x29, x30, [sp], 16\n"
	"	.cfi_def_cfa sp, 0\n"
	"	.cfi_restore x29\n"
	"	.cfi_restore x30\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".endm\n"
	".macro thunk_registers op, base\n"
	"	\\op x0, x1, [\\base]; \\op x2, x3, [\\base, 16]; \\op x4, x5, [\\base, 32]\n"
	"	\\op x6, x7, [\\base, 48]; \\op x8, x9, [\\base, 64]\n"
	"	\\op q0, q1, [\\base, 96]; \\op q2, q3, [\\base, 128]\n"
	"	\\op q4, q5, [\\base, 160]; \\op q6, q7, [\\base, 192]\n"
	".endm\n"

	".balign 16\n"
	".globl thunk_table\n"
	".hidden thunk_table\n"
	"thunk_table:\n"
	".set thunk_index, 0\n"
	".rept 1024\n"
	"	hint 34\n"
	"	mov x17, thunk_index\n"
	"	b thunk_save\n"
	"	nop\n"
	"	.set thunk_index, thunk_index + 1\n"
	".endr\n"

	"thunk_save:\n"
	"	thunk_begin\n"
	"	sub sp, sp, 224\n"
	"	thunk_registers stp, sp\n"
	"	add x9, x29, 16; stp x9, x30, [sp, 80]\n"
	"	mov x0, x17; mov x1, sp\n"
	"	bl thunk_called\n"
	"	thunk_registers ldp, sp\n"
	"	thunk_end\n"

	".globl thunk_invoke\n"
	".hidden thunk_invoke\n"
	"thunk_invoke:\n"
	"	thunk_begin\n"
	"	stp x0, x1, [sp, -16]!\n"
	"	mov x10, x0; mov x11, x1\n"
	"	ldr x12, [x10, 80]\n"
	"	sub sp, sp, x2\n"
	"	b 2f\n"
	"1:	sub x2, x2, 16; ldr q0, [x12, x2]; str q0, [sp, x2]\n"
	"2:	cbnz x2, 1b\n"
	"	thunk_registers ldp, x10\n"
	"	blr x11\n"
	"	ldr x10, [x29, -16]\n"
	"	thunk_registers stp, x10\n"
	"	thunk_end\n"
	".popsection\n");
#endif
/* clang-format on */

void *thunk_address(size_t index)
{
	return index < THUNK_COUNT ? thunk_table + index * THUNK_SIZE : NULL;
}

/* A coroutine's stack may end just above the caller's frame. */
void thunk_forward(struct thunk_frame *frame, void (*function)(void))
{
	size_t on_page = -(uintptr_t)frame->stack % LEAST_PAGE;
	bool is_cut = on_page < STACK_BYTES && !thunk_can_read(frame->stack + on_page);

	thunk_invoke(frame, function, is_cut ? on_page : STACK_BYTES);
}

#else

void *thunk_address(size_t index)
{
	(void)index;
	return NULL;
}

void thunk_forward(struct thunk_frame *frame, void (*function)(void))
{
	(void)frame;
	(void)function;
}

#endif
