// The parent signals a child that may not have installed its handler yet.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#include "shared.h"

static void leave(int number) { _exit(number != SIGUSR1); }

int main(void) {
#ifdef FIXED
    signal(SIGUSR1, leave);
#endif
    pid_t child = fork();
    if (!child) {
        signal(SIGUSR1, leave);
        for (;;) pause();
    }
    kill(child, SIGUSR1);
    assert(status_of(child) == 0);
}
