// A thread sends 100 small messages into a socket pair, and main reads them after joining it. They fit the default
// send buffer, although poll stops reporting POLLOUT once a quarter of that is used.
// expect: clean
#include <assert.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MESSAGES = 100 };
static int ends[2];

static void *produce(void *unused) {
    for (int i = 0; i < MESSAGES; i++) assert(write(ends[0], &i, sizeof i) == sizeof i);
    return unused;
}

int main(void) {
    pthread_t thread;
    assert(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    pthread_create(&thread, NULL, produce, NULL);
    pthread_join(thread, NULL);
    for (int i = 0, got; i < MESSAGES; i++) assert(read(ends[1], &got, sizeof got) == sizeof got && got == i);
}
