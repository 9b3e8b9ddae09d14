// A new thread gets the signal mask and the processors that its attributes give, and passes the latter on.
// expect: clean
// alone: yes
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

static int processor;

static void *check(void *is_first) {
    sigset_t mask;
    cpu_set_t set;
    pthread_t thread;
    assert(!pthread_sigmask(SIG_BLOCK, NULL, &mask) && sigismember(&mask, SIGUSR1));
    assert(!sched_getaffinity(0, sizeof set, &set) && CPU_COUNT(&set) == 1 && sched_getcpu() == processor);
    if (is_first && !pthread_create(&thread, NULL, check, NULL)) pthread_join(thread, NULL);
    return NULL;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t mask;
    cpu_set_t set;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    CPU_ZERO(&set);
    CPU_SET(processor = sched_getcpu(), &set);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &mask);
    pthread_attr_setaffinity_np(&attributes, sizeof set, &set);
    pthread_create(&thread, &attributes, check, &thread);
    pthread_join(thread, NULL);
}
