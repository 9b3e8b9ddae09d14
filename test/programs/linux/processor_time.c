// Every measure of processor time stands still while all threads wait, and a limit on it does not expire. All of them
// move while a thread works, and the limit then does.
// expect: clean
// alone: yes
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static atomic_bool expired;
static void on_limit(int number) { expired = number; }

static long milliseconds(clockid_t clock) {
    struct timespec time;
    assert(!clock_gettime(clock, &time));
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static long used(int who) {
    struct rusage usage;
    assert(!getrusage(who, &usage));
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

static void *work(void *unused) {
    while (milliseconds(CLOCK_THREAD_CPUTIME_ID) < 100) continue;
    assert(used(RUSAGE_THREAD) >= 90);
    return unused;
}

int main(void) {
    pthread_t thread;
    struct tms spent;
    signal(SIGPROF, on_limit);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    clock_t start = times(&spent);
    usleep(300000);
    assert(times(&spent) - start >= 29 && spent.tms_utime + spent.tms_stime < 5);
    assert(!expired && milliseconds(CLOCK_PROCESS_CPUTIME_ID) < 50 && used(RUSAGE_SELF) < 50);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    assert(milliseconds(CLOCK_PROCESS_CPUTIME_ID) >= 100 && milliseconds(CLOCK_THREAD_CPUTIME_ID) < 50);
    while (!expired) continue;
}
