/* callees.c: what a call means, judged by the callee's name or by the text of its assembly. */
#include "analysis/analysis.h"
#include "analysis/assembly.h"
#include "text/x86.h"

#include <ctype.h>
#include <stdlib.h>

static enum role role_of_assembly(LLVMValueRef call) {
    LLVMValueRef assembly = callee_of(call);
    size_t length, kept = 0;
    const char *text = shim_asm_text(assembly, &length);
    char code[1024]; /* in lower case, without separators or lines of comment */
    bool line_start = true, comment = false;
    for (size_t i = 0; i < length && kept < sizeof code - 1; i++) {
        unsigned char c = text[i];
        comment = c != '\n' && (comment || (line_start && c == '#'));
        line_start = c == '\n' || (line_start && isspace(c));
        if (!comment && !isspace(c) && c != ';') code[kept++] = (char)tolower(c);
    }
    code[kept] = 0;

    if (!kept || is_any(code, "nop")) return ROLE_NONE;
    if (is_any(code, "pause repnop .byte0xf3,0x90 yield isb")) return ROLE_SPIN;
    if (is_any(code, "mfence dmbish dmbsy")) return ROLE_FENCE;
    if (starts_with_any(code, "lockadd lockor") && strstr(code, "$$0,") && strstr(code, "sp)")) return ROLE_FENCE;
    bool locked = strstr(code, "lock") || strstr(code, "xchg");
    if (locked || shim_asm_clobbers_memory(assembly)) return ROLE_ASSEMBLY;
    if (x86_next_reading(text, &(const char *){text})) return ROLE_INSTRUCTION;
    struct assembly decoded;
    decode_assembly(call, &decoded);
    return decoded.count ? ROLE_QUIET_ASSEMBLY : ROLE_NONE;
}

static enum role role_of_intrinsic(const char *name) {
    if (is_any(name, "llvm.x86.sse2.pause llvm.aarch64.hint")) return ROLE_SPIN;
    if (is_any(name, "llvm.x86.sse2.mfence")) return ROLE_FENCE;
    if (form_of_intrinsic(name)) return ROLE_INSTRUCTION;
    if (is_any(name, "llvm.eh.sjlj.setjmp")) return ROLE_SET_JUMP;
    if (starts_with_any(name, "llvm.masked.load. llvm.masked.store. llvm.masked.gather. llvm.masked.scatter. "
                              "llvm.masked.expandload. llvm.masked.compressstore."))
        return ROLE_MASKED;
    return starts_with_any(name, "llvm.memcpy. llvm.memmove. llvm.memset.") ? ROLE_MEMORY : ROLE_NONE;
}

static enum role role_of_function(struct callees *callees, LLVMValueRef callee) {
    const char *name = name_of(callee);
    if (starts_with(name, "llvm.")) return role_of_intrinsic(name);
    /* The linker may replace a weak definition by one that is not instrumented. */
    if (is_defined_here(callee) && LLVMGetLinkage(callee) != LLVMWeakAnyLinkage) return ROLE_QUIET_CALL;
    if (is_atomic_call(name, LLVMCountParams(callee))) return ROLE_ATOMIC;
    const struct buffer *row = buffers_of(callees, callee);
    if (!row->is_side && row->extent == COPIED) return ROLE_MEMORY;
    if (!row->is_side && row->extent == MEASURED) return ROLE_STRING;
    return role_of_symbol(name, callees->has_facets);
}

enum role role_of_call(struct callees *callees, LLVMValueRef call) {
    LLVMValueRef callee = callee_of(call);
    if (LLVMIsAInlineAsm(callee)) return role_of_assembly(call);
    if (!LLVMIsAFunction(callee)) return ROLE_CALL;
    uint32_t *role = map_at(&callees->roles, (uintptr_t)callee);
    if (!*role) *role = 1 + role_of_function(callees, callee);
    if (*role - 1 == ROLE_ATOMIC && LLVMGetNumArgOperands(call) != LLVMCountParams(callee)) return ROLE_CALL;
    return *role - 1;
}

bool has_facets(LLVMModuleRef ir) {
    static const char *const names[] = {FACET_SYMBOLS};
    for (size_t i = 0; i < COUNT(names); i++)
        if (LLVMGetNamedGlobal(ir, names[i]) || LLVMGetNamedFunction(ir, names[i])) return true;
    return false;
}

void free_callees(struct callees *callees) {
    map_clear(&callees->roles);
    map_clear(&callees->first_buffers);
    free(callees->buffers.items);
}
