/* buffers.c: the rows of common/buffers.c, applied to the registers of a call.
 *
 * Invariant: as there, only bytes that the call is certain to touch. Of what takes a format, that is the format, its
 * strings that are in registers, and the first byte that it prints into a buffer.
 */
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
    default: return true;
    }
}

/* A string with a precision need not be terminated, and is left out, as is all after a conversion that is not known. */
static void check_format(const char *at, int next, const struct call *call) {
    for (; next < RF_REGISTER_ARGUMENTS && (at = strchr(at, '%')); at++) {
        bool is_whole = true;
        for (at++; *at && strchr("-+ #'0123456789*.hlLjzt", *at); at++) {
            next += *at == '*';
            is_whole &= *at != '.' && *at != 'l';
        }
        if (!*at || !strchr("%mdiouxXeEfFgGaAcsp", *at)) return;
        if (*at == 's' && is_whole && next < RF_REGISTER_ARGUMENTS)
            __rf_string((const void *)call->arguments[next], NULL, SIZE_MAX, RF_STRING_LENGTH, call->site);
        next += strchr("diouxXcsp", *at) != NULL;
    }
}

static void check_row(const struct buffer *row, const struct call *call) {
    const uintptr_t *a = call->arguments;
    const char *pointer = (const char *)a[row->argument - row->floats];
    if (!pointer || !holds(row, call)) return;
    pointer += row->offset;
    if (row->follows) pointer = *(const char *const *)pointer;
    size_t size = row->size, count = row->count ? a[row->count] : SIZE_MAX, other = row->other ? a[row->other] : 0;
    switch (row->extent) {
    case FIXED: break;
    case ITEMS: size = a[1] * a[2]; break;
    case RETURNED: size = a[1] * call->result; break;
    case COPIED: size = count; break;
    case COUNTED: size *= count; break;
    case RESULT: size *= call->result; break;
    case MEASURED: return __rf_string(pointer, (const void *)other, count, row->how, call->site);
    case OBJECT: return __rf_object(pointer, other, count, row->how, call->site);
    case FORMAT: check_format(pointer, row->argument + 1, call); __attribute__((fallthrough));
    case STRING:
    case PASSED:
    case TEXT:
        if (row->write && !rf_is_late(row)) {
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
    return rf_lazy_site(branch->return_address,
                        (struct rf_site_form){.kind = is_side ? RF_SITE_LIBRARY_ACCESS : RF_SITE_ACCESS});
}

void rf_check_buffers(const struct rf_callee *callee, const struct rf_branch *branch, const uintptr_t *result) {
    enum { POINTER_AND_LENGTH = 16 };
    const uintptr_t *a = branch->arguments;
    for (const uint8_t *number = callee->rows; *number; number++) {
        bool is_side;
        const struct buffer *row = rf_row(*number, &is_side);
        if (rf_is_late(row) == (result != NULL))
            check_row(row, &(struct call){a, result ? *result : 0, site_of(branch, is_side)});
    }
    if (result) return;
    if (callee->string_use)
        rf_access_range((const void *)a[0], POINTER_AND_LENGTH, callee->string_use == STRING_WRITTEN,
                        site_of(branch, false));
    if (callee->stream_argument)
        __rf_string((const void *)a[callee->stream_argument - 1], NULL, SIZE_MAX,
                    callee->stream_is_llvms ? RF_STREAM_LLVM : RF_STREAM_GNU, site_of(branch, false));
}
