// dup2 puts a new log in place of the old one at once, so a writer needs no lock. A close beside it is a race.
// expect: data-race
// fixed: -DFIXED
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static int log_file;
static atomic_bool rotated;

static void *use_log(void *unused) {
#ifdef FIXED
    write(log_file, "line\n", 5);
#else
    while (!atomic_load_explicit(&rotated, memory_order_relaxed)) sched_yield();
    close(log_file);
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    log_file = open("/dev/null", O_WRONLY);
    int next = open("/dev/null", O_WRONLY);
    pthread_create(&thread, NULL, use_log, NULL);
    dup2(next, log_file);
    atomic_store_explicit(&rotated, 1, memory_order_relaxed);
    pthread_join(thread, NULL);
}
