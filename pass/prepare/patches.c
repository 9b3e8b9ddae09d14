/* patches.c: inline code of the C++ libraries whose faults would be blamed on the program.
 *
 * Invariant: a patch gives the library's callers what the standard promises them, and nothing more.
 */
#include "analysis/analysis.h"
#include "prepare/prepare.h"

/* Inline functions of the C++ libraries that race where the standard promises their callers no race: the caches of
 * ctype<char> and of a stream's fill, the width that libc++ resets on std::cout, and the reads that libstdc++'s
 * atomic<shared_ptr> makes before a relaxed unlock. */
#define STD_RACY                                                                                                       \
    "_ZNKSt5ctypeIcE6narrow _ZNKSt9basic_iosIcSt11char_traitsIcEE4fill "                                               \
    "_ZNKSt3__19basic_iosIcNS_11char_traitsIcEEE4fill _ZNKSt3__19basic_iosIwNS_11char_traitsIwEEE4fill "               \
    "_ZNSt3__118_SentinelValueFill _ZNKSt3__118_SentinelValueFill _ZNSt3__111_FillHelper _ZNKSt3__111_FillHelper "     \
    "_ZNSt3__18ios_base5width _ZNKSt3__18ios_base5width _ZNSt10_Sp_atomic _ZNKSt10_Sp_atomic"

/* libstdc++'s semaphore sleeps on whatever count it last saw, and so may sleep for ever on a positive one.
 * That would be blamed on every program that contends for a semaphore, so it is made to sleep on zero only. */
static void mend_semaphore(LLVMValueRef function) {
    const char *name = name_of(function);
    if (!starts_with(name, "_ZNSt8__detail13__waiter_base") || !strstr(name, "10_S_do_spinIZNSt18__atomic_semaphore"))
        return;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMIsALoadInst(instruction) && is_atomic_instruction(instruction))
                LLVMReplaceAllUsesWith(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
}

/* libc++ runs a stop_callback that is registered after the request on the word of a relaxed load. */
static void mend_stop_callback(LLVMValueRef function) {
    if (!starts_with(name_of(function), "_ZNSt3__120__stop_callback_base8__invoke")) return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context_of(function));
    LLVMPositionBuilderBefore(builder, after_allocas(function));
    LLVMBuildFence(builder, LLVMAtomicOrderingAcquire, false, "");
    LLVMDisposeBuilder(builder);
}

void patch_library_code(LLVMValueRef function) {
    if (starts_with_any(name_of(function), STD_RACY)) {
        add_attribute(function, EXEMPT);
        add_attribute(function, UNSEEN);
    }
    mend_semaphore(function);
    mend_stop_callback(function);
}
