/* generate.c: random litmus programs. Purely random ones seldom tell one model from another, so most are rings: each
 * thread starts at the location where the one before it ends, which is the shape of every cycle that a model forbids.
 */
#include "litmus.h"

#include <stdlib.h>

enum style { ANY_ORDERS, MOSTLY_SEQ_CST, FENCES, RELEASE_ACQUIRE, STYLES };

struct writer {
    struct litmus *litmus;
    uint64_t random;
    enum style style;
    bool unique; /* no additions */
    bool many_updates;
    int thread;
    int written[MOST_LOCATIONS];
};

static int pick(struct writer *w, int bound) { return (int)below(&w->random, (unsigned)bound); }
#define ONE_OF(w, ...) (((const int[]){__VA_ARGS__})[pick(w, RF_COUNT(((const int[]){__VA_ARGS__})))])

static enum order order_for(struct writer *w, enum verb verb) {
    enum order synchronizing = verb == LOAD ? ACQUIRE : verb == STORE ? RELEASE : ACQ_REL;
    if (pick(w, 4)) switch (w->style) {
        case MOSTLY_SEQ_CST: return SEQ_CST;
        case FENCES: return verb == FENCE ? SEQ_CST : RELAXED;
        case RELEASE_ACQUIRE: return synchronizing;
        default: break;
        }
    switch (verb) {
    case FENCE: return ONE_OF(w, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST);
    case STORE: return ONE_OF(w, RELAXED, RELEASE, SEQ_CST);
    case LOAD: return ONE_OF(w, RELAXED, RELAXED, CONSUME, ACQUIRE, SEQ_CST, SEQ_CST);
    default: return RELAXED + pick(w, ORDER_COUNT - RELAXED);
    }
}

static struct operation *add(struct writer *w, enum verb verb, int location) {
    if (w->litmus->count == MOST_OPERATIONS) abort();
    struct operation *op = &w->litmus->operations[w->litmus->count++];
    *op = (struct operation){.verb = verb, .thread = w->thread, .location = location, .guard = UNGUARDED};
    op->order = location < w->litmus->atomic_count ? order_for(w, verb) : PLAIN;
    op->failure_order = order_for(w, LOAD);
    op->expected = pick(w, 2) ? w->written[location] : pick(w, 3);
    if (verb != FENCE && verb != LOAD) op->value = ++w->written[location];
    return op;
}

static struct operation *add_access(struct writer *w, int location) {
    bool updates = w->many_updates ? pick(w, 3) : !pick(w, 6);
    enum verb verb = updates ? ONE_OF(w, ADD, EXCHANGE, CAS, WEAK_CAS, WEAK_CAS) : STORE + pick(w, 2);
    return add(w, verb == ADD && w->unique ? EXCHANGE : verb, location);
}

static void maybe_fence(struct writer *w) {
    if (w->style == FENCES ? pick(w, 5) : !pick(w, 5)) add(w, FENCE, 0);
}

static struct writer begin(struct litmus *litmus, uint64_t seed) {
    struct writer w = {.litmus = litmus, .random = rf_mix(seed)};
    w.style = pick(&w, STYLES);
    w.many_updates = !pick(&w, 4);
    *litmus = (struct litmus){.thread_count = ONE_OF(&w, 2, 2, 3, 3, 3, 4)};
    litmus->bytes = 1 << pick(&w, 4);
    litmus->atomic_count = 2 + pick(&w, litmus->thread_count - 1);
    return w;
}

static int any_location(struct writer *w) { return pick(w, w->litmus->atomic_count); }
static int first_location(const struct writer *w) { return w->thread % w->litmus->atomic_count; }
static int last_location(const struct writer *w) {
    return (w->thread + 1) % w->litmus->thread_count % w->litmus->atomic_count;
}

