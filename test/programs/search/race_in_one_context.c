// Both threads call one helper all the time, and pass the same counter under one caller each. A lock between hides
// the race from most executions, and holding a thread in the helper helps only under those callers.
// expect: data-race
// options: --strategy=callpair --races=witnessed
// fixed: -DFIXED
#include <pthread.h>

#define NOINLINE __attribute__((noinline))
enum { CALLS = 100 };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
long reads, writes, mounts, ejects;

static NOINLINE void count(long *counter) { ++*counter; }

static NOINLINE void serve(long *counter) {
    for (int i = 0; i < CALLS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
        count(counter);
    }
}

static void *reader(void *arg) {
    count(&mounts);
    serve(&reads);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, reader, NULL);
    serve(&writes);
#ifdef FIXED
    count(&ejects);
#else
    count(&mounts);
#endif
    pthread_join(thread, NULL);
}
