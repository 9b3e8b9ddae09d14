// A backup stamps its progress lines with gmtime_r, and so does its handler for a stop request. The function takes a
// lock inside the C library, so a signal that arrives during one call hangs in the next.
// expect: signal-race|deadlock
// fixed: -DFIXED
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_int stopping;

static void report(char mark) {
    time_t now = time(NULL);
    struct tm parts;
    gmtime_r(&now, &parts);
    char line[] = {mark, (char)('0' + parts.tm_sec / 10), (char)('0' + parts.tm_sec % 10), '\n'};
    if (write(STDOUT_FILENO, line, sizeof line) < 0) _exit(2);
}

static void on_stop(int number) {
    (void)number;
#ifndef FIXED
    report('!');
#endif
    atomic_store(&stopping, 1);
}

static void *back_up(void *unused) {
    for (int i = 0; i < 3 && !atomic_load(&stopping); i++) report('.');
    return unused;
}

int main(void) {
    signal(SIGTERM, on_stop);
    pthread_t worker;
    pthread_create(&worker, NULL, back_up, NULL);
    pthread_kill(worker, SIGTERM);
    pthread_join(worker, NULL);
#ifdef FIXED
    if (atomic_load(&stopping)) report('!');
#endif
    return 0;
}
