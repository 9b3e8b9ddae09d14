// A library that was not instrumented waits with no loop. Its user cannot mend that, so no wake-up is spurious.
// expect: clean
// library: cc
// cflags: -Wl,-rpath,. -L. -lpart
#include <assert.h>
#include <pthread.h>

int await_result(void);
void *give_result(void *arg);

#ifdef LIBRARY

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static int result;

int await_result(void) {
    pthread_mutex_lock(&lock);
    if (!result) pthread_cond_wait(&ready, &lock);
    int seen = result;
    pthread_mutex_unlock(&lock);
    return seen;
}

void *give_result(void *arg) {
    pthread_mutex_lock(&lock);
    result = 1;
    pthread_cond_signal(&ready);
    pthread_mutex_unlock(&lock);
    return arg;
}

#else

static void *call_library(void *arg) { return give_result(arg); }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, call_library, NULL);
    assert(await_result());
    pthread_join(thread, NULL);
}

#endif
