// A read that has begun holds on to its pipe. It gets the byte although its descriptor is closed meanwhile.
// expect: clean
// options: --max-delay=0
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static int ends[2];

static void *read_one(void *unused) {
    char byte;
    assert(read(ends[0], &byte, 1) == 1);
    return unused;
}

int main(void) {
    pthread_t thread;
    signal(SIGPIPE, SIG_IGN);
    assert(!pipe(ends));
    pthread_create(&thread, NULL, read_one, NULL);
    usleep(200000);
    close(ends[0]);
    assert(write(ends[1], "x", 1) == 1);
    pthread_join(thread, NULL);
}
