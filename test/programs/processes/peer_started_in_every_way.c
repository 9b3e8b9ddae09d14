// The program starts itself again, and both add to a counter in a file that the peer maps by an inherited descriptor.
// expect: assertion
// options: --runs=30
// fixed: -DFIXED
// cflags: -DWAY=0
// variant: -UWAY -DWAY=1
// variant: -UWAY -DWAY=2
// variant: -UWAY -DWAY=3
// variant: -UWAY -DWAY=4
#include "shared.h"

enum { FILE_NUMBER = 7 };

static atomic_int *add(void) {
    atomic_int *count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, FILE_NUMBER, 0);
#ifdef FIXED
    ++*count;
#else
    *count = *count + 1;
#endif
    return count;
}

int main(int argc, char **argv) {
    if (argc > 1) return add(), 3;
    assert(dup2(memfd_create("count", 0), FILE_NUMBER) == FILE_NUMBER && !ftruncate(FILE_NUMBER, 4096));
    char *words[] = {argv[0], "peer", NULL};
    pid_t child = 0;
    FILE *shell = NULL;
    if (WAY == 0 && !(child = fork())) execve(argv[0], words, (char *[]){NULL});
    if (WAY == 1 && !(child = vfork())) execv(argv[0], words);
    if (WAY == 2) shell = popen("exec ./program peer", "r");
    if (WAY == 3) shell = popen("true; ./program peer; exit $?", "r");
    if (WAY == 4 && !(child = fork())) _exit(WEXITSTATUS(system("env ./program peer")));
    atomic_int *count = add();
    assert(WEXITSTATUS(shell ? pclose(shell) : status_of(child)) == 3);
    assert(*count == 2);
}
