#include "config.h"

#include "testbench/sim/compiler/entry.h"

#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* Operands of the nodes of debug info, which the C API has no functions for. */
#define VARIABLE_NAME 1
#define VARIABLE_TYPE 3
#define TYPE_BASE 3

#define MAX_INSTRUCTIONS 2000000

/* What llvm.dbg.declare says of an address. */
struct declaration {
	LLVMValueRef address, variable;
	LLVMMetadataRef location;
};

struct declarations {
	struct declaration *items;
	size_t count;
};

/* It becomes a check that always fails: of an index into nothing. */
static void trap_recursion(struct ir *ir, LLVMValueRef call)
{
	LLVMPositionBuilderBefore(ir->builder, call);
	LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(call));
	ir_add_marker(ir, MARKER_INDEX, LLVMVoidType(),
		      VALUES(ir_i32(SITE_TRAP), ir_i32(tables_add_string(ir, ir_get_callee(call))),
			     ir_i64(0), ir_i64(0)));
	ir_replace(call, NULL);
}

/* @return how many instructions it has with its calls inlined; 0 while they are being counted */
static uint64_t measure(struct ir *ir, LLVMValueRef function)
{
	struct note *note = ir_note(ir, function);
	uint64_t size = 1;

	if (note->order)
		return note->order;
	if (note->mark)
		return 0;
	note->mark = true;
	for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
	     block = LLVMGetNextBasicBlock(block)) {
		for (LLVMValueRef each = LLVMGetFirstInstruction(block), next; each; each = next) {
			if (LLVMIsACallInst(each) && !*ir_get_callee(each))
				job_fail("it has inline assembly, or calls through a pointer");

			uint64_t part =
				LLVMIsACallInst(each) ? measure(ir, LLVMGetCalledValue(each)) : 1;

			next = LLVMGetNextInstruction(each);
			if (!part)
				trap_recursion(ir, each);
			size += part;
			if (size > MAX_INSTRUCTIONS)
				job_fail("it is too large with its functions inlined");
		}
	}
	return note->order = size;
}

static void inline_all(struct ir *ir, LLVMValueRef kernel)
{
	static const char *const obstacles[] = {"noinline", "optnone"};

	measure(ir, kernel);
	ir_drop_notes(ir);
	FOR_EACH_FUNCTION(function, ir->module) {
		if (function == kernel || LLVMIsDeclaration(function))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++)
			LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
						       module_get_attribute_kind(obstacles[i]));
		LLVMAddAttributeAtIndex(
			function, LLVMAttributeFunctionIndex,
			LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
						module_get_attribute_kind("alwaysinline"), 0));
		LLVMSetLinkage(function, LLVMInternalLinkage);
	}
	for (LLVMValueRef global = LLVMGetFirstGlobal(ir->module); global;
	     global = LLVMGetNextGlobal(global))
		if (!LLVMIsDeclaration(global) &&
		    !text_starts_with(module_get_name(global), "llvm."))
			LLVMSetLinkage(global, LLVMInternalLinkage);
	module_run_passes(ir->module, "globaldce,always-inline,globaldce", ir->options->machine);
#if LLVM_VERSION_MAJOR >= 19
	LLVMSetIsNewDbgInfoFormat(ir->module, false);
#endif
}

static LLVMValueRef get_global_metadata(LLVMValueRef global, const char *name)
{
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
	LLVMValueRef node = NULL;

	for (size_t i = 0; i < count; i++)
		if (LLVMValueMetadataEntriesGetKind(entries, i) ==
		    LLVMGetMDKindID(name, strlen(name)))
			node = LLVMMetadataAsValue(LLVMGetGlobalContext(),
						   LLVMValueMetadataEntriesGetMetadata(entries, i));
	LLVMDisposeValueMetadataEntries(entries);
	return node;
}

