/* threads.c: ending, joining and cancelling workers; their names, processors and attributes. */
#include "script.h"

#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

/* By a join that is under way or has succeeded, or by detaching. */
static atomic_bool is_claimed[WORKERS];
static cpu_set_t allowed;

static void find_processors(void) { sched_getaffinity(0, sizeof allowed, &allowed); }

long end_thread(void) { pthread_exit((void *)7); }

static long join(void) {
    struct timespec time;
    void *result = NULL;
    int worker = SOME_WORKER;
    enum form form = some_form();
    clockid_t clock = some_wait_clock(form);
    if (form >= TIMED && some_deadline(clock, &time)->tv_nsec >= 1000000000) return SKIPPED; /* glibc spins */
    /* Joins in a circle are undefined, so each joins only a later one. */
    if (worker <= own_number() || atomic_exchange(&is_claimed[worker], true)) return SKIPPED;
    pthread_testcancel(); /* POSIX has it so, and glibc only if the call waits */
    pthread_t thread = handle_of(worker);
    int error = form == WAIT    ? pthread_join(thread, &result)
                : form == TRY   ? pthread_tryjoin_np(thread, &result)
                : form == TIMED ? pthread_timedjoin_np(thread, &result, some_deadline(clock, &time))
                                : pthread_clockjoin_np(thread, &result, clock, some_deadline(clock, &time));
    is_claimed[worker] = !error;
    note(result == PTHREAD_CANCELED ? 1 : (long)result);
    return -error;
}

static long detach(void) {
    int worker = SOME_WORKER;
    return atomic_exchange(&is_claimed[worker], true) ? SKIPPED : -pthread_detach(handle_of(worker));
}

static long cancel(void) {
    int worker = SOME_WORKER;
    return has_ended(worker) ? SKIPPED : -pthread_cancel(handle_of(worker));
}

static long test_cancel(void) {
    pthread_testcancel();
    return 0;
}

static long rename_thread(void) {
    static const char *const names[] = {"", "short", "exactly fifteen", "one that is too long"};
    char name[16] = "";
    int worker = SOME_WORKER;
    if (has_ended(worker)) return SKIPPED;
    const char *wanted = names[ONE_OF(0, 1, 2, 3)];
    long result =
        ONE_OF(false, true) ? or_errno(prctl(PR_SET_NAME, wanted)) : -pthread_setname_np(handle_of(worker), wanted);
    note(-pthread_getname_np(handle_of(worker), name, ONE_OF(sizeof name, sizeof name, 8)));
    note((long)strlen(name));
    return result;
}

static long pin(void) {
    enum { NONE, FIRST, ALL } choice = ONE_OF(NONE, FIRST, FIRST, ALL);
    int worker = SOME_WORKER, first = 0;
    cpu_set_t set = allowed;
    while (!CPU_ISSET(first, &allowed)) first++;
    if (choice != ALL) CPU_ZERO(&set);
    if (choice == FIRST) CPU_SET(first, &set);
    if (has_ended(worker)) return SKIPPED;
    return ONE_OF(false, true) ? or_errno(sched_setaffinity(tid_of(worker), sizeof set, &set))
                               : -pthread_setaffinity_np(handle_of(worker), sizeof set, &set);
}

static long count_processors(void) {
    int worker = SOME_WORKER;
    cpu_set_t set;
    if (has_ended(worker)) return SKIPPED;
    int error = pthread_getaffinity_np(handle_of(worker), ONE_OF(sizeof set, sizeof set, sizeof set, 3), &set);
    if (!error && worker == own_number()) note(CPU_ISSET(sched_getcpu(), &set) != 0);
    return error ? -error : CPU_COUNT(&set);
}

static long set_policy(void) {
    int worker = SOME_WORKER, policy = (int)ONE_OF(SCHED_OTHER, SCHED_BATCH, 99);
    struct sched_param parameters = {(int)ONE_OF(0, 0, 0, 1)};
    if (has_ended(worker)) return SKIPPED;
    int error = pthread_setschedparam(handle_of(worker), policy, &parameters);
    note(or_errno(sched_getscheduler(tid_of(worker))));
    return -error;
}

static long describe(void) {
    int worker = SOME_WORKER, state;
    size_t guard;
    pthread_attr_t attributes;
    if (has_ended(worker)) return SKIPPED;
    pthread_getattr_np(handle_of(worker), &attributes);
    pthread_attr_getguardsize(&attributes, &guard);
    pthread_attr_getdetachstate(&attributes, &state);
    pthread_attr_destroy(&attributes);
    note((long)guard);
    return state;
}

const struct family thread_calls = {find_processors, (const struct call[]){COMPANY_CALL(end_thread, 1),
                                                                           COMPANY_CALL(join, 5),
                                                                           COMPANY_CALL(detach, 1),
                                                                           COMPANY_CALL(cancel, 4),
                                                                           CALL(test_cancel, 1),
                                                                           CALL(rename_thread, 2),
                                                                           CALL(pin, 2),
                                                                           CALL(count_processors, 2),
                                                                           CALL(set_policy, 1),
                                                                           CALL(describe, 1),
                                                                           COMPANY_CALL(interrupt, 1),
                                                                           {0}}};
