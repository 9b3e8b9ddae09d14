/* calls.c: the frame of a function, and the calls that it makes.
 *
 * Invariant: during a call the frame holds that call's site. A __rf_call is closed by __rf_return if the callee
 * returns once, and otherwise by the __rf_resume at which control comes back.
 */
#include "emit/emit.h"

#include <llvm-c/DebugInfo.h>

void open_frame(struct function *function) {
    struct module *module = function->module;
    place_before(module, after_allocas(function->survey.ir));
    LLVMSetCurrentDebugLocation2(module->builder, NULL); /* debuggers take it as part of the prologue */

    function->frame = CALL_HOOK(module, HOOK_ENTER, function_site(function));
}

void resume_frame(struct function *function, LLVMValueRef after) {
    place_after(function->module, after);
    CALL_HOOK(function->module, HOOK_RESUME, function->frame);
}

void leave_frame(struct function *function, LLVMValueRef before) {
    place_before(function->module, before);
    CALL_HOOK(function->module, HOOK_LEAVE, function->frame);
}

static bool returns_by_jump(LLVMValueRef callee) {
    return LLVMIsAFunction(callee) &&
           (has_attribute(callee, "returns_twice") || is_any(name_of(callee), "swapcontext"));
}

static unsigned size_arguments(const struct module *module, LLVMValueRef call) {
    LLVMValueRef callee = callee_of(call);
    if (!LLVMIsAFunction(callee) || is_defined_here(callee) || !is_kind(call, LLVMPointerTypeKind)) return 0;
    unsigned arguments = size_arguments_of(name_of(callee));
    for (unsigned i = 0; i < 2; i++)
        if (arguments >> i & 1 &&
            (i >= LLVMGetNumArgOperands(call) || LLVMTypeOf(LLVMGetOperand(call, i)) != module->size))
            return 0;
    return arguments;
}

static void hook_allocation(struct module *module, LLVMValueRef call, unsigned arguments) {
    place_after(module, call);
    LLVMValueRef size = LLVMGetOperand(call, arguments >> 1);
    if (arguments == 3) size = LLVMBuildMul(module->builder, LLVMGetOperand(call, 0), size, "");
    CALL_HOOK(module, HOOK_ALLOCATED, call, size);
}

static bool may_lead_to_data(LLVMValueRef argument) {
    if (!is_kind(argument, LLVMPointerTypeKind) || LLVMIsNull(argument)) return false;
    LLVMValueRef object = shim_underlying_object(argument);
    bool is_text = LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object) && LLVMGetInitializer(object) &&
                   LLVMIsAConstantDataArray(LLVMGetInitializer(object));
    return !LLVMIsAFunction(object) && !is_text;
}

static void hook_with_pointers(struct function *function, LLVMValueRef call, LLVMValueRef callee, LLVMValueRef site) {
    struct module *module = function->module;
    LLVMValueRef null = LLVMConstNull(module->pointer), pointers[RF_LENT_ARGUMENTS] = {null, null, null};
    for (unsigned i = 0, count = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = argument_of(call, (int)i);
        if (!may_lead_to_data(argument) || is_checked_in_full(function, call, (int)i)) continue;
        if (count < RF_LENT_ARGUMENTS)
            pointers[count++] = argument;
        else
            pointers[RF_LENT_ARGUMENTS - 1] = size_constant(module, RF_MORE_POINTERS);
    }
    CALL_HOOK(module, HOOK_CALL, callee, site, pointers[0], pointers[1], pointers[2]);
}

void hook_call(struct function *function, LLVMValueRef call, enum role role) {
    struct module *module = function->module;
    LLVMValueRef callee = callee_of(call);
    place_before(module, call);
    unsigned allocates = size_arguments(module, call);
    LLVMValueRef site =
        call_site(function, call, site_kind_of_call(role), allocates ? layout_of_block(module, call) : 0);
    if (role == ROLE_QUIET_CALL) {
        /* Volatile, since the callee's attributes may tell link-time optimization that it reads no such memory. */
        LLVMSetVolatile(store_own(module, site, function->frame), true);
    } else {
        if (LLVMIsAFunction(callee) && !is_defined_here(callee)) shim_use_real_address(callee);
        LLVMValueRef address = role == ROLE_ASSEMBLY ? LLVMConstNull(module->pointer) : LLVMGetCalledValue(call);
        hook_with_pointers(function, call, address, site);
    }
    if (allocates) hook_allocation(module, call, allocates);
    if (returns_by_jump(callee)) {
        resume_frame(function, call);
    } else if (role != ROLE_QUIET_CALL) {
        if (!LLVMIsACallBrInst(call)) place_after(module, call); /* asm goto has no one place after it */
        call_hook(module, HOOK_RETURN, NULL);
    }
}
