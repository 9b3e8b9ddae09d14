// Peterson's lock on volatile variables, with only a compiler barrier between announcing oneself and looking at the
// other side. The processor may still let the load pass the stores, and both threads enter.
// expect: assertion
// options: --volatile=atomic
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdint.h>

#ifdef FIXED
#define SHARED _Atomic
#else
#define SHARED volatile
#endif

enum { ROUNDS = 2 };

static SHARED int wants[2], turn;
static int inside;

static void enter(int self) {
    wants[self] = 1;
    turn = !self;
    __asm__ volatile("" ::: "memory");
    while (wants[!self] && turn != self) __asm__ volatile("pause" ::: "memory");
}

static void leave(int self) {
    __asm__ volatile("" ::: "memory");
    wants[self] = 0;
}

static void *contend(void *argument) {
    int self = (int)(intptr_t)argument;
    for (int i = 0; i < ROUNDS; i++) {
        enter(self);
        int others = __sync_fetch_and_add(&inside, 1);
        assert(others == 0);
        __sync_fetch_and_sub(&inside, 1);
        leave(self);
    }
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, contend, (void *)1);
    contend(NULL);
    pthread_join(other, NULL);
    return 0;
}
