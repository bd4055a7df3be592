#include "config.h"

#include "testbench/sim/compiler/loops.h"

#include "testbench/sim/compiler/provenance.h"
#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/signature.h"
#include "testbench/sim/compiler/tables.h"
#include "util/alloc.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

/* In quarters of the unit of work. */
#define WORK_OF_ACCESS 12
#define WORK_OF_CALL 40

struct loop {
	struct loop *parent;
	LLVMBasicBlockRef header;
	LLVMMetadataRef location;
	LLVMValueRef counter;
	uint64_t work;
	bool is_irreducible; /* it can be entered at another block, so nothing is known of it */
	bool polls;
	enum abi_loop_proof proof;
	LLVMValueRef *steering; /* for PROOF_ENDLESS, the values that its branches depend on */
	size_t n_steering;
};

/* Those that cannot be reached are left out, and emptied. */
static void order_blocks(struct ir *ir)
{
	struct visit {
		LLVMBasicBlockRef block;
		unsigned int next;
	} *stack = xcalloc(LLVMCountBasicBlocks(ir->function), sizeof(*stack));
	size_t depth = 0, count = LLVMCountBasicBlocks(ir->function), place = count;
	LLVMBasicBlockRef *blocks = xcalloc(count, sizeof(*blocks));
	uint32_t mark = ++ir->n_marks;

	stack[depth++].block = LLVMGetEntryBasicBlock(ir->function);
	while (depth) {
		struct visit *visit = &stack[depth - 1];
		LLVMValueRef end = LLVMGetBasicBlockTerminator(visit->block);
		LLVMBasicBlockRef next;

		if (visit->next == LLVMGetNumSuccessors(end)) {
			ir_note(ir, visit->block)->order = place;
			blocks[--place] = visit->block;
			depth--;
			continue;
		}
		next = LLVMGetSuccessor(end, LLVMGetNumSuccessors(end) - ++visit->next);
		if (ir_note(ir, next)->mark != mark) {
			ir_note(ir, next)->mark = mark;
			stack[depth++] = (struct visit){next, 0};
		}
	}
	free(stack);
	FOR_EACH_IN(instruction, ir_list(ir))
	if (!ir_note(ir, LLVMGetInstructionParent(instruction))->order &&
	    !LLVMIsATerminatorInst(instruction))
		ir_replace(instruction, LLVMGetFirstUse(instruction)
						? LLVMGetUndef(LLVMTypeOf(instruction))
						: NULL);
	ir->blocks = blocks + place;
	ir->n_blocks = count - place;
}

#define FOR_EACH_BRANCH_TO(branch, block)                                           \
	for (LLVMUseRef use_ = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use_; \
	     use_ = LLVMGetNextUse(use_))                                           \
		for (LLVMValueRef branch = LLVMGetUser(use_); branch; (branch) = NULL)

static bool is_back_edge(struct ir *ir, LLVMValueRef branch, LLVMBasicBlockRef to)
{
	return ir_note(ir, LLVMGetInstructionParent(branch))->order >= ir_note(ir, to)->order;
}

/* Clang notes where a loop statement starts on its branch back. */
static LLVMMetadataRef locate(LLVMValueRef branch)
{
	LLVMValueRef start = ir_get_metadata_operand(
		LLVMGetMetadata(branch, LLVMGetMDKindID("llvm.loop", strlen("llvm.loop"))), 1);

	if (start && LLVMGetMetadataKind(LLVMValueAsMetadata(start)) == LLVMDILocationMetadataKind)
		return LLVMValueAsMetadata(start);
	return LLVMInstructionGetDebugLoc(branch);
}

static void find_loop(struct ir *ir, LLVMBasicBlockRef header)
{
	struct loop loop = {.parent = ir_note(ir, header)->loop, .header = header};
	LLVMBasicBlockRef *body = NULL;
	size_t count = 0;
	uint32_t mark = ir_note(ir, header)->mark = ++ir->n_marks;
	bool is_loop = false;

	*PUSH(body, count) = header;
	for (size_t next = 0; next < count && !loop.is_irreducible; next++) {
		FOR_EACH_BRANCH_TO(branch, body[next])
		{
			LLVMBasicBlockRef from = LLVMGetInstructionParent(branch);

			if (!ir_note(ir, from)->order ||
			    (!next && !is_back_edge(ir, branch, header)))
				continue;
			is_loop = true;
			if (!next && !loop.location)
				loop.location = locate(branch);
			loop.is_irreducible |=
				ir_note(ir, from)->order < ir_note(ir, header)->order;
			if (ir_note(ir, from)->mark != mark)
				*PUSH(body, count) = from;
			ir_note(ir, from)->mark = mark;
		}
	}
	if (is_loop) {
		struct loop *kept = xmemdup(&loop, sizeof(loop));

		for (size_t i = 0; i < (loop.is_irreducible ? 1 : count); i++)
			ir_note(ir, body[i])->loop = kept;
		ir->tables->head.has_loops = true;
	}
	free(body);
}

