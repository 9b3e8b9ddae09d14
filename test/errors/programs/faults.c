// Calls that --faults must make fail, and calls that it must leave alone. The argument names a case.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static const char *name;
static int is(const char *wanted) { return !strcmp(name, wanted); }

static void *volatile kept;
static void *(*volatile through_pointer)(size_t) = malloc;

static int keeps(void *block) { return (kept = block) != NULL; }
__attribute__((noinline)) static int allocates(void) { return (kept = malloc(1)) != NULL; }

#define TEN(call) call, call, call, call, call, call, call, call, call, call

static void allocate(void) {
    if (is("crash")) *(volatile char *)malloc(1) = 1;
    if (is("pointer")) assert(keeps(through_pointer(1)));
    if (is("strdup")) assert(keeps(strdup(name)));
    if (is("aligned")) assert(!posix_memalign((void **)&kept, 64, 1));
    if (is("exits") && !allocates()) exit(3);
    if (is("in-libc")) assert(!fclose(fopen("/dev/null", "r")) && puts("text") >= 0);
    if (is("realloc")) {
        char *old = strdup("text"), *grown = old ? realloc(old, 100) : NULL;
        assert(!old || (grown ? !strcmp(grown, "text") : errno == ENOMEM && !strcmp(old, "text")));
    }
    if (is("shrink")) assert(!keeps(malloc(100)) || keeps(realloc(kept, 10)));
    if (is("second") && !allocates()) assert(allocates());
    if (is("third") && !allocates() && !allocates()) assert(allocates());
    if (is("rare-context")) {
        for (int i = 0; i < 200; i++) allocates();
        TEN(allocates()), TEN(allocates());
        assert(allocates());
    }
}

static int returns(void *unused) { return unused != NULL; }

static void create(void) {
    thrd_t thread;
    if (is("thread")) assert(thrd_create(&thread, returns, NULL) == thrd_success);
}

static volatile sig_atomic_t handled;
static int ends[2];

static void handle(int number) { handled = number; }

static void *write_later(void *unused) {
    assert(write(ends[1], "x", 1) == 1);
    return unused;
}

static void interrupt(void) {
    if (!strstr(name, "handler")) return;
    int number = is("crash-handler") ? SIGSEGV : SIGUSR1;
    struct sigaction action = {.sa_handler = handle, .sa_flags = strstr(name, "restarting") ? SA_RESTART : 0};
    sigaddset(&action.sa_mask, number);
    if (!is("no-handler")) sigaction(number, &action, NULL);
    if (is("blocked-handler")) sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
    pthread_t thread;
    assert(!pipe(ends) && !pthread_create(&thread, NULL, write_later, NULL));
    if (is("handler-too-late")) pthread_join(thread, NULL);
    if (is("restarting-handler-poll")) assert(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1) == 1);
    ssize_t count = read(ends[0], &(char){0}, 1);
    assert(count == 1 || (is("handler-has-run") && errno == EINTR && handled));
}

static void transfer(void) {
    static char text[2 * PIPE_BUF] = "0123456789";
    char got[11] = "";
    if (is("pipe") || is("large-pipe")) assert(!pipe(ends));
    if (is("datagram")) assert(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
    if (is("pipe") || is("datagram")) assert(write(ends[1], text, 10) == 10 && read(ends[0], got, 10) == 10);
    if (is("large-pipe")) assert(write(ends[1], text, sizeof text) == sizeof text);
    if (is("file")) assert(write(open("file", O_CREAT | O_WRONLY, 0600), text, 10) == 10);
    if (is("output")) assert(write(1, text, 10) == 10);
    if (!strstr(name, "stream")) return;
    assert(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    ssize_t sent = writev(ends[1], (struct iovec[]){{text, 3}, {text + 3, 7}}, 2);
    struct msghdr message = {.msg_iov = (struct iovec[]){{got, 4}, {got + 4, 6}}, .msg_iovlen = 2, .msg_flags = -1};
    close(ends[1]);
    ssize_t count = recvmsg(ends[0], &message, is("stream-whole") ? MSG_WAITALL : 0);
    assert(count > 0 && count == (ssize_t)strlen(got) && !strncmp(got, text, count) && !message.msg_flags);
    assert(count == sent || is("stream-intact"));
}

static void spawn(void) {
    if (!strstr(name, "child")) return;
    int status;
    if (!fork()) {
        if (is("child-crashes")) *(volatile char *)malloc(1) = 1;
        if (is("child-must-die")) abort();
        _exit(is("child-exits") && !allocates());
    }
    wait(&status);
    if (is("child-crashes") || is("child-exits")) exit(status != 0);
    if (is("child-must-die")) exit(!status || !allocates());
    assert(!status || (is("child-checked") && WTERMSIG(status) == SIGKILL));
    if (status) exit(1);
}

int main(int count, char **words) {
    name = words[count - 1];
    allocate();
    create();
    interrupt();
    transfer();
    spawn();
}
