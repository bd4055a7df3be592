/*
 * The steps of instrumentation, in order. Nothing optimises the kernel before it, since an
 * optimiser invents and drops accesses: only calls are inlined, and scalar variables put in
 * registers.
 */
#include "config.h"

#include "testbench/sim/compiler/check-arithmetic.h"
#include "testbench/sim/compiler/check-calls.h"
#include "testbench/sim/compiler/check-memory.h"
#include "testbench/sim/compiler/counters.h"
#include "testbench/sim/compiler/entry.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/loops.h"
#include "testbench/sim/compiler/lower.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/mutation/mutant.h"
#include "testbench/sim/compiler/provenance.h"
#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/shadow.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <string.h>

#define MAX_PRIVATE_SIZE (64 << 20)
#define LIBRARY_STACK (64 << 10) /* for PoCL's built-ins */

static bool is_trap(LLVMValueRef instruction)
{
	return LLVMIsAUnreachableInst(instruction) ||
	       text_ends_with(ir_get_callee(instruction), ".trap") ||
	       text_ends_with(ir_get_callee(instruction), ".debugtrap");
}

/* A promise to the optimiser that may be false would let it drop checks. */
static bool is_promise(LLVMValueRef instruction)
{
	return !strcmp(ir_get_callee(instruction), "llvm.assume") ||
	       text_starts_with(ir_get_callee(instruction), "llvm.experimental.noalias");
}

static void instrument(struct ir *ir, LLVMValueRef instruction)
{
	ir_go_before(ir, instruction);
	if (is_trap(instruction)) {
		runtime_report_if(ir, LLVMConstAllOnes(LLVMInt1Type()),
				  (struct abi_site){.kind = SITE_TRAP}, NULL, NULL);
	} else if (is_promise(instruction)) {
		ir_replace(instruction, NULL);
	} else if (LLVMIsASwitchInst(instruction) ||
		   (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))) {
		LLVMValueRef condition = LLVMGetOperand(instruction, 0);

		shadow_check(ir, condition, SITE_UNINITIALISED_BRANCH);
		LLVMSetOperand(instruction, 0, LLVMBuildFreeze(ir->builder, condition, ""));
	} else if (!check_memory(ir, instruction) && !check_runtime_call(ir, instruction)) {
		check_operands(ir, instruction);
		shadow_propagate(ir, instruction);
		check_result(ir, instruction);
	}
}

/* Every value may need a place of its own when nothing is optimised. */
static void bound_stack(struct ir *ir)
{
	struct abi_tables *head = &ir->tables->head;
	uint64_t variables = head->frame_size;

	head->stack_size = LIBRARY_STACK;
	FOR_EACH_IN(instruction, ir_list(ir))
	{
		LLVMTypeRef type = LLVMIsAAllocaInst(instruction)
					   ? LLVMGetAllocatedType(instruction)
					   : LLVMTypeOf(instruction);

		if (LLVMIsAAllocaInst(instruction))
			variables += ir_size_of(ir, type);
		if (type != LLVMVoidType())
			head->stack_size +=
				ir_size_of(ir, type) +
				(LLVMIsAAllocaInst(instruction) || LLVMIsACallInst(instruction)
					 ? 4 * ABI_MAX_VALUE
					 : 8);
	}
	if (variables > 3ULL * MAX_PRIVATE_SIZE)
		job_fail("its private variables take more than %d MiB", MAX_PRIVATE_SIZE >> 20);
}

char *instrument_kernel(LLVMModuleRef module, const struct instrument_options *options)
{
	static struct ir state;
	struct ir *ir = &state;
	LLVMValueRef *list;

	*ir = (struct ir){.options = options,
			  .module = module,
			  .layout = LLVMGetModuleDataLayout(module),
			  .builder = LLVMCreateBuilder(),
			  .prologue = LLVMCreateBuilder()};
	tables_start(ir);
	if (options->has_mutants)
		mutants_insert(ir, mutants_find(ir));
	entry_make(ir);
	if (options->has_mutants)
		mutants_bind(ir);
	lower_builtins(ir);
	lower_accesses(ir);
	entry_promote_variables(ir);
	entry_bind_globals(ir);

	loops_find(ir);
	provenance_survey(ir);
	check_place_variables(ir);
	list = ir_list(ir);
	shadow_find_candidates(ir, list);
	loops_instrument(ir);
	FOR_EACH_IN(instruction, list)
	if (!ir_is_own(instruction) && !LLVMIsADbgInfoIntrinsic(instruction))
		instrument(ir, instruction);
	FOR_EACH_IN(instruction, list)
	if (LLVMIsAPHINode(instruction))
		shadow_finish_phi(ir, instruction);

	counters_lower(ir);

	bound_stack(ir);
	tables_emit(ir);
	return NULL;
}
