// A process may be killed between any two changes to what outlives it, though nothing races.
// expect: assertion
// options: --runs=300
// fixed: -DFIXED
// variant: -DIN_A_FILE
#include "shared.h"

enum { VALUE, IS_VALID };

int main(void) {
    volatile char *record = share(2);
    int file = memfd_create("record", 0);
    pid_t child = fork();
    for (int i = 0; !child && i < 2; i++) {
#ifdef FIXED
        int field = i;
#else
        int field = !i;
#endif
#ifdef IN_A_FILE
        assert(pwrite(file, "\1", 1, field) == 1);
#else
        record[field] = 1;
#endif
    }
    while (!child) pause();
    kill(child, SIGKILL);
    status_of(child);
    char seen[2] = {record[0], record[1]};
    assert(pread(file, seen, 2, 0) >= 0 && (!seen[IS_VALID] || seen[VALUE]));
}
