/* speculation.c: keeps the optimizer from reading what the source does not, which would look like a race.
 *
 * Most of LLVM leaves loads alone in a function that has sanitize_thread. This file deals with the rest, since a load
 * that has been invented cannot be told from a real one once other passes have been over it.
 */
#include "ir/ir.h"
#include "prepare/prepare.h"

/* These read the gaps between elements, lanes that are off, or ahead of the test that guards a load. */
#define SKIPPED_PASSES                                                                                                 \
    "LoopVectorizePass SLPVectorizerPass VectorCombinePass LoopIdiomVectorizePass ArgumentPromotionPass "              \
    "MergeICmpsPass ExpandMemCmpPass"
#define HELD "rf.held"
#define ZERO "rf.zero"

void restrain_optimizer(void) {
    shim_set_option("disable-licm-promotion", "true");   /* reads ahead of a loop what it may never touch */
    shim_set_option("enable-load-in-loop-pre", "false"); /* reads for a next trip that may never come */
}

bool may_run_pass(const char *name) { return !is_any(name, SKIPPED_PASSES); }

static void hide_pointer(LLVMValueRef call) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context_of(call));
    LLVMPositionBuilderBefore(builder, call);
    LLVMSetOperand(call, 0, build_opaque_copy(builder, LLVMGetOperand(call, 0)));
    LLVMDisposeBuilder(builder);
}

/* Where the bytes are known to exist, a comparison with a literal would become one load, past the end of a shorter
 * string; and a masked load would become a whole one. */
void keep_reads_narrow(LLVMValueRef callee) {
    if (is_any(name_of(callee), "strcmp strncmp")) add_attribute(callee, "nobuiltin");
    if (!starts_with_any(name_of(callee), "llvm.masked.load. llvm.x86.avx.maskload. llvm.x86.avx2.maskload.")) return;
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use)) hide_pointer(LLVMGetUser(use));
}

static bool is_constant(LLVMValueRef pointer) {
    LLVMValueRef object = shim_underlying_object(pointer);
    return LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object);
}

static bool is_choice(LLVMValueRef pointer) {
    LLVMValueRef choice = shim_underlying_object(pointer);
    return LLVMIsASelectInst(choice) &&
           !(is_constant(LLVMGetOperand(choice, 1)) && is_constant(LLVMGetOperand(choice, 2)));
}

/* A small copy would become a load. */
static LLVMValueRef source_of(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction)) return LLVMGetVolatile(instruction) ? NULL : LLVMGetOperand(instruction, 0);
    bool copies = LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction);
    return copies && LLVMIsNull(LLVMGetOperand(instruction, 3)) ? LLVMGetOperand(instruction, 1) : NULL;
}

/* InstCombine turns `*(c ? p : q)` into a choice between two loads, unless the load is volatile while it runs. */
static void hold(LLVMValueRef instruction, unsigned kind, bool held) {
    LLVMContextRef context = context_of(instruction);
    if (LLVMIsALoadInst(instruction))
        LLVMSetVolatile(instruction, held);
    else
        LLVMSetOperand(instruction, 3, LLVMConstInt(LLVMInt1TypeInContext(context), held, false));
    if (held)
        set_mark(instruction, kind);
    else
        LLVMSetMetadata(instruction, kind, NULL);
}

static LLVMValueRef zero_like(LLVMValueRef load) {
    LLVMValueRef zero = LLVMAddGlobal(module_of(load), LLVMTypeOf(load), ZERO);
    LLVMSetInitializer(zero, LLVMConstNull(LLVMTypeOf(load)));
    LLVMSetLinkage(zero, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(zero, true);
    LLVMSetUnnamedAddress(zero, LLVMGlobalUnnamedAddr);
    LLVMSetAlignment(zero, LLVMGetAlignment(load));
    return zero;
}

/* The block to which the load's must lead for the phi to take its value, or NULL. */
static LLVMBasicBlockRef destination(LLVMValueRef load, LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingValue(phi, i) == load && LLVMGetIncomingBlock(phi, i) != LLVMGetInstructionParent(load))
            return NULL;
    return LLVMGetInstructionParent(phi);
}

