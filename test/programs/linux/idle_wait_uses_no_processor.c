// A correct test that an idle worker does not burn the processor: sleeping takes no processor time.
// expect: clean
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

static sem_t work;

static void *worker(void *arg) {
    sem_wait(&work);
    return arg;
}

int main(void) {
    sem_init(&work, 0, 0);
    pthread_t t;
    pthread_create(&t, NULL, worker, NULL);
    clock_t before = clock();
    sleep(2);
    assert(clock() - before < CLOCKS_PER_SEC);
    sem_post(&work);
    pthread_join(t, NULL);
}
