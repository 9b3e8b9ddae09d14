// A pause made of a timed wait that nobody signals. It may end early, with or without other threads.
// expect: assertion
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <time.h>

int main(void) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    struct timespec deadline = {.tv_sec = time(NULL) + 2};
    pthread_mutex_lock(&lock);
    int error = pthread_cond_timedwait(&never, &lock, &deadline);
    assert(error == ETIMEDOUT);
}
