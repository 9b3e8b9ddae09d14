/* distances.c: how near the two sides of a comparison have come.
 *
 * Invariant: a comparison costs no call and no new block. Its word holds the complement of the least distance, so that
 * 0 means that it has not run. Only a check whose failure ends the program is measured whatever it compares; any other
 * must have a constant, and not end a loop.
 */
#include "emit/emit.h"

static bool is_constant(LLVMValueRef value) { return LLVMIsAConstantInt(value); }

/* A flag, a null result or an error code has no nearer and farther. */
static bool is_threshold(LLVMValueRef value) {
    return is_constant(value) && (uint64_t)LLVMConstIntGetSExtValue(value) + 1 > 2;
}

static bool is_worth_measuring(struct function *function, LLVMValueRef comparison) {
    LLVMValueRef first = LLVMGetOperand(comparison, 0), second = LLVMGetOperand(comparison, 1);
    if (!is_kind(first, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(LLVMTypeOf(first)) - 8 > 56) return false;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(comparison);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    struct loop *loop = shim_loop_of(function->survey.flow, block);
    bool is_check = false, ends_loop = false;
    for (unsigned i = 0; is_branch(branch) && i < LLVMGetNumSuccessors(branch); i++) {
        LLVMBasicBlockRef target = LLVMGetSuccessor(branch, i);
        is_check |= is_dead_end(target);
        ends_loop |= loop && shim_loop_of(function->survey.flow, target) != loop;
    }
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (is_check && ((predicate != LLVMIntEQ && predicate != LLVMIntNE) || !is_constant(second))) return true;
    bool decides = is_conditional_branch(branch) && LLVMGetCondition(branch) == comparison;
    return is_threshold(second) && (is_check || !loop || (decides && !ends_loop));
}

static void measure(struct module *module, LLVMValueRef comparison) {
    LLVMBuilderRef builder = module->builder;
    place_before(module, comparison);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    bool is_signed = predicate < LLVMIntUGT || predicate > LLVMIntULE;
    LLVMValueRef sides[2];
    for (unsigned i = 0; i < 2; i++)
        sides[i] = LLVMBuildIntCast2(builder, LLVMGetOperand(comparison, i), module->size, is_signed, "");
    LLVMValueRef difference = LLVMBuildSub(builder, sides[0], sides[1], "");
    LLVMValueRef sign = LLVMBuildAShr(builder, difference, size_constant(module, 63), "");
    LLVMValueRef distance = LLVMBuildSub(builder, LLVMBuildXor(builder, difference, sign, ""), sign, "");
    LLVMValueRef nearness = LLVMBuildNot(builder, distance, "");

    LLVMValueRef word =
        offset_by(module, module->nearness, size_constant(module, module->comparison_count++ * sizeof(uint64_t)));
    word = convert(module, word, LLVMPointerType(module->size, 0));
    LLVMValueRef before = own(module, LLVMBuildLoad2(builder, module->size, word, ""));
    LLVMValueRef is_nearer = LLVMBuildICmp(builder, LLVMIntUGT, nearness, before, "");
    store_own(module, LLVMBuildSelect(builder, is_nearer, nearness, before, ""), word);
}

void measure_comparisons(struct function *function) {
    FOR_EACH_BLOCK (block, function->survey.ir)
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (LLVMIsAICmpInst(at) && is_worth_measuring(function, at)) measure(function->module, at);
}
