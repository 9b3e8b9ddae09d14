// Two processes open a database, and create it exclusively if it is missing. Both can find it missing, and the slower
// one takes EEXIST for a fatal error.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_database(const char *path) {
    int fd = open(path, O_RDWR);
    if (fd < 0 && errno == ENOENT) fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
#ifdef FIXED
    if (fd < 0 && errno == EEXIST) fd = open(path, O_RDWR);
#endif
    return fd;
}

int main(void) {
    char folder[] = "store.XXXXXX", path[64];
    if (!mkdtemp(folder)) return 2;
    snprintf(path, sizeof path, "%s/main", folder);
    pid_t child = fork();
    if (child == 0) _exit(open_database(path) < 0);
    int fd = open_database(path), status = 0;
    waitpid(child, &status, 0);
    unlink(path);
    rmdir(folder);
    assert(fd >= 0 && status == 0);
    close(fd);
    return 0;
}
