// A program with one thread counts ticks in a handler, and takes them off again without blocking the signal.
// expect: assertion
// fixed: -DFIXED
#include <assert.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static volatile sig_atomic_t backlog = 1, ticks;

static void on_tick(int number) {
    backlog += number == SIGALRM;
    ticks++;
}

int main(void) {
    sigset_t alarm, before;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
#ifdef FIXED
    sigprocmask(SIG_BLOCK, &alarm, NULL);
#endif
    backlog--;
    sigprocmask(SIG_BLOCK, &alarm, &before);
    sigdelset(&before, SIGALRM);
    while (!ticks) sigsuspend(&before);
    assert(backlog == 1);
}
