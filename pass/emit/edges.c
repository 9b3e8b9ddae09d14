/* edges.c: flags that show which ways the code has taken.
 *
 * Invariant: a branch costs one store, to one of two flags, and no new block. Branches that tell nothing have none:
 * the end of a loop's trip, and a check whose failure ends the program.
 */
#include "emit/emit.h"

/* 0 or 1, even of a bool that holds neither, as one that was never set may. The optimizer trusts it to, and would drop
 * a mask that it could see through. */
static LLVMValueRef index_of(struct function *function, LLVMValueRef choice) {
    struct module *module = function->module;
    LLVMValueRef index = convert(module, choice, module->size);
    if (!function->optimized) return index;
    return LLVMBuildAnd(module->builder, build_opaque_copy(module->builder, index), size_constant(module, 1), "");
}

static void set_flag(struct function *function, LLVMValueRef before, LLVMValueRef choice) {
    struct module *module = function->module;
    place_before(module, before);
    LLVMValueRef flag = offset_by(module, module->edges, size_constant(module, module->edge_count));
    if (choice) flag = offset_by(module, flag, index_of(function, choice));
    store_own(module, LLVMConstInt(module->byte, 1, false), flag);
    module->edge_count += choice ? 2 : 1;
}

bool is_dead_end(LLVMBasicBlockRef block) { return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)); }

static bool is_telling(struct function *function, LLVMValueRef branch) {
    if (!is_conditional_branch(branch)) return false;
    struct loop *loop = shim_loop_of(function->survey.flow, LLVMGetInstructionParent(branch));
    for (unsigned i = 0; i < 2; i++) {
        LLVMBasicBlockRef target = LLVMGetSuccessor(branch, i);
        if (is_dead_end(target)) return false;
        if (loop && target == shim_loop_header(loop) &&
            shim_loop_of(function->survey.flow, LLVMGetSuccessor(branch, !i)) != loop)
            return false;
    }
    return true;
}

void flag_edges(struct function *function) {
    struct map flagged = {0};
    FOR_EACH_BLOCK (block, function->survey.ir) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (is_telling(function, last)) {
            set_flag(function, last, LLVMGetCondition(last));
        } else if (LLVMIsASwitchInst(last) || LLVMIsAIndirectBrInst(last)) {
            for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
                LLVMBasicBlockRef target = LLVMGetSuccessor(last, i);
                if (!is_dead_end(target) && !(*map_at(&flagged, (uintptr_t)target))++)
                    set_flag(function, shim_first_position(target), NULL);
            }
        } else if (block == LLVMGetEntryBasicBlock(function->survey.ir) &&
                   is_reachable_from_outside(function->survey.ir)) {
            set_flag(function, after_allocas(function->survey.ir),
                     NULL); /* no branch shows where an indirect call went */
        }
    }
    map_clear(&flagged);
}
