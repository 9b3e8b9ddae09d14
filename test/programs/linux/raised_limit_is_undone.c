// Every execution begins with the first limit on descriptors, and a child has the one that its parent has just then.
// expect: clean
// options: --runs=100 --strategy=random
// isolation: rewind
// alone: yes
#include <assert.h>
#include <pthread.h>
#include <rf/rf.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST = 500 };

static struct rlimit limit(void) {
    struct rlimit now;
    assert(!getrlimit(RLIMIT_NOFILE, &now));
    return now;
}

static void set_limit(rlim_t soft) { assert(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){soft, limit().rlim_max})); }

static void *change_and_fork(void *unused) {
    rlim_t wanted = FIRST + rf_choose(3);
    assert(limit().rlim_cur == FIRST);
    set_limit(wanted);
    set_limit(wanted += rf_choose(2));
    pid_t child = fork();
    if (!child) _exit(limit().rlim_cur != wanted);
    int status;
    assert(waitpid(child, &status, 0) == child && !status);
    return unused;
}

int main(void) {
    pthread_t thread;
    set_limit(FIRST);
    pthread_create(&thread, NULL, change_and_fork, NULL);
    pthread_join(thread, NULL);
}
