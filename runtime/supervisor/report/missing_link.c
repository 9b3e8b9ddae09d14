/* missing_link.c: what comes closest to ordering the two accesses of a race: a lock, or a store and a load.
 *
 * Invariant: it reads the trace alone. It blames no atomic operation where experiments have shown that orders would not
 * help, and prefers those that the repair changes.
 */
#include "supervisor/report/report_view.h"

enum { MOST_HELD = 16, STRAY = 1000, MOST_HOPS = 8 };

struct locks {
    uint32_t steps[MOST_HELD], count;
};

static bool takes_lock(const struct rf_traced_step *step) {
    return step->kind >= RF_OP_LOCK && step->kind <= RF_OP_TRYLOCK && !(step->flags & RF_STEP_FAILED);
}

static uint32_t place_among(const struct rf_report *report, const struct locks *locks, const char *object) {
    uint32_t at = 0;
    while (at < locks->count && strcmp(report->steps[locks->steps[at]].object, object) != 0) at++;
    return at;
}

static struct locks locks_at(const struct rf_report *report, uint32_t index) {
    struct locks locks = {0};
    for (uint32_t i = 0; i < index; i++) {
        const struct rf_traced_step *step = &report->steps[i];
        if (step->thread != report->steps[index].thread) continue;
        if (takes_lock(step) && locks.count < MOST_HELD) locks.steps[locks.count++] = i;
        uint32_t at = step->kind == RF_OP_UNLOCK ? place_among(report, &locks, step->object) : locks.count;
        if (at < locks.count)
            memmove(locks.steps + at, locks.steps + at + 1, (--locks.count - at) * sizeof *locks.steps);
    }
    return locks;
}

static void show(struct rf_report_view *view, uint32_t index) {
    if (view->link_count < RF_COUNT(view->link_steps)) view->link_steps[view->link_count++] = index;
}

static const char *holding(struct rf_report_view *view, uint32_t index) {
    const struct rf_traced_step *step = &view->report->steps[index];
    const char *place = rf_report_place(view, rf_user_frame(step->stack), true);
    show(view, index);
    return rf_pool_text(view->pool, "T%u holds %s%s%s%s", step->thread, step->object, *place ? " (locked at " : "",
                        place, *place ? ")" : "");
}

static const char *word_locks(struct rf_report_view *view, uint32_t earlier, uint32_t later) {
    const struct rf_report *report = view->report;
    struct locks a = locks_at(report, earlier), b = locks_at(report, later);
    if (!a.count && !b.count) return "";
    for (uint32_t i = 0; i < a.count; i++) {
        const struct rf_traced_step *mine = &report->steps[a.steps[i]];
        uint32_t at = place_among(report, &b, mine->object);
        if (at == b.count) continue;
        if (mine->kind != RF_OP_READ_LOCK || report->steps[b.steps[at]].kind != RF_OP_READ_LOCK) return "";
        show(view, a.steps[i]);
        show(view, b.steps[at]);
        return rf_pool_text(view->pool, "Both threads hold %s only for reading, which does not order them.",
                            mine->object);
    }
    if (a.count && b.count) {
        const char *first = holding(view, a.steps[a.count - 1]);
        return rf_pool_text(view->pool, "%s and %s, but no lock is held by both.", first,
                            holding(view, b.steps[b.count - 1]));
    }
    return rf_pool_text(view->pool, "%s, but T%u does not.",
                        holding(view, a.count ? a.steps[a.count - 1] : b.steps[b.count - 1]),
                        report->steps[a.count ? later : earlier].thread);
}

/* How news of the earlier access can have come to a thread, or into a store. */
struct path {
    bool exists;
    uint32_t cost, count;
    struct hop {
        uint32_t store, load;
    } hops[MOST_HOPS]; /* those through atomics */
    uint32_t head;     /* of a store's release sequence */
};

static bool is_atomic(const struct rf_traced_step *step) { return step->kind >= RF_OP_LOAD && step->kind <= RF_OP_CAS; }
static bool acquires(unsigned order) { return order != RF_RELAXED && order != RF_RELEASE; }
static bool releases(unsigned order) { return order >= RF_RELEASE; }

static bool is_repaired(struct rf_report_view *view, const struct rf_traced_step *step) {
    const struct rf_repair *repair = &view->explanation.repairs[RF_BY_ORDERS];
    for (uint32_t i = 0; i < repair->count; i++) {
        RF_EACH_FRAME (frame, step->stack) {
            if (frame->line == repair->changes[i].line && !strcmp(frame->file, repair->changes[i].file)) return true;
        }
    }
    return false;
}

