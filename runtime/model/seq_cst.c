/* seq_cst.c: see seq_cst.h. With the paper's names, the relation that must have no cycle is
 *
 *   scb = sb | sb-to-another-location;hb;sb-to-another-location | hb-at-one-location | mo | rb
 *   psc = ([SC] | [SC fence];hb) ; scb ; ([SC] | hb;[SC fence])  |  [SC fence] ; (hb | hb;eco;hb) ; [SC fence]
 *
 * The log holds as many operations as a word has bits, so each relation is an array of words.
 */
#include "model/seq_cst.h"
#include "base/approximation.h"

#include <string.h>

enum { LOG = 64 };

struct entry {
    struct rf_graph_event event;
    struct rf_clock *before, *after; /* the thread's clock, around what the operation acquired */
    uint32_t thread, epoch;
    uint32_t next_epoch; /* the thread's, once the operation was done */
    bool after_gap;      /* the thread did something else since its previous atomic operation */
};

static RF_WORLD struct {
    struct entry *log; /* survives a rewind, but only entries below `number` are read */
    uint64_t number, after_last_seq_cst;
    bool logging, fence_seen;
} order;

void rf_seq_cst_begin(bool with_log) {
    if (!order.log) order.log = rf_shadow_alloc(LOG * sizeof *order.log);
    order.logging = with_log;
    order.number = 0;
}

void rf_seq_cst_share(void) {
    order.log = memcpy(rf_alloc(LOG * sizeof *order.log), order.log, LOG * sizeof *order.log);
}

uint64_t rf_seq_cst_number(void) { return order.number; }

static struct entry make_entry(const struct rf_view *view, const struct rf_graph_event *event) {
    struct entry entry = {*event, view->now.clock, NULL, view->now.thread, view->now.epoch, 0, view->busy};
    if (!event->seq_cst && !order.fence_seen) entry.event.overtakes = UINT64_MAX; /* no edge of psc can start from it */
    return entry;
}

void rf_seq_cst_open(const struct rf_view *view, const struct rf_graph_event *event) {
    if (event->seq_cst) {
        order.after_last_seq_cst = order.number + 1;
        order.fence_seen |= !event->address;
    }
    if (!order.logging) return;
    struct entry *entry = &order.log[order.number % LOG];
    if (order.number >= LOG) {
        rf_clock_drop(entry->before);
        rf_clock_drop(entry->after);
    }
    *entry = make_entry(view, event);
    rf_clock_share(entry->before);
}

void rf_seq_cst_close(struct rf_view *view) {
    if (order.logging) {
        struct entry *entry = &order.log[order.number % LOG];
        entry->after = rf_clock_share(view->now.clock);
        entry->next_epoch = view->now.epoch;
    }
    view->busy = false;
    order.number++;
}

/* The operations that a cycle could pass through, oldest first; the candidate is the last. */
struct window {
    const struct entry *at[LOG];
    int count;
    const struct rf_stamp *acquired;
    enum rf_seq_cst_rule rule;
};

static bool same_location(const struct entry *a, const struct entry *b) {
    return a->event.address && a->event.address == b->event.address;
}

static bool happens_before(const struct window *window, int a, int b) {
    const struct entry *from = window->at[a], *to = window->at[b];
    if (from->thread == to->thread || rf_clock_at(to->after, from->thread) >= from->epoch) return true;
    return b == window->count - 1 && window->acquired && rf_knows(window->acquired, from->thread, from->epoch);
}

/* The epoch of the first thing that a thread did after operation `a` at another location. */
static uint32_t epoch_after(const struct window *window, int a) {
    const struct entry *previous = window->at[a];
    for (int i = a + 1; i < window->count; i++) {
        const struct entry *next = window->at[i];
        if (next->thread != previous->thread) continue;
        if (next->after_gap || !same_location(next, window->at[a])) break;
        previous = next;
    }
    return previous->next_epoch;
}

