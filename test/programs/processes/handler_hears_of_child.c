// A handler learns from SIGCHLD how a child ended.
// expect: clean
// options: --strategy=systematic
// summary: .complete
// alone: yes
#include <assert.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t ended, status;

static void on_child(int number, siginfo_t *info, void *context) {
    ended = info->si_pid;
    status = info->si_status;
}

int main(void) {
    sigset_t set, old;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigprocmask(SIG_BLOCK, &set, &old);
    sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = on_child, .sa_flags = SA_SIGINFO}, NULL);
    pid_t child = fork();
    if (!child) _exit(3);
    while (!ended) sigsuspend(&old);
    assert(ended == child && status == 3 && waitpid(child, NULL, 0) == child);
}
