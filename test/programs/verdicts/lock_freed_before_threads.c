// A cache is torn down during start-up, and then locked, or set up again in place, while main is the only thread.
// expect: use-after-free
// variant: -DUSE=pthread_mutex_init(&cache->lock,NULL)
// variant: -DUSE=sem_post(&cache->filled)
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#ifndef USE
#define USE pthread_mutex_lock(&cache->lock)
#endif

static struct {
    pthread_mutex_t lock;
    sem_t filled;
} *volatile cache;

int main(void) {
    cache = calloc(1, sizeof *cache);
    sem_init(&cache->filled, 0, 0);
    free(cache);
    USE; // NOLINT(clang-analyzer-unix.Malloc)
}
