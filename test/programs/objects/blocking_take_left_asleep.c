// A counter of permits whose take blocks at zero. A take that waits for a permit which never comes is what the
// object is for, and no finding. Waking a waiter only on the step from zero to one leaves a second waiter asleep
// beside a permit, which no run of one call at a time does.
// expect: not-linearizable|deadlock
// fixed: -DFIXED
#include <pthread.h>
#include <rf/rf.h>

struct permits {
    pthread_mutex_t lock;
    pthread_cond_t more;
    long count;
};

static void *create(void) {
    struct permits *permits = calloc(1, sizeof *permits);
    pthread_mutex_init(&permits->lock, NULL);
    pthread_cond_init(&permits->more, NULL);
    return permits;
}

static long give(void *object, long unused) {
    struct permits *permits = object;
    pthread_mutex_lock(&permits->lock);
    permits->count++;
#ifndef FIXED
    if (permits->count == 1)
#endif
        pthread_cond_signal(&permits->more);
    pthread_mutex_unlock(&permits->lock);
    return 0;
}

static long take(void *object, long unused) {
    struct permits *permits = object;
    pthread_mutex_lock(&permits->lock);
    while (permits->count == 0) pthread_cond_wait(&permits->more, &permits->lock);
    long left = --permits->count;
    pthread_mutex_unlock(&permits->lock);
    return left;
}

int main(void) {
    static const struct rf_operation operations[] = {{"give", give, .keys = 1}, {"take", take, .keys = 1}};
    rf_check_linearizable(create, free, operations, 2);
}
