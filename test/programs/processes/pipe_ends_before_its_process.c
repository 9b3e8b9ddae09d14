// A process closes its descriptors, and gives up its locks, a moment before it can be waited for.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#include "shared.h"

int main(void) {
    int ends[2];
    char byte;
    assert(!pipe(ends));
    pid_t child = fork();
    if (!child) _exit(0);
    close(ends[1]);
    assert(read(ends[0], &byte, 1) == 0);
#ifdef FIXED
    assert(waitpid(child, NULL, 0) == child);
#else
    assert(waitpid(child, NULL, WNOHANG) == child);
#endif
}