static void move_code(struct ir *ir, LLVMValueRef kernel)
{
	LLVMTypeRef pointer = ir_pointer_type();
	LLVMValueRef size = get_global_metadata(kernel, "reqd_work_group_size");
	LLVMMetadataRef subprogram = LLVMGetSubprogram(kernel);
	LLVMAttributeRef denormals = LLVMGetStringAttributeAtIndex(
		kernel, LLVMAttributeFunctionIndex, "denormal-fp-math", strlen("denormal-fp-math"));
	LLVMBasicBlockRef block;

	ir->tables->head.flushes_denormals = denormals != NULL;
	ir->function = LLVMAddFunction(ir->module, ABI_ENTRY,
				       LLVMFunctionType(LLVMVoidType(), &pointer, 1, false));
	ir->item = LLVMGetParam(ir->function, 0);
	while ((block = LLVMGetFirstBasicBlock(kernel))) {
		LLVMRemoveBasicBlockFromParent(block);
		LLVMAppendExistingBasicBlock(ir->function, block);
	}
	LLVMSetSubprogram(kernel, NULL);
	LLVMSetSubprogram(ir->function, subprogram);
	for (unsigned int i = 0; size && i < 3; i++)
		ir->tables->head.required_size[i] =
			LLVMConstIntGetZExtValue(ir_get_metadata_operand(size, i));

	/* The prologue ends at an instruction that nothing moves or removes. */
	LLVMPositionBuilderBefore(ir->prologue,
				  LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(ir->function)));
	LLVMSetCurrentDebugLocation2(ir->prologue, NULL);
	LLVMPositionBuilderBefore(ir->prologue,
				  ir_own(LLVMBuildFreeze(ir->prologue, ir->item, "")));
	ir->scratch = ir_add_alloca(ir, sizeof(struct abi_value));
}

static LLVMValueRef get_prologue_end(const struct ir *ir)
{
	LLVMValueRef each = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(ir->function));

	while (!LLVMIsAFreezeInst(each) || LLVMGetOperand(each, 0) != ir->item)
		each = LLVMGetNextInstruction(each);
	return each;
}

static struct declarations list_declarations(struct ir *ir)
{
	struct declarations declarations = {0};

	FOR_EACH_IN(call, ir_list(ir))
	{
		LLVMValueRef address;

		if (strcmp(ir_get_callee(call), "llvm.dbg.declare") != 0)
			continue;
		address = ir_get_metadata_operand(LLVMGetOperand(call, 0), 0);
		if (address && !ir_note(ir, address)->order) {
			*PUSH(declarations.items, declarations.count) = (struct declaration){
				address, LLVMGetOperand(call, 1), LLVMInstructionGetDebugLoc(call)};
			ir_note(ir, address)->order = declarations.count;
		}
		if (!ir->options->for_debugger)
			ir_replace(call, NULL);
	}
	return declarations;
}

static struct declaration find_declaration(struct ir *ir, const struct declarations *declarations,
					   LLVMValueRef address)
{
	uint32_t order = ir_note(ir, address)->order;

	return order && declarations->items ? declarations->items[order - 1]
					    : (struct declaration){0};
}

/* Clang stores each parameter in a variable, unless it is a struct. */
static LLVMValueRef find_home(LLVMValueRef parameter)
{
	LLVMUseRef use = LLVMGetFirstUse(parameter);

	if (use && LLVMIsAStoreInst(LLVMGetUser(use)) &&
	    LLVMGetOperand(LLVMGetUser(use), 0) == parameter)
		return LLVMGetOperand(LLVMGetUser(use), 1);
	return parameter;
}

/* Typedefs and qualifiers have no size of their own. */
static LLVMValueRef strip_type(LLVMValueRef type)
{
	while (type &&
	       LLVMGetMetadataKind(LLVMValueAsMetadata(type)) == LLVMDIDerivedTypeMetadataKind &&
	       !LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)))
		type = ir_get_metadata_operand(type, TYPE_BASE);
	return type;
}

static void describe_pointee(struct abi_object *object, LLVMValueRef variable)
{
	LLVMValueRef pointer = strip_type(ir_get_metadata_operand(variable, VARIABLE_TYPE));
	LLVMValueRef type = strip_type(ir_get_metadata_operand(pointer, TYPE_BASE));

	if (!type)
		return;
	object->element_size = LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8;
	object->is_struct =
		LLVMGetMetadataKind(LLVMValueAsMetadata(type)) == LLVMDICompositeTypeMetadataKind &&
		!ir_get_metadata_operand(type, TYPE_BASE);
}

static unsigned int get_number_kind(void)
{
	return LLVMGetMDKindID("sim.number", strlen("sim.number"));
}

/* Unlike a note, this outlasts a pass. */
static void set_number(LLVMValueRef instruction, uint32_t number)
{
	LLVMSetMetadata(instruction, get_number_kind(), LLVMMDNode(VALUES(ir_i32(number))));
}

