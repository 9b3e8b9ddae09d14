/* A pool's workers wait for work, and the last thread to start for a post that never comes. */
#include <pthread.h>
#include <semaphore.h>

enum { WORKERS = 100 };

static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
static sem_t ledger;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;

static void *idle(void *unused) {
    pthread_mutex_lock(&queue);
    while (!pthread_cond_wait(&work, &queue)) continue;
    return unused;
}

static void *audit(void *unused) {
    sem_wait(&ledger);
    return unused;
}

int main(void) {
    pthread_t thread;
    sem_init(&ledger, 0, 0);
    for (int i = 0; i < WORKERS; i++) pthread_create(&thread, NULL, idle, NULL);
    pthread_create(&thread, NULL, audit, NULL);
    pthread_join(thread, NULL);
}
