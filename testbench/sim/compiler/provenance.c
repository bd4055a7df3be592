#include "config.h"

#include "testbench/sim/compiler/provenance.h"

#include "testbench/sim/compiler/mutation/mutant.h"
#include "testbench/sim/compiler/signature.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 12

struct sources {
	uint32_t *objects;
	size_t count;
	bool has_unknown; /* it may have been loaded, or made from a number */
	bool has_null;
};

struct use {
	uint64_t block; /* a power of two that divides its size and its alignment */
	bool writes;
	bool is_direct; /* a load or a store, which can be inline if it is of one private variable
			 */
	int atomic;	/* an abi_atomic, or -1 */
};

struct survey {
	struct ir *ir;
	int *atomics; /* for each object, the operation that updates it, counted from 1 */
	bool has_acquire, has_global_acquire, has_release, has_global_barrier;
};

/* @return how many pointers go into it; @p found gets one */
static int count_pointers(LLVMValueRef number, int depth, LLVMValueRef *found)
{
	LLVMValueRef other;
	int count;

	if (LLVMIsAPtrToIntInst(number)) {
		*found = LLVMGetOperand(number, 0);
		return 1;
	}
	if (!LLVMIsABinaryOperator(number) || depth == MAX_DEPTH)
		return 0;
	count = count_pointers(LLVMGetOperand(number, 0), depth + 1, found);
	switch (LLVMGetInstructionOpcode(number)) {
	case LLVMSub:
		return count_pointers(LLVMGetOperand(number, 1), depth + 1, &other) ? 2 : count;
	case LLVMAdd:
	case LLVMAnd:
	case LLVMOr:
		return count + count_pointers(LLVMGetOperand(number, 1), depth + 1, found);
	default:
		return count ? 2 : 0;
	}
}

LLVMValueRef provenance_find_pointer(LLVMValueRef number)
{
	LLVMValueRef found = NULL;

	return count_pointers(number, 0, &found) == 1 ? found : NULL;
}

static struct sources find_sources(struct ir *ir, LLVMValueRef pointer)
{
	struct sources sources = {0};
	LLVMValueRef *queue = NULL;
	size_t count = 0;
	uint32_t mark = ++ir->n_marks;

	*PUSH(queue, count) = pointer;
	for (size_t next = 0; next < count; next++) {
		LLVMValueRef value = queue[next];
		struct note *note = ir_note(ir, value);

		if (note->mark == mark)
			continue;
		note->mark = mark;
		if (note->object) {
			*PUSH(sources.objects, sources.count) = note->object;
		} else if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
			for (int i = LLVMIsASelectInst(value) ? 1 : 0;
			     i < LLVMGetNumOperands(value); i++)
				*PUSH(queue, count) = LLVMGetOperand(value, i);
		} else if (LLVMIsAGetElementPtrInst(value) || LLVMIsAAddrSpaceCastInst(value) ||
			   LLVMIsABitCastInst(value)) {
			*PUSH(queue, count) = LLVMGetOperand(value, 0);
		} else if (LLVMIsAIntToPtrInst(value) &&
			   provenance_find_pointer(LLVMGetOperand(value, 0))) {
			*PUSH(queue, count) = provenance_find_pointer(LLVMGetOperand(value, 0));
		} else if (LLVMIsAConstant(value) || ir_get_marker(value) == MARKER_UNSET) {
			sources.has_null = true;
		} else {
			sources.has_unknown = true;
		}
	}
	free(queue);
	return sources;
}

uint32_t provenance_get_object(struct ir *ir, LLVMValueRef pointer)
{
	struct sources sources = find_sources(ir, pointer);
	uint32_t object = sources.count == 1 && !sources.has_unknown && !sources.has_null
				  ? sources.objects[0]
				  : 0;

	free(sources.objects);
	return object;
}

static struct variable *find_variable(struct ir *ir, uint32_t object)
{
	if (!object || ir->tables->objects[object].space != SPACE_PRIVATE)
		return NULL;
	for (size_t i = 0; i < ir->n_variables; i++)
		if (ir->variables[i].object == object)
			return &ir->variables[i];
	return NULL;
}

struct variable *provenance_get_variable(struct ir *ir, LLVMValueRef pointer)
{
	return find_variable(ir, provenance_get_object(ir, pointer));
}

bool provenance_get_offset(struct ir *ir, LLVMValueRef pointer, uint64_t *offset)
{
	for (*offset = 0; !ir_note(ir, pointer)->object; pointer = LLVMGetOperand(pointer, 0)) {
		LLVMTypeRef type;

		if (LLVMIsAAddrSpaceCastInst(pointer))
			continue;
		if (!LLVMIsAGetElementPtrInst(pointer))
			return false;
		type = LLVMGetGEPSourceElementType(pointer);
		for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
			LLVMValueRef index = LLVMGetOperand(pointer, i);

			if (!LLVMIsAConstantInt(index))
				return false;
			if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
				*offset += LLVMOffsetOfElement(ir->layout, type,
							       LLVMConstIntGetZExtValue(index));
				type = LLVMStructGetTypeAtIndex(type,
								LLVMConstIntGetZExtValue(index));
			} else {
				type = i > 1 ? LLVMGetElementType(type) : type;
				*offset += LLVMConstIntGetSExtValue(index) * ir_size_of(ir, type);
			}
		}
	}
	return true;
}

