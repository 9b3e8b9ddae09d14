/* ir.h: small questions about LLVM's IR, and its attributes.
 *
 * Invariant: nothing in this folder knows what rf looks for.
 */
#ifndef RF_PASS_IR_H
#define RF_PASS_IR_H

#include "ir/shim.h"
#include "ir/table.h"

#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>

#define FOR_EACH_FUNCTION(f, ir) for (LLVMValueRef f = LLVMGetFirstFunction(ir); f; f = LLVMGetNextFunction(f))
#define FOR_EACH_GLOBAL(g, ir) for (LLVMValueRef g = LLVMGetFirstGlobal(ir); g; g = LLVMGetNextGlobal(g))
#define FOR_EACH_BLOCK(b, f) for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
#define FOR_EACH_INSTRUCTION(i, b) for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))

static inline const char *name_of(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name + (*name == '\1') : ""; /* \1 marks an asm label */
}

static inline LLVMContextRef context_of(LLVMValueRef value) { return LLVMGetTypeContext(LLVMTypeOf(value)); }

static inline bool is_kind(LLVMValueRef value, LLVMTypeKind kind) {
    return value && LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}

static inline bool is_local(LLVMValueRef global) {
    return LLVMGetLinkage(global) == LLVMInternalLinkage || LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

static inline bool is_defined_here(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

static inline bool is_call(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr;
}

/* LLVM 23 has an instruction for each. Either may be given null. */
#if LLVM_VERSION_MAJOR >= 23
static inline bool is_jump(LLVMValueRef value) { return LLVMIsAUncondBrInst(value); }
static inline bool is_conditional_branch(LLVMValueRef value) { return LLVMIsACondBrInst(value); }
#else
static inline bool is_jump(LLVMValueRef value) { return LLVMIsABranchInst(value) && !LLVMIsConditional(value); }
static inline bool is_conditional_branch(LLVMValueRef value) { return LLVMIsABranchInst(value) && !is_jump(value); }
#endif
static inline bool is_branch(LLVMValueRef value) { return is_jump(value) || is_conditional_branch(value); }

static inline LLVMValueRef callee_of(LLVMValueRef call) { return shim_strip_casts(LLVMGetCalledValue(call)); }

static inline bool calls_intrinsic(LLVMValueRef instruction, const char *prefix) {
    return LLVMIsAIntrinsicInst(instruction) && starts_with(name_of(callee_of(instruction)), prefix);
}

static inline LLVMModuleRef module_of(LLVMValueRef instruction) {
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
}

static inline unsigned metadata_kind(LLVMContextRef context, const char *name) {
    return LLVMGetMDKindIDInContext(context, name, strlen(name));
}

/* Metadata that says nothing but by being there. */
static inline void set_mark(LLVMValueRef instruction, unsigned kind) {
    LLVMContextRef context = context_of(instruction);
    LLVMSetMetadata(instruction, kind, LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

static inline LLVMValueRef after_allocas(LLVMValueRef function) {
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
    return first;
}

LLVMValueRef argument_of(LLVMValueRef call, int index); /* NULL unless it is a pointer or an integer */
bool may_list(LLVMValueRef global);
bool is_reachable_from_outside(LLVMValueRef function);

bool mark_module(LLVMModuleRef ir, const char *mark); /* false if it had the mark already */
/* The same value, by way of empty assembly, so that the optimizer knows nothing of it. */
LLVMValueRef build_opaque_copy(LLVMBuilderRef builder, LLVMValueRef value);

bool has_attribute(LLVMValueRef function, const char *name);
LLVMAttributeRef parameter_attribute(LLVMValueRef function, unsigned index, const char *name); /* or NULL */
LLVMTypeRef type_passed_by_value(LLVMValueRef call, unsigned index); /* of an argument in memory; or NULL */
void add_attribute(LLVMValueRef function, const char *name);
void remove_attribute(LLVMValueRef function, const char *name);

#endif
