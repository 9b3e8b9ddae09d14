/* fingerprint.c: the module's id, by which a saved schedule knows that the code has changed.
 *
 * Invariant: it covers instructions, their operands and the initial values of numbers. It leaves out what moves when
 * a comment is added or the folder changes: debug information, the text of strings, and __LINE__ beside __FILE__.
 * Stored schedules hold it, so it must not change with rf's own version either.
 */
#include "analysis/analysis.h"

static uint64_t hash_name(uint64_t hash, LLVMValueRef global) {
    return hash_text(hash, name_of(global), strlen(name_of(global)));
}

static bool is_file_name(LLVMValueRef value) {
    if (!LLVMIsAConstant(value)) return false;
    LLVMValueRef global = shim_strip_casts(value);
    if (!LLVMIsAGlobalVariable(global) || LLVMIsDeclaration(global)) return false;
    LLVMValueRef text = LLVMGetInitializer(global);
    if (!LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text)) return false;
    size_t length;
    const char *name = LLVMGetAsString(text, &length), *dot = memrchr(name, '.', length);
    return dot && !name[length - 1] && is_any(dot + 1, "c cc cpp cxx C h hh hpp hxx ipp tcc inc inl");
}

static uint64_t hash_constant(uint64_t hash, LLVMValueRef value) {
    hash = hash_number(hash, LLVMGetValueKind(value));
    if (LLVMIsAGlobalValue(value)) return LLVMGetLinkage(value) == LLVMPrivateLinkage ? hash : hash_name(hash, value);
    if (LLVMIsAConstantInt(value) && is_kind(value, LLVMIntegerTypeKind))
        return LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64 ? hash : hash_number(hash, LLVMConstIntGetZExtValue(value));
    if (LLVMIsAConstantFP(value)) {
        LLVMBool inexact;
        double number = LLVMConstRealGetDouble(value, &inexact);
        return hash_text(hash, (const char *)&number, sizeof number);
    }
    if (LLVMIsAConstantDataSequential(value) && !LLVMIsConstantString(value)) {
        size_t length;
        const char *bytes = shim_constant_bytes(value, &length);
        return hash_text(hash, bytes, length);
    }
    if (!LLVMIsAConstantExpr(value) && !LLVMIsAConstantStruct(value) && !LLVMIsAConstantArray(value)) return hash;
    bool after_file = false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef part = LLVMGetOperand(value, i);
        if (!after_file || !LLVMIsAConstantInt(part)) hash = hash_constant(hash, part);
        after_file = after_file || is_file_name(part);
    }
    return hash;
}

/* Numbers the function's arguments, blocks and instructions in the order in which they are first met. */
static uint64_t hash_local(uint64_t hash, struct map *locals, LLVMValueRef value) {
    uint32_t *number = map_at(locals, (uintptr_t)value);
    if (!*number) *number = locals->count;
    return hash_number(hash, *number);
}

static uint64_t hash_instruction(uint64_t hash, struct map *locals, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned width = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0, detail = 0;
    switch (opcode) {
    case LLVMICmp: detail = LLVMGetICmpPredicate(instruction); break;
    case LLVMFCmp: detail = LLVMGetFCmpPredicate(instruction); break;
    case LLVMLoad:
    case LLVMStore: detail = LLVMGetOrdering(instruction); break;
    case LLVMAtomicRMW: detail = LLVMGetOrdering(instruction) | LLVMGetAtomicRMWBinOp(instruction) << 4; break;
    case LLVMFence: detail = shim_fence_ordering(instruction); break;
    case LLVMAtomicCmpXchg:
        detail = LLVMGetCmpXchgSuccessOrdering(instruction) | LLVMGetCmpXchgFailureOrdering(instruction) << 4 |
                 LLVMGetWeak(instruction) << 8;
        break;
    default: break;
    }
    hash = hash_number(hash_local(hash, locals, instruction), opcode | detail << 8 | (uint64_t)width << 32);

    bool call = is_call(instruction), after_file = false;
    for (int i = 0, count = LLVMGetNumOperands(instruction); i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (after_file && LLVMIsAConstantInt(operand)) continue;
        after_file = after_file || (call && is_file_name(operand));
        hash = LLVMIsAConstant(operand) ? hash_constant(hash, operand) : hash_local(hash, locals, operand);
    }
    return hash;
}

static uint64_t hash_function(LLVMValueRef function) {
    uint64_t hash = hash_name(0, function);
    struct map locals = {0};
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter))
        hash = hash_local(hash, &locals, parameter);
    FOR_EACH_BLOCK (block, function) {
        hash = hash_local(hash, &locals, LLVMBasicBlockAsValue(block));
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!LLVMIsADbgInfoIntrinsic(instruction)) hash = hash_instruction(hash, &locals, instruction);
    }
    map_clear(&locals);
    return hash;
}

uint64_t fingerprint(LLVMModuleRef ir) {
    uint64_t sum = 0; /* so that the order of definitions does not count */
    FOR_EACH_FUNCTION (function, ir)
        if (!LLVMIsDeclaration(function)) sum += hash_function(function);
    FOR_EACH_GLOBAL (global, ir)
        if (is_defined_here(global) && LLVMGetLinkage(global) != LLVMPrivateLinkage &&
            !starts_with(name_of(global), "llvm."))
            sum += hash_constant(hash_name(0, global), LLVMGetInitializer(global));
    return hash_number(sum, 0);
}
