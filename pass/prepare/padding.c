/* padding.c: `Base copy = derived;` copies the base's tail padding too, where a member of the derived class may be.
 *
 * Invariant: the same bytes are copied as before. Those of the padding are only hidden from the checks.
 */
#include "ir/ir.h"
#include "prepare/prepare.h"

#include <stdlib.h>

enum { MOST_PADDING = 63 };

/* Clang gives a class whose padding can be reused a second type, without it, for derived classes to contain. Its name
 * has ".base" before the number that tells namesakes apart, and it has the same members but the last. */
static bool is_base_form(LLVMTypeRef base, LLVMTypeRef type) {
    const char *name = LLVMGetStructName(base), *suffix = name ? strstr(name, ".base") : NULL;
    unsigned count = LLVMCountStructElementTypes(base);
    if (!suffix || strncmp(name, LLVMGetStructName(type), suffix - name) != 0) return false;
    char next = LLVMGetStructName(type)[suffix - name];
    if ((next && next != '.') || count + 1 != LLVMCountStructElementTypes(type)) return false;
    for (unsigned i = 0; i < count; i++)
        if (LLVMStructGetTypeAtIndex(base, i) != LLVMStructGetTypeAtIndex(type, i)) return false;
    return true;
}

static LLVMValueRef byte_at(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t offset) {
    LLVMContextRef context = context_of(pointer);
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), pointer, &index, 1, "");
}

/* The loads are volatile so that the optimizer keeps them apart, with their mark. */
static void split_copy(LLVMValueRef copy, uint64_t used, uint64_t size) {
    LLVMContextRef context = context_of(copy);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderBefore(builder, copy);
    for (uint64_t at = used; at < size; at++) {
        LLVMValueRef from = byte_at(builder, LLVMGetOperand(copy, 1), at);
        LLVMValueRef byte = LLVMBuildLoad2(builder, LLVMInt8TypeInContext(context), from, "");
        LLVMSetVolatile(byte, true);
        set_mark(byte, metadata_kind(context, "nosanitize"));
        LLVMBuildStore(builder, byte, byte_at(builder, LLVMGetOperand(copy, 0), at));
    }
    LLVMSetOperand(copy, 2, LLVMConstInt(LLVMTypeOf(LLVMGetOperand(copy, 2)), used, false));
    shim_forget_facts(copy);
    LLVMDisposeBuilder(builder);
}

static void hide_padding(LLVMTargetDataRef layout, LLVMValueRef copy, LLVMTypeRef *types, size_t count) {
    LLVMValueRef length = LLVMGetOperand(copy, 2), from = LLVMGetOperand(copy, 1);
    LLVMTypeRef type = shim_type_at(LLVMGetOperand(copy, 0));
    if (!type || LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMGetStructName(type)) return;
    if (!LLVMIsPackedStruct(type) || !LLVMIsAConstantInt(length) || shim_type_at(from) == type) return;
    uint64_t size = LLVMABISizeOfType(layout, type);
    for (size_t i = 0; i < count && size == LLVMConstIntGetZExtValue(length); i++) {
        if (!is_base_form(types[i], type)) continue;
        uint64_t used = LLVMABISizeOfType(layout, types[i]);
        if (used < size && size - used <= MOST_PADDING) split_copy(copy, used, size);
        return;
    }
}

/* Only for classes that this module derives from, since other copies are better left to the optimizer. */
void hide_reused_padding(LLVMModuleRef ir) {
    size_t count = 0;
    LLVMTypeRef *types = NULL;
    FOR_EACH_FUNCTION (function, ir) {
        if (!starts_with(name_of(function), "llvm.memcpy.p0")) continue;
        if (!types) types = shim_struct_types(ir, &count);
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
            hide_padding(LLVMGetModuleDataLayout(ir), LLVMGetUser(use), types, count);
    }
    free(types);
}
