// A child that ends before SIGCHLD is ignored stays a zombie, so the wait that is meant to find no child finds one.
// expect: assertion
// fixed: -DFIXED
// options: --runs=30
#include "shared.h"

int main(void) {
#ifdef FIXED
    signal(SIGCHLD, SIG_IGN);
#endif
    atomic_int *done = share(sizeof *done);
    if (!fork()) _exit(++*done);
    signal(SIGCHLD, SIG_IGN);
    assert(wait(NULL) < 0);
}
