// main destroys the barrier after the first round, and both threads then wait on it for a second round.
// expect: sync-misuse
// fixed: -DFIXED
#include <pthread.h>
#include <semaphore.h>

static pthread_barrier_t round_end;
static sem_t next_round;

static void *player(void *arg) {
    pthread_barrier_wait(&round_end);
    sem_wait(&next_round);
    pthread_barrier_wait(&round_end);
    return arg;
}

int main(void) {
    pthread_t t;
    sem_init(&next_round, 0, 0);
    pthread_barrier_init(&round_end, NULL, 2);
    pthread_create(&t, NULL, player, NULL);
    pthread_barrier_wait(&round_end);
#ifndef FIXED
    pthread_barrier_destroy(&round_end);
#endif
    sem_post(&next_round);
    pthread_barrier_wait(&round_end);
    pthread_join(t, NULL);
}
