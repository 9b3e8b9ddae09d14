// A logger notes its process id at the start and does nothing in a forked child. The id never changes here, so the
// logger runs, and loses an update. Running a shell command first must not hide that.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t owner;
static atomic_int lines, skipped;

static void *log_line(void *arg) {
    if (getpid() != owner) return skipped++, arg;
#ifdef FIXED
    lines++;
#else
    lines = lines + 1;
#endif
    return arg;
}

int main(void) {
    owner = getpid();
    assert(system("true") == 0);
    pthread_t t;
    pthread_create(&t, NULL, log_line, NULL);
    log_line(NULL);
    pthread_join(t, NULL);
    assert(lines + skipped == 2);
}
