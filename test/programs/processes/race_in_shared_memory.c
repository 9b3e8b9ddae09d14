// Parent and child add to one counter in a shared mapping. Their own copies of a global do not race.
// expect: data-race
// options: --runs=200
// fixed: -DFIXED
// isolation: rewind
// variant: -DSEGMENT
#include "shared.h"

#include <sys/shm.h>

struct tally {
    pthread_mutex_t lock;
    int count;
};
int own;

int main(void) {
#ifdef SEGMENT
    struct tally *tally = shmat(shmget(IPC_PRIVATE, sizeof *tally, 0600), NULL, 0);
#else
    struct tally *tally = share(sizeof *tally);
#endif
    init_shared_mutex(&tally->lock);
    pid_t child = fork();
    own++;
#ifdef FIXED
    pthread_mutex_lock(&tally->lock);
#endif
    tally->count++;
#ifdef FIXED
    pthread_mutex_unlock(&tally->lock);
#endif
    if (!child) return 0;
    assert(!status_of(child) && tally->count == 2 && own == 1);
}
