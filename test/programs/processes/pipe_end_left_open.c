// The child reads to the end of a pipe whose other end it has kept open itself.
// expect: deadlock
// options: --runs=200
// fixed: -DFIXED
// variant: -DSTRANGER
#include "shared.h"

int main(void) {
    int ends[2];
    assert(!pipe(ends));
    pid_t child = fork();
    if (!child) {
#ifdef FIXED
        close(ends[1]);
#endif
#ifdef STRANGER
        dup2(ends[0], 0);
        execlp("cat", "cat", NULL);
#endif
        for (char byte; read(ends[0], &byte, 1) > 0;) continue;
        _exit(0);
    }
    assert(write(ends[1], "ab", 2) == 2);
    close(ends[1]);
    return status_of(child);
}
