/* prepare.c: runs before the optimizer, so that it keeps the accesses that the source makes, and adds none.
 *
 * Invariant: a function has sanitize_thread if and only if its plain accesses are to be checked. The attribute stops
 * most speculative loads (speculation.c has the rest), and stops inlining between checked and exempt functions.
 */
#include "prepare/prepare.h"
#include "analysis/analysis.h"

#include <stdlib.h>

static void exempt_annotated_functions(LLVMModuleRef ir) {
    LLVMValueRef table = LLVMGetNamedGlobal(ir, "llvm.global.annotations");
    if (!table || LLVMIsDeclaration(table)) return;
    LLVMValueRef rows = LLVMGetInitializer(table);
    for (int i = 0; i < LLVMGetNumOperands(rows); i++) {
        LLVMValueRef row = LLVMGetOperand(rows, i);
        LLVMValueRef subject = shim_strip_casts(LLVMGetOperand(row, 0));
        LLVMValueRef text = LLVMGetInitializer(shim_strip_casts(LLVMGetOperand(row, 1)));
        if (!LLVMIsAFunction(subject) || !LLVMIsAConstantDataArray(text)) continue;
        size_t length;
        if (!strcmp(LLVMGetAsString(text, &length), EXEMPT)) add_attribute(subject, EXEMPT);
    }
}

/* Otherwise an exchange whose result is unused may become a store, and a store that nobody reads may vanish. */
static void pin_atomics(LLVMValueRef function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (is_atomic_instruction(instruction)) LLVMSetVolatile(instruction, true);
}

/* The languages let the compiler assume that a loop without effects ends, and so delete `while (!flag);` with its
 * racy load. The loop's annotation says that, beside hints that only affect speed. */
static void keep_waiting_loops(LLVMValueRef function) {
    unsigned kind = metadata_kind(context_of(function), "llvm.loop");
    remove_attribute(function, "mustprogress");
    FOR_EACH_BLOCK (block, function) LLVMSetMetadata(LLVMGetBasicBlockTerminator(block), kind, NULL);
}

/* The optimizer would split `stats` into `stats.0` and `stats.1`, and a report could not name `stats.hits`. An array
 * with contents is left to it, as that is most often a table which it can prove constant. */
static void keep_aggregates_whole(LLVMModuleRef ir) {
    ARRAY(LLVMValueRef) kept = {0};
    FOR_EACH_GLOBAL (global, ir) {
        if (LLVMGetLinkage(global) != LLVMInternalLinkage || LLVMIsGlobalConstant(global) || !may_list(global))
            continue;
        LLVMTypeKind kind = LLVMGetTypeKind(LLVMGlobalGetValueType(global));
        if (kind == LLVMStructTypeKind || (kind == LLVMArrayTypeKind && LLVMIsNull(LLVMGetInitializer(global))))
            PUSH(kept, global);
    }
    shim_keep_whole(kept.items, kept.count);
    free(kept.items);
}

/* Under -fsanitize=thread, clang leaves the attribute off what no_sanitize or an ignore list exempts, and off its own
 * helpers. Only rf-cc keeps ThreadSanitizer's runtime out of the link. */
static bool adopt_sanitizers_choice(LLVMModuleRef ir) {
    FOR_EACH_FUNCTION (function, ir) {
        bool is_sanitized = has_attribute(function, "sanitize_thread");
        if (!has_attribute(function, SANITIZER_BUILD) || LLVMIsDeclaration(function)) continue;
        mark_module(ir, SANITIZER_BUILD);
        if (!is_sanitized) add_attribute(function, EXEMPT);
    }
    if (LLVMGetNamedMetadata(ir, SANITIZER_BUILD, strlen(SANITIZER_BUILD))) return true;
    FOR_EACH_FUNCTION (function, ir)
        if (has_attribute(function, "sanitize_thread")) return false;
    return true;
}

void prepare_module(LLVMModuleRef ir) {
    if (!mark_module(ir, "rf.prepared")) return;
    if (!adopt_sanitizers_choice(ir)) {
        shim_error(ir, "rf cannot be combined with -fsanitize=thread, except by rf-cc or rf-c++; use those, or remove "
                       "that flag");
        return;
    }
    mark_unsanitized_accesses(ir);
    exempt_annotated_functions(ir);
    keep_aggregates_whole(ir);
    hide_reused_padding(ir);
    FOR_EACH_FUNCTION (function, ir) {
        keep_reads_narrow(function);
        if (LLVMIsDeclaration(function)) continue;
        unwrap_fortified_calls(function);
        patch_library_code(function);
        (is_exempt_from_race_checks(function) ? remove_attribute : add_attribute)(function, "sanitize_thread");
        pin_atomics(function);
        keep_waiting_loops(function);
    }
}
