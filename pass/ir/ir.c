/* ir.c: implements ir.h. */
#include "ir/ir.h"

#include <llvm-c/Comdat.h>

/* A program may declare a function of libc's name with other parameters, so every argument is checked. */
LLVMValueRef argument_of(LLVMValueRef call, int index) {
    if (index < 0 || index >= (int)LLVMGetNumArgOperands(call)) return NULL;
    LLVMValueRef value = LLVMGetOperand(call, index);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    bool pointer = kind == LLVMPointerTypeKind && !LLVMGetPointerAddressSpace(LLVMTypeOf(value));
    return pointer || kind == LLVMIntegerTypeKind ? value : NULL;
}

/* The linker may discard a local symbol of a group, and then nothing outside the group may refer to it. */
bool may_list(LLVMValueRef global) {
    return is_defined_here(global) && !(is_local(global) && LLVMGetComdat(global)) &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == 0;
}

bool is_reachable_from_outside(LLVMValueRef function) {
    if (!is_local(function)) return true;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_call(user) || LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) != use) return true;
    }
    return false;
}

bool mark_module(LLVMModuleRef ir, const char *mark) {
    if (LLVMGetNamedMetadata(ir, mark, strlen(mark))) return false;
    LLVMGetOrInsertNamedMetadata(ir, mark, strlen(mark));
    return true;
}

LLVMValueRef build_opaque_copy(LLVMBuilderRef builder, LLVMValueRef value) {
    static char text[] = "", constraints[] = "=r,0";
    LLVMTypeRef type = LLVMTypeOf(value), signature = LLVMFunctionType(type, &type, 1, false);
    LLVMValueRef identity =
        LLVMGetInlineAsm(signature, text, 0, constraints, strlen(constraints), 0, 0, LLVMInlineAsmDialectATT, 0);
    return LLVMBuildCall2(builder, signature, identity, &value, 1, "");
}

/* A name that this LLVM does not know as a built-in attribute is taken as a string attribute. */
static unsigned attribute_kind(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

bool has_attribute(LLVMValueRef function, const char *name) {
    unsigned kind = attribute_kind(name);
    if (kind) return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
}

LLVMAttributeRef parameter_attribute(LLVMValueRef function, unsigned index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, 1 + index, attribute_kind(name));
}

LLVMTypeRef type_passed_by_value(LLVMValueRef call, unsigned index) {
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, 1 + index, attribute_kind("byval"));
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

void add_attribute(LLVMValueRef function, const char *name) {
    LLVMContextRef context = context_of(function);
    unsigned kind = attribute_kind(name);
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            kind ? LLVMCreateEnumAttribute(context, kind, 0)
                                 : LLVMCreateStringAttribute(context, name, strlen(name), "", 0));
}

void remove_attribute(LLVMValueRef function, const char *name) {
    unsigned kind = attribute_kind(name);
    if (kind) LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
}
