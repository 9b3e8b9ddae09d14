/* atomics.c: atomic instructions, the library calls that stand for them, and fences.
 *
 * Invariant: between __rf_atomic_begin and __rf_atomic_end runs the original operation and nothing else.
 */
#include "emit/emit.h"

struct atomic {
    enum rf_atomic_kind kind;
    LLVMValueRef address, size, expected, order, failure_order;
};

static LLVMValueRef order_constant(struct module *module, LLVMAtomicOrdering ordering) {
    switch (ordering) {
    case LLVMAtomicOrderingAcquire: return word_constant(module, RF_ACQUIRE);
    case LLVMAtomicOrderingRelease: return word_constant(module, RF_RELEASE);
    case LLVMAtomicOrderingAcquireRelease: return word_constant(module, RF_ACQ_REL);
    case LLVMAtomicOrderingSequentiallyConsistent: return word_constant(module, RF_SEQ_CST);
    default: return word_constant(module, RF_RELAXED);
    }
}

/* Puts `count` consecutive operands in memory, from the second on: a wide argument may come in halves. */
static LLVMValueRef spill_expected(struct function *function, LLVMValueRef instruction, unsigned count) {
    struct module *module = function->module;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 1));
    place_before(module, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function->survey.ir)));
    LLVMValueRef slot = LLVMBuildAlloca(module->builder, LLVMArrayType(type, count), "");
    place_before(module, instruction);
    for (unsigned i = 0; i < count; i++)
        store_own(module, LLVMGetOperand(instruction, 1 + i),
                  offset_by(module, slot, size_constant(module, i * LLVMABISizeOfType(module->layout, type))));
    return slot;
}

static struct atomic describe_instruction(struct function *function, LLVMValueRef instruction) {
    struct module *module = function->module;
    struct atomic atomic = {.address = LLVMGetOperand(instruction, 0)};
    LLVMValueRef value = instruction;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad: atomic.kind = RF_ATOMIC_LOAD; break;
    case LLVMAtomicRMW: atomic.kind = RF_ATOMIC_RMW; break;
    case LLVMStore:
        atomic.kind = RF_ATOMIC_STORE;
        atomic.address = LLVMGetOperand(instruction, 1);
        value = LLVMGetOperand(instruction, 0);
        break;
    default:
        atomic.kind = LLVMGetWeak(instruction) ? RF_ATOMIC_WEAK_CAS : RF_ATOMIC_CAS;
        atomic.expected = spill_expected(function, instruction, 1);
        atomic.order = order_constant(module, LLVMGetCmpXchgSuccessOrdering(instruction));
        atomic.failure_order = order_constant(module, LLVMGetCmpXchgFailureOrdering(instruction));
        value = LLVMGetOperand(instruction, 1);
    }
    if (!atomic.order) atomic.order = order_constant(module, LLVMGetOrdering(instruction));
    atomic.size = size_constant(module, LLVMStoreSizeOfType(module->layout, LLVMTypeOf(value)));
    return atomic;
}

/* libatomic takes and gives values by address: a result last, but an expected value first. */
static void guess_at_values(struct function *function, LLVMValueRef instruction, struct atomic_call call) {
    int first = call.size ? 1 : 2;
    for (int i = first; i < first + (call.size ? call.kind == RF_ATOMIC_CAS : 2); i++) {
        bool writes = call.kind == RF_ATOMIC_RMW ? i > first : call.kind != RF_ATOMIC_STORE && i == first;
        LLVMValueRef size = LLVMGetOperand(instruction, 0);
        unsigned bytes = call.size ? call.size : LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 0;
        hook_guess(function, instruction,
                   &(struct buffer){.argument = i, .write = writes, .extent = GUESSED, .size = bytes});
    }
}

