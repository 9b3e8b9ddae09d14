/* script.h: a seed's sequence of calls, and what a call needs to draw its arguments and tell its results.
 *
 * Invariant: the seed alone decides which thread makes which call with which arguments. A call is begun only when every
 * earlier one has returned or sleeps, so the kernel has a choice only where one call wakes several.
 */
#ifndef RF_TEST_SCRIPT_H
#define RF_TEST_SCRIPT_H

#include "base/hash.h"
#include "base/util.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { WORKERS = 3 };

/* Only the first two are sent to the process, and only worker 0 takes those, since Linux could pick any thread. The
 * last is the POSIX timers', whose action never changes. */
enum { PROCESS_SIGNAL = SIGALRM, QUEUED_PROCESS_SIGNAL = 41, TIMER_SIGNAL };

/* These are always blocked, and go to a signalfd. */
enum { READ_SIGNAL = SIGWINCH, QUEUED_READ_SIGNAL = 43 };

/* A call's result: a number, -errno, or this if the call would be undefined. */
#define SKIPPED LONG_MIN

struct call {
    const char *name;
    long (*make)(void);
    unsigned weight;
    bool needs_company; /* it may wait for ever, or acts on another thread */
};
#define CALL(function, weight) {#function, function, weight, false}
#define COMPANY_CALL(function, weight) {#function, function, weight, true}

/* Calls on one kind of object. The table ends with a null name. */
struct family {
    void (*set_up)(void);
    const struct call *calls;
};
extern const struct family descriptor_calls, signal_calls, timer_calls, futex_calls, lock_calls, wait_calls,
    thread_calls;

/* Whether the script has just the main thread, which makes every call itself and must never wait for ever. */
extern bool alone;

/* Of a worker; main is worker 0 when it is alone. */
int own_number(void);
pthread_t handle_of(int worker);
int tid_of(int worker);
bool has_ended(int worker);

/* Each use draws by itself, so the order in which a compiler evaluates them does not matter. */
#define ONE_OF(...) ((long[]){__VA_ARGS__})[draw(__COUNTER__, RF_COUNT(((long[]){__VA_ARGS__})), #__VA_ARGS__)]
#define SOME_WORKER ((int)ONE_OF(0, 1, 2) * !alone)
size_t draw(unsigned use, size_t count, const char *names);
void redraw(void); /* makes the same uses draw anew */

/* Adds to the call's result. */
void note(long detail);

/* A handler has run in this thread. Those of different signals are printed in the order of their numbers, since POSIX
 * gives them none, and rf does not nest them as Linux does. */
void note_event(int signal, long detail);

static inline long or_errno(long result) { return result == -1 ? -errno : result; }

/* A timeout is so short that the script waits it out, or so long that it never ends. */
enum { SHORT_NS = 1000000, LONG_SECONDS = 1000 };
void ends_soon(void); /* the call's wait is a short one */
int some_milliseconds(void);
const struct timespec *some_span(struct timespec *storage);
const struct timespec *some_span_or_none(struct timespec *storage);
const struct timespec *some_deadline(clockid_t clock, struct timespec *storage);

/* In quarters of a long timeout, to the nearest. */
static inline long roughly(struct timespec time) { return (time.tv_sec + LONG_SECONDS / 8) / (LONG_SECONDS / 4); }

/* signals.c */
void handle_signals(void);
int some_signal(void);
sigset_t some_signals(void); /* to unblock or wait for */
sigset_t some_mask(void);
void leave_process_signals(sigset_t *mask);
long interrupt(void); /* a call: signals a worker */

/* timers.c */
clockid_t some_clock(void);
void note_timer_signal(int timer);
/* Sets a timer on that clock by `set`, and returns once it has expired, if it is soon to. */
long arm(clockid_t clock, long (*set)(int flags, const struct itimerspec *setting, struct itimerspec *old));

/* locks.c: room for an object, and whether to make it process-shared. */
void *some_memory(int *sharing);

/* waits.c: the four ways to wait for an object. */
enum form { WAIT, TRY, TIMED, CLOCKED };
enum form some_form(void);
clockid_t some_wait_clock(enum form form);

/* threads.c */
long end_thread(void);

/* rest.c: returns when no worker can go on. */
void open_thread_states(void);
void await_rest(void);
bool waits_briefly(int worker); /* of script.c: it is in a call that ends soon */

#endif
