// A new thread is given its name or priority by its creator, which takes it for granted that the thread is still there.
// expect: assertion
// fixed: -DFIXED
// variant: -DPRIORITY
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *unused) {
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    return unused;
}

int main(void) {
    pthread_t thread;
#ifdef FIXED
    pthread_mutex_lock(&gate);
#endif
    pthread_create(&thread, NULL, work, NULL);
#ifdef PRIORITY
    assert(!pthread_setschedparam(thread, SCHED_OTHER, &(struct sched_param){0}));
#else
    assert(!pthread_setname_np(thread, "worker"));
#endif
#ifdef FIXED
    pthread_mutex_unlock(&gate);
#endif
    pthread_join(thread, NULL);
}
