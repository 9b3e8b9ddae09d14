/* library.c: the rows of common/buffers.c, and those that a signature gives, for each callee of a module. */
#include "analysis/parameters.h"

static void add_rows(struct callees *callees, const char *name, const struct buffer *rows) {
    for (; rows->names; rows++)
        if (is_any(name, rows->names)) PUSH(callees->buffers, *rows);
}

/* GoogleTest and libstdc++'s extensions are not taken to synchronize either (common/roles.c), so they need guesses. */
static void add_rows_by_signature(struct callees *callees, LLVMValueRef ir) {
    bool is_standard = starts_with_any(name_of(ir), "_ZS _ZNS _ZNKS _ZNOS _ZNRS _ZNKOS _ZNKRS");
    if (!is_standard && !starts_with_any(name_of(ir), "_ZN9__gnu_cxx _ZNK9__gnu_cxx _ZN7testing _ZNK7testing")) return;
    struct callee callee = {.callees = callees, .ir = ir};
    if (parse_callee(&callee) && is_standard) add_certain_uses(&callee);
    if (callee.signature.name) add_guesses(&callee);
    free_callee(&callee);
}

static void list_buffers(struct callees *callees, LLVMValueRef callee) {
    const char *name = name_of(callee);
    if (starts_with_any(name, "llvm.memcpy. llvm.memmove.")) name = "memcpy";
    if (starts_with(name, "llvm.memset.")) name = "memset";
    /* A definition here is the program's own function, unless the linker may replace it. */
    if (!is_defined_here(callee) || LLVMGetLinkage(callee) == LLVMWeakAnyLinkage) add_rows(callees, name, main_buffers);
    /* libc++ prints every text through this inline function, which hands it to a compiled one by a virtual call. */
    bool hides_call = starts_with(name, "_ZNSt3__124__put_character_sequence");
    /* So does libstdc++'s std::stoi and its kin, by a pointer to strtol or the like. */
    if (starts_with(name, "_ZN9__gnu_cxx6__stoaI") && starts_with(name + strlen("_ZN9__gnu_cxx6__stoaIli"), "cJ"))
        name = "__gnu_cxx::__stoa", hides_call = true;
    if (is_defined_here(callee) && !hides_call) return;
    size_t first_side = callees->buffers.count;
    add_rows(callees, name, side_buffers);
    if (callees->buffers.count == first_side) add_rows_by_signature(callees, callee);
    for (size_t i = first_side; i < callees->buffers.count; i++) callees->buffers.items[i].is_side = true;
}

const struct buffer *buffers_of(struct callees *callees, LLVMValueRef callee) {
    static const struct buffer end;
    if (!LLVMIsAFunction(callee)) return &end;
    uint32_t *first = map_at(&callees->first_buffers, (uintptr_t)callee);
    if (!*first) {
        *first = 1 + callees->buffers.count;
        list_buffers(callees, callee);
        PUSH(callees->buffers, end);
    }
    return &callees->buffers.items[*first - 1];
}
