// A service manager links each new job into a list, and a signal handler unlinks the jobs that have finished. The
// signal is not blocked during the insertion, so a job unlinked between its two steps comes back.
// expect: signal-race|assertion
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>

struct job {
    struct job *next;
    int finished;
};

static struct job jobs[3];
static struct job *running;
static pthread_t manager;
static sigset_t finish_signal;

static void on_finish(int number) {
    (void)number;
    for (struct job **link = &running; *link; link = &(*link)->next) {
        if (*link == &jobs[0]) {
            jobs[0].finished = 1;
            *link = jobs[0].next;
            return;
        }
    }
}

__attribute__((noinline)) static void add(struct job *job) {
#ifdef FIXED
    pthread_sigmask(SIG_BLOCK, &finish_signal, NULL);
#endif
    job->next = running;
    running = job;
#ifdef FIXED
    pthread_sigmask(SIG_UNBLOCK, &finish_signal, NULL);
#endif
}

static void *first_job(void *unused) {
    pthread_kill(manager, SIGUSR1);
    return unused;
}

int main(void) {
    manager = pthread_self();
    sigemptyset(&finish_signal);
    sigaddset(&finish_signal, SIGUSR1);
    signal(SIGUSR1, on_finish);
    add(&jobs[0]);
    pthread_t thread;
    pthread_create(&thread, NULL, first_job, NULL);
    add(&jobs[1]);
    add(&jobs[2]);
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_BLOCK, &finish_signal, NULL);
    for (struct job *job = running; job; job = job->next) assert(!job->finished);
    return 0;
}
