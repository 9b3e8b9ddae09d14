// A use after free is a finding, even in a child that is expected to abort.
// expect: use-after-free
// options: --runs=200
#include "shared.h"

int main(void) {
    volatile int *block = malloc(sizeof *block);
    pid_t child = fork();
    if (child) return !WIFSIGNALED(status_of(child));
    free((void *)block);
    *block = 1;
    abort();
}
