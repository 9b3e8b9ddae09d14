/* episodes.c: the episodes that programs are made of, each with the faults that can be planted in it. */
#include "episodes.h"

#include <errno.h>

/* The first objects serve all episodes; each episode then has one of its own. */
enum { MOST_EPISODES = 3, COMMON_OBJECTS = 3 };
enum { RWLOCKED = 2 }; /* the common variable that a read-write lock guards; mutexes guard those before it */

struct episode {
    struct series *series;
    struct program *program;
    struct code after; /* main's, once it has joined the others */
    uint64_t random;
    int own;                          /* its object */
    int cast;                         /* at least 2 */
    struct code *parts[MOST_THREADS]; /* in random order */
    int fault;                        /* 0, or which of its faults to plant */
};

static int pick(struct episode *e, int bound) { return (int)below(&e->random, (unsigned)bound); }
static int milliseconds(struct episode *e) { return 1 + pick(e, 9); }
static enum order at_least(struct episode *e, enum order order) { return pick(e, 2) ? order : SEQ_CST; }

static bool plants(struct episode *e, int fault, const char *name, const char *kinds) {
    if (e->fault != fault) return false;
    e->series->fault = name;
    e->series->kinds = kinds;
    return true;
}

static void update(struct episode *e, struct code *code, int variable) {
    ON(code, READ, variable);
    DO(code, NOTE);
    ON(code, WRITE, variable, .number = 1 + pick(e, 3));
}

static void locked_updates(struct episode *e) {
    int mutex = pick(e, RWLOCKED);
    for (int i = 0; i < e->cast; i++) {
        struct code *code = e->parts[i];
        bool wrong_lock = !i && plants(e, 1, "faults: the wrong mutex", "data-race");
        bool always_unlocks = !i && plants(e, 2, "faults: unlocking after a failed try", "sync-misuse");
        int held = wrong_lock ? e->own : mutex;
        enum verb verb = always_unlocks || !pick(e, 3) ? TRY_LOCK + pick(e, 2) : LOCK;
        ON(code, verb, held, .number = milliseconds(e));
        if (verb != LOCK) DO(code, IF_OK);
        update(e, code, mutex);
        if (!always_unlocks) ON(code, UNLOCK, held);
        if (verb != LOCK) DO(code, END_IF);
        if (always_unlocks) ON(code, UNLOCK, held);
    }
}

static void nested_locks(struct episode *e) {
    for (int i = 0; i < e->cast; i++) {
        struct code *code = e->parts[i];
        int outer = !i && plants(e, 1, "faults: locks in the opposite order", "deadlock"), first_out = pick(e, 2);
        ON(code, LOCK, outer);
        ON(code, LOCK, !outer);
        update(e, code, first_out);
        ON(code, UNLOCK, first_out);
        update(e, code, !first_out);
        ON(code, UNLOCK, !first_out);
    }
}

static void readers_and_writers(struct episode *e) {
    for (int i = 0; i < e->cast; i++) {
        struct code *code = e->parts[i];
        bool shared = i ? i == 1 || pick(e, 2) : plants(e, 1, "faults: a write under a read lock", "data-race");
        bool tries = !shared && !pick(e, 3);
        ON(code, shared ? READ_LOCK : tries ? TRY_WRITE_LOCK : WRITE_LOCK, RWLOCKED);
        if (tries) DO(code, IF_OK);
        ON(code, READ, RWLOCKED);
        DO(code, NOTE);
        if (!i || !shared) ON(code, WRITE, RWLOCKED, .number = 1 + i);
        ON(code, RW_UNLOCK, RWLOCKED);
        if (tries) DO(code, END_IF);
    }
}

static void raise_and_notify(struct episode *e, int amount, enum verb notify) {
    struct code *code = e->parts[0];
    bool under_lock = pick(e, 2);
    ON(code, LOCK, e->own);
    ON(code, READ, e->own);
    ON(code, WRITE, e->own, .number = amount);
    if (under_lock) ON(code, notify, e->own);
    ON(code, UNLOCK, e->own);
    if (!under_lock) ON(code, notify, e->own);
}

