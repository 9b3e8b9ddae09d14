// A spin lock in the style from before C11: taken with a __sync builtin, and released by a compiler barrier and a
// volatile store. The standard promises nothing for it, but on x86 it is a correct lock.
// expect: clean
// options: --volatile=atomic
#include <assert.h>
#include <pthread.h>
#include <sched.h>

static volatile int locked;
static int pixels;

static void lock(void) {
    while (!__sync_bool_compare_and_swap(&locked, 0, 1)) sched_yield();
}

static void unlock(void) {
    __asm__ volatile("" ::: "memory");
    locked = 0;
}

static void *paint(void *unused) {
    for (int i = 0; i < 2; i++) {
        lock();
        pixels++;
        unlock();
    }
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, paint, NULL);
    paint(NULL);
    pthread_join(other, NULL);
    assert(pixels == 4);
    return 0;
}
