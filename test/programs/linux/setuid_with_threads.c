// The process sets its group and user while a second thread waits, as a server drops privileges; then the two race.
// expect: data-race
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static sem_t go;
int counter;

static void *work(void *unused) {
    while (sem_wait(&go)) continue;
    counter++;
    return unused;
}

int main(void) {
    pthread_t thread;
    sem_init(&go, 0, 0);
    pthread_create(&thread, NULL, work, NULL);
    assert(!setgid(getgid()) && !setuid(getuid()));
    sem_post(&go);
    counter++;
    pthread_join(thread, NULL);
}
