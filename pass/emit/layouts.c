/* layouts.c: the members and elements of a type, as the text that rf/abi.h describes.
 *
 * Invariant: only names that the program wrote are kept. The libraries' own members are nameless, and dropped unless
 * something named lies inside, so a report says `queue.slots[2]` and never `_M_elems`.
 */
#include "emit/emit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t format_layout(struct module *module, uint64_t size, uint32_t element) {
    char text[48];
    int length = element ? snprintf(text, sizeof text, "%" PRIu64 "[%" PRIu32, size, element)
                         : snprintf(text, sizeof text, "%" PRIu64, size);
    return intern(module, text, length);
}

static uint64_t size_in(const struct module *module, uint32_t layout) {
    return strtoull(module->strings.items + layout, NULL, 10);
}

static bool has_parts(const struct module *module, uint32_t layout) {
    return strpbrk(module->strings.items + layout, "[ ");
}

static uint32_t array_layout(struct module *module, const struct type_facts *array) {
    uint32_t layout = layout_of(module, array->inner);
    for (unsigned i = array->parts; i-- > 0 && size_in(module, layout);)
        layout = format_layout(module, size_in(module, layout) * shim_type_part(array->type, i).count, layout);
    return layout;
}

static bool is_reserved(const char *name, size_t length) { return length && starts_with_any(name, "__ _M_ _vptr$"); }

static uint32_t record_layout(struct module *module, const struct type_facts *record) {
    enum { NUMBERS = 48 };
    ARRAY(char) members = {0};
    uint64_t size = record->size;
    for (unsigned i = 0; i < record->parts; i++) {
        struct type_part member = shim_type_part(record->type, i);
        uint32_t layout = layout_of(module, member.type);
        if (is_reserved(member.name, member.length)) member.length = 0;
        if (!layout || (!member.length && !has_parts(module, layout))) continue;
        if (!size_in(module, layout) && has_parts(module, layout)) size = 0; /* a flexible array */
        RESERVE(members, NUMBERS + member.length);
        members.count +=
            snprintf(members.items + members.count, NUMBERS + member.length, " %" PRIu64 ":%" PRIu32 ":%.*s",
                     member.offset, layout, (int)member.length, member.name);
    }
    char *text = malloc(NUMBERS + members.count);
    int length = snprintf(text, NUMBERS + members.count, "%" PRIu64 "%.*s", size, (int)members.count,
                          members.count ? members.items : "");
    uint32_t layout = intern(module, text, length);
    free(text);
    free(members.items);
    return layout;
}

uint32_t layout_of(struct module *module, LLVMMetadataRef type) {
    struct type_facts facts = shim_type_facts(type);
    if (!facts.type) return 0;
    uint32_t layout = *map_at(&module->cached, (uintptr_t)facts.type);
    if (layout) return layout;
    /* libstdc++ keeps the object of a shared_ptr or of a node in raw bytes. */
    if (facts.form == TYPE_RECORD && facts.inner && starts_with_any(facts.name, "__aligned_buffer< __aligned_membuf<"))
        layout = layout_of(module, facts.inner);
    else if (facts.form == TYPE_RECORD)
        layout = record_layout(module, &facts);
    else
        layout = facts.form == TYPE_ARRAY ? array_layout(module, &facts) : format_layout(module, facts.size, 0);
    return *map_at(&module->cached, (uintptr_t)facts.type) = layout;
}

static bool is_multiple_of(LLVMValueRef value, uint64_t size) {
    if (!LLVMIsABinaryOperator(value)) return false;
    for (int i = 0; i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        uint64_t factor = LLVMIsAConstantInt(operand) ? LLVMConstIntGetZExtValue(operand) : 0;
        if (LLVMGetInstructionOpcode(value) == LLVMMul && factor == size) return true;
        if (LLVMGetInstructionOpcode(value) == LLVMShl && i && factor < 64 && (uint64_t)1 << factor == size)
            return true;
    }
    return false;
}

/* A block that is larger than its type may as well be a header and its payload, so an array must show itself. */
static bool allocates_array(LLVMValueRef call, uint64_t size) {
    const char *name = name_of(callee_of(call));
    LLVMValueRef first = LLVMGetOperand(call, 0);
    if (starts_with(name, "_Zn")) return !LLVMIsABinaryOperator(first) || LLVMGetInstructionOpcode(first) != LLVMAdd;
    LLVMValueRef last = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
    if (!is_any(name, "calloc")) return is_multiple_of(last, size);
    return LLVMIsAConstantInt(last) && LLVMConstIntGetZExtValue(last) == size;
}

uint32_t layout_of_block(struct module *module, LLVMValueRef call) {
    LLVMMetadataRef type = shim_type_allocated(call);
    /* The elements would start after a count. */
    if (starts_with(name_of(callee_of(call)), "_Zna") && !shim_type_facts(type).is_trivial) return 0;
    uint32_t layout = layout_of(module, type);
    uint64_t size = size_in(module, layout);
    return size && allocates_array(call, size) ? format_layout(module, 0, layout) : layout;
}
