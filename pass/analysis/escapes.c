/* escapes.c: which memory another thread could write.
 *
 * Invariant: all of it is taken as shared but constants, the counters of other instrumentation, and local variables
 * whose address stays in the function.
 */
#include "analysis/analysis.h"

static bool is_counter(LLVMValueRef object) {
    return LLVMIsAGlobalVariable(object) && starts_with_any(name_of(object), "__llvm_ __profc_ __profbm_ __sancov_");
}

bool is_instrumentation_data(LLVMValueRef pointer) { return is_counter(shim_underlying_object(pointer)); }

bool escapes(struct survey *survey, LLVMValueRef alloca) {
    uint32_t *verdict = map_at(&survey->escapes, (uintptr_t)alloca);
    if (!*verdict) *verdict = 1 + shim_may_be_captured(alloca);
    return *verdict == 2;
}

/* Where pointers have types, as in LLVM 14, a cast comes first. */
bool only_marks_lifetime(LLVMValueRef user) {
    if (!LLVMIsABitCastInst(user)) return calls_intrinsic(user, "llvm.lifetime.");
    for (LLVMUseRef use = LLVMGetFirstUse(user); use; use = LLVMGetNextUse(use))
        if (!only_marks_lifetime(LLVMGetUser(use))) return false;
    return true;
}

/* LLVM takes a volatile access for an escape. */
bool is_only_loaded_and_stored(LLVMValueRef alloca) {
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) == alloca
                                   : !LLVMIsALoadInst(user) && !only_marks_lifetime(user))
            return false;
    }
    return true;
}

bool is_shared(struct survey *survey, LLVMValueRef pointer, bool write) {
    LLVMValueRef object = shim_underlying_object(pointer);
    if (LLVMIsAGlobalVariable(object)) return !LLVMIsGlobalConstant(object) && !is_counter(object);
    if (LLVMIsALoadInst(object)) return write || !shim_is_vtable_access(object); /* a slot of a virtual table */
    return !LLVMIsAAllocaInst(object) || escapes(survey, object);
}
