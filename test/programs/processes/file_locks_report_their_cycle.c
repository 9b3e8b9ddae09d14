// The kernel refuses the wait for a record lock that would close a cycle, and the program backs off.
// expect: clean
// options: --runs=100
// alone: yes
#include "shared.h"

static int file;

static int lock(short type, int byte) {
    return fcntl(file, F_SETLKW, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1});
}

int main(void) {
    file = memfd_create("records", 0);
    pid_t child = fork();
    int first = !child;
    assert(!lock(F_WRLCK, first));
    usleep(1000);
    assert(!lock(F_WRLCK, !first) || errno == EDEADLK);
    close(file);
    return child && status_of(child);
}
