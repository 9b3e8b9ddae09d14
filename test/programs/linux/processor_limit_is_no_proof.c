// rf does not try a limit on processor time at every step, so its search is no proof.
// expect: clean
// options: --strategy=systematic
// summary: .complete | not
#include <pthread.h>
#include <stdatomic.h>
#include <sys/time.h>

static atomic_int count;

static void *add(void *unused) {
    count++;
    return unused;
}

int main(void) {
    pthread_t thread;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 500000}, NULL);
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    pthread_join(thread, NULL);
}
