// One instruction is atomic against its own thread's signal handler, with or without a lock prefix.
// expect: clean
#include <assert.h>
#include <pthread.h>
#include <signal.h>

static int events;
static volatile sig_atomic_t handled;

static void count(void) { __asm__ volatile("incl %0" : "+m"(events)); }

static void on_signal(int number) {
    count();
    handled = number;
}

static void *interrupt(void *thread) { return (void *)(long)pthread_kill(*(pthread_t *)thread, SIGUSR1); }

int main(void) {
    pthread_t self = pthread_self(), other;
    signal(SIGUSR1, on_signal);
    pthread_create(&other, NULL, interrupt, &self);
    count();
    count();
    pthread_join(other, NULL);
    while (!handled) continue;
    assert(events == 3);
}