static uint32_t cost_of(struct rf_report_view *view, const struct rf_traced_step *step, bool is_enough) {
    return is_enough ? 1 : is_repaired(view, step) ? 2 : STRAY;
}

static void offer(struct path *best, const struct path *path) {
    if (path->exists && (!best->exists || path->cost < best->cost)) *best = *path;
}

static struct path find_path(struct rf_report_view *view, struct rf_pool *pool, uint32_t earlier, uint32_t later) {
    const struct rf_report *report = view->report;
    struct path *threads = rf_pool_take(pool, report->thread_count * sizeof *threads);
    struct path *steps = rf_pool_take(pool, (later - earlier + 1) * sizeof *steps);
    threads[report->steps[earlier].thread].exists = true;
    for (uint32_t i = earlier; i <= later; i++) {
        const struct rf_traced_step *step = &report->steps[i];
        if (step->thread >= report->thread_count) continue;
        struct path *mine = &threads[step->thread], read = {0};
        if (step->source >= earlier && step->source < i && step->kind > RF_OP_WRITE)
            read = steps[step->source - earlier];
        struct path onward = read;
        if (read.exists && is_atomic(step) && read.count < MOST_HOPS) {
            onward.hops[onward.count++] = (struct hop){read.head, i};
            onward.cost += cost_of(view, step, acquires(step->order));
        }
        offer(mine, &onward);
        struct path *own = &steps[i - earlier];
        *own = *mine;
        own->head = i;
        if (is_atomic(step)) own->cost += cost_of(view, step, releases(step->order));
        if (is_atomic(step) && step->kind != RF_OP_STORE) offer(own, &read);
    }
    return threads[report->steps[later].thread];
}

static bool has_fence(const struct rf_report *report, uint32_t thread, uint32_t from, uint32_t to,
                      bool (*does)(unsigned order)) {
    for (uint32_t i = from; i < to; i++)
        if (report->steps[i].thread == thread && report->steps[i].kind == RF_OP_FENCE && does(report->steps[i].order))
            return true;
    return false;
}

static const char *word_path(struct rf_report_view *view, const struct path *path, uint32_t earlier, uint32_t later) {
    const struct rf_report *report = view->report;
    for (uint32_t i = 0; i < path->count; i++) {
        struct hop hop = path->hops[i];
        const struct rf_traced_step *store = &report->steps[hop.store], *load = &report->steps[hop.load];
        uint32_t from = i ? path->hops[i - 1].load : earlier,
                 to = i + 1 < path->count ? path->hops[i + 1].store : later;
        bool released = releases(store->order) || has_fence(report, store->thread, from, hop.store, releases);
        bool acquired = acquires(load->order) || has_fence(report, load->thread, hop.load, to, acquires);
        if (released && acquired) continue;
        show(view, hop.store);
        show(view, hop.load);
        const char *lack = released   ? "the read does not acquire"
                           : acquired ? "the write does not release"
                                      : "the write does not release and the read does not acquire";
        return rf_pool_text(view->pool, "%s (%s) read from %s (%s). That would order the accesses, but %s.",
                            rf_report_mention(view, load), rf_name_of_order(load->order),
                            rf_report_mention(view, store), rf_name_of_order(store->order), lack);
    }
    return "";
}

void rf_find_missing_link(struct rf_report_view *view) {
    enum { FARTHEST = 1 << 16 };
    const struct rf_report *report = view->report;
    uint32_t earlier = RF_NONE, later = RF_NONE;
    view->link = "";
    view->link_count = 0;
    for (uint32_t i = 0; report->verdict.kind == RF_DATA_RACE && i < report->step_count; i++)
        if (report->steps[i].flags & RF_STEP_FAULTY && report->steps[i].thread < report->thread_count)
            earlier = later, later = i;
    if (report->is_on_volatile)
        view->link =
            "Volatile does not make an access atomic in C or C++. If the program counts on it to, as code from "
            "before C11 does, search it with --volatile=atomic.";
    if (earlier == RF_NONE || *view->link) return;
    enum rf_remedy remedy = view->explanation.remedy;
    if (remedy != RF_REMEDY_FOUND && remedy != RF_REMEDY_ELSEWHERE) view->link = word_locks(view, earlier, later);
    if (*view->link || remedy == RF_REMEDY_NONE || later - earlier > FARTHEST) return;
    struct rf_pool pool = {0};
    struct path path = find_path(view, &pool, earlier, later);
    rf_pool_empty(&pool);
    view->link = word_path(view, &path, earlier, later);
}
