// The handler of SIGCHLD may run before the result of fork is stored, and then does not know the child.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
// variant: -O0
#include "shared.h"

static volatile sig_atomic_t child, ended, known;

static void on_child(int number) {
    known = wait(NULL) == child;
    ended = 1;
}

int main(void) {
    sigset_t set, none;
    sigemptyset(&none);
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    signal(SIGCHLD, on_child);
#ifdef FIXED
    sigprocmask(SIG_BLOCK, &set, NULL);
#endif
    if (!(child = fork())) _exit(0);
    sigprocmask(SIG_BLOCK, &set, NULL);
    while (!ended) sigsuspend(&none);
    assert(known);
}
