/* script.c: runs the script of a seed, and prints one line with a word for each step.
 *
 *     interpreter [--list] SEED
 *
 * A word holds what each worker did in that step: `B=4,1` for a call that returned 4 with the detail 1, `B!10,1` for a
 * signal that it handled, `B.` for its end. With --list, each step's call and arguments are printed instead.
 */
#include "script.h"

#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_STEPS = 20, MOST_DETAILS = 32, MOST_DRAWS = 24, MOST_EVENTS = 8 * MOST_STEPS };

struct step {
    const struct call *call;
    uint64_t seed;
    int worker;
    long result, details[MOST_DETAILS];
    unsigned detail_count, draw_count;
    struct drawn {
        const char *names;
        size_t index;
    } draws[MOST_DRAWS];
    atomic_bool is_brief, has_returned;
};

static struct worker {
    pthread_t handle;
    sem_t go;
    struct step *_Atomic step; /* until its result has been printed */
    atomic_int tid;
    atomic_bool ended;
    bool end_is_printed;
    struct {
        atomic_int signal;
        atomic_long detail;
    } events[MOST_EVENTS];
    atomic_uint event_count;
    unsigned events_printed;
} workers[WORKERS];

static struct step steps[MOST_STEPS], preparation;
static _Thread_local struct worker *self = workers;
static _Thread_local struct step *current = &preparation;
static bool listing;
bool alone;

int own_number(void) { return (int)(self - workers); }
pthread_t handle_of(int worker) { return workers[worker].handle; }
int tid_of(int worker) { return workers[worker].tid; }
bool has_ended(int worker) { return workers[worker].ended; }

bool waits_briefly(int worker) {
    const struct step *step = workers[worker].step;
    return step && step->is_brief && !step->has_returned;
}

size_t draw(unsigned use, size_t count, const char *names) {
    uint64_t salt = rf_combine(rf_hash_bytes(names, strlen(names)), use);
    size_t index = rf_mix(current->seed + salt) % count;
    if (listing && current->draw_count < MOST_DRAWS)
        current->draws[current->draw_count++] = (struct drawn){names, index};
    return index;
}

void redraw(void) { current->seed = rf_mix(current->seed); }

void note(long detail) {
    if (current->detail_count < MOST_DETAILS) current->details[current->detail_count++] = detail;
}

void note_event(int signal, long detail) {
    unsigned at = self->event_count++ % MOST_EVENTS;
    self->events[at].signal = signal;
    self->events[at].detail = detail;
}

void ends_soon(void) { current->is_brief = true; }

enum timeout { ZERO, SHORT, LONG, NEGATIVE, TOO_MANY_NS };

static enum timeout some_timeout(void) {
    enum timeout timeout = ONE_OF(ZERO, SHORT, SHORT, LONG, LONG, LONG, LONG, NEGATIVE, TOO_MANY_NS);
    if (timeout == LONG && alone) timeout = SHORT;
    if (timeout == ZERO || timeout == SHORT) ends_soon();
    return timeout;
}

int some_milliseconds(void) {
    static const int spans[] = {0, SHORT_NS / 1000000, LONG_SECONDS * 1000, -1, 0};
    int span = spans[some_timeout()];
    return alone ? RF_MAX(span, 0) : span;
}

const struct timespec *some_span(struct timespec *storage) {
    static const struct timespec spans[] = {{0, 0}, {0, SHORT_NS}, {LONG_SECONDS, 0}, {-1, 0}, {0, 1000000000}};
    *storage = spans[some_timeout()];
    return storage;
}

const struct timespec *some_span_or_none(struct timespec *storage) {
    return !alone && ONE_OF(false, false, true) ? NULL : some_span(storage);
}

const struct timespec *some_deadline(clockid_t clock, struct timespec *storage) {
    struct timespec now = {0};
    if (some_span(storage)->tv_sec < 0 || storage->tv_nsec > SHORT_NS) return storage;
    clock_gettime(clock, &now);
    long nanoseconds = now.tv_nsec + storage->tv_nsec;
    *storage = (struct timespec){now.tv_sec + storage->tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return storage;
}

static void perform(struct step *step) {
    current = step;
    step->result = step->call->make();
    if (step->result == -EINVAL) pthread_testcancel(); /* glibc looks at that before the arguments, and rf after */
    step->has_returned = true;
}

static void note_end(void *worker) { ((struct worker *)worker)->ended = true; }

/* It can be cancelled only inside a call. */
static void *work(void *worker) {
    sigset_t mask;
    sigemptyset(&mask);
    self = worker;
    leave_process_signals(&mask);
    self->tid = gettid();
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_cleanup_push(note_end, worker);
    for (;;) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        while (sem_wait(&self->go)) continue;
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        perform(self->step);
    }
    pthread_cleanup_pop(false);
}

