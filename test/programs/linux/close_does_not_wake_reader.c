// To stop a reader, main closes the descriptor that it reads. On Linux a read that has begun keeps the file open and
// goes on waiting, so the join never ends. Closing the other end does wake it.
// expect: deadlock
// fixed: -DFIXED
#include <pthread.h>
#include <unistd.h>

static int ends[2];

static void *read_until_closed(void *unused) {
    char byte;
    while (read(ends[0], &byte, 1) > 0) continue;
    return unused;
}

int main(void) {
    pthread_t thread;
    if (pipe(ends)) return 1;
    pthread_create(&thread, NULL, read_until_closed, NULL);
    usleep(100000);
#ifdef FIXED
    close(ends[1]);
#else
    close(ends[0]);
#endif
    pthread_join(thread, NULL);
}
