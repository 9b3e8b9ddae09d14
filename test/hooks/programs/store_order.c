/* store_order.c: a random litmus test of x86's instructions, and an independent machine that lists its outcomes.
 *
 *     store_order SEED           runs the test, and prints what it read and left
 *     store_order SEED machine   prints every outcome of the store-buffer machine in "x86-TSO: A Rigorous and Usable
 *                                Programmer's Model for x86 Multiprocessors" (Sewell, Sarkar, Owens, Zappa Nardelli and
 *                                Myreen), some of them more than once
 *
 * With -DVOLATILE the moves are volatile accesses, and the locked instructions are __sync builtins.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, OPERATIONS = 8, PLACES = 3, STATES = 1 << 20 };
enum kind { END, LOAD, STORE, FENCE, EXCHANGE, CAS, ADD_UNLOCKED, OWN_LOCK };

static struct operation {
    enum kind kind;
    int place, value;
} code[THREADS][OPERATIONS + 1];
static int thread_count;

static int memory[PLACES], results[THREADS][OPERATIONS];

static int perform(struct operation operation, pthread_mutex_t *own) {
    int *place = &memory[operation.place], value = operation.value, old = 0;
    switch (operation.kind) {
#ifdef VOLATILE
    case LOAD: return *(volatile int *)place;
    case STORE: *(volatile int *)place = value; return 0;
    case EXCHANGE: return __sync_lock_test_and_set(place, value);
    case CAS: return __sync_val_compare_and_swap(place, 0, value);
#else
    case LOAD: __asm__ volatile("movl %1, %0" : "=r"(value) : "m"(*place)); return value;
    case STORE: __asm__ volatile("movl %1, %0" : "=m"(*place) : "r"(value)); return 0;
    case EXCHANGE: __asm__ volatile("xchgl %0, %1" : "+r"(value), "+m"(*place)); return value;
    case CAS: __asm__ volatile("lock cmpxchgl %2, %1" : "+a"(old), "+m"(*place) : "r"(value)); return old;
#endif
    case ADD_UNLOCKED: __asm__ volatile("xaddl %0, %1" : "+r"(value), "+m"(*place)); return value;
    case FENCE: __asm__ volatile("mfence"); return old;
    default: return pthread_mutex_lock(own) + pthread_mutex_unlock(own);
    }
}

static void *run(void *number) {
    static pthread_mutex_t locks[THREADS];
    for (intptr_t t = (intptr_t)number, i = 0; code[t][i].kind; i++) results[t][i] = perform(code[t][i], &locks[t]);
    return NULL;
}

/* Each thread touches its own place first and its neighbour's last, as in the classic tests, with more between. */
static void generate(unsigned seed) {
    static const enum kind kinds[] = {LOAD,  LOAD,  LOAD,  LOAD,     LOAD, STORE,        STORE,   STORE,
                                      STORE, STORE, FENCE, EXCHANGE, CAS,  ADD_UNLOCKED, OWN_LOCK};
    thread_count = 2 + rand_r(&seed) % 3;
    int places = thread_count == 3 ? 2 + rand_r(&seed) % 2 : 2, value = 0;
    for (int t = 0; t < thread_count; t++) {
        int count = thread_count == 4 ? 1 + t / 2 : 2 + rand_r(&seed) % (5 - thread_count);
        for (int i = 0; i < count; i++) {
            int place = !i ? t : i == count - 1 ? t + 1 : rand_r(&seed);
            enum kind kind = kinds[rand_r(&seed) % (sizeof kinds / sizeof *kinds)];
            if (rand_r(&seed) % 2) kind = i || (thread_count == 4 && t > 1) ? LOAD : STORE;
            code[t][i] = (struct operation){kind, place % places, ++value};
        }
    }
}

struct state {
    unsigned char memory[PLACES];
    struct core {
        unsigned char at, has_loaded, buffered, results[OPERATIONS];
        struct {
            unsigned char place, value;
        } buffer[OPERATIONS];
    } cores[THREADS];
};

static bool is_new(const struct state *state) {
    static uint64_t seen[STATES];
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < sizeof *state; i++) hash = (hash ^ ((const unsigned char *)state)[i]) * 0x100000001b3;
    size_t at = (hash >> 20) % STATES;
    while (seen[at] && seen[at] != hash) at = (at + 1) % STATES;
    return seen[at] != hash && (seen[at] = hash);
}

static bool advance(struct state *state, int t) {
    struct core *core = &state->cores[t];
    struct operation operation = code[t][core->at];
    unsigned char *result = &core->results[core->at], *place = &state->memory[operation.place];
    if (operation.kind == LOAD || (operation.kind == ADD_UNLOCKED && !core->has_loaded)) {
        *result = *place;
        for (int i = 0; i < core->buffered; i++)
            if (core->buffer[i].place == operation.place) *result = core->buffer[i].value;
        if ((core->has_loaded = operation.kind == ADD_UNLOCKED)) return true;
    } else if (operation.kind == STORE || operation.kind == ADD_UNLOCKED) {
        core->buffer[core->buffered].place = operation.place;
        core->buffer[core->buffered++].value = operation.value + *result;
        core->has_loaded = false;
    } else if (!operation.kind || core->buffered) {
        return false;
    } else if (operation.kind == EXCHANGE || operation.kind == CAS) {
        *result = *place;
        if (operation.kind == EXCHANGE || !*place) *place = operation.value;
    }
    core->at++;
    return true;
}

static bool drain(struct state *state, int t) {
    struct core *core = &state->cores[t];
    if (!core->buffered) return false;
    state->memory[core->buffer[0].place] = core->buffer[0].value;
    memmove(core->buffer, core->buffer + 1, sizeof core->buffer - sizeof *core->buffer);
    core->buffered--;
    return true;
}

static void print_outcome(void) {
    for (int t = 0; t < thread_count; t++)
        for (int i = 0; code[t][i].kind; i++) printf("%d ", results[t][i]);
    printf("%d %d %d\n", memory[0], memory[1], memory[2]);
}

static void explore(const struct state *state) {
    if (!is_new(state)) return;
    bool has_ended = true;
    for (int move = 0; move < 2 * thread_count; move++) {
        struct state next = *state;
        if (!(move % 2 ? drain : advance)(&next, move / 2)) continue;
        has_ended = false;
        explore(&next);
    }
    if (!has_ended) return;
    for (int i = 0; i < PLACES; i++) memory[i] = state->memory[i];
    for (int i = 0; i < THREADS * OPERATIONS; i++)
        results[i / OPERATIONS][i % OPERATIONS] = state->cores[i / OPERATIONS].results[i % OPERATIONS];
    print_outcome();
}

int main(int argc, char **argv) {
    generate(strtoul(argv[1], NULL, 10) * 2654435761U);
    if (argc > 2) return explore(&(struct state){0}), 0;
    pthread_t threads[THREADS];
    for (intptr_t t = 0; t < thread_count; t++) pthread_create(&threads[t], NULL, run, (void *)t);
    for (int t = 0; t < thread_count; t++) pthread_join(threads[t], NULL);
    print_outcome();
}