static uint32_t get_number(LLVMValueRef instruction)
{
	LLVMValueRef number =
		ir_get_metadata_operand(LLVMGetMetadata(instruction, get_number_kind()), 0);

	return number ? LLVMConstIntGetZExtValue(number) : 0;
}

static LLVMValueRef load_address(struct ir *ir, uint32_t object, LLVMTypeRef type)
{
	LLVMValueRef group = ir_load_fixed(ir->prologue, ir_pointer_type(), ir->item,
					   offsetof(struct abi_item, group));
	LLVMValueRef pointers = ir_load_fixed(ir->prologue, ir_pointer_type(), group,
					      offsetof(struct abi_group, pointers));
	LLVMValueRef address = ir_load_fixed(ir->prologue, type, pointers, object * sizeof(void *));

	ir_note(ir, address)->object = object;
	set_number(address, object);
	return address;
}

/* The kernel may change a struct that it gets by value, so each work-item has a copy. */
static LLVMValueRef copy_struct(struct ir *ir, uint32_t object, LLVMValueRef parameter,
				LLVMTypeRef type)
{
	LLVMValueRef copy = LLVMBuildAlloca(ir->prologue, type, "");
	LLVMValueRef source = load_address(
		ir, object, LLVMPointerTypeInContext(LLVMGetGlobalContext(), SPACE_CONSTANT));

	ir_go_after(ir, get_prologue_end(ir));
	LLVMBuildMemCpy(ir->builder, copy, 1, source, 1, ir_i64(ir_size_of(ir, type)));
	ir_note(ir, copy)->order = ir_note(ir, parameter)->order;
	return copy;
}

static void bind_parameter(struct ir *ir, LLVMValueRef kernel, unsigned int index,
			   const struct declarations *declarations)
{
	LLVMValueRef parameter = LLVMGetParam(kernel, index), value;
	LLVMTypeRef type = LLVMTypeOf(parameter);
	LLVMAttributeRef by_value =
		LLVMGetEnumAttributeAtIndex(kernel, index + 1, module_get_attribute_kind("byval"));
	struct declaration declaration = find_declaration(ir, declarations, find_home(parameter));
	char *type_name =
		ir_get_metadata_text(get_global_metadata(kernel, "kernel_arg_type"), index);
	char *base_name =
		ir_get_metadata_text(get_global_metadata(kernel, "kernel_arg_base_type"), index);
	struct abi_object object = {.kind = OBJECT_VALUE, .space = SPACE_CONSTANT};
	uint32_t number = ir->tables->n_objects;

	if (strstr(ir_get_metadata_text(get_global_metadata(kernel, "kernel_arg_type_qual"), index),
		   "pipe") ||
	    !strcmp(base_name, "queue_t"))
		job_fail("it takes a pipe or a queue");
	if (by_value) {
		tables_describe_type(ir, &object, LLVMGetTypeAttributeValue(by_value));
		value = copy_struct(ir, number, parameter, LLVMGetTypeAttributeValue(by_value));
	} else if (!strcmp(base_name, "sampler_t")) {
		object.kind = OBJECT_SAMPLER;
		object.size = sizeof(uint32_t);
		value = ir_load_fixed(ir->prologue, LLVMInt32Type(),
				      load_address(ir, number, ir_pointer_type()), 0);
		value = LLVMBuildIntToPtr(ir->prologue, value, type, "");
	} else if (ir_is_pointer(parameter)) {
		object.kind = strchr(base_name, '*') ? OBJECT_POINTER : OBJECT_IMAGE;
		object.space = object.kind == OBJECT_IMAGE ? SPACE_GLOBAL : ir_get_space(parameter);
		if (object.kind == OBJECT_POINTER)
			describe_pointee(&object, declaration.variable);
		value = load_address(ir, number, type);
	} else {
		tables_describe_type(ir, &object, type);
		value = ir_load_fixed(ir->prologue, type,
				      load_address(ir, number, ir_pointer_type()), 0);
	}
	type_name[strcspn(type_name, "*")] = '\0';
	object.type_name = tables_add_string(ir, type_name);
	object.name = tables_add_string(
		ir, ir_get_metadata_text(get_global_metadata(kernel, "kernel_arg_name"), index));
	object.site = tables_add_site_at(ir, declaration.location, (struct abi_site){0});
	tables_add_object(ir, object, NULL);
	LLVMReplaceAllUsesWith(parameter, value);
}

