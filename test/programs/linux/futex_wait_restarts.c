// The word changes and is woken while its waiter is in a signal's handler. The restarted call looks at the word again.
// A wake that is not private, though, never reaches a private waiter.
// expect: deadlock
// fixed: -DFIXED
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef FIXED
enum { WAKE = FUTEX_WAKE_PRIVATE };
#else
enum { WAKE = FUTEX_WAKE };
#endif

static atomic_int word, signals;
static void count(int number) { signals += number, signals -= number - 1; }

static void *await_change(void *unused) {
    while (!word) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return unused;
}

int main(void) {
    pthread_t thread;
    signal(SIGUSR1, count);
    pthread_create(&thread, NULL, await_change, NULL);
    pthread_kill(thread, SIGUSR1);
    word = 1;
    syscall(SYS_futex, &word, WAKE, 1);
    pthread_join(thread, NULL);
}
