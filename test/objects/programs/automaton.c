// An object drawn from a seed: a random automaton, under one of several kinds of synchronization. Each is linearizable
// by construction. An odd seed breaks one transition, and is drawn again until the table alone shows that to matter.
#include <pthread.h>
#include <rf/rf.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_STATES = 6, MOST_INPUTS = 7, KEYS = 2, BLOCKS = -1, NO_STATE = 99, SLOTS = 40 };
enum { READ }; // this input returns the state; the others are an operation and a key

enum scheme { MUTEX, SWAP, OPTIMISTIC, LOCKLESS_READS, SNAPSHOTS, WAITING, SPINNING, SCHEMES };
static const char *const descriptions[SCHEMES][2] = {{"mutex", "unlocks in the middle"},
                                                     {"compare-and-swap", "does not retry"},
                                                     {"optimistic", "returns its first result"},
                                                     {"lockless-reads", "shows a state on the way"},
                                                     {"snapshots", "publishes with relaxed order"},
                                                     {"waiting", "wakes nobody"},
                                                     {"spinning", "does not look at its guard again"}};

static enum scheme scheme;
static int state_count, input_count, next[MOST_STATES][MOST_INPUTS], result[MOST_STATES][MOST_INPUTS];
static int broken_state = NO_STATE, broken_input, passing_state;
static uint64_t seed;

static int below(int bound) {
    uint64_t x = seed += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    return (int)(((x ^ x >> 27) * 0x94d049bb133111eb >> 33) % (uint64_t)bound);
}

static void draw_table(void) {
    state_count = 2 + below(MOST_STATES - 1);
    input_count = 1 + KEYS * (1 + below(3));
    for (int state = 0; state < state_count; state++) {
        next[state][READ] = result[state][READ] = state;
        for (int input = 1; input < input_count; input++) {
            next[state][input] = scheme >= WAITING && !below(4) ? BLOCKS : below(state_count);
            result[state][input] = below(3);
        }
    }
}

static bool is_reachable(int wanted) {
    unsigned reached = 1;
    for (int round = 0; round < MOST_STATES; round++)
        for (int state = 0; state < state_count; state++)
            for (int input = 0; reached >> state & 1 && input < input_count; input++)
                if (next[state][input] != BLOCKS) reached |= 1U << next[state][input];
    return reached >> wanted & 1;
}

static bool in_order_gives(int first, int second, int first_result, int second_result, int end) {
    int middle = next[broken_state][first];
    return middle != BLOCKS && result[broken_state][first] == first_result && next[middle][second] == end &&
           result[middle][second] == second_result;
}

// Whether the broken call and one other, both from the broken state, can end as neither of their orders does.
static bool matters_beside(int other) {
    int own_end = next[broken_state][broken_input], middle = next[broken_state][other];
    int own_result = result[broken_state][broken_input], other_result = result[broken_state][other], end = own_end;
    if (scheme == LOCKLESS_READS) return passing_state != broken_state && passing_state != own_end;
    if (scheme == SNAPSHOTS) return true;
    if (scheme == WAITING) return middle == BLOCKS && next[own_end][other] != BLOCKS;
    if (middle == BLOCKS || middle == broken_state) return false;
    if (scheme == SWAP) end = middle;
    if (scheme == OPTIMISTIC) end = next[middle][broken_input];
    if (scheme == SPINNING && next[middle][broken_input] != BLOCKS) return false;
    return !in_order_gives(broken_input, other, own_result, other_result, end) &&
           !in_order_gives(other, broken_input, other_result, own_result, end);
}

static bool plant(void) {
    broken_state = below(state_count);
    broken_input = 1 + below(input_count - 1);
    passing_state = below(state_count);
    if (!is_reachable(broken_state) || next[broken_state][broken_input] == BLOCKS) return false;
    for (int other = 1; other < input_count; other++)
        if (matters_beside(other)) return true;
    return false;
}

struct object {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_int state, version, slots[SLOTS];
};