/* The first part makes an item for each of the others. */
static void producer_and_consumers(struct episode *e) {
    int items = e->cast - 1;
    if (items > 1 && plants(e, 1, "faults: one signal for two waiters", "deadlock"))
        raise_and_notify(e, items, SIGNAL);
    else if (pick(e, 2))
        raise_and_notify(e, items, BROADCAST);
    else
        for (int i = 0; i < items; i++) raise_and_notify(e, 1, SIGNAL);
    for (int i = 1; i < e->cast; i++) {
        struct code *code = e->parts[i];
        ON(code, LOCK, e->own);
        if (i == 1 && plants(e, 2, "faults: a wait with no predicate", "deadlock")) {
            ON(code, WAIT, e->own);
        } else if (i == 1 && plants(e, 3, "faults: `if` in place of `while`", "assertion")) {
            e->program->spurious_wakeups = true;
            ON(code, READ, e->own);
            WITH(code, IF, 0);
            ON(code, WAIT, e->own);
            DO(code, END_IF);
        } else {
            DO(code, LOOP);
            ON(code, READ, e->own);
            WITH(code, BREAK_UNLESS, 0);
            ON(code, WAIT, e->own);
            DO(code, END_LOOP);
        }
        ON(code, READ, e->own);
        DO(code, NOTE);
        ON(code, WRITE, e->own, .number = -1);
        if (i == 1 && e->fault == 3) {
            WITH(code, IF, 0);
            WITH(code, ASSERT, 1);
            DO(code, END_IF);
        }
        ON(code, UNLOCK, e->own);
    }
}

static void impatient_waiters(struct episode *e) {
    if (pick(e, 2)) WITH(e->parts[0], SLEEP, milliseconds(e));
    raise_and_notify(e, 1, SIGNAL + pick(e, 2));
    for (int i = 1; i < e->cast; i++) {
        struct code *code = e->parts[i];
        ON(code, LOCK, e->own);
        ON(code, READ, e->own);
        WITH(code, IF, 0);
        ON(code, TIMED_WAIT, e->own, .number = milliseconds(e));
        if (!e->program->spurious_wakeups) DO(code, NOTE);
        ON(code, READ, e->own);
        DO(code, END_IF);
        DO(code, NOTE);
        if (i == 1 && plants(e, 1, "faults: a timeout taken for success", "assertion")) WITH(code, ASSERT, 1);
        ON(code, UNLOCK, e->own);
    }
}

/* Writes the last element of a new block, and returns its index. */
static int fill_block(struct episode *e, struct code *code, int value) {
    int length = 1 + pick(e, 9);
    ON(code, ALLOCATE, e->own, .number = length);
    WITH(code, SET, value);
    ON(code, POKE, e->own, .number = length - 1);
    return length - 1;
}

static void block_by_semaphore(struct episode *e) {
    struct code *giver = e->parts[0], *taker = e->parts[1];
    int last = fill_block(e, giver, 7), way = pick(e, 3);
    ON(giver, POST, e->own);
    if (plants(e, 1, "faults: a use after giving a block away", "use-after-free data-race"))
        ON(giver, PEEK, e->own, .number = last);
    if (plants(e, 2, "faults: two owners of a block", "double-free use-after-free data-race")) ON(giver, FREE, e->own);
    bool overflows = plants(e, 3, "faults: an overflow after a failed try", "heap-overflow");
    bool takes_twice = plants(e, 4, "faults: taking again after a try that worked", "deadlock");
    if (way || overflows || takes_twice) {
        ON(taker, way == 1 ? TRY_TAKE : TIMED_TAKE, e->own, .number = milliseconds(e));
        DO(taker, NOTE);
        WITH(taker, IF, takes_twice ? 0 : way == 1 ? -EBUSY : -ETIMEDOUT);
        ON(taker, TAKE, e->own);
        if (overflows) ON(taker, POKE, e->own, .number = last + 1);
        DO(taker, END_IF);
        if (takes_twice) return;
    } else {
        ON(taker, TAKE, e->own);
    }
    ON(taker, PEEK, e->own, .number = last);
    WITH(taker, ASSERT, 7);
    ON(taker, FREE, e->own);
}