static bool is_aggregate(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
	       LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

/* A scalar gets a value, so that it can still be kept in a register. */
static void mark_unset(struct ir *ir, LLVMValueRef alloca)
{
	LLVMValueRef number = ir_i32(ir_note(ir, alloca)->variable - 1);
	LLVMTypeRef type = LLVMGetAllocatedType(alloca);

	if (is_aggregate(type))
		ir_add_marker(ir, MARKER_DECLARE, LLVMVoidType(), VALUES(number, alloca));
	else if (!text_starts_with(module_get_name(alloca), "cleanup.dest"))
		LLVMBuildStore(ir->builder, ir_add_marker(ir, MARKER_UNSET, type, VALUES(number)),
			       alloca);
}

static LLVMMetadataRef find_use_location(LLVMValueRef value)
{
	for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
		if (LLVMInstructionGetDebugLoc(LLVMGetUser(use)) &&
		    !LLVMIsAIntrinsicInst(LLVMGetUser(use)))
			return LLVMInstructionGetDebugLoc(LLVMGetUser(use));
	return NULL;
}

static void add_variable(struct ir *ir, LLVMValueRef alloca, struct declaration declaration)
{
	LLVMValueRef count = LLVMGetOperand(alloca, 0);
	bool is_result = text_starts_with(module_get_name(alloca), "retval");
	bool has_lifetime = false;

	if (!LLVMIsAConstantInt(count) || LLVMConstIntGetZExtValue(count) != 1)
		job_fail("it has an array whose size is not constant");
	*PUSH(ir->variables, ir->n_variables) = (struct variable){
		.name = declaration.variable
				? ir_get_metadata_text(declaration.variable, VARIABLE_NAME)
			: is_result ? "the function's result"
				    : "a temporary",
		.location = declaration.location ? declaration.location : find_use_location(alloca),
		.type = LLVMGetAllocatedType(alloca),
	};
	ir_note(ir, alloca)->variable = ir->n_variables;
	set_number(alloca, ir->n_variables);
	for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use))
		has_lifetime |=
			text_starts_with(ir_get_callee(LLVMGetUser(use)), "llvm.lifetime.start");
	if (has_lifetime)
		return;
	ir_go_after(ir, ir_note(ir, alloca)->mark ? get_prologue_end(ir) : alloca);
	mark_unset(ir, alloca);
}

static void list_variables(struct ir *ir, const struct declarations *declarations)
{
	LLVMValueRef *list = ir_list(ir), end = get_prologue_end(ir);

	for (LLVMValueRef *each = list; *each != end; each++)
		ir_note(ir, *each)->mark = true;
	FOR_EACH_IN(instruction, list)
	if (LLVMIsAAllocaInst(instruction) && !ir_is_own(instruction))
		add_variable(ir, instruction, find_declaration(ir, declarations, instruction));
	FOR_EACH_IN(call, list)
	{
		if (!text_starts_with(ir_get_callee(call), "llvm.lifetime."))
			continue;
		LLVMValueRef alloca = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);

		if (text_starts_with(ir_get_callee(call), "llvm.lifetime.start") &&
		    ir_note(ir, alloca)->variable) {
			ir_go_before(ir, call);
			mark_unset(ir, alloca);
		}
		ir_replace(call, NULL);
	}
}

void entry_make(struct ir *ir)
{
	LLVMValueRef kernel = LLVMGetNamedFunction(ir->module, ir->options->kernel);
	struct declarations declarations;

	inline_all(ir, kernel);
	move_code(ir, kernel);
	declarations = list_declarations(ir);
	ir->tables->head.n_parameters = LLVMCountParams(kernel);
	for (unsigned int i = 0; i < LLVMCountParams(kernel); i++)
		bind_parameter(ir, kernel, i, &declarations);
	LLVMDeleteFunction(kernel);
	list_variables(ir, &declarations);
}

void entry_promote_variables(struct ir *ir)
{
	/* The pass would drop the scratch memory if nothing had used it yet. */
	LLVMBuildFreeze(ir->prologue, ir->scratch, "");
	module_run_passes(ir->module, "function(mem2reg)", ir->options->machine);
	ir_drop_notes(ir);
	FOR_EACH_IN(instruction, ir_list(ir))
	{
		uint32_t number = get_number(instruction);

		if (number && LLVMIsAAllocaInst(instruction)) {
			ir->variables[number - 1].alloca = instruction;
			number = tables_get_variable_object(ir, &ir->variables[number - 1]);
		}
		if (number)
			ir_note(ir, instruction)->object = number;
		else if (ir_get_marker(instruction) == MARKER_UNSET &&
			 !LLVMGetFirstUse(instruction))
			ir_replace(instruction, NULL);
	}
}

