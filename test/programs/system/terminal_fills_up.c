// A thread writes more to a terminal than it holds, while main reads the other side.
// expect: clean
// options: --runs=20
#include <assert.h>
#include <pthread.h>
#include <pty.h>
#include <string.h>
#include <unistd.h>

enum { TOTAL = 1 << 16 };
static int master, slave;

static void *feed(void *arg) {
    static char text[TOTAL];
    memset(text, 'x', sizeof text);
    assert(write(slave, text, sizeof text) == TOTAL);
    return arg;
}

int main(void) {
    assert(!openpty(&master, &slave, NULL, NULL, NULL));
    pthread_t feeder;
    pthread_create(&feeder, NULL, feed, NULL);
    char part[1000];
    for (ssize_t left = TOTAL, size; left; left -= size) assert((size = read(master, part, sizeof part)) > 0);
    pthread_join(feeder, NULL);
}
