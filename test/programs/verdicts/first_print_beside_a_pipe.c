// A thread's first print makes libc ask what kind of file the output is, and the answer differs in a replay. The lost
// update must confirm all the same.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int count;

static void *greet(void *unused) {
    puts("hello");
    for (int i = 0; i < 3; i++) count = count + 1;
    return unused;
}

int main(void) {
    int ends[2];
    pthread_t thread;
    pthread_create(&thread, NULL, greet, NULL);
    assert(!pipe(ends));
    for (int i = 0; i < 3; i++) count = count + 1;
    pthread_join(thread, NULL);
    assert(count != 2);
}
