/* received.c: what a worker left in its channel, checked before use.
 *
 * Invariant: whatever the program wrote there, every pointer that leaves this file lies inside the channel, every
 * string ends, and every enum is in range. A stack may still be a cycle, which RF_EACH_FRAME bounds.
 */
#include "supervisor/child.h"

enum { WORD = sizeof(void *) };

struct bounds {
    uintptr_t begin, end;
    unsigned char *seen; /* a bit for each address at which a frame may lie */
};

static struct bounds bounds_of(const struct rf_child *child) {
    return (struct bounds){(uintptr_t)(child->channel + 1), (uintptr_t)child->channel + child->size, NULL};
}

static bool holds(const struct bounds *bounds, const void *array, size_t size, size_t alignment) {
    uintptr_t at = (uintptr_t)array;
    return at >= bounds->begin && at < bounds->end && size <= bounds->end - at && at % alignment == 0;
}
#define HOLDS(bounds, array, count) holds(bounds, array, (count) * sizeof *(array), _Alignof(__typeof__(*(array))))

#define COPY(array, count)                                                                                             \
    (!(count) || (HOLDS(&bounds, array, count) && ((array) = rf_pool_copy(pool, array, (count) * sizeof *(array)))))

/* Reading a bool that holds another byte is undefined. */
static void check_bool(bool *flag) { *flag = *(const unsigned char *)flag != 0; }

bool rf_received_schedule(const struct rf_child *child, struct rf_pool *pool, struct rf_schedule *schedule) {
    struct bounds bounds = bounds_of(child);
    *schedule = child->channel->found;
    check_bool(&schedule->verdict.witnessed);
    check_bool(&schedule->hurried);
    check_bool(&schedule->delayed);
    schedule->needs_delay = false;
    return COPY(schedule->parents, schedule->thread_count) && COPY(schedule->turns, schedule->turn_count) &&
           COPY(schedule->answers, schedule->answer_count) && COPY(schedule->points, schedule->point_count) &&
           COPY(schedule->stretches, schedule->stretch_count) && rf_schedule_is_sound(schedule);
}

struct rf_bytes rf_received_text(const struct rf_child *child, struct rf_pool *pool) {
    struct bounds bounds = bounds_of(child);
    struct rf_bytes text = {child->channel->text, child->channel->text_size};
    if (!HOLDS(&bounds, text.data, text.size)) return rf_bytes_of("");
    return (struct rf_bytes){rf_pool_copy(pool, text.data, text.size), text.size};
}

bool rf_received_proof_report(const struct rf_child *child, struct rf_proof_report *report) {
    struct rf_arena room = rf_proof_room(child->channel, child->size);
    size_t size = (size_t)(room.end - room.top);
    *report = child->channel->proof.report;
    bool *flags[] = {&report->inputs_vary, &report->has_twins, &report->waits, &report->fits};
    for (size_t i = 0; i < RF_COUNT(flags); i++) check_bool(flags[i]);
    report->obstacle[RF_PROOF_REASON - 1] = report->bound[RF_PROOF_REASON - 1] = 0;
    return report->spare_size <= size && report->kept_size <= size - report->spare_size &&
           report->learned.count <= RF_MOST_PROOF_POINTS;
}

const char *rf_received_message(const struct rf_child *child) {
    child->channel->message[sizeof child->channel->message - 1] = 0;
    return child->channel->message;
}

static void check_string(const struct bounds *bounds, const char **text) {
    if (!HOLDS(bounds, *text, 1)) *text = "";
}

static void check_stack(const struct bounds *bounds, const struct rf_frame **link) {
    while (HOLDS(bounds, *link, 1)) {
        struct rf_frame *frame = (struct rf_frame *)*link;
        size_t index = ((uintptr_t)frame - bounds->begin) / WORD;
        if (bounds->seen[index / 8] & 1 << index % 8) return;
        bounds->seen[index / 8] |= 1 << index % 8;
        check_string(bounds, &frame->function);
        check_string(bounds, &frame->file);
        check_string(bounds, &frame->object);
        link = &frame->caller;
    }
    *link = NULL;
}

struct rf_report *rf_received_report(const struct rf_child *child) {
    struct rf_pool scratch = {0};
    struct bounds bounds = bounds_of(child);
    bounds.seen = rf_pool_take(&scratch, child->size / WORD / 8 + 1);
    ((char *)child->channel)[child->size - 1] = 0;

    struct rf_report *report = &child->channel->report;
    if ((unsigned)report->verdict.kind >= RF_FINDING_KIND_COUNT) report->verdict.kind = RF_CRASH;
    check_bool(&report->verdict.witnessed);
    check_bool(&report->is_on_volatile);
    check_string(&bounds, &report->message);
    check_string(&bounds, &report->object);
    check_string(&bounds, &report->suppressions);
    if (!HOLDS(&bounds, report->parties, report->party_count)) report->party_count = 0;
    if (!HOLDS(&bounds, report->threads, report->thread_count)) report->thread_count = 0;
    if (!HOLDS(&bounds, report->steps, report->step_count)) report->step_count = 0;
    for (uint32_t i = 0; i < report->party_count; i++) {
        check_string(&bounds, &report->parties[i].role);
        check_stack(&bounds, &report->parties[i].stack);
    }
    for (uint32_t i = 0; i < report->thread_count; i++) {
        check_string(&bounds, &report->threads[i].name);
        check_string(&bounds, &report->threads[i].process);
        check_stack(&bounds, &report->threads[i].created_at);
    }
    for (uint32_t i = 0; i < report->step_count; i++) {
        struct rf_traced_step *step = &report->steps[i];
        if (step->kind >= RF_OP_KIND_COUNT) step->kind = RF_OP_CALL;
        check_string(&bounds, &step->object);
        if (step->read_target) check_string(&bounds, &step->read_target);
        if (step->written_target) check_string(&bounds, &step->written_target);
        check_stack(&bounds, &step->stack);
    }
    if (!HOLDS(&bounds, report->notes, report->note_count)) report->note_count = 0;
    for (uint32_t i = 0; i < report->note_count; i++) {
        check_string(&bounds, &report->notes[i].name);
        check_string(&bounds, &report->notes[i].text);
    }
    if (report->call_count > RF_MOST_CALLS || !HOLDS(&bounds, report->calls, report->call_count))
        report->call_count = 0;
    for (uint32_t i = 0; i < report->call_count; i++) {
        report->calls[i].phase %= RF_PHASE_COUNT;
        check_string(&bounds, &report->calls[i].text);
        check_string(&bounds, &report->calls[i].outcome);
    }
    for (uint32_t i = 0; i < RF_MOST_NEAREST; i++) check_string(&bounds, &report->nearest[i]);
    rf_pool_empty(&scratch);
    return report;
}
