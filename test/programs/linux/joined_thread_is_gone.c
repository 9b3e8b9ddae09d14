// glibc answers ESRCH for a thread that has been joined, as long as its stack is cached. Test suites rely on that.
// expect: clean
// options: --runs=20
#include <assert.h>
#include <errno.h>
#include <pthread.h>

static void *idle(void *arg) { return arg; }

int main(void) {
    pthread_t thread;
    int policy;
    struct sched_param parameter;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    assert(pthread_getschedparam(thread, &policy, &parameter) == ESRCH);
}