static bool is_fixed_part(struct ir *ir, LLVMValueRef pointer, uint64_t size)
{
	const struct variable *variable = provenance_get_variable(ir, pointer);
	uint64_t offset, room = variable ? ir_size_of(ir, variable->type) : 0;

	return variable && provenance_get_offset(ir, pointer, &offset) && offset % 4 == 0 &&
	       offset <= room && size <= room - offset;
}

bool provenance_is_private_move(struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef size = LLVMGetOperand(call, 2);

	return LLVMIsAConstantInt(size) &&
	       is_fixed_part(ir, LLVMGetOperand(call, 0), LLVMConstIntGetZExtValue(size)) &&
	       (LLVMIsAMemSetInst(call) ||
		is_fixed_part(ir, LLVMGetOperand(call, 1), LLVMConstIntGetZExtValue(size)));
}

static void note_use(struct survey *survey, uint32_t index, const struct use *use)
{
	struct abi_object *object = &survey->ir->tables->objects[index];
	int operation = use->atomic == ATOMIC_SUB ? ATOMIC_ADD : use->atomic;

	object->may_write |= use->writes;
	object->has_atomics |= use->atomic >= 0;
	object->in_frame |= index && object->space == SPACE_PRIVATE;
	if (__builtin_ctzll(use->block) < object->cell_shift)
		object->cell_shift = __builtin_ctzll(use->block);
	if (operation < 0 || (index && object->space != SPACE_GLOBAL))
		return;
	if (operation < ATOMIC_ADD || operation >= ATOMIC_FADD ||
	    (survey->atomics[index] && survey->atomics[index] != operation + 1))
		survey->ir->tables->head.depends_on_order = true;
	survey->atomics[index] = operation + 1;
}

static bool may_reach_blindly(struct ir *ir, uint32_t object, unsigned int space)
{
	const struct abi_object *info = &ir->tables->objects[object];
	const struct variable *variable = find_variable(ir, object);

	if (space != SPACE_GENERIC && space != (object ? info->space : SPACE_GLOBAL))
		return false;
	return !variable || variable->is_escaped;
}

static void note_access(struct survey *survey, LLVMValueRef pointer, struct use use)
{
	struct ir *ir = survey->ir;
	struct sources sources;

	if (use.is_direct && provenance_get_variable(ir, pointer))
		return;
	sources = find_sources(ir, pointer);
	for (size_t i = 0; i < sources.count; i++)
		note_use(survey, sources.objects[i], &use);
	for (uint32_t i = 0; sources.has_unknown && i < ir->tables->n_objects; i++)
		if (may_reach_blindly(ir, i, ir_get_space(pointer)))
			note_use(survey, i, &use);
	free(sources.objects);
}

static void note_escape(struct ir *ir, LLVMValueRef pointer)
{
	struct sources sources = find_sources(ir, pointer);

	for (size_t i = 0; i < sources.count; i++)
		if (find_variable(ir, sources.objects[i]))
			find_variable(ir, sources.objects[i])->is_escaped = true;
	free(sources.objects);
}

static void survey_move(struct survey *survey, LLVMValueRef call)
{
	uint64_t size = LLVMIsAConstantInt(LLVMGetOperand(call, 2)) ? ir_get_constant(call, 2) : 1;

	if (provenance_is_private_move(survey->ir, call))
		return;
	for (unsigned int i = 0; i < (LLVMIsAMemSetInst(call) ? 1 : 2); i++)
		note_access(survey, LLVMGetOperand(call, i),
			    (struct use){size | ir_get_argument_alignment(call, i),
					 .writes = i == 0, .atomic = -1});
}

static void survey_builtin(struct survey *survey, LLVMValueRef call)
{
	struct signature signature = signature_parse(ir_get_callee(call));
	bool is_copy = text_starts_with(signature.name, "async_");

	if (!signature_is_in_runtime(&signature))
		return;
	survey->ir->tables->head.synchronises |= is_copy;
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++) {
		struct abi_type type =
			i < MAX_PARAMETERS ? signature.types[i] : (struct abi_type){0};
		struct use use = {
			ABI_MAX_VALUE,
			i == 0 && (is_copy || text_starts_with(signature.name, "write_image")),
			.atomic = -1};

		if (is_copy && type.is_pointer)
			use.block |= (uint64_t)type.element_size * (type.lanes + (type.lanes == 3));
		if (ir_is_pointer(LLVMGetOperand(call, i)) &&
		    (i == 0 || type.is_pointer || !strcmp(signature.name, "printf")))
			note_access(survey, LLVMGetOperand(call, i), use);
	}
}

