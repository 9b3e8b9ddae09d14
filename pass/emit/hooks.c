/* hooks.c: builds calls to the runtime, and the few instructions around them.
 *
 * Invariant: a module that may be loaded without a runtime calls no hook directly. It refers to each weakly, through
 * a hidden thunk that does nothing when the hook is absent. Any other module's references pull the runtime in.
 */
#include "emit/emit.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

enum { MOST_PARAMETERS = 5 };

#define HOOK_ROW(constant, name, signature) {"__rf_" #name, "__rf_thunk_" #name, signature},
static const struct {
    const char *name, *thunk, *signature;
} hooks[] = {HOOKS(HOOK_ROW)};

static LLVMTypeRef type_of_letter(struct module *module, char letter) {
    switch (letter) {
    case 'p': return module->pointer;
    case 'w': return module->word;
    case 'z': return module->size;
    default: return LLVMVoidTypeInContext(module->context);
    }
}

static LLVMTypeRef type_of_hook(struct module *module, enum hook hook) {
    const char *signature = hooks[hook].signature;
    LLVMTypeRef parameters[MOST_PARAMETERS];
    unsigned count = 0;
    for (; signature[count + 1]; count++) parameters[count] = type_of_letter(module, signature[count + 1]);
    return LLVMFunctionType(type_of_letter(module, signature[0]), parameters, count, false);
}

LLVMValueRef add_helper(struct module *module, const char *name, LLVMTypeRef type) {
    LLVMValueRef helper = LLVMAddFunction(module->ir, name, type);
    LLVMSetLinkage(helper, LLVMInternalLinkage);
    add_attribute(helper, "nounwind");
    add_attribute(helper, "nosanitize_coverage");
    add_attribute(helper, "disable_sanitizer_instrumentation");
    return helper;
}

void share_within_binary(struct module *module, LLVMValueRef global) {
    LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    LLVMSetComdat(global, LLVMGetOrInsertComdat(module->ir, name_of(global)));
}

/* Callers store through a frame, so there must be one. */
static LLVMValueRef idle_frame(struct module *module) {
    LLVMValueRef slot = LLVMAddGlobal(module->ir, module->word, "__rf_idle_frame");
    LLVMSetInitializer(slot, word_constant(module, 0));
    share_within_binary(module, slot);
    return LLVMConstPointerCast(slot, module->pointer);
}

static LLVMValueRef add_thunk(struct module *module, enum hook hook, LLVMValueRef target, LLVMTypeRef type) {
    LLVMValueRef thunk = add_helper(module, hooks[hook].thunk, type);
    share_within_binary(module, thunk);
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(module->context, thunk, "");
    LLVMBasicBlockRef present = LLVMAppendBasicBlockInContext(module->context, thunk, "");
    LLVMBasicBlockRef absent = LLVMAppendBasicBlockInContext(module->context, thunk, "");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(module->context);
    char result = hooks[hook].signature[0];

    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, target, ""), present, absent);

    LLVMPositionBuilderAtEnd(builder, present);
    LLVMValueRef arguments[MOST_PARAMETERS];
    LLVMGetParams(thunk, arguments);
    LLVMValueRef call = LLVMBuildCall2(builder, type, target, arguments, LLVMCountParams(thunk), "");
    shim_set_musttail(call);
    LLVMBuildRet(builder, result == 'v' ? NULL : call);

    LLVMPositionBuilderAtEnd(builder, absent);
    LLVMBuildRet(builder, result == 'v' ? NULL : result == 'p' ? idle_frame(module) : word_constant(module, 0));
    LLVMDisposeBuilder(builder);
    return thunk;
}

static LLVMValueRef declare(struct module *module, enum hook hook, LLVMTypeRef type) {
    LLVMValueRef target = LLVMGetNamedFunction(module->ir, hooks[hook].name);
    if (!target) {
        target = LLVMAddFunction(module->ir, hooks[hook].name, type);
        add_attribute(target, "nounwind");
        if (module->weak) {
            LLVMSetLinkage(target, LLVMExternalWeakLinkage);
            add_attribute(target, "nonlazybind");
        }
    }
    target = LLVMConstPointerCast(target, LLVMPointerType(type, 0));
    return module->weak ? add_thunk(module, hook, target, type) : target;
}

