// Calls that rf ignores or models still fail as in Linux. Unwinders learn so whether an address can be read.
// expect: clean
// isolation: rewind
// alone: yes
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, CLOSED = 99 };

static int error_of(long result) { return result < 0 ? errno : 0; }

int main(void) {
    int ends[2];
    assert(!pipe(ends));
    assert(error_of(fsync(ends[0])) == EINVAL && error_of(fdatasync(CLOSED)) == EBADF);
    assert(error_of(syncfs(CLOSED)) == EBADF && error_of(getrandom(ends, 1, 1 << 14)) == EINVAL);

    char *page = mmap(NULL, 3L * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *hole = page + PAGE;
    munmap(hole, PAGE);
    assert(!msync(page, PAGE, MS_SYNC) && error_of(msync(hole, PAGE, MS_ASYNC)) == ENOMEM);
    assert(error_of(syscall(SYS_rt_sigprocmask, ~0, page, NULL, sizeof(long))) == EINVAL);
    assert(error_of(syscall(SYS_rt_sigprocmask, ~0, hole, NULL, sizeof(long))) == EFAULT);
    assert(error_of(mlock(hole, 1)) == ENOMEM && error_of(munlock(page + 1, PAGE)) == ENOMEM && !munlock(page, PAGE));
    assert(error_of(mlockall(0)) == EINVAL && error_of(syscall(SYS_getpriority, CLOSED, 0)) == EINVAL);

    void *bad = hole;
    int sockets[2], source = open("/dev/urandom", O_RDONLY);
    assert(error_of(read(open("/dev/urandom", O_WRONLY), ends, 1)) == EBADF);
    assert(error_of(read(source, bad, 1)) == EFAULT && error_of(recv(source, ends, 1, 0)) == ENOTSOCK);
    assert(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
    assert(error_of(sendmsg(sockets[0], NULL, 0)) == EFAULT && error_of(recvmsg(sockets[0], bad, 0)) == EFAULT);
    assert(error_of(sendmsg(sockets[0], &(struct msghdr){.msg_iov = bad, .msg_iovlen = 1}, 0)) == EFAULT);
    assert(error_of(writev(sockets[0], bad, 1)) == EFAULT && error_of(connect(sockets[0], bad, 16)) == EFAULT);
    assert(error_of(poll(bad, 1, 0)) == EFAULT && error_of(nanosleep(bad, NULL)) == EFAULT);
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    assert(error_of(poll(calloc(1, sizeof(struct pollfd)), descriptors.rlim_cur + 1, 0)) == EINVAL);
    assert(error_of(getrandom(bad, 1, 0)) == EFAULT && error_of(sigpending(bad)) == EFAULT);
    assert(error_of(prctl(PR_GET_NAME, bad)) == EFAULT && error_of(stat(bad, &(struct stat){0})) == EFAULT);
}
