// A death test misuses an object from two threads. The second fails its own assertion, as the parent expects.
// expect: clean
// options: --runs=200
#include "shared.h"

static atomic_int users;

static void *produce(void *arg) {
    assert(users++ == 0);
    return arg;
}

int main(void) {
    pid_t child = fork();
    if (!child) {
        pthread_t producer;
        pthread_create(&producer, NULL, produce, NULL);
        assert(!users++);
        pthread_join(producer, NULL);
        _exit(0);
    }
    return !WIFSIGNALED(status_of(child));
}
