// What the first program has set up, the second finds: its id, a descriptor, a blocked signal. Then it races.
// expect: data-race
// options: --runs=200
// fixed: -DFIXED
#include "shared.h"

#ifdef FIXED
_Atomic
#endif
    int count;

static void *add(void *unused) { return count++, unused; }

int main(int argc, char **argv) {
    sigset_t set;
    sigemptyset(&set);
    pid_t before = getpid();
    if (argc == 1) {
        int ends[2];
        sigaddset(&set, SIGUSR2);
        sigprocmask(SIG_BLOCK, &set, NULL);
        assert(!pipe2(ends, O_CLOEXEC) && write(ends[1], &before, sizeof before) > 0 && dup2(ends[0], 9) == 9);
        return execl(argv[0], argv[0], "again", NULL);
    }
    assert(read(9, &before, sizeof before) > 0 && before == getpid() && read(9, &before, 1) == 0);
    assert(!sigprocmask(SIG_BLOCK, NULL, &set) && sigismember(&set, SIGUSR2));
    pthread_t thread;
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    return pthread_join(thread, NULL);
}
