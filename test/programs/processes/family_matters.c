// Ids, groups, stops and waits, as Linux has them.
// expect: clean
// options: --runs=200
// alone: yes
#include "shared.h"

static void ids_agree(void) {
    pid_t parent = getpid(), *seen = share(sizeof *seen), child = fork();
    if (!child) _exit((*seen = getpid()) != gettid() || getppid() != parent);
    assert(!status_of(child) && *seen == child && child != parent);
    assert(kill(child, 0) == -1 && errno == ESRCH && wait(NULL) == -1 && errno == ECHILD);
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", parent);
    assert(!access(path, R_OK));
}

static void groups_get_signals(void) {
    pid_t children[2];
    for (int i = 0; i < 2; i++) {
        if (!(children[i] = fork())) pause();
        assert(!setpgid(children[i], children[0]));
    }
    assert(getpgid(children[1]) == children[0] && waitpid(0, NULL, WNOHANG) == -1);
    assert(!waitpid(-children[0], NULL, WNOHANG) && !kill(-children[0], SIGTERM));
    siginfo_t info;
    assert(!waitid(P_PID, children[1], &info, WEXITED | WNOWAIT) && info.si_code == CLD_KILLED &&
           info.si_status == SIGTERM);
    for (int i = 0; i < 2; i++) assert(WTERMSIG(status_of(children[i])) == SIGTERM);
}

static void stops_are_reported(void) {
    int status;
    pid_t child = fork();
    if (!child) _exit(raise(SIGSTOP) + 5);
    assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP);
    assert(!kill(child, SIGCONT) && WEXITSTATUS(status_of(child)) == 5);
}

static void spawning_tells_errors(void) {
    pid_t child;
    assert(posix_spawn(&child, "/no/such/program", NULL, NULL, (char *[]){"none", NULL}, environ) == ENOENT);
    assert(posix_spawn(&child, "/etc/passwd", NULL, NULL, (char *[]){"none", NULL}, environ) == EACCES);
    volatile int told = 0;
    if (!(child = vfork())) _exit(told = 9);
    assert(told == 9 && WEXITSTATUS(status_of(child)) == 9);
}

static void ignored_children_vanish(void) {
    signal(SIGCHLD, SIG_IGN);
    if (!fork()) _exit(0);
    assert(wait(NULL) == -1 && errno == ECHILD);
}

int main(void) {
    ids_agree();
    groups_get_signals();
    stops_are_reported();
    spawning_tells_errors();
    ignored_children_vanish();
}
