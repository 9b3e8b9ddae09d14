/* instructions.c: puts a call of __rf_instruction before each rdtsc and its kin.
 *
 * Invariant: the call is inside the assembly, and keeps every register, so it fits whatever is around it. The function
 * has a frame, and so makes calls and keeps nothing below the stack pointer.
 */
#include "emit/emit.h"
#include "text/x86.h"

#include <stdlib.h>

#define THUNK "__rf_thunk_instruction"

/* Through the global offset table, since binding a symbol lazily would not keep the registers. */
static void add_thunk(struct module *module) {
    static char text[] = ".weak __rf_instruction; pushfq; cmpq $$0, __rf_instruction@GOTPCREL(%rip); je 1f;"
                         "popfq; jmp *__rf_instruction@GOTPCREL(%rip); 1: popfq; ret",
                none[] = "";
    if (LLVMGetNamedFunction(module->ir, THUNK)) return;
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(module->context), NULL, 0, false);
    LLVMValueRef thunk = add_helper(module, THUNK, type);
    share_within_binary(module, thunk);
    add_attribute(thunk, "naked");
    add_attribute(thunk, "noinline");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(module->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(module->context, thunk, ""));
    LLVMValueRef body =
        LLVMGetInlineAsm(type, text, strlen(text), none, 0, true, false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(builder, type, body, NULL, 0, "");
    LLVMBuildUnreachable(builder);
    LLVMDisposeBuilder(builder);
    shim_keep_whole(&thunk, 1);
}

void hook_instructions(struct function *function, LLVMValueRef call, enum role role) {
    static const char hook[] = "call " THUNK "; ";
    struct module *module = function->module;
    if (!starts_with(LLVMGetTarget(module->ir), "x86_64")) return;
    if (LLVMIsAFunction(callee_of(call))) {
        const struct instruction_form *form = form_of_intrinsic(name_of(callee_of(call)));
        shim_call_asm(call, form->text, form->constraints);
    }
    size_t length;
    const char *text = shim_asm_text(callee_of(call), &length), *copied = text;
    ARRAY(char) hooked = {0};
    for (const char *end = text, *start; (start = x86_next_reading(text, &end));) {
        while (copied < start) PUSH(hooked, *copied++);
        for (const char *at = hook; *at; at++) PUSH(hooked, *at);
    }
    if (!hooked.count) return;
    while (copied < text + length) PUSH(hooked, *copied++);
    shim_set_asm_text(call, hooked.items, hooked.count);
    free(hooked.items);
    add_thunk(module);
    if (role != ROLE_INSTRUCTION) return; /* it is hooked as a call too */
    place_before(module, call);
    LLVMSetVolatile(store_own(module, site_of_kind(function, call, RF_SITE_INSTRUCTION), function->frame), true);
}
