/* locals.c: tells the runtime where the variables are that have no fixed address, so that a report can name them;
 * and when their lives end, which races with another thread's use as a free does.
 *
 * Invariant: debug information adds a variable's name and nothing else.
 */
#include "emit/emit.h"

LLVMValueRef build_local_size(struct module *module, LLVMValueRef alloca) {
    LLVMTypeRef type = LLVMGetAllocatedType(alloca);
    if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind) return NULL;
    LLVMValueRef count = convert(module, LLVMGetOperand(alloca, 0), module->size);
    return LLVMBuildMul(module->builder, count, size_constant(module, LLVMABISizeOfType(module->layout, type)), "");
}

void hook_local(struct function *function, struct local local) {
    place_after(function->module, local.birth ? local.birth : function->frame);
    LLVMValueRef size = build_local_size(function->module, local.alloca);
    if (size) CALL_HOOK(function->module, HOOK_LOCAL, local.alloca, size, local_site(function, local.alloca));
}

void hook_local_end(struct function *function, struct local_end end) {
    place_before(function->module, end.position);
    LLVMValueRef size = build_local_size(function->module, end.alloca);
    if (size) CALL_HOOK(function->module, HOOK_LOCAL_END, end.alloca, size, local_end_site(function, end.position));
}

/* Taking the address of a shared library's thread-local could allocate it, so those stay nameless. */
void hook_thread_locals(struct module *module) {
    if (module->weak) return;
    FOR_EACH_GLOBAL (global, module->ir) {
        if (!LLVMIsThreadLocal(global) || !may_list(global)) continue;
        uint64_t size = LLVMABISizeOfType(module->layout, LLVMGlobalGetValueType(global));
        CALL_HOOK(module, HOOK_THREAD_LOCAL, module->descriptor, global, size_constant(module, size),
                  word_constant(module, intern_name(module, global)),
                  word_constant(module, layout_of(module, shim_type_of(global))));
    }
}
