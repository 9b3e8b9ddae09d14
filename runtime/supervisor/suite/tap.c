/* tap.c: a copy of a recorded program's standard input.
 *
 * Invariant: a pipe loses only what the program reads, since the rest may be meant for the command after it. So a
 * helper shows the program one piece at a time, by tee(2), and takes it from the real pipe once it has been read.
 */
#include "base/trees.h"
#include "supervisor/suite/record.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIECE = 4096, SOURCE = 0, SINK = 1, COPY = 2 };

/* False once the program has closed its end. */
static bool await(int descriptor, short events) {
    struct pollfd waits[] = {{descriptor, events, 0}, {SINK, 0, 0}};
    while (poll(waits, RF_COUNT(waits), -1) < 0) continue;
    return !waits[1].revents;
}

static _Noreturn void pump(void) {
    static char piece[1 << 16];
    signal(SIGPIPE, SIG_IGN);
    fcntl(SINK, F_SETPIPE_SZ, PIECE); /* so that it has room only when it is empty */
    for (size_t total = 0; await(SOURCE, POLLIN);) {
        ssize_t shown = tee(SOURCE, SINK, sizeof piece, SPLICE_F_NONBLOCK);
        if (shown < 0 && errno == EAGAIN) continue;
        if (shown <= 0) break;
        bool goes_on = await(SINK, POLLOUT);
        int unread = 0;
        ioctl(SINK, FIONREAD, &unread);
        ssize_t size = read(SOURCE, piece, (size_t)(shown - unread));
        if (size > 0 && total <= RF_LARGEST_COPY) rf_write_fully(COPY, (struct rf_bytes){piece, (size_t)size});
        total += (size_t)RF_MAX(size, 0);
        if (!goes_on) break;
    }
    _Exit(0);
}

/* The helper is nobody's child, and holds none of the descriptors whose end a runner may wait for. */
static bool tap_pipe(int copy) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return false;
    pid_t middle = _Fork();
    if (!middle) {
        if (_Fork()) _Exit(0);
        int sink = fcntl(ends[1], F_DUPFD, COPY + 1), file = fcntl(copy, F_DUPFD, COPY + 1);
        dup2(sink, SINK);
        dup2(file, COPY);
        closefrom(COPY + 1);
        pump();
    }
    if (middle > 0) {
        waitpid(middle, NULL, 0);
        fcntl(ends[0], F_SETFL, fcntl(STDIN_FILENO, F_GETFL));
        dup2(ends[0], STDIN_FILENO);
    }
    close(ends[0]);
    close(ends[1]);
    return middle > 0;
}

bool rf_tap_input(const char *path) {
    struct stat status;
    if (fstat(STDIN_FILENO, &status) || !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode))) return true;
    int copy = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (copy < 0) return false;
    bool done = !S_ISFIFO(status.st_mode) || tap_pipe(copy);
    off_t offset = S_ISREG(status.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : status.st_size;
    if (offset >= 0 && offset < status.st_size) {
        long error = rf_copy_bytes(STDIN_FILENO, (uint64_t)offset,
                                   (uint64_t)RF_MIN(status.st_size - offset, RF_LARGEST_COPY + 1), copy);
        done = error >= 0 || error == -EBADF;
        errno = (int)-error;
    }
    close(copy);
    return done;
}
