// Closing a file gives up its lock, and so orders what the lock guarded. So does the end of the process.
// expect: clean
// options: --runs=100
// alone: yes
// variant: -DBY_FLOCK
// variant: -DBY_EXIT
#include "shared.h"

#include <sys/file.h>

int main(void) {
    int *count = share(sizeof *count);
    for (int i = 0; i < 2; i++) {
        if (fork()) continue;
        int file = open("lock", O_RDWR | O_CREAT, 0600);
#ifdef BY_FLOCK
        assert(!flock(file, LOCK_EX));
#else
        assert(!lockf(file, F_LOCK, 0));
#endif
        ++*count;
#ifndef BY_EXIT
        close(file);
#endif
        _exit(0);
    }
    while (wait(NULL) > 0) continue;
    assert(*count == 2 && !unlink("lock"));
}