/* What a thread knew at the last thing that it did before operation `b` at another location. */
static const struct rf_clock *clock_before(const struct window *window, int b) {
    const struct entry *next = window->at[b];
    for (int i = b - 1; i >= 0 && !next->after_gap; i--) {
        const struct entry *previous = window->at[i];
        if (previous->thread != next->thread) continue;
        if (!same_location(previous, window->at[b])) break;
        next = previous;
    }
    return next->before;
}

#define BIT(i) ((uint64_t)1 << (i))

/* Everything that `relation` leads to from `set`. */
static uint64_t image(const uint64_t *relation, uint64_t set) {
    uint64_t result = 0;
    for (; set; set &= set - 1) result |= relation[__builtin_ctzl(set)];
    return result;
}

struct relations {
    uint64_t hb[LOG], scb[LOG], eco[LOG];
    uint64_t seq_cst, fences;
};

static void relate(const struct window *window, struct relations *r) {
    uint32_t epochs_after[LOG];
    r->seq_cst = r->fences = 0;
    for (int b = 0; b < window->count; b++) {
        const struct entry *to = window->at[b];
        const struct rf_clock *earlier = clock_before(window, b);
        epochs_after[b] = epoch_after(window, b);
        r->hb[b] = r->scb[b] = r->eco[b] = 0;
        if (to->event.seq_cst) r->seq_cst |= BIT(b);
        if (to->event.seq_cst && !to->event.address) r->fences |= BIT(b);
        for (int a = 0; a < b; a++) {
            const struct entry *from = window->at[a];
            if (happens_before(window, a, b)) {
                r->hb[a] |= BIT(b);
                if (from->thread == to->thread || same_location(from, to) ||
                    rf_clock_at(earlier, from->thread) >= epochs_after[a])
                    r->scb[a] |= BIT(b);
            }
            if (!same_location(from, to) || from->event.position == to->event.position) continue;
            int low = from->event.position < to->event.position ? a : b, high = a + b - low;
            r->eco[low] |= BIT(high);
            if (window->at[high]->event.position % 2 == 0 || window->rule == RF_RULE_CXX20) r->scb[low] |= BIT(high);
        }
    }
}

static bool has_cycle(const struct window *window) {
    struct relations r;
    uint64_t psc[LOG];
    relate(window, &r);
    for (uint64_t left = r.seq_cst; left; left &= left - 1) {
        int a = __builtin_ctzl(left);
        bool fence = r.fences >> a & 1;
        uint64_t reached = image(r.scb, BIT(a) | (fence ? r.hb[a] : 0));
        /* What follows a fence in happens-before also follows it in scb, through operations that are not logged. */
        psc[a] = (reached & r.seq_cst) | ((image(r.hb, reached) | r.hb[a]) & r.fences);
        if (fence) psc[a] |= (r.hb[a] & r.seq_cst) | (image(r.hb, image(r.eco, r.hb[a])) & r.fences);
    }
    uint64_t left = r.seq_cst;
    for (uint64_t reached; (reached = image(psc, left) & left) != left;) left = reached;
    return left != 0;
}

bool rf_seq_cst_allows(const struct rf_view *view, const struct rf_graph_event *event, const struct rf_stamp *acquired,
                       enum rf_seq_cst_rule rule) {
    if (!order.logging) return false;
    struct entry candidate = make_entry(view, event);
    candidate.after = candidate.before;
    candidate.next_epoch = UINT32_MAX;
    uint64_t oldest = candidate.event.overtakes;
    if (oldest >= order.after_last_seq_cst) return true;
    uint64_t start = order.number;
    while (start > oldest) {
        if (order.number - --start >= LOG) {
            rf_approximate("the length of the seq_cst log");
            return false;
        }
        oldest = RF_MIN(oldest, order.log[start % LOG].event.overtakes);
    }
    struct window window = {.acquired = acquired, .rule = rule};
    for (uint64_t i = start; i < order.number; i++) window.at[window.count++] = &order.log[i % LOG];
    window.at[window.count++] = &candidate;
    return !has_cycle(&window);
}