static void *create(void) {
    struct object *object = calloc(1, sizeof *object);
    pthread_mutex_init(&object->lock, NULL);
    pthread_cond_init(&object->changed, NULL);
    for (int i = 1; scheme == SNAPSHOTS && i < SLOTS; i++) atomic_init(&object->slots[i], NO_STATE);
    return object;
}

static bool is_broken(int state, int input) { return state == broken_state && input == broken_input; }

static long under_lock(struct object *object, int input) {
    pthread_mutex_lock(&object->lock);
    while (next[object->state][input] == BLOCKS) pthread_cond_wait(&object->changed, &object->lock);
    int state = object->state;
    if (is_broken(state, input) && scheme == MUTEX) {
        pthread_mutex_unlock(&object->lock);
        pthread_mutex_lock(&object->lock);
    }
    if (is_broken(state, input) && scheme == LOCKLESS_READS) object->state = passing_state;
    object->state = next[state][input];
    if (scheme == WAITING && !is_broken(state, input)) pthread_cond_broadcast(&object->changed);
    pthread_mutex_unlock(&object->lock);
    return result[state][input];
}

static long by_swapping(struct object *object, int input) {
    for (int state = object->state;;) {
        while (next[state][input] == BLOCKS) state = object->state;
        int seen = state;
        if (atomic_compare_exchange_strong(&object->state, &state, next[seen][input])) return result[seen][input];
        if (is_broken(seen, input) && (scheme == SWAP || next[state][input] == BLOCKS)) {
            if (scheme == SPINNING) object->state = next[seen][input];
            return result[seen][input];
        }
    }
}

static long optimistically(struct object *object, int input) {
    int guess = object->state;
    pthread_mutex_lock(&object->lock);
    int state = object->state;
    object->state = next[state][input];
    pthread_mutex_unlock(&object->lock);
    return result[is_broken(guess, input) ? guess : state][input];
}

static long by_snapshots(struct object *object, int input) {
    if (input == READ)
        return atomic_load_explicit(&object->slots[atomic_load_explicit(&object->version, memory_order_acquire)],
                                    memory_order_relaxed);
    pthread_mutex_lock(&object->lock);
    int version = atomic_load_explicit(&object->version, memory_order_relaxed);
    int state = atomic_load_explicit(&object->slots[version], memory_order_relaxed);
    atomic_store_explicit(&object->slots[version + 1], next[state][input], memory_order_relaxed);
    atomic_store_explicit(&object->version, version + 1,
                          is_broken(state, input) ? memory_order_relaxed : memory_order_release);
    pthread_mutex_unlock(&object->lock);
    return result[state][input];
}

static long apply(struct object *object, long input) {
    if (scheme == SWAP || scheme == SPINNING) return by_swapping(object, (int)input);
    if (scheme == OPTIMISTIC) return optimistically(object, (int)input);
    if (scheme == SNAPSHOTS) return by_snapshots(object, (int)input);
    return scheme == LOCKLESS_READS && input == READ ? object->state : under_lock(object, (int)input);
}

static long read_state(void *object, long unused) { return apply(object, READ + unused); }
static long first(void *object, long key) { return apply(object, 1 + key); }
static long second(void *object, long key) { return apply(object, 1 + KEYS + key); }
static long third(void *object, long key) { return apply(object, 1 + 2 * KEYS + key); }

int main(int count, char **words) {
    uint64_t number = seed = strtoull(words[1], NULL, 10);
    scheme = (enum scheme)(number / 2 % SCHEMES);
    do draw_table();
    while (number % 2 && !plant());
    if (count > 2)
        return printf("%s %s\n", descriptions[scheme][0], number % 2 ? descriptions[scheme][1] : "as it should be") < 0;
    static const struct rf_operation operations[] = {
        {"read", read_state, 1, 0}, {"first", first, KEYS, 0}, {"second", second, KEYS, 0}, {"third", third, KEYS, 0}};
    rf_check_linearizable(create, free, operations, 1 + (size_t)input_count / KEYS);
}
