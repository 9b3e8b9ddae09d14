// A thread launcher lends the new thread a block of arguments, and waits on a semaphore until it has copied them. The
// program has a signal handler, so the wait can end early with EINTR; the block is then freed too soon.
// expect: use-after-free|data-race|sync-misuse
// options: --faults=eintr
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

struct launch {
    int volume;
};

static sem_t copied;
static volatile sig_atomic_t resized;
static int played;

static void on_resize(int number) { resized = number; }

static void *player(void *argument) {
    int volume = ((struct launch *)argument)->volume;
    sem_post(&copied);
    played = volume;
    return NULL;
}

int main(void) {
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize}, NULL);
    sem_init(&copied, 0, 0);
    struct launch *launch = malloc(sizeof *launch);
    launch->volume = 11;
    pthread_t thread;
    pthread_create(&thread, NULL, player, launch);
#ifdef FIXED
    while (sem_wait(&copied) != 0 && errno == EINTR) {
    }
#else
    sem_wait(&copied);
#endif
    free(launch);
    pthread_join(thread, NULL);
    assert(played == 11);
    return 0;
}
