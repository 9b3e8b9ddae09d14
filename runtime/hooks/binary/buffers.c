/* buffers.c: the rows of common/buffers.c, applied to the registers of a call.
 *
 * Invariant: as there, only bytes that the call is certain to touch. Of what takes a format, that is the format, its
 * strings that are in registers, and the first byte that it prints into a buffer.
 */
#include "common/formats.h"
#include "common/roles.h"
#include "hooks/binary/binary.h"

struct call {
    const uintptr_t *arguments;
    uintptr_t result;
    uint32_t site;
};

/* Without its declaration a result may be an int, in which the upper half means nothing. */
static bool holds(const struct buffer *row, const struct call *call) {
    switch (row->condition) {
    case IF_SEVERAL: return call->arguments[1] > 1;
    case IF_MOVING: return call->arguments[0] != call->arguments[2];
    case IF_RESULT: return (uint32_t)call->result;
    case IF_NO_RESULT: return !(uint32_t)call->result;
    case IF_POSITIVE: return (int32_t)call->result > 0;
    case IF_NOT_NEGATIVE: return (int32_t)call->result >= 0;
    default: return true;
    }
}

static void check_format(const char *format, int first, const struct call *call) {
    const uintptr_t *a = call->arguments;
    struct format_reader reader = {format, first, .counts_floats = false};
    struct printed_string string;
    while (next_printed_string(&reader, &string) && string.argument < RF_REGISTER_ARGUMENTS)
        __rf_string((const void *)a[string.argument], NULL,
                    string.has_count ? (uint32_t)a[string.argument - 1] : string.most, RF_STRING_LENGTH, call->site);
}

static void check_row(const struct buffer *row, const struct call *call) {
    const uintptr_t *a = call->arguments;
    const char *pointer = (const char *)(row->argument == THE_RESULT ? call->result : a[row->argument - row->floats]);
    if (!pointer || !holds(row, call)) return;
    pointer += row->offset;
    if (row->follows) pointer = *(const char *const *)pointer;
    size_t size = row->size, count = row->count ? a[row->count] : SIZE_MAX, other = row->other ? a[row->other] : 0;
    switch (row->extent) {
    case FIXED: break;
    case ITEMS: size = a[1] * a[2]; break;
    case RETURNED: size = count * call->result; break;
    case COPIED: size = count; break;
    case COUNTED: size *= count; break;
    case RESULT: size *= (uint32_t)call->result; break;
    case REACHED: size = call->result ? call->result - a[0] + other : count; break;
    case MEASURED: return __rf_string(pointer, (const void *)other, count, row->how, call->site);
    case OBJECT: return __rf_object(pointer, other, size ? size : count, row->how, call->site);
    case FORMAT: check_format(pointer, row->argument + 1, call); __attribute__((fallthrough));
    case STRING:
    case PASSED:
    case TEXT:
        if (row->write && !is_checked_afterwards(row)) {
            size = count != 0;
            break;
        }
        if (row->extent == PASSED && call->result) count = call->result - (uintptr_t)pointer;
        return __rf_string(pointer, NULL, count, row->write ? RF_STRING_PRINTED : RF_STRING_LENGTH, call->site);
    default: return;
    }
    rf_access_range(pointer, size, row->write, call->site);
}

static uint32_t site_of(const struct rf_branch *branch, bool is_side) {
    return rf_site_at(branch->return_address,
                      (struct rf_site_form){.kind = is_side ? RF_SITE_LIBRARY_ACCESS : RF_SITE_ACCESS});
}

void rf_check_buffers(const struct rf_callee *callee, const struct rf_branch *branch, const uintptr_t *result) {
    const uintptr_t *a = branch->arguments;
    for (const uint8_t *number = callee->rows; *number; number++) {
        bool is_side;
        const struct buffer *row = rf_row(*number, &is_side);
        if (is_checked_afterwards(row) == (result != NULL))
            check_row(row, &(struct call){a, result ? *result : 0, site_of(branch, is_side)});
    }
    if (result) return;
    if (callee->string_use)
        rf_access_range((const void *)a[0], bytes_of_std_string(callee->string_use, callee->is_llvms),
                        callee->string_use == STRING_WRITTEN, site_of(branch, false));
    if (callee->stream_argument)
        __rf_string((const void *)a[callee->stream_argument - 1], NULL, SIZE_MAX,
                    callee->is_llvms ? RF_STREAM_LLVM : RF_STREAM_GNU, site_of(branch, false));
}