static bool is_in(struct ir *ir, LLVMValueRef value, const struct loop *loop)
{
	const struct loop *around = LLVMIsAInstruction(value)
					    ? ir_note(ir, LLVMGetInstructionParent(value))->loop
					    : NULL;

	while (around && around != loop)
		around = around->parent;
	return around;
}

static bool is_runtime_builtin(LLVMValueRef instruction)
{
	struct signature signature = signature_parse(ir_get_callee(instruction));

	return signature_is_in_runtime(&signature);
}

static bool reads_memory(LLVMValueRef instruction)
{
	return (LLVMIsALoadInst(instruction) && !ir_is_own(instruction)) ||
	       ir_get_marker(instruction) == MARKER_ATOMIC ||
	       (LLVMIsACallInst(instruction) &&
		(ir_is_own(instruction) || is_runtime_builtin(instruction))) ||
	       ir_get_marker(instruction) == MARKER_LIKE;
}

/* The runtime counts the changes to shared memory, but not these. */
static bool may_change_unseen(LLVMValueRef instruction)
{
	if (LLVMIsAStoreInst(instruction) && !ir_is_own(instruction))
		return ir_get_space(LLVMGetOperand(instruction, 1)) % SPACE_GENERIC ==
		       SPACE_PRIVATE;
	return LLVMIsAMemIntrinsic(instruction) ||
	       (LLVMIsACallInst(instruction) && is_runtime_builtin(instruction));
}

static void choose_proof(struct ir *ir, struct loop *loop, LLVMValueRef *list)
{
	bool depends_on_memory = false, has_unseen_changes = false;
	uint32_t mark = ++ir->n_marks;

	FOR_EACH_IN(instruction, list)
	{
		if (!is_in(ir, instruction, loop))
			continue;
		has_unseen_changes |= may_change_unseen(instruction);
		loop->polls |= LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction) &&
			       ir_get_space(LLVMGetOperand(instruction, 0)) != SPACE_PRIVATE;
		if (LLVMIsATerminatorInst(instruction))
			*PUSH(loop->steering, loop->n_steering) = instruction;
	}
	for (size_t next = 0; next < loop->n_steering; next++) {
		LLVMValueRef value = loop->steering[next];

		depends_on_memory |= reads_memory(value);
		for (int i = 0; i < LLVMGetNumOperands(value); i++) {
			LLVMValueRef operand = LLVMGetOperand(value, i);

			if (is_in(ir, operand, loop) && ir_note(ir, operand)->mark != mark) {
				ir_note(ir, operand)->mark = mark;
				*PUSH(loop->steering, loop->n_steering) = operand;
			}
		}
	}
	if (!depends_on_memory)
		loop->proof = PROOF_ENDLESS;
	else if (!has_unseen_changes)
		loop->proof = PROOF_WHILE_UNCHANGED;
}

static uint64_t estimate_work(LLVMValueRef instruction)
{
	if (ir_is_own(instruction) || LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction))
		return 0;
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		return WORK_OF_ACCESS;
	if (ir_get_marker(instruction) == MARKER_UNSET ||
	    ir_get_marker(instruction) == MARKER_INDEX)
		return 1;
	return LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction) ? WORK_OF_CALL
										  : 1;
}

static struct loop *get_loop_of_header(struct ir *ir, LLVMBasicBlockRef block)
{
	struct loop *loop = ir_note(ir, block)->loop;

	return loop && loop->header == block ? loop : NULL;
}

void loops_find(struct ir *ir)
{
	uint64_t work = WORK_OF_CALL;
	bool is_reducible = true;
	LLVMValueRef *list;

	order_blocks(ir);
	for (size_t i = 0; i < ir->n_blocks; i++) {
		find_loop(ir, ir->blocks[i]);
		is_reducible &= !get_loop_of_header(ir, ir->blocks[i]) ||
				!get_loop_of_header(ir, ir->blocks[i])->is_irreducible;
	}
	list = ir_list(ir);
	FOR_EACH_IN(instruction, list)
	{
		struct loop *loop = ir_note(ir, LLVMGetInstructionParent(instruction))->loop;

		*(loop ? &loop->work : &work) += estimate_work(instruction);
	}
	ir->tables->head.work = work / 4;
	for (size_t i = 0; is_reducible && i < ir->n_blocks; i++)
		if (get_loop_of_header(ir, ir->blocks[i]))
			choose_proof(ir, get_loop_of_header(ir, ir->blocks[i]), list);
}

