/* seq_cst.c: see seq_cst.h. With the paper's names, the relation that must have no cycle is
 *
 *   scb = sb | sb-to-another-location;hb;sb-to-another-location | hb-at-one-location | mo | rb
 *   psc = ([SC] | [SC fence];hb) ; scb ; ([SC] | hb;[SC fence])  |  [SC fence] ; (hb | hb;eco;hb) ; [SC fence]
 *
 * Total store order is that of "Herding Cats" (Alglave, Maranget and Tautschnig). No operation that keeps it may lie on
 * a cycle of
 *
 *   ghb = ppo | hb-between-threads | rf-between-threads | mo | rb
 *
 * where ppo is all of sb but from a store to a load, unless a barrier parts them. Between two operations of C11's, it
 * has only what seq_cst promises, so their own outcomes stay.
 */
#include "model/seq_cst.h"
#include "base/approximation.h"

#include <string.h>

enum { WORD = 64, MOST_WORDS = RF_LONG_LOG / WORD };

struct entry {
    struct rf_graph_event event;
    struct rf_clock *before, *after; /* the thread's clock, around what the operation acquired */
    uint32_t thread, epoch;
    uint32_t next_epoch; /* the thread's, once the operation was done */
    uint32_t barriers;
    bool after_gap; /* the thread did something else since its previous atomic operation */
};

/* What one check works in. */
static RF_WORKER struct room {
    const struct entry *window[RF_LONG_LOG];
    uint32_t epochs_after[RF_LONG_LOG];
    int pending[2 * RF_LONG_LOG + 2];
    uint64_t sets[(4 * RF_LONG_LOG + 2) * MOST_WORDS];
} *room;

static RF_WORLD struct {
    struct entry *log; /* survives a rewind, but only entries below `number` are read */
    uint64_t number, after_last_seq_cst;
    uint32_t length; /* a power of two, or 0 */
    bool fence_seen, tso_seen;
} order;

static struct entry *entry_at(uint64_t number) { return &order.log[number & (order.length - 1)]; }

void rf_seq_cst_init(void) { room = rf_worker_alloc(sizeof *room); }

void rf_seq_cst_begin(enum rf_seq_cst_log length) {
    if (!order.log) order.log = rf_shadow_alloc(RF_LONG_LOG * sizeof *order.log);
    order.length = length;
    order.number = 0;
}

void rf_seq_cst_share(void) {
    size_t size = RF_MAX(order.length, (uint32_t)RF_SHORT_LOG) * sizeof *order.log;
    order.log = memcpy(rf_alloc(size), order.log, size);
}

uint64_t rf_seq_cst_number(void) { return order.number; }

static struct entry make_entry(const struct rf_view *view, const struct rf_graph_event *event) {
    struct entry entry = {*event, view->now.clock, NULL,      view->now.thread, view->now.epoch,
                          0,      view->barriers,  view->busy};
    if (!event->seq_cst && !order.fence_seen && !event->is_tso && !order.tso_seen)
        entry.event.overtakes = UINT64_MAX; /* no edge of psc can start from it */
    return entry;
}

void rf_seq_cst_open(const struct rf_view *view, const struct rf_graph_event *event) {
    if (event->seq_cst || event->is_tso) {
        order.after_last_seq_cst = order.number + 1;
        order.fence_seen |= !event->address;
        order.tso_seen |= event->is_tso;
    }
    if (!order.length) return;
    struct entry *entry = entry_at(order.number);
    if (order.number >= order.length) {
        rf_clock_drop(entry->before);
        rf_clock_drop(entry->after);
    }
    *entry = make_entry(view, event);
    rf_clock_share(entry->before);
}

void rf_seq_cst_close(struct rf_view *view) {
    if (order.length) {
        struct entry *entry = entry_at(order.number);
        entry->after = rf_clock_share(view->now.clock);
        entry->next_epoch = view->now.epoch;
    }
    view->busy = false;
    order.number++;
}

