/* turns.c: tells the runtime, at the head of a loop, whether the function's own variables are as they were a turn ago.
 *
 * Invariant: it runs before any other hook goes in, since those may split the edges that lead to the head.
 */
#include "emit/emit.h"

/* What a value was at the previous turn, or else 0. */
static LLVMValueRef previous(struct function *function, const struct turn *turn, LLVMValueRef value) {
    LLVMBuilderRef builder = function->module->builder;
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(turn->header));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(value), "");
    for (size_t i = 0; i < turn->edge_count; i++) {
        struct edge_to_turn *edge = &function->survey.edges_to_turns.items[turn->first_edge + i];
        LLVMAddIncoming(phi, &(LLVMValueRef){edge->goes_back ? value : LLVMConstNull(LLVMTypeOf(value))}, &edge->from,
                        1);
    }
    return phi;
}

static LLVMValueRef load_local(struct module *module, LLVMValueRef local) {
    unsigned bits = 8 * LLVMStoreSizeOfType(module->layout, LLVMGetAllocatedType(local));
    LLVMTypeRef type = LLVMIntTypeInContext(module->context, bits);
    LLVMValueRef pointer = LLVMBuildPointerCast(module->builder, local, LLVMPointerType(type, 0), "");
    LLVMValueRef load = LLVMBuildLoad2(module->builder, type, pointer, "");
    LLVMSetAlignment(load, 1);
    return own(module, load);
}

void hook_turn(struct function *function, const struct turn *turn, size_t number) {
    struct module *module = function->module;
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef id = word_constant(module, (uint32_t)hash_number(function->key, number));
    for (uint32_t repeats = 0; turn->tests[0] && repeats < 2; repeats++) {
        place_before(module, turn->tests[repeats]);
        CALL_HOOK(module, HOOK_TURN, id, word_constant(module, repeats));
    }
    if (turn->tests[0]) return;
    LLVMValueRef position = shim_first_position(turn->header);
    LLVMValueRef repeats = previous(function, turn, LLVMConstInt(LLVMInt1TypeInContext(module->context), 1, false));
    for (size_t i = 0; i < turn->count; i++) {
        place_before(module, position);
        LLVMValueRef value = turn->carried[i];
        value = LLVMBuildFreeze(builder, LLVMIsAAllocaInst(value) ? load_local(module, value) : value, "");
        LLVMValueRef before = previous(function, turn, value);
        place_before(module, position);
        repeats = LLVMBuildAnd(builder, repeats, LLVMBuildICmp(builder, LLVMIntEQ, value, before, ""), "");
    }
    place_before(module, position);
    CALL_HOOK(module, HOOK_TURN, id, LLVMBuildZExt(builder, repeats, module->word, ""));
}