static LLVMValueRef mix(struct ir *ir, LLVMValueRef hash, LLVMValueRef value)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMValueRef bits = ir_to_integer(ir, value);

	for (unsigned int shift = 0; shift < LLVMGetIntTypeWidth(LLVMTypeOf(bits)); shift += 32) {
		LLVMValueRef part =
			shift ? LLVMBuildLShr(builder, bits,
					      LLVMConstInt(LLVMTypeOf(bits), shift, false), "")
			      : bits;

		part = LLVMBuildZExt(builder,
				     LLVMBuildIntCast2(builder, part, LLVMInt32Type(), false, ""),
				     LLVMInt64Type(), "");
		hash = LLVMBuildMul(builder, LLVMBuildAdd(builder, hash, part, ""),
				    ir_i64(0x9e3779b97f4a7c15), "");
	}
	return hash;
}

static LLVMValueRef hash_counters(struct ir *ir, const struct loop *loop, LLVMValueRef hash)
{
	for (; loop; loop = loop->parent)
		if (loop->counter)
			hash = LLVMBuildAdd(
				ir->builder,
				LLVMBuildMul(ir->builder, hash, ir_i64(0xbf58476d1ce4e5b9), ""),
				loop->counter, "");
	return hash;
}

LLVMValueRef loops_hash_iterations(struct ir *ir)
{
	return hash_counters(ir, ir_note(ir, LLVMGetInsertBlock(ir->builder))->loop, ir_i64(0));
}

static bool steers(const struct loop *loop, LLVMValueRef phi)
{
	for (size_t i = 0; i < loop->n_steering; i++)
		if (loop->steering[i] == phi)
			return true;
	return loop->proof != PROOF_ENDLESS;
}

/* The counters of the loops around @p basis make a repeat one within a single run of that. */
static LLVMValueRef hash_state(struct ir *ir, const struct loop *loop, const struct loop *basis)
{
	/* It lies above what mix() adds, or another loop's count could make up the difference. */
	LLVMValueRef hash = ir_i64((uint64_t)ir_note(ir, loop->header)->order << 32);

	for (; loop != basis->parent; loop = loop->parent)
		for (LLVMValueRef phi = LLVMGetFirstInstruction(loop->header); LLVMIsAPHINode(phi);
		     phi = LLVMGetNextInstruction(phi))
			if (!ir_is_own(phi) && steers(basis, phi))
				hash = mix(ir, hash, phi);
	return hash_counters(ir, basis->parent, hash);
}

static void add_counter(struct ir *ir, struct loop *loop)
{
	LLVMValueRef next;

	LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(loop->header));
	loop->counter = ir_own(LLVMBuildPhi(ir->builder, LLVMInt64Type(), ""));
	ir_go_before(ir, loop->counter);
	next = LLVMBuildAdd(ir->builder, loop->counter, ir_i64(1), "");
	FOR_EACH_BRANCH_TO(branch, loop->header)
	LLVMAddIncoming(loop->counter,
			&(LLVMValueRef){is_back_edge(ir, branch, loop->header) ? next : ir_i64(0)},
			&(LLVMBasicBlockRef){LLVMGetInstructionParent(branch)}, 1);
}

static LLVMValueRef add_site(struct ir *ir, const struct loop *named, enum abi_loop_proof proof)
{
	return ir_i32(
		tables_add_site_at(ir, named->location,
				   (struct abi_site){.kind = SITE_LOOP,
						     .operation = proof,
						     .flags = named->polls ? SITE_POLLS : 0}));
}

/* A hang is laid to the loop, of those around the sample, that has gone round most often. */
static void instrument_loop(struct ir *ir, struct loop *loop)
{
	const struct loop *basis = loop;
	LLVMValueRef site, most;

	for (const struct loop *around = loop; around; around = around->parent)
		if (around->proof != PROOF_NONE)
			basis = around;
	if (!loop->is_irreducible)
		add_counter(ir, loop);
	ir_go_before(ir, LLVMGetFirstInstruction(loop->header));
	if (loop->location)
		LLVMSetCurrentDebugLocation2(ir->builder, loop->location);
	site = add_site(ir, loop, basis->proof);
	most = loop->counter;
	for (const struct loop *around = loop->parent; most && around && around->counter;
	     around = around->parent) {
		LLVMValueRef is_longer =
			LLVMBuildICmp(ir->builder, LLVMIntUGT, around->counter, most, "");

		site = ir_select(ir, is_longer, add_site(ir, around, basis->proof), site);
		most = ir_select(ir, is_longer, around->counter, most);
	}
	runtime_count_iteration(ir, loop->work / 4 + 1, site,
				basis->proof ? hash_state(ir, loop, basis) : ir_i64(0));
}

void loops_instrument(struct ir *ir)
{
	for (size_t i = 0; i < ir->n_blocks; i++)
		if (get_loop_of_header(ir, ir->blocks[i]))
			instrument_loop(ir, get_loop_of_header(ir, ir->blocks[i]));
}
