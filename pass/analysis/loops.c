/* loops.c: joins the accesses of array sweeps into ranges, and finds loops that would spin out of rf's sight.
 *
 * Invariant: a hook moves only within code that has no call, atomic operation or volatile access, so the thread's
 * clock is the same at both places; and it covers only bytes that are then certain to be touched.
 *
 * A hook that goes is also a place where a thread can no longer be stopped, and a line that a report cannot name.
 * So the fields of a structure, and the elements of a short array, keep a hook each.
 */
#include "analysis/analysis.h"

enum { SHORT_LOOP = 16, VECTOR_BYTES = 16, REACH = 64 };

void flag_loops(struct survey *survey, LLVMBasicBlockRef block, uint32_t flags) {
    for (struct loop *loop = shim_loop_of(survey->flow, block); loop; loop = shim_outer_loop(loop))
        *map_at(&survey->loop_flags, (uintptr_t)loop) |= flags;
}

bool loop_has(struct survey *survey, struct loop *loop, uint32_t flags) {
    return *map_at(&survey->loop_flags, (uintptr_t)loop) & flags;
}

bool is_movable(const struct access *access) {
    return access->position && !access->length && !access->is_volatile && !access->vptr && !access->is_side;
}

/* The access's innermost loop, if that only computes and may be long. */
struct loop *long_loop(struct survey *survey, const struct access *access) {
    struct loop *loop = shim_loop_of(survey->flow, LLVMGetInstructionParent(access->instruction));
    if (!loop || loop_has(survey, loop, MAY_SYNCHRONIZE)) return NULL;
    unsigned trips = shim_most_trips(survey->flow, loop);
    return !trips || trips > SHORT_LOOP || access->size >= VECTOR_BYTES ? loop : NULL;
}

/* Whether it is a vector, or likely to be one of the copies that unrolling makes of one access in the source. */
static bool is_array_element(struct survey *survey, const struct access *access) {
    if (access->size >= VECTOR_BYTES) return true;
    struct loop *loop = long_loop(survey, access);
    int64_t stride;
    return loop && shim_stride(survey->flow, loop, access->pointer, &stride) && stride;
}

/* Extends the range, if the bytes from `start` on lie next to it. */
static bool extend(struct access *range, int64_t start, int64_t size) {
    if (start != range->offset + range->size && start + size != range->offset) return false;
    if (start < range->offset) range->offset = start;
    range->size += size;
    return true;
}

/* `run` is `first` with all its neighbours so far. One that the hook of `first` may not cover, because a volatile
 * access lies between or only one of them is checked, becomes a side access. */
static bool absorb(struct survey *survey, struct access *run, struct access *first, struct access *other) {
    int64_t start;
    if (!is_movable(other) || other->write != first->write) return false;
    if (!shim_distance(survey->flow, first->pointer, other->pointer, &start) || !extend(run, start, other->size))
        return false;
    bool is_alike = other->is_unsanitized ? first->is_unsanitized : other->phase == first->phase;
    if (is_alike && extend(first, start, other->size))
        other->position = NULL;
    else
        other->is_side = true;
    return true;
}

void merge_neighbours(struct survey *survey) {
    struct access *accesses = survey->accesses.items;
    size_t count = survey->accesses.count;
    for (size_t i = 0; i < count; i++) {
        struct access *first = &accesses[i], run = *first;
        bool grew =
            i + 1 < count && first[1].stretch == first->stretch && is_movable(first) && is_array_element(survey, first);
        for (int64_t unit = first->size; grew;) {
            grew = false;
            for (size_t j = i + 1; j < count && j < i + REACH && accesses[j].stretch == first->stretch; j++)
                grew |= accesses[j].size == unit && absorb(survey, &run, first, &accesses[j]);
        }
    }
}

/* A loop of one block that carries no value and writes nothing leaves at once or never. */
static bool is_stuck(LLVMBasicBlockRef header) {
    FOR_EACH_INSTRUCTION (instruction, header)
        if (LLVMIsAPHINode(instruction) || LLVMIsAStoreInst(instruction) ||
            (is_call(instruction) && !LLVMIsADbgInfoIntrinsic(instruction)))
            return false;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(header);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == header) return true;
    return false;
}

/* The optimizer turns `while (!flag);` into one load and such a loop. */
void find_silent_loops(struct survey *survey) {
    uint32_t heard =
        SYNCHRONIZES | (survey->checks_races ? HAS_HOOK | HAS_VOLATILE : 0); /* side accesses seldom yield */
    for (size_t i = 0; i < survey->accesses.count; i++)
        if (survey->accesses.items[i].position)
            flag_loops(survey, LLVMGetInstructionParent(survey->accesses.items[i].position), HAS_HOOK);
    FOR_EACH_BLOCK (block, survey->ir) {
        struct loop *loop = shim_loop_of(survey->flow, block);
        if (!loop || shim_loop_header(loop) != block || loop_has(survey, loop, heard)) continue;
        if (shim_loop_has_exit(loop) && !is_stuck(block)) continue;
        PUSH(survey->operations, ((struct operation){LLVMGetBasicBlockTerminator(block), ROLE_SPIN}));
    }
}