static bool is_same_address(LLVMValueRef a, LLVMValueRef b, int depth)
{
	a = mutants_get_original(a);
	b = mutants_get_original(b);
	while (LLVMIsAAddrSpaceCastInst(a))
		a = LLVMGetOperand(a, 0);
	while (LLVMIsAAddrSpaceCastInst(b))
		b = LLVMGetOperand(b, 0);
	if (a == b)
		return true;
	if (depth == MAX_DEPTH || !LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) ||
	    LLVMIsAPHINode(a) || LLVMIsAAllocaInst(a) ||
	    LLVMGetInstructionOpcode(a) != LLVMGetInstructionOpcode(b) ||
	    LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
		return false;
	for (int i = 0; i < LLVMGetNumOperands(a); i++)
		if (!is_same_address(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth + 1))
			return false;
	return true;
}

static bool may_be(LLVMValueRef value, uint64_t bits)
{
	return !LLVMIsAConstantInt(value) || (LLVMConstIntGetZExtValue(value) & bits);
}

/* @p earlier are the instructions that come before it. */
static void survey_atomic(struct survey *survey, LLVMValueRef call, LLVMValueRef *earlier)
{
	struct ir *ir = survey->ir;
	LLVMValueRef pointer = LLVMGetOperand(call, ATOMIC_POINTER);
	int operation = (int)ir_get_constant(call, ATOMIC_OPERATION);
	uint32_t object = provenance_get_object(ir, pointer);
	bool is_global =
		(object ? ir->tables->objects[object].space : ir_get_space(pointer)) != SPACE_LOCAL;

	note_access(survey, pointer,
		    (struct use){ir_size_of(ir, LLVMTypeOf(call)), operation != ATOMIC_LOAD,
				 .atomic = operation});
	survey->has_release |= may_be(LLVMGetOperand(call, ATOMIC_ORDER), UINT32_MAX);
	ir_note(ir, call)->is_used = LLVMGetFirstUse(call);
	survey->has_acquire |= LLVMGetFirstUse(call) != NULL;
	survey->has_global_acquire |= LLVMGetFirstUse(call) && is_global;
	for (; operation == ATOMIC_COMPARE_EXCHANGE && *earlier != call; earlier++)
		if (LLVMIsALoadInst(*earlier) &&
		    is_same_address(LLVMGetOperand(*earlier, 0), pointer, 0))
			ir_note(ir, *earlier)->seeds_exchange = true;
}

static void survey_instruction(struct survey *survey, LLVMValueRef instruction, LLVMValueRef *list)
{
	struct ir *ir = survey->ir;
	enum marker marker = ir_get_marker(instruction);

	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		bool is_store = LLVMIsAStoreInst(instruction);
		LLVMTypeRef type =
			LLVMTypeOf(is_store ? LLVMGetOperand(instruction, 0) : instruction);

		note_access(survey, LLVMGetOperand(instruction, is_store),
			    (struct use){LLVMStoreSizeOfType(ir->layout, type) |
						 LLVMGetAlignment(instruction),
					 is_store, true, -1});
	} else if (LLVMIsAMemIntrinsic(instruction)) {
		survey_move(survey, instruction);
	} else if (marker == MARKER_ATOMIC) {
		survey_atomic(survey, instruction, list);
	} else if (marker == MARKER_FENCE) {
		survey->has_release = true;
	} else if (marker == MARKER_BARRIER) {
		ir->tables->head.synchronises |= ir_get_constant(instruction, 0);
		survey->has_global_barrier |= may_be(LLVMGetOperand(instruction, 1), FENCE_GLOBAL);
	} else if (LLVMIsACallInst(instruction)) {
		survey_builtin(survey, instruction);
	}
}

void provenance_survey(struct ir *ir)
{
	struct survey survey = {ir, .atomics = xcalloc(ir->tables->n_objects, sizeof(int))};
	struct abi_tables *head = &ir->tables->head;
	LLVMValueRef *list = ir_list(ir);

	FOR_EACH_IN(instruction, list)
	if ((LLVMIsAStoreInst(instruction) || LLVMIsAPtrToIntInst(instruction) ||
	     text_starts_with(ir_get_callee(instruction), "__to_")) &&
	    ir_is_pointer(LLVMGetOperand(instruction, 0)))
		note_escape(ir, LLVMGetOperand(instruction, 0));
	FOR_EACH_IN(instruction, list)
	if (!ir_is_own(instruction))
		survey_instruction(&survey, instruction, list);
	head->depends_on_order |= survey.has_global_acquire;
	head->synchronises |= (survey.has_acquire && survey.has_release) ||
			      (survey.has_global_acquire && survey.has_global_barrier);
	free(survey.atomics);
}
