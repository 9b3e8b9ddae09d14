// A file's age is the time since its last write, by the program's own clock; and a time that was set reads back.
// expect: clean
// isolation: rewind
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static time_t modified(int fd) {
    struct stat status;
    assert(fstat(fd, &status) == 0);
    return status.st_mtime;
}

static int has_age(int fd, time_t seconds) { return labs(time(NULL) - modified(fd) - seconds) < 5; }

static void *use_lock_file(void *unused) {
    char path[] = "lockXXXXXX";
    int fd = mkstemp(path);
    unlink(path);
    sleep(120);
    assert(has_age(fd, 120));
    time_t first = modified(fd);
    sleep(60);
    assert(modified(fd) == first);
    assert(write(fd, "x", 1) == 1 && has_age(fd, 0));
    futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = time(NULL) - 3600}});
    assert(has_age(fd, 3600));
    return unused;
}

/* A new file was born when it last changed, whichever call first tells of it. */
static void check_birth(void) {
    unlink("newborn");
    int fd = open("newborn", O_RDWR | O_CREAT, 0600);
    struct stat first;
    struct statx second;
    assert(!fstat(fd, &first) && !sleep(1) && !statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &second));
    assert(!(second.stx_mask & STATX_BTIME) || second.stx_btime.tv_sec == first.st_ctime);
    unlink("newborn");
}

int main(void) {
    check_birth();
    pthread_t thread;
    pthread_create(&thread, NULL, use_lock_file, NULL);
    use_lock_file(NULL);
    pthread_join(thread, NULL);
}
