/* procfs.c: see procfs.h, and proc(5). */
#include "os/process/procfs.h"

#include "arch/machine.h"
#include "base/arena.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT = 4096, PARENT_FIELD = 4, FIRST_TIME_FIELD = 14, LAST_TIME_FIELD = 17 };

/* Empty if the task is gone. The buffers are not on the stack, which may be a small one of the program's. */
static char *read_about(int pid, long tid, const char *what, char text[TEXT]) {
    (void)snprintf(text, TEXT, "/proc/%d/task/%ld/%s", pid, tid, what);
    long file = rf_syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    long size = rf_syscall(SYS_read, file, text, TEXT - 1);
    rf_syscall(SYS_close, file);
    text[RF_MAX(size, 0)] = 0;
    return text;
}

/* The second field is a name in brackets, which may hold anything. */
static const char *field(const char *stat, int number) {
    const char *at = strrchr(stat, ')');
    for (int i = 2; at && i < number; i++) at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

int rf_real_parent(int real_pid) {
    char *text = rf_borrow(TEXT);
    int parent = (int)strtol(field(read_about(real_pid, real_pid, "stat", text), PARENT_FIELD), NULL, 10);
    rf_give_back(text, TEXT);
    return parent;
}

static bool waits_for_ever(int pid, long tid, char text[TEXT]) {
    char *rest, target[sizeof "pipe:"] = "";
    long number = strtol(read_about(pid, tid, "syscall", text), &rest, 10);
    if (rest == text) return false;
    if (number == SYS_wait4 || number == SYS_waitid) return true;
    if (number != SYS_read && number != SYS_readv && number != SYS_write && number != SYS_writev) return false;
    long fd = strtol(rest, NULL, 16);
    (void)snprintf(text, TEXT, "/proc/%d/fd/%ld", pid, fd);
    rf_syscall(SYS_readlinkat, AT_FDCWD, text, target, sizeof target - 1);
    return !strcmp(target, "pipe:");
}

/* Its parent hears of its end only once the tracer has. A thread group's leader is reaped last, whoever traces it. */
static bool is_held_by_tracer(int pid, long tid, char text[TEXT]) {
    const char *status = read_about(pid, tid, "status", text);
    return !strstr(status, "\nTracerPid:\t0\n") && strstr(status, "\nThreads:\t1\n");
}

struct walk {
    struct rf_survey survey;
    bool (*leaves_out)(int real_pid);
    bool for_deadlock;
};

static void survey_task(struct walk *walk, int pid, long tid, char text[TEXT]) {
    char state = *field(read_about(pid, tid, "stat", text), 3);
    walk->survey.count++;
    for (int i = FIRST_TIME_FIELD; i <= LAST_TIME_FIELD; i++) walk->survey.ticks += strtoul(field(text, i), NULL, 10);
    if (state == 'Z' && is_held_by_tracer(pid, tid, text)) state = 'R';
    walk->survey.running |= state != 'S' && state != 'T' && state != 'Z';
    if (walk->for_deadlock && state != 'Z') walk->survey.may_go_on |= state != 'S' || !waits_for_ever(pid, tid, text);
}

static void descend(struct walk *walk, int pid, bool counts) {
    char *entries = rf_borrow(2 * (size_t)TEXT), *text = entries + TEXT;
    (void)snprintf(text, TEXT, "/proc/%d/task", pid);
    long folder = rf_syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    walk->survey.running |= folder < 0; /* it has just been reaped */
    for (long size; (size = rf_syscall(SYS_getdents64, folder, entries, TEXT)) > 0;) {
        for (const struct dirent64 *entry = (void *)entries; (const char *)entry < entries + size;
             entry = (const void *)((const char *)entry + entry->d_reclen)) {
            long tid = strtol(entry->d_name, NULL, 10), child;
            if (!tid) continue;
            if (counts) survey_task(walk, pid, tid, text);
            for (char *at = read_about(pid, tid, "children", text); (child = strtol(at, &at, 10));)
                if (!walk->leaves_out((int)child)) descend(walk, (int)child, true);
        }
    }
    rf_syscall(SYS_close, folder);
    rf_give_back(entries, 2 * (size_t)TEXT);
}

struct rf_survey rf_survey_descendants(bool (*leaves_out)(int real_pid), bool for_deadlock) {
    struct walk walk = {.leaves_out = leaves_out, .for_deadlock = for_deadlock};
    descend(&walk, (int)rf_syscall(SYS_getpid), false);
    return walk.survey;
}
