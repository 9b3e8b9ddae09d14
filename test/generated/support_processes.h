/* support_processes.h: the part of support.h for programs whose threads are processes. */
#include <sys/wait.h>

static pid_t pids[MOST_THREADS]; /* those that this process knows */
static int locked_file;

static void *share(size_t size) { return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0); }

static void set_up_processes(void) {
#define SHARE(name) name = share(OBJECTS * sizeof *name)
    SHARE(mutex), SHARE(rwlock), SHARE(spin), SHARE(cond), SHARE(barrier), SHARE(semaphore);
    SHARE(atomic), SHARE(plain), SHARE(notes);
    pids[0] = getpid();
    locked_file = memfd_create("locked", 0);
}

static void start_process(int t, void *(*code)(void *)) {
    if ((pids[t] = fork())) return;
    pids[t] = getpid();
    code(NULL);
    _exit(0);
}

static int status_of(int t, int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    notes[t].count = 0;
    return KILLED + (WTERMSIG(status) == SIGKILL ? DOOM : WTERMSIG(status) == signals[0] ? 0 : PROBE);
}

static int reap(int t, int options) {
    int status, reaped = checked(waitpid(pids[t], &status, options));
    return reaped > 0 ? status_of(t, status) : reaped ? reaped : -EBUSY;
}

static int insist_on(int t) {
    for (;;) {
        int status = reap(t, 0);
        if (status != -EINTR) return status;
    }
}

static int reap_any(int options) {
    int status, reaped = checked(waitpid(-1, &status, options)), t = 0;
    if (reaped <= 0) return reaped ? reaped : -EBUSY;
    while (pids[t] != reaped) t++;
    status_of(t, status);
    return t;
}

static int lock_file(int command, short type) {
    int error = checked(fcntl(locked_file, command, &(struct flock){.l_type = type}));
    return error == -EAGAIN ? -EBUSY : error;
}
