/* Cases that call libc and the kernel between their steps, so that a step more or less makes a replay diverge. */
#include "cases.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>

static atomic_int count, flag;
static int ends[2];
static void (*between)(void);

static void bump_around(void) {
    between();
    int old = count;
    between();
    count = old + 1;
    between();
}

static void lose_update(void (*function)(void)) {
    between = function;
    together(bump_around, bump_around);
    assert(count == 2);
}

static void initialize(void) { flag++; }
static void call_once(void) {
    static pthread_once_t control = PTHREAD_ONCE_INIT;
    pthread_once(&control, initialize);
}
static void once(void) { lose_update(call_once); }

static void read_clocks(void) {
    struct timespec fine;
    struct timeval coarse;
    clock_gettime(CLOCK_MONOTONIC, &fine);
    gettimeofday(&coarse, NULL);
    time(NULL);
    usleep(10);
}
static void clocks(void) { lose_update(read_clocks); }

static void idle(void) {}
static void start_and_end(void) {
    pthread_detach(start(idle));
    pthread_join(start(initialize), NULL);
}
static void lifecycle(void) { lose_update(start_and_end); }

static void forget(void *value) { flag += value != NULL; }
static void use_keys_and_masks(void) {
    pthread_key_t key;
    pthread_key_create(&key, forget);
    pthread_setspecific(key, &flag);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    signal(SIGUSR2, SIG_IGN);
}
static void keys_and_masks(void) { lose_update(use_keys_and_masks); }

static void use_memory(void) {
    char *volatile text = strdup("released");
    free(realloc(text, 100));
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page, 4096, PROT_READ);
    munmap(page, 4096);
    printf("%d\n", getpid() > 0);
}
static void memory(void) { lose_update(use_memory); }

static void use_file(void) {
    struct stat status;
    int file = open("scratch", O_CREAT | O_WRONLY, 0600);
    assert(write(file, "x", 1) == 1 && !fstat(file, &status));
    close(file);
    assert(!access("scratch", F_OK));
}
static void files(void) { lose_update(use_file); }

/* Nobody waits for the child: when it ends is not in the schedule. */
static void run_child(void) {
    if (!fork()) _exit(0);
}
static void children(void) { lose_update(run_child); }

static void echo(void) {
    char byte = 0;
    assert(send(ends[0], &byte, 1, 0) == 1);
    assert(poll(&(struct pollfd){ends[1], POLLIN, 0}, 1, 0) >= 0);
    assert(recv(ends[1], &byte, 1, 0) == 1);
}
static void sockets(void) {
    assert(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    lose_update(echo);
}

static void write_halves(void) {
    assert(write(ends[1], "a", 1) == 1);
    assert(write(ends[1], "b", 1) == 1);
}
static void read_whole(void) {
    char both[2];
    assert(read(ends[0], both, 2) == 2);
}
static void pipes(void) {
    assert(!pipe(ends));
    together(write_halves, read_whole);
}

static void handle(int number) { count += number == SIGUSR1; }
static void bump_and_wait(void) {
    count = count + 1;
    while (!flag) continue;
    assert(count != 1);
}
static void signals(void) {
    signal(SIGUSR1, handle);
    pthread_t thread = start(bump_and_wait);
    pthread_kill(thread, SIGUSR1);
    while (!count) continue;
    usleep(1000);
    flag = 1;
    pthread_join(thread, NULL);
}

static atomic_int *mapped;
static void touch(void) {
    if (!flag) ++*mapped;
}
static void unmap(void) {
    flag = 1;
    munmap(mapped, 4096);
}
static void unmapped(void) {
    mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    together(touch, unmap);
}

static void input(void) {
    char word[16] = "";
    if (scanf("%15s", word) == 1 && !strcmp(word, "released")) lose_update(idle);
}

MAIN(CASE(once), CASE(clocks), CASE(lifecycle), CASE(keys_and_masks), CASE(memory), CASE(files), CASE(children),
     CASE(sockets), CASE(pipes), CASE(signals), CASE(unmapped), CASE(input))
