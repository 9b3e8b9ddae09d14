// A set whose add looks the key up and inserts it in two critical sections, so two callers can both be told
// that they added it. Nothing races and nothing crashes.
// expect: not-linearizable
// fixed: -DFIXED
#include <pthread.h>
#include <rf/rf.h>

struct set {
    pthread_mutex_t lock;
    unsigned members;
};

static void *create(void) {
    struct set *set = calloc(1, sizeof *set);
    pthread_mutex_init(&set->lock, NULL);
    return set;
}

static long add(void *object, long key) {
    struct set *set = object;
    pthread_mutex_lock(&set->lock);
    long is_new = !(set->members >> key & 1);
#ifndef FIXED
    pthread_mutex_unlock(&set->lock);
    pthread_mutex_lock(&set->lock);
#endif
    if (is_new) set->members |= 1u << key;
    pthread_mutex_unlock(&set->lock);
    return is_new;
}

static long erase(void *object, long key) {
    struct set *set = object;
    pthread_mutex_lock(&set->lock);
    long was_there = set->members >> key & 1;
    set->members &= ~(1u << key);
    pthread_mutex_unlock(&set->lock);
    return was_there;
}

int main(void) {
    static const struct rf_operation operations[] = {{"add", add, .keys = 3}, {"erase", erase, .keys = 3}};
    rf_check_linearizable(create, free, operations, 2);
}
