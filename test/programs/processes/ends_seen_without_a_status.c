// There are other ways than a status to learn that a process has ended, and each shows all that it did.
// expect: clean
// options: --runs=30
// alone: yes
// cflags: -DWAY=0
// variant: -UWAY -DWAY=1
// variant: -UWAY -DWAY=2
// variant: -UWAY -DWAY=3
#include "shared.h"

#include <sys/prctl.h>

static int *result;

static void check_as_orphan(pid_t parent, int verdict) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (WAY == 3) prctl(PR_SET_PDEATHSIG, SIGTERM);
    while (getppid() == parent) WAY == 3 ? sigwaitinfo(&set, NULL) : usleep(1000);
    _exit(*result != 7 || write(verdict, "y", 1) != 1);
}

int main(void) {
    int verdict[2];
    char byte;
    result = share(sizeof *result);
    assert(!pipe(verdict));
    signal(SIGCHLD, SIG_IGN);
    pid_t child = fork();
    if (!child) {
        pid_t parent = getpid();
        if (WAY >= 2 && !fork()) check_as_orphan(parent, verdict[1]);
        *result = 7;
        _exit(0);
    }
    close(verdict[1]);
    if (WAY == 0) assert(wait(NULL) < 0 && errno == ECHILD);
    while (WAY == 1 && !kill(child, 0)) usleep(1000);
    if (WAY >= 2) assert(read(verdict[0], &byte, 1) == 1);
    assert(*result == 7);
}
