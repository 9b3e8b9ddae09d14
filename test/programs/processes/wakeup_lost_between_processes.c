// The child tests a flag before it takes the lock, and may then wait for a signal that has been sent.
// expect: deadlock
// fixed: -DFIXED
// options: --runs=200 --spurious-wakeups=off
#include "shared.h"

struct gate {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    atomic_int is_open;
};

int main(void) {
    struct gate *gate = share(sizeof *gate);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&gate->opened, &attributes);
    init_shared_mutex(&gate->lock);
    pid_t child = fork();
    if (!child) {
        int must_wait = !gate->is_open;
        pthread_mutex_lock(&gate->lock);
#ifdef FIXED
        must_wait = !gate->is_open;
#endif
        if (must_wait) pthread_cond_wait(&gate->opened, &gate->lock);
        _exit(pthread_mutex_unlock(&gate->lock));
    }
    pthread_mutex_lock(&gate->lock);
    gate->is_open = 1;
    pthread_cond_signal(&gate->opened);
    pthread_mutex_unlock(&gate->lock);
    return status_of(child);
}
