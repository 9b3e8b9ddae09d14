/* support.h: the objects and helpers that the texts in verbs.h use. Only generated programs include it.
 *
 * Invariant: a helper makes one call that other threads can notice, so that it is one step for the judge.
 */
#include "notes.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FORKS (FIRST_SEED >= FORKING_SEEDS)
#if FORKS
#define SHARED(name) *name
#else
#define SHARED(name) name[OBJECTS]
#endif
enum { SCOPE = FORKS ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE };

pthread_t threads[MOST_THREADS];
pthread_mutex_t SHARED(mutex);
pthread_rwlock_t SHARED(rwlock);
pthread_spinlock_t SHARED(spin);
pthread_cond_t SHARED(cond);
pthread_barrier_t SHARED(barrier);
pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_key_t key;
sem_t SHARED(semaphore);
atomic_int SHARED(atomic);
int SHARED(plain), fd[OBJECTS];
volatile int *block[OBJECTS];
void *_Atomic traded;
char *page;
sigset_t only[2], no_signals;
_Thread_local void *mine;
_Thread_local volatile sig_atomic_t flag;

static const int signals[] = {SIGUSR1, FORKS ? SIGCHLD : SIGUSR2, [PROBE] = 0, [DOOM] = SIGKILL};
static const char *const names[] = {"file-0", "file-1"};
static struct notes SHARED(notes);
static bool released[MOST_THREADS]; /* joined or detached; only a thread's creator does either */
static void *returned[MOST_THREADS];

static int checked(long result) { return result < 0 ? -errno : (int)result; }

#if FORKS
#include "support_processes.h"
#endif

static void init_mutex(pthread_mutex_t *lock, enum mutex_type type) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, SCOPE);
    if (type == RECURSIVE) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    if (type == ERROR_CHECKING) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    if (type == ROBUST) pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &attributes);
}

static void init_rwlock(pthread_rwlock_t *lock, bool prefers_writers) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, SCOPE);
    if (prefers_writers) pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(lock, &attributes);
}

static void set_up(void) {
#if FORKS
    set_up_processes();
#endif
    pthread_condattr_t of_cond;
    pthread_condattr_init(&of_cond);
    pthread_condattr_setpshared(&of_cond, SCOPE);
    pthread_barrierattr_t of_barrier;
    pthread_barrierattr_init(&of_barrier);
    pthread_barrierattr_setpshared(&of_barrier, SCOPE);
    threads[0] = pthread_self();
    for (int i = 0; i < OBJECTS; i++) {
        init_mutex(&mutex[i], NORMAL);
        init_rwlock(&rwlock[i], false);
        pthread_spin_init(&spin[i], SCOPE);
        pthread_cond_init(&cond[i], &of_cond);
        pthread_barrier_init(&barrier[i], &of_barrier, 2);
        sem_init(&semaphore[i], FORKS, 0);
    }
    for (int i = 0; i < 2; i++) sigaddset(&only[i], signals[i]);
    signal(SIGPIPE, SIG_IGN);
}

static void note(int thread, enum sort sort, long value) {
    notes[thread].at[notes[thread].count++] = (struct note){sort, value};
}

static void report(unsigned shown, const char *forbidden) {
    char line[LINE_SIZE];
    format_notes(line, notes, shown);
    assert(strcmp(line, forbidden) != 0);
    puts(line);
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static struct timespec *from_ns(struct timespec *time, long ns) {
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return time;
}
#define MS(ms) from_ns(&(struct timespec){0}, (ms) * 1000000L)
#define IN_MS(ms) from_ns(&(struct timespec){0}, now() + (ms) * 1000000L)

/* 1 for a thread that was cancelled. */
static int joined(int thread, int error) {
    released[thread] = !error;
    return error ? -error : returned[thread] == PTHREAD_CANCELED;
}
#define JOIN(t, call, ...) (released[t] ? -ESRCH : joined(t, call(threads[t], &returned[t], ##__VA_ARGS__)))

static void detach(int thread) {
    if (!released[thread]) pthread_detach(threads[thread]);
    released[thread] = true;
}

static void set_type(pthread_mutex_t *lock, enum mutex_type type) {
    pthread_mutex_destroy(lock);
    init_mutex(lock, type);
}

static void prefer_writers(pthread_rwlock_t *lock, bool prefers) {
    pthread_rwlock_destroy(lock);
    init_rwlock(lock, prefers);
}

/* 1 for a mutex whose owner had died. */
static int recover(int object, int error) {
    return error == EOWNERDEAD ? !pthread_mutex_consistent(&mutex[object]) : -error;
}

static void unlock(void *lock) { pthread_mutex_unlock(lock); }

static int tokens(sem_t *counted) {
    int value;
    sem_getvalue(counted, &value);
    return value;
}

/* Words 0 and 1 requeue to each other, and only while they hold 0. */
static int futex(int word, int operation, int value, long argument) {
    return checked(syscall(SYS_futex, &atomic[word], operation | (FORKS ? 0 : FUTEX_PRIVATE_FLAG), value, argument,
                           &atomic[!word], 0));
}

static void set_action(int which, enum action action, void (*handler)(int)) {
    struct sigaction wanted = {.sa_flags = action == HANDLED_WITH_RESTART ? SA_RESTART : 0};
    wanted.sa_handler = action == BY_DEFAULT ? SIG_DFL : action == IGNORED ? SIG_IGN : handler;
    sigorset(&wanted.sa_mask, &only[0], &only[1]);
    sigaction(signals[which], &wanted, NULL);
}

static int is_pending(int number) {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, number);
}

static int accept_signal(const sigset_t *set, const struct timespec *timeout) {
    return sigtimedwait(set, NULL, timeout) > 0 ? 0 : errno == EAGAIN ? -ETIMEDOUT : -errno;
}

/* 0 at the end of the file. */
static int receive(int from) {
    long value = 0;
    return read(from, &value, sizeof value) < 0 ? -errno : (int)value;
}

static int await_input(int from, int ms) {
    struct pollfd wanted = {from, POLLIN, 0};
    int count = poll(&wanted, 1, ms);
    return count < 0 ? -errno : count ? wanted.revents : -ETIMEDOUT;
}

static int select_input(int from, int ms) {
    fd_set wanted = {0};
    FD_SET(from, &wanted);
    int count = select(from + 1, &wanted, NULL, NULL, &(struct timeval){ms / 1000, ms % 1000 * 1000});
    return count ? checked(count) : -ETIMEDOUT;
}

/* For main, while it is alone. */
static int watch(int watched) {
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, watched, &(struct epoll_event){EPOLLIN});
    return set;
}

static int await_event(int set, int ms) {
    struct epoll_event event;
    int count = epoll_wait(set, &event, 1, ms);
    return count < 0 ? -errno : count ? (int)event.events : -ETIMEDOUT;
}
