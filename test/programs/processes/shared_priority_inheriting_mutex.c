// Two threads count under a priority-inheriting mutex in a shared mapping.
// expect: clean
// options: --runs=200
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

static int counter;

static void *count(void *mutex) {
    pthread_mutex_lock(mutex);
    counter++;
    sched_yield();
    pthread_mutex_unlock(mutex);
    return NULL;
}

int main(void) {
    pthread_mutex_t *mutex = mmap(NULL, sizeof *mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(mutex, &attributes);
    pthread_t thread;
    pthread_create(&thread, NULL, count, mutex);
    count(mutex);
    pthread_join(thread, NULL);
    assert(counter == 2);
}
