// The first execution is cut while the child's threads are at work, and the fault lies after their loops.
// expect: assertion
// fixed: -DFIXED
// options: --time=40
#include "shared.h"

static atomic_long turns, total;

static void *work(void *arg) {
    for (int i = 0; i < 300000; i++) turns++;
#ifdef FIXED
    total++;
#else
    total = total + 1;
#endif
    return arg;
}

int main(void) {
    pid_t child = fork();
    if (child) return status_of(child) != 0;
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    pthread_join(thread, NULL);
    assert(total == 2);
}
