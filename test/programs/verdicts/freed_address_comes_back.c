// A canceller remembers the current job by its address alone. Once that job is freed, malloc may give the next one
// the same address, as glibc's does at once, and the wrong job is cancelled. No freed memory is touched.
// expect: assertion
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

struct job {
    int number;
};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct job *current;

static void *run_jobs(void *unused) {
    for (int number = 1; number <= 2; number++) {
        pthread_mutex_lock(&lock);
        free(current);
        current = malloc(sizeof *current);
        current->number = number;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_jobs, NULL);
    pthread_mutex_lock(&lock);
    uintptr_t address = (uintptr_t)current;
    int number = current ? current->number : 0;
    pthread_mutex_unlock(&lock);

    pthread_mutex_lock(&lock);
    int is_same = address && address == (uintptr_t)current;
#ifdef FIXED
    is_same = is_same && current->number == number;
#endif
    if (is_same) assert(current->number == number);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    free(current);
}
