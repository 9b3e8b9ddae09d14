// A flush loop allows for partial sends, but subtracts the running total from what is left, not the last result. After
// a short send it can stop early, and both sides wait: one for the rest of the message, the other for the reply.
// expect: deadlock
// options: --faults=short-io
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SIZE = 64 };

static int ends[2];

static void flush(const char *data, ssize_t size) {
    ssize_t sent = 0;
#ifdef FIXED
    while (sent < size) {
#else
    for (ssize_t left = size; sent < left; left -= sent) {
#endif
        ssize_t count = send(ends[0], data + sent, size - sent, 0);
        assert(count > 0);
        sent += count;
    }
}

static void *peer(void *unused) {
    char message[SIZE];
    for (ssize_t have = 0; have < SIZE;) {
        ssize_t count = recv(ends[1], message + have, SIZE - have, 0);
        assert(count > 0);
        have += count;
    }
    send(ends[1], "k", 1, 0);
    return unused;
}

int main(void) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return 2;
    pthread_t thread;
    pthread_create(&thread, NULL, peer, NULL);
    static const char rows[SIZE] = "a result set";
    flush(rows, SIZE);
    char reply;
    ssize_t got = recv(ends[0], &reply, 1, 0);
    assert(got == 1 && reply == 'k');
    pthread_join(thread, NULL);
    return 0;
}
