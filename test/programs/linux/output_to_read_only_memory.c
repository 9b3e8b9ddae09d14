// A call that cannot write its answer fails with EFAULT, and one that can succeeds, whatever rf's snapshot protects.
// expect: clean
// isolation: rewind
// alone: yes
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096 };

static const long constant[PAGE] = {0};
static _Alignas(PAGE) long untouched[PAGE];

#define CHECK(call) assert(((call) < 0 ? errno : 0) == error)

static void ignore(int number) { (void)number; }

// The memory holds zeros.
static void answer_into(void *out, int error) {
    int ends[2], timer = timerfd_create(CLOCK_MONOTONIC, 0), id, word = 0;
    assert(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) && !syscall(SYS_timer_create, CLOCK_MONOTONIC, NULL, &id));
    for (int i = 0; i < 2; i++) assert(write(ends[0], "", 1) == 1);
    CHECK(recvmsg(ends[1], out, 0));
    CHECK(recvmmsg(ends[1], out, 1, 0, NULL));
    CHECK(select(1, out, NULL, NULL, &(struct timeval){0}));
    CHECK(sendfile(ends[0], open("/proc/self/exe", O_RDONLY), out, 1));
    CHECK(poll(out, 1, 0));
    CHECK(syscall(SYS_futex, &word, FUTEX_WAKE_OP_PRIVATE, 1, 1, out, FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)));
    CHECK(syscall(SYS_rt_sigaction, SIGUSR1, NULL, out, sizeof(long)));
    CHECK(sigprocmask(SIG_BLOCK, NULL, out));
    CHECK(sigpending(out));
    CHECK(sigaltstack(NULL, out));
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, out));
    CHECK(syscall(SYS_gettimeofday, out, NULL));
    CHECK(getitimer(ITIMER_REAL, out));
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, out));
    CHECK(syscall(SYS_timer_create, CLOCK_MONOTONIC, NULL, out));
    CHECK(syscall(SYS_timer_gettime, id, out));
    CHECK(syscall(SYS_timer_settime, id, 0, &(struct itimerspec){0}, out));
    CHECK(timerfd_gettime(timer, out));
    CHECK(timerfd_settime(timer, 0, &(struct itimerspec){0}, out));
    CHECK(syscall(SYS_getcpu, out, NULL));
    CHECK(sched_getaffinity(0, sizeof(cpu_set_t), out));
    CHECK(sched_getparam(0, out));
    CHECK(getrusage(RUSAGE_SELF, out));
    CHECK(prctl(PR_GET_NAME, out));
    CHECK(getrandom(out, 1, 0));
    CHECK(read(open("/dev/urandom", O_RDONLY), out, 1));

    if (!fork()) _exit(0);
    CHECK(waitid(P_ALL, 0, out, WEXITED | WNOWAIT));
    CHECK(wait(out));
    assert(wait(NULL) < 0 && errno == ECHILD);

    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    assert(nanosleep(&(struct timespec){.tv_sec = 1000}, out) < 0 && errno == (error ? error : EINTR));
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void *idle(void *unused) { return unused; }

int main(void) {
    pthread_t thread;
    signal(SIGALRM, ignore);
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    answer_into(untouched, 0);
    answer_into((void *)constant, EFAULT);
    answer_into(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), EFAULT);
    long *sealed = aligned_alloc(PAGE, PAGE);
    for (int i = 0; i < 64; i++) sealed[i] = 0;
    mprotect(sealed, PAGE, PROT_READ);
    answer_into(sealed, EFAULT);
}