/* Whether a conditional branch or a switch goes to the block. */
static LLVMValueRef build_goes_to(LLVMBuilderRef builder, LLVMValueRef branch, LLVMBasicBlockRef block) {
    LLVMTypeRef bit = LLVMInt1TypeInContext(context_of(branch));
    LLVMValueRef tested = LLVMGetOperand(branch, 0);
    LLVMValueRef goes = LLVMConstInt(bit, LLVMGetSuccessor(branch, 0) == block, false);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++) {
        if ((LLVMGetSuccessor(branch, i) == block) == (LLVMGetSuccessor(branch, 0) == block)) continue;
        LLVMValueRef value = LLVMIsASwitchInst(branch) ? shim_case_value(branch, i) : LLVMConstNull(bit);
        goes = LLVMBuildXor(builder, goes, LLVMBuildICmp(builder, LLVMIntEQ, tested, value, ""), "");
    }
    return goes;
}

static bool is_confined(LLVMValueRef pointer) {
    if (!LLVMIsASelectInst(pointer)) return is_constant(pointer);
    return starts_with(name_of(LLVMGetOperand(pointer, 1)), ZERO) ||
           starts_with(name_of(LLVMGetOperand(pointer, 2)), ZERO);
}

/* SROA does the same where one of the two is a local, and puts the load just before the select, branch or switch that
 * decides whether its value is wanted. Such a load is made to read a constant when it is not. */
static void confine(LLVMValueRef load) {
    LLVMUseRef first = LLVMGetFirstUse(load);
    if (!first || LLVMGetVolatile(load)) return;
    LLVMValueRef user = LLVMGetUser(first), pointer = LLVMGetOperand(load, 0), decider = load;
    for (LLVMUseRef use = LLVMGetNextUse(first); use; use = LLVMGetNextUse(use))
        if (LLVMGetUser(use) != user || !LLVMIsAPHINode(user)) return;
    while (LLVMIsALoadInst(decider)) decider = LLVMGetNextInstruction(decider);
    bool selects = decider == user && LLVMIsASelectInst(user);
    bool branches = LLVMIsASwitchInst(decider) || is_conditional_branch(decider);
    LLVMBasicBlockRef block = branches && LLVMIsAPHINode(user) ? destination(load, user) : NULL;
    if ((!selects && !block) || is_confined(pointer) || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer))) return;

    LLVMValueRef tested = LLVMGetOperand(decider, 0);
    if (!is_kind(tested, LLVMIntegerTypeKind)) return;
    for (LLVMValueRef between = load; between != decider; between = LLVMGetNextInstruction(between))
        if (between == tested) return;

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context_of(load));
    LLVMPositionBuilderBefore(builder, load);
    LLVMValueRef wanted = block                             ? build_goes_to(builder, decider, block)
                          : LLVMGetOperand(user, 1) == load ? tested
                                                            : LLVMBuildNot(builder, tested, "");
    LLVMSetOperand(load, 0, LLVMBuildSelect(builder, wanted, pointer, zero_like(load), ""));
    shim_forget_facts(load); /* such as that it is not null */
    LLVMDisposeBuilder(builder);
}

void before_pass(const char *name, LLVMValueRef function) {
    if (!is_any(name, "InstCombinePass") || !has_attribute(function, "sanitize_thread")) return;
    unsigned kind = metadata_kind(context_of(function), HELD);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            LLVMValueRef source = source_of(instruction);
            if (source && is_choice(source)) hold(instruction, kind, true);
        }
    }
}

void after_pass(const char *name, LLVMValueRef function) {
    bool split = is_any(name, "SROAPass");
    if ((!split && !is_any(name, "InstCombinePass")) || !has_attribute(function, "sanitize_thread")) return;
    unsigned kind = metadata_kind(context_of(function), HELD);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (LLVMGetMetadata(instruction, kind)) hold(instruction, kind, false);
            if (split && LLVMIsALoadInst(instruction)) confine(instruction);
        }
    }
}