/* Makes the latest operation depend on an earlier result of its thread, if there is one. */
static void guard(struct writer *w, int value) {
    struct operation *operations = w->litmus->operations, *op = &operations[w->litmus->count - 1];
    for (int i = w->litmus->count - 2; i >= 0 && operations[i].thread == w->thread; i--)
        if (has_result(&operations[i]) && (op->guard == UNGUARDED || pick(w, 2))) op->guard = i;
    op->guard_value = value;
}

static void write_ring(struct writer *w, int spare) {
    for (; w->thread < w->litmus->thread_count; w->thread++) {
        add_access(w, first_location(w));
        maybe_fence(w);
        for (; spare && pick(w, 2); spare--) add_access(w, any_location(w));
        if (w->litmus->thread_count > 2 && !pick(w, 6)) continue;
        add_access(w, last_location(w));
        if (!pick(w, 8)) guard(w, pick(w, 2));
    }
}

/* The first thread touches a plain location and the last does too, if a message has come down the line. */
static void write_relay(struct writer *w) {
    struct litmus *litmus = w->litmus;
    int plain = litmus->atomic_count = litmus->thread_count - 1, location = 0;
    add(w, pick(w, 4) ? STORE : LOAD, plain);
    maybe_fence(w);
    add(w, ONE_OF(w, STORE, STORE, ADD, EXCHANGE, CAS), location)->expected = 0;
    if (!pick(w, 4)) add_access(w, location);
    for (w->thread++; w->thread < litmus->thread_count; w->thread++) {
        int awaited = w->written[location];
        struct operation *receipt = add(w, ONE_OF(w, LOAD, LOAD, LOAD, ADD, EXCHANGE, CAS, WEAK_CAS), location);
        bool last = w->thread == litmus->thread_count - 1;
        if (!last && receipt->verb == EXCHANGE) continue; /* it may carry a release sequence on */
        maybe_fence(w);
        add(w, last && pick(w, 2) ? LOAD : STORE, last ? plain : ++location);
        guard(w, receipt->verb == WEAK_CAS && pick(w, 2) ? -1 - awaited : awaited);
    }
}

static void write_at_random(struct writer *w, int most, int plain_count) {
    for (; w->thread < w->litmus->thread_count; w->thread++)
        for (int left = most - pick(w, 2); left; left--) {
            if (plain_count && !pick(w, 4))
                add(w, STORE + pick(w, 2), w->litmus->atomic_count + pick(w, plain_count));
            else
                add_access(w, any_location(w));
            if (!w->unique && !pick(w, 3)) guard(w, pick(w, 3));
            if (left > 1 && pick(w, 2)) maybe_fence(w);
        }
}

void generate_small(struct litmus *litmus, uint64_t seed) {
    struct writer w = begin(litmus, seed);
    switch (pick(&w, 4)) {
    case 0: write_relay(&w); break;
    case 1:
        litmus->atomic_count = 1 + pick(&w, 2);
        write_at_random(&w, litmus->thread_count == 2 ? 4 : 2, pick(&w, 3));
        break;
    default: write_ring(&w, litmus->thread_count == 4 ? 0 : 5 - litmus->thread_count);
    }
}

/* As a mutex, or as one of three kinds of spin lock. */
static void add_lock(struct writer *w, int location, int kind) {
    struct operation *op = add(w, kind == 1 ? EXCHANGE : kind == 2 ? WEAK_CAS : CAS, location);
    op->form = op->verb == EXCHANGE ? UNTIL_DIFFERENT : UNTIL_EQUAL;
    op->value = op->verb == WEAK_CAS ? 2 : 1;
    op->expected = op->verb == EXCHANGE;
    op->is_mutex = !kind;
    if (op->is_mutex || pick(w, 8)) op->order = ACQUIRE;
}

static void add_unlock(struct writer *w, int location, int kind) {
    struct operation *op = add(w, STORE, location);
    op->value = 0;
    op->is_mutex = !kind;
    if (op->is_mutex || pick(w, 8)) op->order = RELEASE;
}

