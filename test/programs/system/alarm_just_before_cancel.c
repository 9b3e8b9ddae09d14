// A timer may expire just before the call that stops it.
// expect: assertion
// fixed: -DFIXED
// options: --runs=2000
#include <assert.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static void on_alarm(int number) { assert(number != SIGALRM); }

int main(void) {
    signal(SIGALRM, on_alarm);
#ifdef FIXED
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
#endif
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    alarm(0);
}
