// An "assert that I hold this lock" helper compares glibc's owner field with gettid, in main and in a thread.
// expect: clean
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *hold(void *unused) {
    pthread_mutex_lock(&mutex);
    assert(mutex.__data.__owner == gettid());
    pthread_mutex_unlock(&mutex);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, hold, NULL);
    hold(NULL);
    pthread_join(thread, NULL);
}
