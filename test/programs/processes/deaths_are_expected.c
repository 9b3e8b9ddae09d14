// Each child ends in its own bad way, which is what the parent is testing for.
// expect: clean
// options: --strategy=systematic
// summary: .complete
// alone: yes
#include "shared.h"

#include <sys/resource.h>

static int end_of(int way) {
    pid_t child = fork();
    if (child) return status_of(child);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(2);
    if (way == 0) abort();
    assert(way != 1);
    if (way == 2) *(volatile char *)mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    if (way == 3) alarm(1), pause(); /* too far off to come early, while the parent is still in fork */
    exit(7);
}

int main(void) {
    assert(WTERMSIG(end_of(0)) == SIGABRT && WTERMSIG(end_of(1)) == SIGABRT && WTERMSIG(end_of(2)) == SIGSEGV);
    assert(WTERMSIG(end_of(3)) == SIGALRM && WEXITSTATUS(end_of(4)) == 7);
}
