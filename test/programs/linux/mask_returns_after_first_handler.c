// A wait's own mask ends with the first handler. A second signal gets in only if that handler does not block it, and
// one that is ignored does not end the wait.
// expect: clean
// alone: yes
// variant: -DWAIT=ppoll(NULL,0,NULL,&none)
#define _GNU_SOURCE
#include <assert.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#ifndef WAIT
#define WAIT sigsuspend(&none)
#endif

static volatile sig_atomic_t handled;
static sigset_t none, all;

static void count(int number) { handled++; }

static void raise_two(const sigset_t *blocked_in_handler) {
    struct sigaction action = {.sa_handler = count, .sa_mask = *blocked_in_handler};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    (void)raise(SIGUSR1);
    (void)raise(SIGUSR2);
}

int main(void) {
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    raise_two(&all);
    WAIT;
    assert(handled == 1);
    WAIT;
    assert(handled == 2);

    raise_two(&none);
    WAIT;
    assert(handled == 4);

    (void)signal(SIGALRM, count);
    (void)raise(SIGCHLD);
    ualarm(1000, 0);
    WAIT;
    assert(handled == 5);
}