static struct atomic describe_call(struct function *function, LLVMValueRef instruction) {
    struct module *module = function->module;
    struct atomic_call call = {0};
    parse_atomic_call(name_of(callee_of(instruction)), &call);
    unsigned count = LLVMGetNumArgOperands(instruction), address = !call.size;
    bool cas = call.kind == RF_ATOMIC_CAS;
    struct atomic atomic = {.kind = call.kind, .address = LLVMGetOperand(instruction, address)};
    atomic.size = call.size ? size_constant(module, call.size) : LLVMGetOperand(instruction, 0);
    if (call.ordered) {
        guess_at_values(function, instruction, call);
        atomic.order = LLVMGetOperand(instruction, count - 1 - cas);
        if (cas) atomic.failure_order = LLVMGetOperand(instruction, count - 1);
        if (cas) atomic.expected = LLVMGetOperand(instruction, address + 1);
    } else {
        atomic.order = word_constant(module, call.kind == RF_ATOMIC_STORE ? RF_RELEASE : RF_SEQ_CST);
        if (cas) atomic.failure_order = atomic.order;
        if (cas) atomic.expected = spill_expected(function, instruction, (count - 1) / 2);
    }
    return atomic;
}

/* RF_ATOMIC_HOW, for orders that may be known only at run time and may carry hints in their high bits. */
static LLVMValueRef add_order(struct module *module, LLVMValueRef how, LLVMValueRef order, unsigned shift) {
    LLVMBuilderRef builder = module->builder;
    if (!order) return how;
    order = LLVMBuildAnd(builder, convert(module, order, module->word), word_constant(module, 7), "");
    return LLVMBuildOr(builder, how, LLVMBuildShl(builder, order, word_constant(module, shift), ""), "");
}

/* The runtime makes the instruction fail by changing memory, and the code must not see that value. */
static void fail_spuriously(struct module *module, LLVMValueRef cas, LLVMValueRef spurious) {
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef unknown = LLVMGetUndef(LLVMTypeOf(cas));
    LLVMValueRef result = LLVMBuildFreeze(builder, unknown, "");
    LLVMReplaceAllUsesWith(cas, result);
    place_before(module, result);
    LLVMValueRef seen = LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, spurious, ""), LLVMGetOperand(cas, 1),
                                        LLVMBuildExtractValue(builder, cas, 0, ""), "");
    LLVMReplaceAllUsesWith(result, LLVMBuildInsertValue(builder, cas, seen, 0, ""));
    LLVMInstructionEraseFromParent(result);
    LLVMSetWeak(cas, false); /* a failure that the runtime did not choose would not replay */
}

/* The compiler wrote that load, and chose its order. */
static bool is_guard_of_static(LLVMValueRef address) {
    LLVMValueRef object = shim_underlying_object(address);
    return LLVMIsAGlobalVariable(object) && starts_with(name_of(object), "_ZGV");
}

void hook_atomic(struct function *function, LLVMValueRef instruction) {
    struct module *module = function->module;
    struct atomic atomic =
        is_call(instruction) ? describe_call(function, instruction) : describe_instruction(function, instruction);
    place_before(module, instruction);
    LLVMValueRef how = add_order(module, word_constant(module, atomic.kind), atomic.order, 8);
    how = add_order(module, how, atomic.failure_order, 16);
    LLVMValueRef expected = atomic.expected ? atomic.expected : LLVMConstNull(module->pointer);
    LLVMValueRef site = is_guard_of_static(atomic.address) ? access_site(function, instruction)
                                                           : atomic_site(function, instruction, atomic.kind);
    LLVMValueRef spurious = CALL_HOOK(module, HOOK_ATOMIC_BEGIN, atomic.address, atomic.size, expected, how, site);
    place_after(module, instruction);
    call_hook(module, HOOK_ATOMIC_END, NULL);
    if (atomic.kind == RF_ATOMIC_WEAK_CAS) fail_spuriously(module, instruction, spurious);
}

void hook_fence(struct function *function, LLVMValueRef instruction) {
    struct module *module = function->module;
    LLVMValueRef order = is_call(instruction) ? word_constant(module, RF_SEQ_CST)
                                              : order_constant(module, shim_fence_ordering(instruction));
    place_before(module, instruction);
    CALL_HOOK(module, HOOK_FENCE, order, atomic_site(function, instruction, RF_ATOMIC_FENCE));
}
