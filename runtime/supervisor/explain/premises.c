/* premises.c: the steps of a failing execution, and the orderings among them that may be its cause.
 *
 * Invariant: the premises together fix the execution. A step that it never came to is a premise's end too, since a
 * failure often lies in what has not happened yet.
 */
#include "supervisor/explain/cause.h"
#include "supervisor/support/files.h"

enum { FREE_RUNS = 6, MOST_UNTAKEN = 256, REACH = 512, MOST_RIVALS = 8 };

static void add_moment(struct rf_inquiry *inquiry, struct rf_probed_event event) {
    struct rf_lab *lab = inquiry->lab;
    const char *file = rf_path_name(rf_received_file(&lab->prober.channel->orders.files, event.position.file));
    const char *place = event.position.line ? rf_pool_text(&lab->pool, "%s:%u", file, event.position.line) : "";
    if (event.kind >= RF_OP_KIND_COUNT) event.kind = RF_OP_CALL;
    RF_POOL_APPEND(&lab->pool, inquiry->moments, inquiry->moment_count, (struct rf_moment){event, place});
}

static void add_untaken(struct rf_inquiry *inquiry, struct rf_probed_event event) {
    bool has_thread = false;
    for (uint32_t i = 0; i < inquiry->moment_count; i++) {
        const struct rf_probed_event *known = &inquiry->moments[i].event;
        if (known->key == event.key) return;
        if (known->thread == event.thread) has_thread = true, event.thread_number = known->thread_number;
    }
    event.step = event.operation = event.flags = 0;
    if (has_thread && !event.answer.answer) add_moment(inquiry, event);
}

bool rf_gather_moments(struct rf_inquiry *inquiry, uint64_t from_step) {
    struct rf_lab *lab = inquiry->lab;
    struct rf_probe_request request = {inquiry->schedule, .followed = UINT64_MAX / 2, .runs = 1,
                                       .recorded_from = from_step + 1};
    struct rf_probe_reply reply;
    inquiry->moments = NULL;
    inquiry->moment_count = 0;
    if (!rf_lab_probe(lab, request, NULL, &reply, NULL) || !reply.failed) return false;
    const struct rf_probe_exchange *exchange = &lab->prober.channel->probe;
    if (exchange->event_count >= RF_MAX_PROBED_EVENTS) return false;
    for (uint32_t i = 0; i < exchange->event_count; i++) add_moment(inquiry, exchange->events[i]);

    request.followed = from_step;
    request.runs = FREE_RUNS;
    if (!rf_lab_probe(lab, request, NULL, &reply, NULL)) return false;
    uint32_t most = inquiry->moment_count + MOST_UNTAKEN;
    for (uint32_t i = 0;
         i < RF_MIN(exchange->event_count, (uint32_t)RF_MAX_PROBED_EVENTS) && inquiry->moment_count < most; i++)
        add_untaken(inquiry, exchange->events[i]);
    return true;
}

static bool is_outward(const struct rf_probed_event *event) { return event->is_global && event->kind != RF_OP_SLEEP; }

/* Addresses hold within one execution only. */
bool rf_moments_conflict(const struct rf_moment *first, const struct rf_moment *second) {
    const struct rf_probed_event *a = &first->event, *b = &second->event;
    if (a->thread == b->thread || rf_is_answer(first) || rf_is_answer(second)) return false;
    if (!a->address || !b->address) return is_outward(a) && is_outward(b);
    bool overlap = a->step && b->step ? a->address < b->address + b->size && b->address < a->address + a->size
                                      : a->object == b->object;
    return overlap && (a->writes || b->writes);
}

static bool is_open(const struct rf_inquiry *inquiry, uint32_t index) {
    uint32_t step = inquiry->moments[index].event.step;
    return !step || step > inquiry->after;
}

static bool is_taken_step(const struct rf_inquiry *inquiry, uint32_t index) {
    return inquiry->moments[index].event.step > inquiry->after && !rf_is_answer(&inquiry->moments[index]);
}

static void add(struct rf_inquiry *inquiry, uint32_t first, uint32_t then) {
    if (inquiry->count < RF_MAX_CONDITIONS)
        RF_POOL_APPEND(&inquiry->lab->pool, inquiry->premises, inquiry->count, (struct rf_premise){first, then});
}

static void add_switches(struct rf_inquiry *inquiry) {
    const struct rf_moment *moments = inquiry->moments;
    for (uint32_t i = 0, last = RF_NONE; i < inquiry->moment_count; i++) {
        if (!is_open(inquiry, i) || rf_is_answer(&moments[i])) continue;
        bool is_needed = last != RF_NONE && moments[last].event.thread != moments[i].event.thread;
        for (uint32_t j = i; is_needed && !moments[i].event.step && !moments[--j].event.step;)
            is_needed = moments[j].event.thread != moments[i].event.thread;
        if (is_needed) add(inquiry, last, i);
        if (moments[i].event.step) last = i;
    }
}

/* With the latest step of each other thread that it conflicts with. */
static void add_conflicts(struct rf_inquiry *inquiry, uint32_t then) {
    uint64_t rivals[MOST_RIVALS];
    uint32_t count = 0;
    for (uint32_t first = then, looked = 0; first-- && looked < REACH && count < MOST_RIVALS;) {
        if (!is_taken_step(inquiry, first)) continue;
        looked++;
        if (!rf_moments_conflict(&inquiry->moments[first], &inquiry->moments[then])) continue;
        uint32_t at = 0;
        while (at < count && rivals[at] != inquiry->moments[first].event.thread) at++;
        if (at < count) continue;
        rivals[count++] = inquiry->moments[first].event.thread;
        add(inquiry, first, then);
    }
}

uint32_t rf_list_premises(struct rf_inquiry *inquiry) {
    inquiry->premises = NULL;
    inquiry->count = 0;
    add_switches(inquiry);
    uint32_t switches = inquiry->count;
    for (uint32_t i = inquiry->moment_count; i--;)
        if (!inquiry->moments[i].event.step) add_conflicts(inquiry, i);
    for (uint32_t i = 0; i < inquiry->moment_count; i++)
        if (is_taken_step(inquiry, i)) add_conflicts(inquiry, i);
    for (uint32_t i = 0; i < inquiry->moment_count; i++)
        if (rf_is_answer(&inquiry->moments[i]) && is_open(inquiry, i)) add(inquiry, i, RF_NONE);
    return switches;
}
