/* A known fault and, later, a new one at the same lines of a helper. The argument is "race", "deadlock" or "misuse". */
#include <pthread.h>
#include <stdatomic.h>

#define HELPER __attribute__((noinline)) static

int hits, balance;
static pthread_mutex_t locks[3] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static atomic_int arrived;
static char fault;

HELPER void bump(int *counter) { ++*counter; }
HELPER void release(pthread_mutex_t *lock) { pthread_mutex_unlock(lock); }

HELPER void take_both(int first) {
    pthread_mutex_lock(&locks[first]);
    pthread_mutex_lock(&locks[!first]);
    pthread_mutex_unlock(&locks[0]);
    pthread_mutex_unlock(&locks[1]);
}

HELPER void go_wrong(int *counter, const void *is_child) {
    if (fault == 'r') bump(counter);
    if (fault == 'd') take_both(!is_child);
    if (fault == 'm' && arrived++ % 2 && is_child) release(&locks[2]);
}

HELPER void *known(void *is_child) { return go_wrong(&hits, is_child), is_child; }
HELPER void *fresh(void *is_child) { return go_wrong(&balance, is_child), is_child; }

static void twice(void *(*body)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, &thread);
    body(NULL);
    pthread_join(thread, NULL);
}

int main(int count, char **words) {
    fault = *words[1];
    twice(known);
    if (count > 2) twice(fresh);
}
