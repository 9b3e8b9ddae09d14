// A send that does not wait reads only what it takes, and has done so before that is received.
// expect: data-race
// fixed: -DFIXED
// options: --runs=100
#include <assert.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SIZE = 4 << 20, TAKEN = 100 << 10 };
static char sent[SIZE], received[TAKEN];
static int ends[2];

static void *receive(void *unused) {
    sent[SIZE - 1] = 1;
#ifndef FIXED
    sent[TAKEN - 1] = 1;
#endif
    assert(recv(ends[0], received, TAKEN, MSG_WAITALL) == TAKEN);
    sent[TAKEN - 1] = 2;
    return unused;
}

int main(void) {
    pthread_t receiver;
    assert(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){TAKEN}, sizeof(int));
    pthread_create(&receiver, NULL, receive, NULL);
    ssize_t size = send(ends[1], sent, SIZE, MSG_DONTWAIT);
    assert(size >= TAKEN && size < SIZE);
    pthread_join(receiver, NULL);
}
