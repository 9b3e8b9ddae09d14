// A mover shifts a unit between two cells once in each of four ledgers, and an auditor adds up each ledger once.
// The alarm needs all four audits to fall inside the matching move. Both threads also keep busy with statistics.
// expect: assertion
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { LEDGERS = 4, CHORES = 200 };
static atomic_int cells[LEDGERS][2], statistics[8];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void chores(void) {
    for (int i = 0; i < CHORES; i++) statistics[i % 8]++;
}

static void guard(int (*action)(pthread_mutex_t *)) {
#ifdef FIXED
    action(&mutex);
#endif
}

static void *mover(void *arg) {
    for (int i = 0; i < LEDGERS; i++) {
        chores();
        guard(pthread_mutex_lock);
        cells[i][0]++;
        cells[i][1]--;
        guard(pthread_mutex_unlock);
    }
    return arg;
}

int main(void) {
    pthread_t t;
    int surplus = 0;
    pthread_create(&t, NULL, mover, NULL);
    for (int i = 0; i < LEDGERS; i++) {
        chores();
        guard(pthread_mutex_lock);
        surplus += cells[i][0] + cells[i][1];
        guard(pthread_mutex_unlock);
    }
    pthread_join(t, NULL);
    assert(surplus < LEDGERS);
}
