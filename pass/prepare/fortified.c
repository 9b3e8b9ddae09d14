/* fortified.c: from glibc 2.40 on, _FORTIFY_SOURCE gives clang's printf and its kin a wrapper each, which hides the
 * arguments in a va_list. Their calls become those that GCC and older headers make, with the same checks.
 */
#include "common/words.h"
#include "ir/ir.h"
#include "prepare/prepare.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

/* A wrapper takes an object's size after its first pointer. */
static const struct wrapper {
    const char *prefix, *target;
    const char *arguments; /* the wrapper's, by number, and f for the level of checking */
} wrappers[] = {
    {"_ZL6printfPKcU", "__printf_chk", "f0"},     {"_ZL7fprintfP8_IO_FILEU", "__fprintf_chk", "0f2"},
    {"_ZL7sprintfPcU", "__sprintf_chk", "0f12"},  {"_ZL8snprintfPcU", "__snprintf_chk", "02f13"},
    {"_ZL7dprintfiPKcU", "__dprintf_chk", "0f1"}, {"_ZL8asprintfPPcU", "__asprintf_chk", "0f2"},
    {"_ZL6syslogiPKcU", "__syslog_chk", "0f1"},
};

/* What the wrapper passes, at the same place, to the form that takes a va_list. Null if it does not look like that. */
static LLVMValueRef level_of(LLVMValueRef function, const struct wrapper *wrapper) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (is_call(call) && starts_with(name_of(callee_of(call)), "__v") &&
                !strcmp(name_of(callee_of(call)) + strlen("__v"), wrapper->target + strlen("__")))
                return LLVMIsAConstantInt(argument_of(call, (int)strcspn(wrapper->arguments, "f")));
    return NULL;
}

static void unwrap_call(LLVMBuilderRef builder, LLVMValueRef call, const struct wrapper *wrapper, LLVMValueRef level) {
    LLVMValueRef function = callee_of(call);
    ARRAY(LLVMValueRef) arguments = {0};
    LLVMTypeRef types[sizeof "02f13"];
    for (const char *at = wrapper->arguments; *at; at++) {
        PUSH(arguments, *at == 'f' ? level : LLVMGetOperand(call, *at - '0'));
        types[arguments.count - 1] = LLVMTypeOf(arguments.items[arguments.count - 1]);
    }
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, arguments.count, true);
    for (unsigned i = LLVMCountParams(function); i < LLVMGetNumArgOperands(call); i++)
        PUSH(arguments, LLVMGetOperand(call, i));
    LLVMValueRef target = LLVMGetNamedFunction(LLVMGetGlobalParent(function), wrapper->target);
    if (!target) target = LLVMAddFunction(LLVMGetGlobalParent(function), wrapper->target, type);
    target = LLVMConstPointerCast(target, LLVMPointerType(type, 0));
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef direct = LLVMIsAInvokeInst(call)
                              ? LLVMBuildInvoke2(builder, type, target, arguments.items, arguments.count,
                                                 LLVMGetNormalDest(call), LLVMGetUnwindDest(call), "")
                              : LLVMBuildCall2(builder, type, target, arguments.items, arguments.count, "");
    LLVMInstructionSetDebugLoc(direct, LLVMInstructionGetDebugLoc(call));
    LLVMReplaceAllUsesWith(call, direct);
    LLVMInstructionEraseFromParent(call);
    free(arguments.items);
}

void unwrap_fortified_calls(LLVMValueRef function) {
    const struct wrapper *wrapper = wrappers;
    while (wrapper < wrappers + COUNT(wrappers) && !starts_with(name_of(function), wrapper->prefix)) wrapper++;
    LLVMValueRef level = wrapper < wrappers + COUNT(wrappers) ? level_of(function, wrapper) : NULL;
    if (!level) return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context_of(function));
    for (LLVMUseRef use = LLVMGetFirstUse(function), next; use; use = next) {
        LLVMValueRef user = LLVMGetUser(use);
        next = LLVMGetNextUse(use);
        if (LLVMIsAInstruction(user) && is_call(user) && callee_of(user) == function)
            unwrap_call(builder, user, wrapper, level);
    }
    LLVMDisposeBuilder(builder);
}