LLVMValueRef call_hook(struct module *module, enum hook hook, const LLVMValueRef *arguments) {
    LLVMTypeRef type = type_of_hook(module, hook);
    if (!module->hooks[hook]) module->hooks[hook] = declare(module, hook, type);
    LLVMValueRef converted[MOST_PARAMETERS];
    unsigned count = 0;
    for (const char *letter = hooks[hook].signature + 1; *letter; letter++, count++)
        converted[count] = convert(module, arguments[count], type_of_letter(module, *letter));
    return LLVMBuildCall2(module->builder, type, module->hooks[hook], converted, count, "");
}

/* Goes on in a new block, which calls the function unless the test fails. */
static LLVMValueRef call_if(struct module *module, LLVMValueRef test, LLVMBasicBlockRef otherwise, LLVMTypeRef type,
                            LLVMValueRef function, LLVMValueRef argument) {
    LLVMBasicBlockRef block = LLVMInsertBasicBlockInContext(module->context, otherwise, "");
    LLVMBuildCondBr(module->builder, test, block, otherwise);
    LLVMPositionBuilderAtEnd(module->builder, block);
    return LLVMBuildCall2(module->builder, type, convert(module, function, LLVMPointerType(type, 0)), &argument, 1, "");
}

/* The reference to getauxval is weak, for a library that is linked without libc. */
void call_binder(struct module *module) {
    LLVMBuilderRef builder = module->builder;
    LLVMTypeRef asking = LLVMFunctionType(module->size, &module->size, 1, false);
    LLVMValueRef ask = LLVMGetNamedFunction(module->ir, "getauxval");
    if (!ask) {
        ask = LLVMAddFunction(module->ir, "getauxval", asking);
        LLVMSetLinkage(ask, LLVMExternalWeakLinkage);
    }
    LLVMBasicBlockRef done =
        LLVMAppendBasicBlockInContext(module->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)), "");
    LLVMValueRef binder = call_if(module, LLVMBuildIsNotNull(builder, ask, ""), done, asking, ask,
                                  size_constant(module, RF_BINDER_ENTRY));
    call_if(module, LLVMBuildICmp(builder, LLVMIntUGE, binder, size_constant(module, RF_LEAST_BINDER), ""), done,
            type_of_hook(module, HOOK_REGISTER), binder, convert(module, module->descriptor, module->pointer));
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
}

LLVMValueRef convert(struct module *module, LLVMValueRef value, LLVMTypeRef type) {
    LLVMBuilderRef builder = module->builder;
    if (LLVMTypeOf(value) == type) return value;
    if (is_kind(value, LLVMPointerTypeKind)) return LLVMBuildPointerCast(builder, value, type, "");
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) return LLVMBuildIntToPtr(builder, value, type, "");
    return LLVMBuildIntCast2(builder, value, type, false, "");
}

LLVMValueRef offset_by(struct module *module, LLVMValueRef pointer, LLVMValueRef bytes) {
    if (LLVMIsNull(bytes)) return pointer;
    return LLVMBuildGEP2(module->builder, module->byte, convert(module, pointer, module->pointer), &bytes, 1, "");
}

LLVMValueRef own(struct module *module, LLVMValueRef access) {
    set_mark(access, module->nosanitize);
    return access;
}

LLVMValueRef store_own(struct module *module, LLVMValueRef value, LLVMValueRef pointer) {
    pointer = convert(module, pointer, LLVMPointerType(LLVMTypeOf(value), 0));
    return own(module, LLVMBuildStore(module->builder, value, pointer));
}

void place_before(struct module *module, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(module->builder, instruction);
}

/* Directly after it, so ahead of the hooks of whatever follows; and on its line, for debuggers. */
void place_after(struct module *module, LLVMValueRef instruction) {
    place_before(module, LLVMIsAInvokeInst(instruction) ? shim_first_position(shim_return_block(instruction))
                                                        : LLVMGetNextInstruction(instruction));
    LLVMSetCurrentDebugLocation2(module->builder, LLVMInstructionGetDebugLoc(instruction));
}
