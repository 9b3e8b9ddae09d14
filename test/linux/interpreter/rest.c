/* rest.c: telling that every worker has returned from its call or sleeps in it, however loaded the machine is. */
#include "script.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef RF_TEST_NATIVE

void open_thread_states(void) {}

/* Under --max-delay=0 a sleep ends only when no thread can run, and this one outlasts every short timeout. */
void await_rest(void) { nanosleep(&(struct timespec){.tv_nsec = 20L * SHORT_NS}, NULL); }

#else

/* Opened once, so that looking takes no descriptor that a script may be given. */
static struct {
    int status, call;
} files[WORKERS];

static int open_state(int worker, const char *name) {
    enum { OUT_OF_THE_WAY = 100 };
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid_of(worker), name);
    int fd = open(path, O_RDONLY), moved = fcntl(fd, F_DUPFD, OUT_OF_THE_WAY);
    if (moved < 0) perror(path), exit(2);
    close(fd);
    return moved;
}

void open_thread_states(void) {
    for (int i = 0; i < WORKERS; i++)
        files[i].status = open_state(i, "status"), files[i].call = open_state(i, "syscall");
}

/* A state of S also shows while a thread is about to sleep, but its system call only once it has left the processor.
 * A wait with a short timeout counts once that is over and it sleeps again, for the mutex of a condition variable. */
static bool is_at_rest(int worker, uint64_t *switches) {
    char status[4096] = "", call[256] = "", *end;
    if (pread(files[worker].status, status, sizeof status - 1, 0) < 0) return has_ended(worker);
    if (!strstr(status, "State:\tS") || pread(files[worker].call, call, sizeof call - 1, 0) <= 0) return false;
    const char *counts = strstr(status, "voluntary_ctxt_switches");
    *switches = rf_combine(*switches, rf_hash_bytes(counts, strlen(counts)));
    long number = strtol(call, &end, 10), timeout = 0;
    if (end == call || has_ended(worker)) return false;
    for (int i = 0; i < 4; i++) timeout = (long)strtoul(end, &end, 16);
    return !waits_briefly(worker) || (number == SYS_futex && !timeout);
}

/* If two rounds find that none has run in between, there was a moment at which all slept. */
void await_rest(void) {
    for (uint64_t before = 0, switches;; before = switches) {
        switches = 1;
        for (int i = 0; i < WORKERS && switches; i++)
            if (!is_at_rest(i, &switches)) switches = 0;
        if (switches && switches == before) return;
        if (!switches) usleep(50);
    }
}

#endif
