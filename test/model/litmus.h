/* litmus.h: a program of straight-line threads over a few locations, all of which start at 0.
 *
 * Invariant: its output is the result of each reading operation in order, then each atomic location's last value.
 * A result is the value read, or -1 less that value when a weak compare-and-swap fails, or 0 if a guard was false.
 */
#ifndef RF_TEST_LITMUS_H
#define RF_TEST_LITMUS_H

#include "driver.h"

enum { MOST_THREADS = 6, MOST_LOCATIONS = 8, MOST_OPERATIONS = 120, UNGUARDED = -1 };

enum verb { FENCE, STORE, LOAD, ADD, EXCHANGE, CAS, WEAK_CAS };
enum order { PLAIN, RELAXED, CONSUME, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST, ORDER_COUNT };
extern const char *const order_names[ORDER_COUNT];

/* A spin loop repeats its operation until it reads `expected`, or anything else, and a failed turn changes nothing. An
 * addition may be written as a retry loop, and an acquiring loop and a releasing store as a mutex. */
enum form { ONCE, UNTIL_EQUAL, UNTIL_DIFFERENT, RETRY_LOOP };

struct operation {
    enum verb verb;
    enum order order, failure_order;
    enum form form;
    bool is_mutex;
    int thread, location;
    int value, expected;
    int guard, guard_value; /* it runs only if that earlier operation of its thread had this result */
};

struct litmus {
    int thread_count, count;
    int atomic_count; /* locations from this one on are plain */
    int twins;        /* so many of the first threads run one function, and their results count only as a sum */
    int bytes;        /* of each; they lie side by side */
    struct operation operations[MOST_OPERATIONS]; /* thread after thread */
};

static inline bool has_result(const struct operation *operation) { return operation->verb >= LOAD; }

/* What a twin's results come to, one after another. */
static inline uint32_t fold_result(uint32_t so_far, int result) {
    return so_far * so_far + 31 * so_far + (uint32_t)result + 1;
}

/* Small enough to enumerate. */
void generate_small(struct litmus *litmus, uint64_t seed);

/* The same, with spin loops, mutexes and identical threads. It may hang. */
void generate_waiting(struct litmus *litmus, uint64_t seed);

/* Longer than rf's windows, with no plain access or guard, and with no value written twice. */
void generate_long(struct litmus *litmus, uint64_t seed);

extern const char litmus_prologue[];
void print_litmus(FILE *out, const struct litmus *litmus, uint64_t seed);

/* The same, with operation N on line FIRST_LINE + N. It prints nothing, and aborts unless its output is among those. */
enum { FIRST_LINE = 1000000 };
void print_checked_litmus(FILE *out, const struct litmus *litmus, uint64_t seed, const struct outputs *allowed);

enum model { C11, SC };

struct census {
    uint64_t executions; /* that end, and differ in reads-from or modification order */
    bool hangs;          /* in some execution, threads wait for ever */
    bool racy;           /* the rest is then unfinished */
};

/* The outputs of all consistent executions. */
struct census enumerate(const struct litmus *litmus, enum model model, struct outputs *outputs);

/* Whether some C11 execution prints this line. No value may be written twice to a location, nor any be added. */
bool can_explain(const struct litmus *litmus, const char *line);

#endif
