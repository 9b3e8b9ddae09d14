// Two processes open a shared statistics file. The one that creates it stamps it as ready some steps later; the other
// takes a missing stamp for the remains of a crash and clears the segment, which can wipe a count already made.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USERS = 2, READY = 0x5e6 };

struct segment {
    atomic_int stamp;
    atomic_int users;
};

static struct segment *attach(const char *path) {
    int fd = open(path, O_RDWR | O_CREAT, 0600);
    assert(fd >= 0);
#ifdef FIXED
    flock(fd, LOCK_EX);
#endif
    int sized = ftruncate(fd, sizeof(struct segment));
    struct segment *segment = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    assert(sized == 0 && segment != MAP_FAILED);
    if (atomic_load(&segment->stamp) != READY) {
        atomic_store(&segment->users, 0);
        atomic_store(&segment->stamp, READY);
    }
#ifdef FIXED
    flock(fd, LOCK_UN);
#endif
    close(fd);
    return segment;
}

int main(void) {
    char folder[] = "segment.XXXXXX", path[64];
    if (!mkdtemp(folder)) return 2;
    snprintf(path, sizeof path, "%s/stats", folder);
    for (int i = 0; i < USERS; i++) {
        if (fork() == 0) {
            atomic_fetch_add(&attach(path)->users, 1);
            _exit(0);
        }
    }
    while (wait(NULL) > 0) {
    }
    int users = atomic_load(&attach(path)->users);
    unlink(path);
    rmdir(folder);
    assert(users == USERS);
    return 0;
}