static void publication(struct episode *e) {
    bool weak_store = plants(e, 1, "faults: a relaxed publication", "data-race");
    WITH(e->parts[0], SET, 0);
    ON(e->parts[0], WRITE, e->own, .number = 5);
    ON(e->parts[0], STORE + pick(e, 2), e->own, .number = 1, .order = weak_store ? RELAXED : at_least(e, RELEASE));
    for (int i = 1; i < e->cast; i++) {
        struct code *code = e->parts[i];
        bool spins = !pick(e, 4), weak_load = i == 1 && plants(e, 2, "faults: a relaxed subscription", "data-race");
        e->series->spins |= spins;
        if (spins) DO(code, LOOP);
        ON(code, LOAD, e->own, .order = weak_load ? RELAXED : at_least(e, ACQUIRE));
        if (spins) {
            WITH(code, BREAK_UNLESS, 0);
            DO(code, END_LOOP);
        }
        WITH(code, IF, 1);
        ON(code, READ, e->own);
        WITH(code, ASSERT, 5);
        DO(code, NOTE);
        DO(code, END_IF);
    }
}

static void spin_for_a_pulse(struct episode *e) {
    WITH(e->parts[0], SET, 0);
    ON(e->parts[0], STORE, e->own, .number = 1);
    bool resets = plants(e, 1, "faults: a flag reset before it is seen", "livelock");
    ON(e->parts[0], STORE, e->own, .number = resets ? 0 : 2);
    e->series->spins = true;
    DO(e->parts[1], LOOP);
    ON(e->parts[1], LOAD, e->own, .order = at_least(e, RELAXED));
    WITH(e->parts[1], BREAK_UNLESS, 0);
    DO(e->parts[1], END_LOOP);
    DO(e->parts[1], NOTE);
}

static void reference_count(struct episode *e) {
    int last = fill_block(e, &e->program->codes[MAIN], 3);
    for (int i = 0; i < e->cast; i++) {
        struct code *code = e->parts[i];
        bool weak = !i && plants(e, 1, "faults: a relaxed reference count", "data-race");
        bool rereads = plants(e, 2, "faults: a reference count read again", "double-free data-race");
        ON(code, PEEK, e->own, .number = last);
        WITH(code, ASSERT, 3);
        ON(code, ADD, e->own, .number = 1, .order = weak ? RELAXED : at_least(e, ACQ_REL));
        if (rereads) ON(code, LOAD, e->own);
        DO(code, NOTE);
        WITH(code, IF, e->cast - 1 + rereads);
        ON(code, FREE, e->own);
        DO(code, END_IF);
    }
}

static void atomic_counter(struct episode *e) {
    for (int i = 0; i < e->cast; i++) {
        bool split = !i && plants(e, 1, "faults: an increment in two steps", "assertion");
        ON(e->parts[i], split ? LOAD : ADD, e->own, .number = 1, .order = at_least(e, RELAXED));
        if (split) ON(e->parts[i], STORE, e->own, .number = 1, .order = at_least(e, RELAXED));
        if (pick(e, 2)) DO(e->parts[i], NOTE);
    }
    ON(&e->after, LOAD, e->own, .order = RELAXED);
    WITH(&e->after, ASSERT, e->cast);
}

/* Each raises a flag, and enters if the other's is down. An episode's second flag is among the common objects. */
static void mutual_exclusion_by_flags(struct episode *e) {
    int flags[2] = {e->own, e->own - COMMON_OBJECTS};
    for (int i = 0; i < 2; i++) {
        struct code *code = e->parts[i];
        bool weak = !i && plants(e, 1, "faults: store buffering", "data-race"), weak_store = weak && pick(e, 2);
        WITH(code, SET, 0);
        ON(code, STORE, flags[i], .number = 1, .order = weak_store ? RELEASE : SEQ_CST);
        ON(code, LOAD, flags[!i], .order = weak && !weak_store ? ACQUIRE : SEQ_CST);
        WITH(code, IF, 0);
        update(e, code, e->own);
        DO(code, END_IF);
    }
}

/* Each way to tell another thread that plain data is ready. */
static void hand_over(struct episode *e) {
    static const struct {
        enum verb open, give, take;
    } ways[] = {{SET, BARRIER, BARRIER}, {PIPE, SEND, RECEIVE}, {SOCKETS, SEND, RECEIVE}, {EVENTFD, SEND, RECEIVE}};
    struct code *main = &e->program->codes[MAIN], *giver = e->parts[0], *taker = e->parts[1];
    int way = pick(e, RF_COUNT(ways)), in = ways[way].give == SEND ? 2 * (e->own - COMMON_OBJECTS) : e->own;
    bool early = plants(e, 1, "faults: data written after it is announced", "data-race assertion");
    ON(main, ways[way].open, in);
    if (ways[way].open == EVENTFD) ON(main, DUP, in + 1, .number = in);
    for (int i = 0; i < 2; i++) {
        if (i != early) ON(giver, ways[way].give, in + (ways[way].give == SEND), .number = 1);
        if (i != early) continue;
        WITH(giver, SET, 0);
        ON(giver, WRITE, e->own, .number = 5);
    }
    ON(taker, ways[way].take, in);
    ON(taker, READ, e->own);
    WITH(taker, ASSERT, 5);
}

