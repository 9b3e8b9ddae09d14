/* prepare.h: what runs before the optimizer and between its passes.
 *
 * Invariant: nothing here adds a hook. The module's fingerprint is taken afterwards, so a change in the code that this
 * folder leaves behind makes saved schedules stale.
 */
#ifndef RF_PASS_PREPARE_H
#define RF_PASS_PREPARE_H

#include "ir/shim.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

/* prepare.c */
void prepare_module(LLVMModuleRef ir);

/* fortified.c. Does nothing to a function that is no wrapper. */
void unwrap_fortified_calls(LLVMValueRef function);

/* padding.c */
void hide_reused_padding(LLVMModuleRef ir);

/* patches.c */
void patch_library_code(LLVMValueRef function);

/* unsanitized.c */
void mark_unsanitized_accesses(LLVMModuleRef ir);

/* speculation.c. Around the optimizer: once, then for each optional pass, then for each pass over a function. */
void restrain_optimizer(void);
bool may_run_pass(const char *name);
void before_pass(const char *name, LLVMValueRef function);
void after_pass(const char *name, LLVMValueRef function);
void keep_reads_narrow(LLVMValueRef callee);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
