// A child's assertion fails in one schedule. It is the finding whatever the parent makes of that.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
// variant: -DASKS
// variant: -DLEAVES
// variant: -DIGNORES
#include "shared.h"

static atomic_int count;

static void *add(void *unused) {
#ifdef FIXED
    count++;
#else
    count = count + 1;
#endif
    return unused;
}

int main(void) {
    pid_t child = fork();
#if defined ASKS
    if (child) return status_of(child) != 0;
#elif defined IGNORES
    if (child) return WEXITSTATUS(status_of(child));
#elif defined LEAVES
    if (child) return 0;
    setsid();
#else
    if (child) return wait(NULL) < 0;
#endif
    pthread_t thread;
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    pthread_join(thread, NULL);
    assert(count == 2);
}
