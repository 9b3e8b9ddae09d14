// Counters, each with one thing for rf_check_object to get right. The argument names one.
#include <assert.h>
#include <pthread.h>
#include <rf/rf.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static const char *name;
static long objects_made;

struct counter {
    pthread_mutex_t lock;
    atomic_long value, calls, shadow;
    long number;
    pthread_t owner;
    void *volatile block;
};

static int is(const char *wanted) { return !strcmp(name, wanted); }

static void *create(void) {
    struct counter *counter = calloc(1, sizeof *counter);
    pthread_mutex_init(&counter->lock, NULL);
    counter->number = objects_made++;
    return counter;
}

static void destroy(void *object) {
    free(((struct counter *)object)->block);
    free(object);
}

#define OPERATION(function) static long function(void *object, __attribute__((unused)) long argument)
#define SELF ((struct counter *)object)

OPERATION(add) {
    long calls = ++SELF->calls;
    assert(calls <= (is("few-calls") ? 3 : 32));
    return SELF->value++;
}

OPERATION(add_two) { return SELF->value += 2; }
OPERATION(get) { return SELF->value; }
OPERATION(address) { return (long)object; }
OPERATION(is_first_object) { return !SELF->number; }
OPERATION(by_chance) { return (void)object, rf_choose(2); }
OPERATION(crashes_later) { return SELF->number ? *(volatile long *)argument : 0; }

OPERATION(loses_updates) {
    long value = SELF->value;
    SELF->value = value + 1;
    return value;
}

OPERATION(under_lock) {
    pthread_mutex_lock(&SELF->lock);
    long value = loses_updates(object, argument);
    pthread_mutex_unlock(&SELF->lock);
    return value;
}

// Alone from its start, each of these finishes. It waits for another only after it has lost a race.
OPERATION(falls_back_on_lock) {
    long value = SELF->value;
    if (atomic_compare_exchange_strong(&SELF->value, &value, value + 1)) return value;
    pthread_mutex_lock(&SELF->lock);
    value = SELF->value++;
    pthread_mutex_unlock(&SELF->lock);
    return value;
}

OPERATION(falls_back_on_spin) {
    long value = SELF->value;
    if (atomic_compare_exchange_strong(&SELF->value, &value, value + 1)) return value;
    while (atomic_exchange(&SELF->shadow, 1)) continue;
    value = SELF->value++;
    SELF->shadow = 0;
    return value;
}

OPERATION(by_one_thread) {
    if (!SELF->owner) SELF->owner = pthread_self();
    assert(pthread_equal(SELF->owner, pthread_self()) && argument > 0);
    return loses_updates(object, argument);
}

OPERATION(tries) {
    long value = SELF->value;
    if (atomic_compare_exchange_weak(&SELF->value, &value, value + 1)) return value;
    return is("unmarked") ? RF_NOTHING : rf_spurious(RF_NOTHING);
}

// A contended try leaves the counter refusing for ever.
OPERATION(tries_and_jams) {
    long result = SELF->shadow ? rf_spurious(RF_NOTHING) : tries(object, argument);
    if (result == RF_NOTHING) SELF->shadow = 1;
    return result;
}

// It waits a while for company, which may never come, when it has lost a race.
OPERATION(backs_off) {
    for (long value = SELF->value; !atomic_compare_exchange_strong(&SELF->value, &value, value + 1);
         value = SELF->value)
        for (int i = 0; i < 3000 && !SELF->shadow; i++) continue;
    return 0;
}

// It blocks at zero, in a loop that counts its turns.
OPERATION(takes) {
    for (unsigned turn = 0;; turn++) {
        long value = SELF->value;
        if (value && atomic_compare_exchange_strong(&SELF->value, &value, value - 1)) return value;
        if (value && is("stuck-counting"))
            for (;; turn++) usleep(SELF->shadow + turn % 8);
        if (turn > 4) usleep(turn % 8);
    }
}

// The same with a timeout. Each turn writes a new deadline.
OPERATION(takes_in_time) {
    for (int is_stuck = 0;;) {
        long value = SELF->value;
        if (!is_stuck && value && atomic_compare_exchange_strong(&SELF->value, &value, value - 1)) return value;
        is_stuck |= value && is("stuck-timed");
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec++;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    }
}