static const char *name_global(LLVMValueRef global)
{
	LLVMValueRef expression = get_global_metadata(global, "dbg");
	const char *name =
		ir_get_metadata_text(ir_get_metadata_operand(expression, 0), VARIABLE_NAME);

	return *name ? name : "a constant";
}

static void add_global(struct ir *ir, LLVMValueRef global)
{
	struct abi_object object = {.kind = OBJECT_VARIABLE, .space = ir_get_space(global)};

	if (LLVMIsDeclaration(global))
		job_fail("its variable %s is declared, but not defined", module_get_name(global));
	if (object.space != SPACE_LOCAL)
		object.space = LLVMIsGlobalConstant(global) ? SPACE_CONSTANT : SPACE_GLOBAL;
	/* Kernels find a variable of the program by its name, which for a static one has the
	 * function's. */
	object.name = tables_add_string(ir, object.space == SPACE_GLOBAL ? module_get_name(global)
									 : name_global(global));
	tables_describe_type(ir, &object, LLVMGlobalGetValueType(global));
	ir_note(ir, global)->shadow = load_address(
		ir, tables_add_object(ir, object, object.space == SPACE_LOCAL ? NULL : global),
		LLVMTypeOf(global));
}

/* @return @p constant, or an instruction that computes it from the runtime's addresses */
static LLVMValueRef expand(struct ir *ir, LLVMValueRef constant)
{
	LLVMValueRef operands[16];
	int count = LLVMIsAConstantExpr(constant) ? LLVMGetNumOperands(constant) : 0;
	bool has_changed = false;
	LLVMOpcode opcode;

	if (LLVMIsAGlobalVariable(constant))
		return ir_note(ir, constant)->shadow;
	if (count > (int)ARRAY_SIZE(operands))
		job_fail("it has an address with too many indexes");
	for (int i = 0; i < count; i++) {
		operands[i] = expand(ir, LLVMGetOperand(constant, i));
		has_changed |= operands[i] != LLVMGetOperand(constant, i);
	}
	if (!has_changed)
		return constant;
	opcode = LLVMGetConstOpcode(constant);
	if (opcode == LLVMGetElementPtr)
		return LLVMBuildGEP2(ir->prologue, LLVMGetGEPSourceElementType(constant),
				     operands[0], operands + 1, count - 1, "");
	if (count == 1)
		return LLVMBuildCast(ir->prologue, opcode, operands[0], LLVMTypeOf(constant), "");
	if (opcode == LLVMICmp)
		return LLVMBuildICmp(ir->prologue, LLVMGetICmpPredicate(constant), operands[0],
				     operands[1], "");
	if (count == 3 && opcode == LLVMSelect)
		return LLVMBuildSelect(ir->prologue, operands[0], operands[1], operands[2], "");
	if (count != 2 || opcode < LLVMAdd || opcode > LLVMXor)
		job_fail("it computes with the address of a variable in an unusual way");
	return LLVMBuildBinOp(ir->prologue, opcode, operands[0], operands[1], "");
}

void entry_bind_globals(struct ir *ir)
{
	for (LLVMValueRef global = LLVMGetFirstGlobal(ir->module); global;
	     global = LLVMGetNextGlobal(global))
		if (!text_starts_with(module_get_name(global), "llvm.") &&
		    strcmp(LLVMGetSection(global) ? LLVMGetSection(global) : "", "llvm.metadata") !=
			    0)
			add_global(ir, global);
	FOR_EACH_IN(instruction, ir_list(ir))
	{
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
			LLVMValueRef operand = LLVMGetOperand(instruction, i), expanded;

			if (!LLVMIsAConstantExpr(operand) && !LLVMIsAGlobalVariable(operand))
				continue;
			/* A phi must have one value for each block, however many edges come from
			 * it. */
			expanded = ir_note(ir, operand)->shadow;
			if (!expanded)
				expanded = ir_note(ir, operand)->shadow = expand(ir, operand);
			if (expanded)
				LLVMSetOperand(instruction, i, expanded);
		}
	}
}