static void spin_locked_updates(struct episode *e) {
    for (int i = 0; i < e->cast; i++) {
        bool early = !i && plants(e, 1, "faults: a spin lock released early", "data-race");
        ON(e->parts[i], SPIN_LOCK, e->own);
        if (early) ON(e->parts[i], SPIN_UNLOCK, e->own);
        update(e, e->parts[i], e->own);
        if (!early) ON(e->parts[i], SPIN_UNLOCK, e->own);
    }
}

/* A program has one once-control, so only its first episode can be this. */
static void lazy_initialization(struct episode *e) {
    if (e->own != COMMON_OBJECTS) return;
    ON(&e->program->codes[INITIALIZER], WRITE, e->own, .number = 5);
    for (int i = 0; i < e->cast; i++) {
        if (i || !plants(e, 1, "faults: a use without pthread_once", "data-race assertion")) DO(e->parts[i], ONCE);
        ON(e->parts[i], READ, e->own);
        WITH(e->parts[i], ASSERT, 5);
    }
}

static const struct {
    void (*write)(struct episode *);
    int faults;
    bool needs_threads;
} episodes[] = {
    {locked_updates, 2, false},
    {nested_locks, 1, false},
    {readers_and_writers, 1, false},
    {producer_and_consumers, 3, false},
    {impatient_waiters, 1, false},
    {publication, 2, false},
    {spin_for_a_pulse, 1, false},
    {reference_count, 2, true},
    {block_by_semaphore, 4, true},
    {atomic_counter, 1, false},
    {mutual_exclusion_by_flags, 1, false},
    {hand_over, 1, false},
    {spin_locked_updates, 1, false},
    {lazy_initialization, 1, true},
};

static void choose_cast(struct episode *e) {
    int count = e->program->thread_count - 1;
    e->cast = 2 + pick(e, count - 1);
    for (int i = 0; i < count; i++) {
        int other = pick(e, i + 1);
        e->parts[i] = e->parts[other];
        e->parts[other] = &e->program->codes[1 + i];
    }
}

/* A fault that does not fit the cast is drawn again. */
void generate_series(struct series *series, uint64_t seed) {
    struct program *program = &series->program;
    struct code *main = &program->codes[MAIN];
    struct episode e = {.series = series, .program = program, .random = rf_mix(seed)};
    bool faulty = seed % 2, forks = seed >= FORKING_SEEDS;
    do {
        *series = (struct series){0};
        e.after.count = 0;
        begin_program(program, 3 + pick(&e, 2), forks);
        program->spurious_wakeups = pick(&e, 2);
        int count = 1 + pick(&e, MOST_EPISODES), spoiled = faulty ? pick(&e, count) : -1;
        for (int i = 0; i < count; i++) {
            int kind = pick(&e, RF_COUNT(episodes));
            while (forks && episodes[kind].needs_threads) kind = pick(&e, RF_COUNT(episodes));
            e.own = COMMON_OBJECTS + i;
            e.fault = i == spoiled ? 1 + pick(&e, episodes[kind].faults) : 0;
            choose_cast(&e);
            episodes[kind].write(&e);
        }
    } while (faulty && !series->fault);
    for (int t = 1; t < program->thread_count; t++) ON(main, forks ? FORK : CREATE, t);
    for (int t = 1; t < program->thread_count; t++) {
        ON(main, forks ? REAP : JOIN, t);
        if (forks) WITH(main, ASSERT, 0);
    }
    for (int i = 0; i < e.after.count; i++) append(main, e.after.at[i]);
    for (int i = 0; i < COMMON_OBJECTS; i++) {
        ON(main, READ, i);
        DO(main, NOTE);
    }
    end_program(program, (1U << program->thread_count) - 1);
}
