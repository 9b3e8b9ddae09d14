// After siginterrupt, a handler installed with signal interrupts a read instead of restarting it.
// expect: clean
// cflags: -Wno-deprecated-declarations
// options: --max-delay=0
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static int ends[2];
static void on_signal(int number) { (void)number; }

static void *read_one(void *unused) {
    char byte;
    assert(read(ends[0], &byte, 1) == -1 && errno == EINTR);
    return unused;
}

int main(void) {
    pthread_t thread;
    assert(!pipe(ends));
    siginterrupt(SIGUSR1, 1);
    signal(SIGUSR1, on_signal);
    pthread_create(&thread, NULL, read_one, NULL);
    usleep(200000);
    pthread_kill(thread, SIGUSR1);
    pthread_join(thread, NULL);
}
