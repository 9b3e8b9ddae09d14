/* program.h: a small threaded program as data, which is both printed as C and judged by brute force. */
#ifndef RF_TEST_PROGRAM_H
#define RF_TEST_PROGRAM_H

#include "driver.h"
#include "notes.h"
#include "verbs.h"

enum { MOST_STATEMENTS = 80 };
enum { MAX_DELAY_MS = 1000 }; /* the default of --max-delay */

enum order { SEQ_CST, ACQUIRE, RELEASE, ACQ_REL, RELAXED };

struct statement {
    enum verb verb;
    int object, number;
    enum order order;
};

/* The body of a function. Its one local is `r`. */
struct code {
    int count;
    struct statement at[MOST_STATEMENTS];
};

/* Code is numbered: main, the other threads, then the routines, which run on any thread and take no notes. */
enum { MAIN, HANDLER = MOST_THREADS, INITIALIZER, DESTRUCTOR, CODES };

struct program {
    int thread_count;
    struct code codes[CODES];
    bool forks; /* each thread is a process */
    bool spurious_wakeups;
    char forbidden[LINE_SIZE]; /* an output that fails an assertion */
};

/* The traits of what its threads have in common. */
static inline unsigned shared_sorts(const struct program *program) {
    return program->forks ? VARIABLE : VARIABLE | DESCRIPTOR | PAGE;
}

void append(struct code *code, struct statement statement);
#define DO(code, ...) append(code, (struct statement){.verb = __VA_ARGS__})
#define ON(code, verb, target, ...) DO(code, verb, .object = target, ##__VA_ARGS__)
#define WITH(code, verb, value) DO(code, verb, .number = value)

/* Between these two, a generator writes what the threads do, and who creates and joins them. */
void begin_program(struct program *program, int thread_count, bool forks);
void end_program(struct program *program, unsigned shown_threads);

extern const char program_prologue[];
void print_program(FILE *out, const struct program *program, uint64_t seed);

#endif
