// A thread sends a signal and at once has it ignored, which discards it only if it has not been handled yet.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_bool was_handled;
static pthread_t main_thread;

static void handle(int number) { was_handled = 1; }

static void *send_and_ignore(void *unused) {
    pthread_kill(main_thread, SIGUSR1);
    (void)signal(SIGUSR1, SIG_IGN);
    return unused;
}

int main(void) {
    pthread_t thread;
    main_thread = pthread_self();
    (void)signal(SIGUSR1, handle);
    pthread_create(&thread, NULL, send_and_ignore, NULL);
    pthread_join(thread, NULL);
    assert(!was_handled);
}
