/* waits.c: a semaphore, a barrier and a once flag. */
#include "script.h"

#include <semaphore.h>

static sem_t *semaphore;
static pthread_barrier_t *barrier;

enum form some_form(void) {
    enum form form = ONE_OF(WAIT, WAIT, TRY, TIMED, CLOCKED);
    return form == WAIT && alone ? TRY : form;
}

clockid_t some_wait_clock(enum form form) {
    return form == CLOCKED ? (clockid_t)ONE_OF(CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC, CLOCK_BOOTTIME)
                           : CLOCK_REALTIME;
}

static void make_objects(void) {
    int sharing;
    pthread_barrierattr_t how;
    semaphore = some_memory(&sharing);
    sem_init(semaphore, sharing, (unsigned)ONE_OF(0, 0, 0, 1, 2, SEM_VALUE_MAX));
    barrier = some_memory(&sharing);
    pthread_barrierattr_init(&how);
    pthread_barrierattr_setpshared(&how, sharing);
    pthread_barrier_init(barrier, &how, (unsigned)ONE_OF(1, 2, 2, 3));
}

static long take_token(void) {
    struct timespec time;
    enum form form = some_form();
    clockid_t clock = some_wait_clock(form);
    pthread_testcancel(); /* POSIX has it so, and glibc not in every form */
    return or_errno(form == WAIT    ? sem_wait(semaphore)
                    : form == TRY   ? sem_trywait(semaphore)
                    : form == TIMED ? sem_timedwait(semaphore, some_deadline(clock, &time))
                                    : sem_clockwait(semaphore, clock, some_deadline(clock, &time)));
}

static long post(void) { return or_errno(sem_post(semaphore)); }

static long count_tokens(void) {
    int value = 0;
    sem_getvalue(semaphore, &value);
    return value;
}

static long arrive(void) { return pthread_barrier_wait(barrier) != 0; }

static void initialize(void) { note(take_token()); }

static long run_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return -pthread_once(&once, initialize);
}

const struct family wait_calls = {make_objects, (const struct call[]){CALL(take_token, 6),
                                                                      CALL(post, 6),
                                                                      CALL(count_tokens, 2),
                                                                      CALL(run_once, 2),
                                                                      COMPANY_CALL(arrive, 3),
                                                                      COMPANY_CALL(interrupt, 3),
                                                                      {0}}};
