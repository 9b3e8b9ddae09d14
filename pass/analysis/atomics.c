/* atomics.c: tells atomic instructions, and the library calls that stand for them, from the rest. */
#include "analysis/analysis.h"

#include <stdlib.h>

bool is_atomic_instruction(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMStore: return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return true;
    default: return false;
    }
}

bool parse_atomic_call(const char *name, struct atomic_call *call) {
    call->ordered = starts_with(name, "__atomic_");
    if (!call->ordered && !starts_with(name, "__sync_")) return false;
    const char *operation = strchr(name + 2, '_') + 1, *suffix = strrchr(name, '_') + 1;
    call->size = is_any(suffix, "1 2 4 8 16") ? strtoul(suffix, NULL, 10) : 0;
    if (!call->size && !(call->ordered && is_any(operation, "load store exchange compare_exchange"))) return false;
    call->kind = starts_with(operation, "load")                     ? RF_ATOMIC_LOAD
                 : starts_with_any(operation, "store lock_release") ? RF_ATOMIC_STORE
                 : strstr(operation, "compare_")                    ? RF_ATOMIC_CAS
                                                                    : RF_ATOMIC_RMW;
    return true;
}

bool is_atomic_call(const char *name, unsigned arguments) {
    struct atomic_call call;
    if (!parse_atomic_call(name, &call)) return false;
    return arguments >= (call.kind == RF_ATOMIC_CAS ? 3U : 1U) + call.ordered + !call.size;
}