/* The operations that a cycle could pass through, oldest first; the candidate is the last. */
struct window {
    const struct entry **at;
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

/* A set of operations is `words` words, and a relation has a set for each operation. */
static inline bool has(const uint64_t *set, int i) { return set[i / WORD] >> i % WORD & 1; }
static inline void add(uint64_t *set, int i) { set[i / WORD] |= (uint64_t)1 << i % WORD; }

/* Adds everything that `relation` leads to from `set`. */
RF_INLINE void add_image(uint64_t *restrict into, const uint64_t *relation, const uint64_t *set, size_t words) {
    for (size_t word = 0; word < words; word++)
        for (uint64_t left = set[word]; left; left &= left - 1)
            for (size_t i = 0; i < words; i++) into[i] |= relation[(word * WORD + __builtin_ctzl(left)) * words + i];
}

struct relations {
    uint64_t *hb, *scb, *eco, *psc;
    uint64_t *seq_cst, *fences;
};

RF_INLINE void relate(const struct window *window, const struct relations *r, size_t words) {
    uint32_t *epochs_after = room->epochs_after;
    for (int b = 0; b < window->count; b++) {
        const struct entry *to = window->at[b];
        const struct rf_clock *earlier = clock_before(window, b);
        epochs_after[b] = epoch_after(window, b);
        if (to->event.seq_cst) add(r->seq_cst, b);
        if (to->event.seq_cst && !to->event.address) add(r->fences, b);
        for (int a = 0; a < b; a++) {
            const struct entry *from = window->at[a];
            if (happens_before(window, a, b)) {
                add(&r->hb[a * words], b);
                if (from->thread == to->thread || same_location(from, to) ||
                    rf_clock_at(earlier, from->thread) >= epochs_after[a])
                    add(&r->scb[a * words], b);
            }
            if (!same_location(from, to) || from->event.position == to->event.position) continue;
            int low = from->event.position < to->event.position ? a : b, high = a + b - low;
            add(&r->eco[low * words], high);
            if (window->at[high]->event.position % 2 == 0 || window->rule == RF_RULE_CXX20)
                add(&r->scb[low * words], high);
        }
    }
}

RF_INLINE void derive_psc(const struct relations *r, int a, size_t words) {
    uint64_t reached[MOST_WORDS], before_fence[MOST_WORDS], coherent[MOST_WORDS];
    const uint64_t *hb = &r->hb[a * words];
    for (size_t i = 0; i < words; i++) reached[i] = r->scb[a * words + i], before_fence[i] = hb[i], coherent[i] = 0;
    if (has(r->fences, a)) {
        add_image(reached, r->scb, hb, words);
        add_image(coherent, r->eco, hb, words);
        add_image(before_fence, r->hb, coherent, words);
        /* What follows a fence in happens-before also follows it in scb, through operations that are not logged. */
        for (size_t i = 0; i < words; i++) r->psc[a * words + i] = hb[i] & r->seq_cst[i];
    }
    add_image(before_fence, r->hb, reached, words);
    for (size_t i = 0; i < words; i++)
        r->psc[a * words + i] |= (reached[i] & r->seq_cst[i]) | (before_fence[i] & r->fences[i]);
}

RF_INLINE bool has_cycle(const struct window *window, size_t words) {
    size_t size = window->count * words;
    uint64_t *sets = memset(room->sets, 0, (4 * size + 2 * words) * sizeof *sets);
    struct relations r = {
        sets, sets + size, sets + 2 * size, sets + 3 * size, sets + 4 * size, sets + 4 * size + words};
    relate(window, &r, words);
    for (int a = 0; a < window->count; a++)
        if (has(r.seq_cst, a)) derive_psc(&r, a, words);
    for (uint64_t *left = r.seq_cst;;) {
        uint64_t reached[MOST_WORDS], dropped = 0, any = 0;
        for (size_t i = 0; i < words; i++) reached[i] = 0;
        add_image(reached, r.psc, left, words);
        for (size_t i = 0; i < words; i++) dropped |= left[i] & ~reached[i], any |= left[i] &= reached[i];
        if (!dropped) return any;
    }
}

static bool writes(const struct entry *entry) { return entry->event.position % 2 == 0; }

static bool is_preserved(const struct entry *from, const struct entry *to) {
    const struct rf_graph_event *a = &from->event, *b = &to->event;
    if (!a->address || !b->address) return (a->address || a->seq_cst) && (b->address || b->seq_cst);
    if (!a->is_tso && !b->is_tso) return a->seq_cst && b->seq_cst;
    return !writes(from) || writes(to) || a->is_barrier || b->is_barrier || from->barriers != to->barriers;
}

/* A thread reads its own store before others can, so that is no edge. */
static bool communicates(const struct entry *from, const struct entry *to) {
    if (!same_location(from, to) || from->event.position >= to->event.position) return false;
    return writes(to) || (from->event.position + 1 == to->event.position && from->thread != to->thread);
}

static bool leads_to(const struct window *window, int a, int b) {
    const struct entry *from = window->at[a], *to = window->at[b];
    if (a > b) return from->event.overtakes != UINT64_MAX && communicates(from, to);
    return communicates(from, to) ||
           (from->thread == to->thread ? is_preserved(from, to) : happens_before(window, a, b));
}

/* A new cycle passes through the candidate. The search is for a way back to it, by an operation that keeps the order:
 * a node is twice an operation's number, and one more once such an operation lies on the way. */
static bool breaks_total_store_order(const struct window *window) {
    uint64_t *seen = memset(room->sets, 0, (2 * MOST_WORDS + 1) * sizeof *seen);
    int candidate = window->count - 1, *pending = room->pending, count = 0;
    pending[count++] = 2 * candidate + window->at[candidate]->event.is_tso;
    while (count) {
        int node = pending[--count];
        for (int b = 0; b < window->count; b++) {
            int next = 2 * b + (node % 2 || window->at[b]->event.is_tso);
            if (has(seen, next) || b == node / 2 || !leads_to(window, node / 2, b)) continue;
            if (next == 2 * candidate + 1) return true;
            add(seen, pending[count++] = next);
        }
    }
    return false;
}

bool rf_seq_cst_allows(const struct rf_view *view, const struct rf_graph_event *event, const struct rf_stamp *acquired,
                       enum rf_seq_cst_rule rule) {
    if (!order.length) return false;
    struct entry candidate = make_entry(view, event);
    candidate.after = candidate.before;
    candidate.next_epoch = UINT32_MAX;
    uint64_t oldest = candidate.event.overtakes;
    if (oldest >= order.after_last_seq_cst) return true;
    uint64_t start = order.number;
    while (start > oldest) {
        if (order.number - --start >= order.length) {
            rf_approximate("the length of the seq_cst log");
            return false;
        }
        oldest = RF_MIN(oldest, entry_at(start)->event.overtakes);
    }
    struct window window = {room->window, .acquired = acquired, .rule = rule};
    for (uint64_t i = start; i < order.number; i++) window.at[window.count++] = entry_at(i);
    window.at[window.count++] = &candidate;
    if ((order.tso_seen || event->is_tso) && breaks_total_store_order(&window)) return false;
    return !(window.count <= WORD ? has_cycle(&window, 1) : has_cycle(&window, (window.count + WORD - 1) / WORD));
}
