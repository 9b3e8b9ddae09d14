// Each thread has a resolver state of its own, so two threads may set their options at once.
// expect: clean
// isolation: rewind
#include <pthread.h>
#include <resolv.h>

static void *configure(void *unused) {
    _res.retry = 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, configure, NULL);
    configure(NULL);
    pthread_join(thread, NULL);
}
