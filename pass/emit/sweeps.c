/* sweeps.c: moves the hooks of a loop that sweeps an array ahead of it, as one range.
 *
 * Invariant: that of analysis/loops.c. This is the one change to a function that comes before its survey is complete.
 */
#include "emit/emit.h"

#include <stdlib.h>

/* The outermost loop each of whose trips makes the same sweep. It is counted, so it is not waiting for a change. */
static struct loop *outermost(struct function *function, struct loop *loop, LLVMValueRef pointer) {
    struct loop *inner = loop;
    for (struct loop *outer; (outer = shim_outer_loop(inner)); inner = outer)
        if (loop_has(&function->survey, outer, MAY_SYNCHRONIZE) ||
            !shim_runs_every_trip(function->survey.flow, outer, shim_loop_header(inner)) ||
            !shim_sweep_repeats(function->survey.flow, loop, pointer, outer))
            break;
    return inner;
}

static void hoist(struct function *function, struct access *access, bool stationary) {
    struct module *module = function->module;
    struct loop *loop = is_movable(access) ? long_loop(&function->survey, access) : NULL;
    int64_t stride;
    if (!loop || !shim_stride(function->survey.flow, loop, access->pointer, &stride) || stationary != !stride) return;
    if (llabs(stride) > access->size) return; /* it leaves gaps */
    if (stationary && (access->write || loop_has(&function->survey, loop, HAS_HOOKED_WRITE))) return;
    if (!shim_runs_every_trip(function->survey.flow, loop, LLVMGetInstructionParent(access->instruction))) return;

    LLVMValueRef first, repeats;
    struct loop *outer = stationary ? loop : outermost(function, loop, access->pointer);
    LLVMValueRef position = shim_expand_sweep(function->survey.flow, loop, access->pointer, outer, &first, &repeats);
    if (!position) return;
    access->position = position;
    access->pointer = first;
    if (stationary) return;
    place_before(module, position);
    LLVMValueRef travel = LLVMBuildMul(module->builder, repeats, size_constant(module, llabs(stride)), "");
    if (stride < 0) access->pointer = offset_by(module, first, LLVMBuildNeg(module->builder, travel, ""));
    access->length = LLVMBuildAdd(module->builder, travel, size_constant(module, access->size), "");
}

void hoist_sweeps(struct function *function) {
    struct access *accesses = function->survey.accesses.items;
    size_t count = function->survey.accesses.count;
    for (size_t i = 0; i < count; i++) hoist(function, &accesses[i], false);
    /* A read of one address follows, unless it may be half of an update. */
    for (size_t i = 0; i < count; i++)
        if (accesses[i].position && accesses[i].write)
            flag_loops(&function->survey, LLVMGetInstructionParent(accesses[i].position), HAS_HOOKED_WRITE);
    for (size_t i = 0; i < count; i++) hoist(function, &accesses[i], true);
}
