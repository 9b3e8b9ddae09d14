// A structure that is passed by value is read by the call itself, with no load in the caller.
// expect: data-race
// fixed: -DFIXED
// variant: -O0
#include <pthread.h>

struct settings {
    long limits[8];
} current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) long first_limit(struct settings settings) { return settings.limits[0]; }

static void *reload(void *unused) {
    pthread_mutex_lock(&lock);
    current.limits[7] = 1;
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t reloader;
    pthread_create(&reloader, NULL, reload, NULL);
#ifdef FIXED
    pthread_mutex_lock(&lock);
#endif
    long limit = first_limit(current);
#ifdef FIXED
    pthread_mutex_unlock(&lock);
#endif
    pthread_join(reloader, NULL);
    return (int)limit;
}