static void start_workers(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        sem_init(&worker->go, 0, 0);
        if (pthread_create(&worker->handle, NULL, work, worker)) abort();
        while (!worker->tid) usleep(100);
    }
    open_thread_states();
    await_rest();
}

static void print_number(char before, long number) {
    const char *error = number < 0 && number > -4096 ? strerrorname_np((int)-number) : NULL;
    if (error || number == SKIPPED)
        printf("%c%s", before, error ? error : "skip");
    else
        printf("%c%ld", before, number);
}

static void print_news(struct worker *worker) {
    char letter = (char)('A' + (worker - workers));
    const struct step *step = worker->step;
    unsigned count = RF_MIN(worker->event_count, MOST_EVENTS);
    for (int signal = 1; signal < NSIG && worker->events_printed < count; signal++)
        for (unsigned i = worker->events_printed; i < count; i++)
            if (worker->events[i].signal == signal) printf("%c!%d,%ld", letter, signal, (long)worker->events[i].detail);
    worker->events_printed = count;
    if (step && step->has_returned) {
        putchar(letter);
        print_number('=', step->result);
        for (unsigned i = 0; i < step->detail_count; i++) print_number(',', step->details[i]);
        worker->step = NULL;
    }
    if (worker->ended && !worker->end_is_printed) printf("%c.", letter), worker->end_is_printed = true;
}

static void list_draws(const struct step *step) {
    for (const struct drawn *drawn = step->draws; drawn < step->draws + step->draw_count; drawn++) {
        const char *name = drawn->names;
        for (size_t i = 0; i < drawn->index; i++) name = strchr(name, ',') + 2;
        printf(" [%.*s]", (int)strcspn(name, ","), name);
    }
    putchar('\n');
}

static void list(size_t count) {
    printf("\n%s, with", alone ? "One thread" : "Three workers");
    list_draws(&preparation);
    for (const struct step *step = steps; step < steps + count; step++) {
        printf("%c %s", 'A' + step->worker, step->call->name);
        list_draws(step);
    }
}

static const struct call *some_call(const struct family *family, uint64_t *random) {
    const struct call *chosen = NULL;
    unsigned total = 0;
    for (const struct call *call = family->calls; call->name; call++)
        if (!(alone && call->needs_company) && rf_random_below(random, total += call->weight) < call->weight)
            chosen = call;
    return chosen;
}

/* The first from the step's own on that is free to make a call, or null. */
static struct worker *free_worker(struct step *step) {
    for (int i = 0; i < WORKERS; i++, step->worker = (step->worker + 1) % WORKERS)
        if (!workers[step->worker].step && !has_ended(step->worker)) return &workers[step->worker];
    return NULL;
}

/* So that timers expire, and packets arrive, in order. */
static void stay_on_this_processor(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

int main(int argc, char **argv) {
    static const struct family *const families[] = {
        &descriptor_calls, &descriptor_calls, &descriptor_calls, &descriptor_calls, &signal_calls, &signal_calls,
        &timer_calls,      &futex_calls,      &lock_calls,       &lock_calls,       &wait_calls,   &thread_calls};
    uint64_t random = rf_mix(strtoull(argv[argc - 1], NULL, 10));
    listing = argc > 2;
    alone = !rf_random_below(&random, 5);
    const struct family *first = families[rf_random_below(&random, RF_COUNT(families))];
    const struct family *second = families[rf_random_below(&random, RF_COUNT(families))];
    preparation.seed = rf_random(&random);
    workers->handle = pthread_self();
    workers->tid = alone ? gettid() : 0;
    if (first != &thread_calls) stay_on_this_processor();
    pthread_setname_np(pthread_self(), "interpreter");
    handle_signals();
    if (first->set_up) first->set_up();
    if (second->set_up && second != first) second->set_up();
    if (!alone) start_workers();

    struct step *step = steps;
    for (; step < steps + MOST_STEPS; step++) {
        step->call = some_call(rf_random_below(&random, 4) ? first : second, &random);
        step->seed = rf_random(&random);
        step->worker = alone ? 0 : (int)rf_random_below(&random, WORKERS);
        struct worker *worker = free_worker(step);
        if (!worker) break;
        worker->step = step;
        if (alone) {
            perform(step);
        } else {
            sem_post(&worker->go);
            await_rest();
        }
        for (int i = 0; i < WORKERS; i++) print_news(&workers[i]);
        putchar(';');
    }
    if (listing) list((size_t)(step - steps));
    putchar('\n');
    _exit(fflush(stdout));
}
