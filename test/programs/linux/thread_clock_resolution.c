// A thread's processor clock can be asked for its resolution, by another thread.
// expect: clean
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

static sem_t done;

static void *idle(void *unused) {
    sem_wait(&done);
    return unused;
}

int main(void) {
    pthread_t thread;
    clockid_t clock;
    struct timespec time;
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, idle, NULL);
    assert(!pthread_getcpuclockid(thread, &clock) && !clock_gettime(clock, &time));
    assert(!clock_getres(clock, &time));
    sem_post(&done);
    pthread_join(thread, NULL);
}
