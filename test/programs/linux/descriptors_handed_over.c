// No close here races. Threads open and close files of their own, which get each other's numbers; and one closes the
// eventfd by which it was woken, since the write that it read from had begun by then.
// expect: clean
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

static int done;

static void use_own_files(void) {
    int ends[2];
    char byte;
    FILE *log = fopen("/dev/null", "w");
    assert(log && !pipe(ends) && write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1);
    fputs("used", log);
    assert(!close(ends[0]) && !close(ends[1]) && !fclose(log));
}

static void *work(void *unused) {
    use_own_files();
    eventfd_write(done, 1);
    return unused;
}

int main(void) {
    pthread_t thread;
    eventfd_t count;
    done = eventfd(0, 0);
    pthread_create(&thread, NULL, work, NULL);
    use_own_files();
    assert(!eventfd_read(done, &count) && !close(done));
    pthread_join(thread, NULL);
}
