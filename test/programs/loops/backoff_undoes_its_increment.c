// A reader announces itself, sees the writer's bit, withdraws and tries again. The writer forgets to clear the bit on
// its early return, so the reader adds and subtracts for ever.
// expect: timeout
// fixed: -DFIXED
// options: --timeout=0.3
#include <pthread.h>
#include <stdatomic.h>

enum { WRITER = 1 << 16 };
static atomic_int state;
static int version = 1;

static void *update(void *arg) {
    int idle = 0;
    while (!atomic_compare_exchange_strong(&state, &idle, WRITER)) idle = 0;
#ifndef FIXED
    if (version == (long)arg) return NULL;
#endif
    version = (long)arg;
    atomic_fetch_sub(&state, WRITER);
    return NULL;
}

int main(void) {
    pthread_t t;
    pthread_create(&t, NULL, update, (void *)1);
    while (atomic_fetch_add(&state, 1) & WRITER) atomic_fetch_sub(&state, 1);
    int seen = version;
    atomic_fetch_sub(&state, 1);
    pthread_join(t, NULL);
    return seen != 1;
}
