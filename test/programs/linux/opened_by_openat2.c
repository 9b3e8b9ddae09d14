// openat2 waits for the other end of a named pipe, and a file that it makes is a signal to whoever sees it.
// expect: clean
// options: --runs=100
// alone: yes
#include <assert.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int message;

static int open_by_how(const char *path, int flags, mode_t mode) {
    struct open_how how = {.flags = flags, .mode = mode};
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static void *announce(void *unused) {
    message = 1;
    assert(open_by_how("ready", O_WRONLY | O_CREAT, 0600) >= 0);
    assert(write(open_by_how("pipe", O_WRONLY, 0), "x", 1) == 1);
    return unused;
}

int main(void) {
    pthread_t sender;
    char byte;
    if (open_by_how(".", O_RDONLY, 0) < 0) return 0; /* a container may forbid it */
    assert(!mkfifo("pipe", 0600));
    pthread_create(&sender, NULL, announce, NULL);
    while (access("ready", F_OK)) sched_yield();
    assert(message == 1 && read(open_by_how("pipe", O_RDONLY, 0), &byte, 1) == 1);
    pthread_join(sender, NULL);
    assert(!unlink("pipe") && !unlink("ready"));
}