/* Mostly for something that an earlier thread writes, or a later one may. */
static void add_wait_or_access(struct writer *w, int location) {
    struct operation *op = add_access(w, location);
    if (op->verb == ADD) op->form = pick(w, 2) ? RETRY_LOOP : ONCE;
    if (op->verb != LOAD || pick(w, w->written[location] ? 2 : 8)) return;
    op->form = pick(w, 4) ? UNTIL_DIFFERENT : UNTIL_EQUAL;
    op->expected = op->form == UNTIL_EQUAL ? w->written[location] : 0;
}

static void write_sections(struct writer *w, int shared, const int kinds[2], int accesses) {
    int plain = w->litmus->atomic_count;
    for (; accesses > 0; accesses--) {
        int outer = !pick(w, 4), locks = ONE_OF(w, 0, 0, 0, 0, 1, 1, 1, 2);
        for (int i = 0; i < locks; i++) add_lock(w, shared + (outer ^ i), kinds[outer ^ i]);
        if (locks && !outer && !pick(w, 3)) add(w, STORE + pick(w, 2), plain);
        add_wait_or_access(w, pick(w, shared));
        if (!locks && !pick(w, 6)) guard(w, pick(w, 2));
        if (locks && accesses > 1 && pick(w, 2)) add_wait_or_access(w, pick(w, shared)), accesses--;
        while (locks--) add_unlock(w, shared + (outer ^ locks), kinds[outer ^ locks]);
        if (accesses > 1) maybe_fence(w);
    }
}

void generate_waiting(struct litmus *litmus, uint64_t seed) {
    struct writer w = begin(litmus, seed);
    int shared = 1 + pick(&w, 2), kinds[2] = {pick(&w, 4), pick(&w, 2) ? 0 : pick(&w, 4)};
    litmus->atomic_count = shared + 2;
    litmus->twins = pick(&w, 3) ? 0 : 2 + pick(&w, litmus->thread_count - 1);
    for (int length = 0; w.thread < litmus->thread_count; w.thread++) {
        if (!w.thread || w.thread >= litmus->twins) {
            write_sections(&w, shared, kinds,
                           litmus->thread_count == 4 ? 1 + !w.thread * !litmus->twins : 5 - litmus->thread_count);
            length = litmus->count;
            continue;
        }
        for (int i = 0; i < length; i++) {
            struct operation *op = &litmus->operations[litmus->count++];
            *op = litmus->operations[i];
            op->thread = w.thread;
            op->guard += op->guard == UNGUARDED ? 0 : w.thread * length;
        }
    }
}

/* A ring with long runs of operations inside it, so that its cycle lies partly outside rf's windows. */
static void write_stretched_ring(struct writer *w) {
    int padding = w->litmus->atomic_count++, room = MOST_OPERATIONS - 4 * w->litmus->thread_count;
    for (; w->thread < w->litmus->thread_count; w->thread++) {
        int first = w->thread % padding, last = (w->thread + 1) % w->litmus->thread_count % padding;
        int stretched = pick(w, 3), length = ONE_OF(w, 0, 10, 56) + pick(w, 10);
        length = RF_MIN(length, room);
        room -= length;
        for (int part = 0; part < 3; part++) {
            int location = ONE_OF(w, first, last, padding, padding);
            while (part == stretched && length--) add(w, location == padding ? LOAD : STORE, location);
            if (part < 2) add(w, pick(w, 4) ? STORE + part : LOAD - part, part ? last : first);
            if (!part) maybe_fence(w);
        }
    }
}

void generate_long(struct litmus *litmus, uint64_t seed) {
    struct writer w = begin(litmus, seed);
    w.unique = true;
    if (pick(&w, 2))
        write_stretched_ring(&w);
    else
        write_at_random(&w, MOST_OPERATIONS * (w.style == FENCES ? 5 : 7) / 10 / litmus->thread_count, 0);
}
