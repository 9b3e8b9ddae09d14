// The parent sleeps on a pipe and a socket. It has to wake for each while the child is still busy with a third channel,
// and then finds the child's work half done.
// expect: assertion
#include <assert.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void take(int descriptor) {
    char byte;
    assert(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, -1) == 1 && read(descriptor, &byte, 1) == 1);
}

int main(void) {
    atomic_int *stage = mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int news[2], pair[2], other[2];
    assert(!pipe(news) && !pipe(other) && !socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    if (!fork()) {
        usleep(2000000); // longer than the parent can be held back, so it is asleep by then
        assert(write(other[1], "a", 1) == 1 && write(news[1], "b", 1) == 1);
        atomic_store(stage, 1);
        usleep(2000000);
        assert(write(other[1], "c", 1) == 1 && write(pair[1], "d", 1) == 1);
        atomic_store(stage, 2);
        _exit(0);
    }
    take(news[0]);
    int first = atomic_load(stage);
    take(pair[0]);
    int second = atomic_load(stage);
    wait(NULL);
    assert(first == 1 || second == 2);
}
