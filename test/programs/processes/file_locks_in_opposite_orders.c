// expect: deadlock
// options: --runs=200
// fixed: -DFIXED
#include "shared.h"

#include <sys/file.h>

static void take_both(const char *first, const char *second) {
    int files[] = {open(first, O_RDWR | O_CREAT, 0600), open(second, O_RDWR | O_CREAT, 0600)};
    for (int i = 0; i < 2; i++) assert(!flock(files[i], LOCK_EX));
    for (int i = 0; i < 2; i++) close(files[i]);
}

int main(void) {
    pid_t child = fork();
#ifndef FIXED
    if (!child) _exit((take_both("b", "a"), 0));
#endif
    take_both("a", "b");
    return child ? status_of(child) : 0;
}
