/* A case for each kind of finding. */
#include "cases.h"

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static atomic_int count, flag, result;
static int plain;
static int *_Atomic block;

static void bump_plain(void) { plain++; }
static void race(void) { together(bump_plain, bump_plain); }

static void lock_both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    pthread_mutex_lock(second);
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}
static void rightwards(void) { lock_both(&left, &right); }
static void leftwards(void) { lock_both(&right, &left); }
static void deadlock(void) { together(rightwards, leftwards); }

static void bump(void) { count = count + 1; }
static void assertion(void) {
    together(bump, bump);
    assert(count == 2);
}

static void exit_status(void) {
    together(bump, bump);
    exit(count == 2 ? 0 : 3);
}

static void livelock(void) {
    together(bump, bump);
    while (count != 2) continue;
}

static void polling(void) {
    together(bump, bump);
    for (int naps = 1; count != 2; naps++) {
        result = naps;
        sleep(1);
    }
}

static void counting(void) {
    unsigned turns = 0;
    together(bump, bump);
    while (count != 2) turns++;
    printf("%u\n", turns);
}

static void use(void) {
    if (block) result = *block;
}
static void withdraw(void) { block = NULL; }
static void crash(void) {
    block = &plain;
    together(use, withdraw);
}

static void use_unless_flagged(void) {
    if (!flag) result = *block;
}
static void release(void) {
    if (flag) return;
    flag = 1;
    free(block);
}
static void use_after_free(void) {
    block = calloc(1, sizeof(int));
    together(use_unless_flagged, release);
}

static void double_free(void) {
    block = calloc(1, sizeof(int));
    together(release, release);
}

static void append(void) {
    if (count < 1) block[count++] = 7;
}
static void overflow(void) {
    block = calloc(1, sizeof(int));
    together(append, append);
}

static void hold_unless_flagged(void) {
    if (flag) return;
    pthread_mutex_lock(&left);
    count++;
    pthread_mutex_unlock(&left);
}
static void destroy(void) {
    flag = 1;
    pthread_mutex_destroy(&left);
}
static void misuse(void) { together(hold_unless_flagged, destroy); }

MAIN(CASE(race), CASE(deadlock), CASE(assertion), CASE(exit_status), CASE(livelock), CASE(polling), CASE(counting),
     CASE(crash), CASE(use_after_free), CASE(double_free), CASE(overflow), CASE(misuse))
