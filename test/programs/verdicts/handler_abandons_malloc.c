// A handler does what is not async-signal-safe, and may have interrupted the allocator. That often works.
// expect: clean
// options: --strategy=systematic
// summary: .complete == false
// variant: -DEXIT
// variant: -DNOTIFY
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

static sigjmp_buf back;
static void *volatile block;

static void on_signal(int number) {
    (void)number;
#if defined EXIT
    exit(0);
#elif defined NOTIFY
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    pthread_cond_signal(&changed);
#else
    siglongjmp(back, 1);
#endif
}

static void *interrupt(void *target) {
    pthread_kill(*(pthread_t *)target, SIGUSR1);
    return NULL;
}

int main(void) {
    static pthread_t self, other;
    self = pthread_self();
    signal(SIGUSR1, on_signal);
    if (sigsetjmp(back, 1)) return 0;
    pthread_create(&other, NULL, interrupt, &self);
    block = malloc(5000);
    free(block);
    pthread_join(other, NULL);
}
