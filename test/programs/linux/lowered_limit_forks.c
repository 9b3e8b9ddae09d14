// A hard limit cannot be raised again, so only a fork gives the next execution the first one.
// expect: clean
// options: --runs=20 --strategy=random
// isolation: fork
#include <assert.h>
#include <pthread.h>
#include <rf/rf.h>
#include <sys/resource.h>

static struct rlimit first;

static void *lower(void *unused) {
    struct rlimit now;
    assert(!getrlimit(RLIMIT_NOFILE, &now) && now.rlim_max == first.rlim_max);
    assert(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){500 + rf_choose(2), 502}));
    return unused;
}

int main(void) {
    pthread_t thread;
    getrlimit(RLIMIT_NOFILE, &first);
    pthread_create(&thread, NULL, lower, NULL);
    pthread_join(thread, NULL);
}
