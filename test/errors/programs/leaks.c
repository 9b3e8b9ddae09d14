// Places in which a program may keep its only pointer to a block, and ways to lose it. The argument names one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <rf/rf.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void __lsan_ignore_object(const void *block);
void __lsan_disable(void);
void __lsan_enable(void);
void *part_allocates(void);

#ifdef LIBRARY
void *part_allocates(void) { return strdup("from the library"); }

_Thread_local void *part_local;
void part_keeps(void) { part_local = malloc(43); }
#else
static const char *name;
static void *volatile global, *volatile early;
static _Thread_local void *volatile own;
static volatile struct __attribute__((packed)) {
    char tag;
    void *pointer;
} packed;
static atomic_int has_begun;
static pthread_key_t keys[40]; /* glibc has room for 32 in a thread's own block */

// No execution writes its page, which lies next to what was never writable.
static void *volatile untouched[1024] = {&has_begun};

static int is(const char *wanted) { return !strcmp(name, wanted); }

const char *__lsan_default_suppressions(void) { return "leak:^known_to_leak$\n"; }

__attribute__((noinline)) static void *block(size_t size) {
    global = malloc(size);
    void *made = global;
    global = NULL;
    return made;
}

__attribute__((noinline)) static void known_to_leak(void) {
    void *volatile *parent = block(16);
    *parent = block(17);
}

// Enough that the check settles them, and passes over them until one is disturbed.
static void *volatile *old_node(int index) {
    static void *volatile *volatile list;
    for (int i = list ? 0 : 2000; i; i--) {
        void *volatile *node = block(38);
        *node = (void *)list;
        list = node;
    }
    void *volatile *node = list;
    while (index--) node = *node;
    return node;
}

// Only a later execution does anything.
static void disturb(void) {
    if (rf_choose(20) != 13) return;
    void *volatile *node = old_node(1000), *volatile *next = *node;
    if (is("old-cut") || is("old-moved")) *node = NULL;
    if (is("old-moved")) old_node(5)[1] = (void *)next;
    if (is("old-extended")) node[1] = block(11);
    if (is("old-freed")) free((void *)node);
}

static void *other(void *unused) {
    if (is("thread-local-of-ended")) own = block(31);
    if (is("path-of-ended")) own = realpath("/dev/null", NULL);
    if (is("path-in-key")) pthread_setspecific(keys[0], realpath("/dev/null", NULL));
    if (is("path-dropped")) pthread_exit(realpath("/dev/null", NULL));
    if (is("late-key")) pthread_setspecific(keys[39], block(42));
    if (is("loaded-late")) ((void (*)(void))dlsym(dlopen("./liblate.so", RTLD_NOW), "part_keeps"))();
    if (is("libc-state")) {
        global = strerror(12345), global = strsignal(99), global = dlsym(RTLD_DEFAULT, "nothing");
        pthread_setspecific(keys[39], keys);
    }
    if (is("result") || is("result-dropped")) return block(32);
    if (!is("blocked-thread")) return unused;
    for (char *volatile buffer = block(33);; buffer[0]++) {
        has_begun = 1;
        pause();
    }
}

static void keep(void) {
    if (is("global")) global = block(1);
    if (is("large")) global = (char *)block(1 << 20) + 5000;
    if (is("empty")) global = block(0);
    if (is("end")) global = (char *)block(48) + 48;
    if (is("tagged")) global = (void *)((uintptr_t)block(8) | (uintptr_t)0xbeef << 48 | 1);
    if (is("packed")) packed.pointer = block(2);
    if (is("thread-local")) own = block(3);
    if (is("environment")) putenv(strcpy(block(32), "PATH=/nowhere"));
    if (is("stream")) fputs("text", fopen("/dev/null", "w"));
    if (is("ignored")) __lsan_ignore_object(block(4));
    if (is("disabled")) __lsan_disable(), block(5), __lsan_enable();
    if (is("own-suppression")) known_to_leak();
    if (is("mapping"))
        *(void **)mmap(NULL, 1UL << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) =
            block(6);
    if (is("timer"))
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_NONE, .sigev_value.sival_ptr = block(7)},
                     &(timer_t){0});
    if (is("epoll") || is("epoll-closed")) {
        int fd = eventfd(0, 0);
        epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, .data.ptr = block(34)});
        if (is("epoll-closed")) close(fd);
    }
}

static void lose(void) {
    if (is("early")) early = NULL;
    if (is("large-lost")) block(1 << 20);
    if (is("library")) part_allocates();
    if (is("through-freed") || is("chain") || is("cycle")) {
        void *volatile *child = block(40), *volatile *parent = block(24);
        *parent = (void *)child;
        if (is("cycle")) *child = (void *)parent;
        if (is("through-freed")) free(global = (void *)parent);
    }
    if (is("two")) {
        known_to_leak();
        block(35);
    }
    if (is("in-child") || is("child-inherits")) {
        void *volatile inherited = block(9);
        if (!fork()) {
            inherited = NULL;
            if (is("in-child")) block(36);
            pthread_exit(NULL);
        }
        wait(NULL);
        free(inherited);
    }
}

int main(int count, char **words) {
    name = words[count - 1];
    early = block(30);
    untouched[1] = untouched[600] = block(12);
    if (is("alone")) return known_to_leak(), !block(37);
    if (strstr(name, "old-")) old_node(0);
    for (int i = 0; i < 40; i++) pthread_key_create(&keys[i], NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, other, NULL);
    keep();
    while (is("blocked-thread") && !has_begun) continue;
    if (!is("blocked-thread") && !is("result")) pthread_join(thread, NULL);
    lose();
    if (strstr(name, "old-")) disturb();
    if (!is("exit")) return 0;
    void *volatile local = block(10);
    exit(!local);
}
#endif