// It sleeps often, but ends, and its result must be judged.
OPERATION(loses_updates_slowly) {
    for (int i = 0; i < 100; i++) SELF->calls++, usleep(1);
    return loses_updates(object, argument);
}

OPERATION(relaxed_add) { return atomic_fetch_add_explicit(&SELF->value, 1, memory_order_relaxed); }

OPERATION(installs) {
    void *block = malloc(8), *none = NULL;
    if (!__atomic_load_n(&SELF->block, __ATOMIC_SEQ_CST))
        __atomic_compare_exchange_n(&SELF->block, &none, block, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    else
        free(block);
    return 0;
}

// Only the first adder raises the flag, so a second can return before it is up. With three calls in three threads,
// nothing but real time puts the look after that.
OPERATION(late_add) {
    if (!SELF->value++) SELF->shadow = 1;
    return 0;
}

OPERATION(is_positive) { return SELF->shadow; }

static const struct rf_operation plain[] = {{"add", add, 1, 0}, {"get", get, 1, 0}};
static const struct rf_object reference = {create, destroy, plain, 2};

static const struct {
    const char *name;
    struct rf_operation operations[3];
    struct rf_object options;
} cases[] = {
    {"right", {{"add", add, 1}, {"get", get, 1}}, {.reference = &reference, .lock_free = "*"}},
    {"few-calls", {{"add", add, 1}}, {.max_calls = 3}},
    {"wrong", {{"<add>", loses_updates, 1}, {"get", get, 1}}},
    {"role", {{"add", by_one_thread, 0, 7}, {"get", get, 1}}},
    {"address", {{"address", address, 1}}},
    {"first", {{"first", is_first_object, 1}}},
    {"chance", {{"chance", by_chance, 1}}},
    {"crashes-later", {{"crash", crashes_later, 1}}},
    {"unlike-reference", {{"add", add_two, 1}}, {.reference = &reference}},
    {"not-in-reference", {{"double", add_two, 1}}, {.reference = &reference}},
    {"marked", {{"try", tries, 1}, {"get", get, 1}}},
    {"unmarked", {{"try", tries, 1}, {"get", get, 1}}},
    {"jams", {{"try", tries_and_jams, 1}}},
    {"locks", {{"add", under_lock, 1}, {"get", get, 1}}, {.lock_free = "a*"}},
    {"locks-late", {{"add", falls_back_on_lock, 1}}, {.lock_free = "add"}},
    {"spins-late", {{"add", falls_back_on_spin, 1}}, {.lock_free = "add"}},
    {"reads-are-free", {{"add", under_lock, 1}, {"get", get, 1}}, {.lock_free = "get"}},
    {"misspelt-claim", {{"add", add, 1}}, {.lock_free = "add,ad"}},
    {"backs-off", {{"add", backs_off, 1}, {"get", get, 1}}, {.lock_free = "*"}},
    {"counting", {{"take", takes, 1}, {"add", add, 1}}},
    {"stuck-counting", {{"take", takes, 1}, {"add", add, 1}}},
    {"timed", {{"take", takes_in_time, 1}, {"add", add, 1}}},
    {"stuck-timed", {{"take", takes_in_time, 1}, {"add", add, 1}}},
    {"slow", {{"add", loses_updates_slowly, 1}}, {.max_calls = 2}},
    {"relaxed", {{"add", relaxed_add, 1}}},
    {"leaks", {{"install", installs, 1}}},
    {"real-time",
     {{"add", late_add, 1, 1}, {"also", late_add, 1, 2}, {"positive", is_positive, 1, 3}},
     {.max_calls = 3}},
};

int main(int count, char **words) {
    name = words[count - 1];
    if (is("second") || is("afterwards")) {
        rf_check_object(&reference);
        assert(objects_made == 1 && !is("afterwards"));
        name = "wrong";
    }
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct rf_object object = cases[i].options;
        object.create = create;
        object.destroy = destroy;
        object.operations = cases[i].operations;
        object.count = cases[i].operations[2].name ? 3 : cases[i].operations[1].name ? 2 : 1;
        if (is(cases[i].name)) return rf_check_object(&object), 0;
    }
    rf_check_linearizable(create, destroy, plain, 0);
}
