/* exec.c: starting another program, in a new real process that takes the caller's place.
 *
 * Invariant: the caller learns whether the kernel has accepted the program before it gives anything up. Its member is
 * then outside, until the program turns out to have been built with rf and knocks (outsiders.c).
 */
#include "os/files/overlay.h"
#include "os/io/descriptors.h"
#include "os/process/family.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "protocol/channel.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

/* For the new process, which runs in this one's memory until it has started the program. */
static RF_PROCESS struct {
    const struct rf_system_call *call;
    uint64_t alarm;
    bool joins; /* the program has the runtime, so it needs the channel and no tracer */
    long error;
} launch;

static _Noreturn void start_program(void) {
    const long *a = launch.call->a;
    struct timespec left = rf_timespec(launch.alarm);
    rf_make_signals_real(launch.call->self);
    rf_use_all_processors();
    rf_syscall(SYS_setitimer, ITIMER_REAL,
               (&(struct itimerval){.it_value = {left.tv_sec, left.tv_nsec / RF_MICROSECOND}}), 0);
    if (launch.joins)
        rf_syscall(SYS_fcntl, rf_os.own_descriptors[0], F_SETFD, 0);
    else
        rf_overlay_follow();
    launch.error = launch.joins ? rf_pass(launch.call) : rf_syscall(launch.call->number, a[0], a[1], a[2], a[3], a[4]);
    for (;;) rf_syscall(SYS_exit_group, 0);
}

/* A shell's `kill` knows no id of rf's. */
static char **with_real_targets(char **words) {
    size_t count = 0;
    while (words && words[count]) count++;
    char **copy = count ? memcpy(rf_alloc((count + 1) * sizeof *words), words, count * sizeof *words) : words;
    bool kills = false;
    for (size_t i = 0; i < count; i++) {
        kills |= !strcmp(basename(words[i]), "kill");
        char *changed =
            kills || strstr(words[i], "kill ") || strstr(words[i], "/proc/") ? rf_with_real_ids(words[i]) : NULL;
        if (changed) copy[i] = changed;
    }
    return copy;
}

/* Returns the real id, or -errno. */
static long spawn(struct rf_system_call *call, uint64_t alarm, bool joins) {
    enum { STACK = 16 << 10 };
    long *words = &call->a[call->number == SYS_execveat ? 2 : 1];
    *words = (long)with_real_targets((char **)*words);
    launch = (__typeof__(launch)){call, alarm, joins, 0};
    char *stack = rf_borrow(STACK);
    rf_touch_for_kernel((long)stack, STACK);
    long real = rf_clone_into(CLONE_VM | CLONE_VFORK | SIGCHLD | (rf_is_root() ? 0 : CLONE_PARENT),
                              (uintptr_t)stack + STACK, start_program);
    rf_give_back(stack, STACK);
    if (real > 0) rf_add_real_child((int)real);
    return launch.error ? launch.error : real;
}

/* 1 if the program will join, 0 if not, or an error that an exec would give too. A search of PATH mostly ends here. */
static long examine_program(const struct rf_system_call *call) {
    bool is_at = call->number == SYS_execveat, by_descriptor = is_at && call->a[4] & AT_EMPTY_PATH;
    struct rf_system_call opening = {call->self,
                                     SYS_openat,
                                     {is_at ? call->a[0] : AT_FDCWD, call->a[is_at], O_RDONLY | O_CLOEXEC | O_NONBLOCK},
                                     NULL};
    long file = by_descriptor ? rf_syscall(SYS_fcntl, call->a[0], F_DUPFD_CLOEXEC, 0) : rf_pass(&opening);
    if (file < 0) return file == -ENOENT || file == -ENOTDIR || file == -EFAULT ? file : 0;
    struct rf_markings markings = rf_read_markings((int)file);
    rf_syscall(SYS_close, file);
    return markings.runtime && markings.version == RF_CHANNEL_VERSION && !markings.tests;
}

static void prepare_root(void *joins) {
    rf_syscall(SYS_prctl, PR_SET_CHILD_SUBREAPER, 0);
    if (!*(bool *)joins) rf_overlay_start_tracer();
    rf_syscall(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1);
}

long rf_sys_exec(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    struct rf_member *member = self->member;
    bool is_at = call->number == SYS_execveat;
    const char *path = (const char *)call->a[is_at];
    rf_start();
    if (!rf_schedules_children()) rf_refuse("the program replaces itself with %s; run that under rf instead", path);
    long examined = examine_program(call);
    if (examined < 0) return examined;
    bool joins = examined;
    rf_prepare(self, RF_OP_CALL, rf_call_site(self), 0, 0, RF_GLOBAL);
    self->step.detail.kind = RF_PROGRAM_STARTED;
    rf_step(self);
    rf_done(self);
    rf_open_tree();
    rf_before_new_code();
    rf_visit(rf_family.root, prepare_root, &joins, sizeof joins);
    rf_bequeath_descriptors();
    struct rf_kin *kin = rf_kin_of(member);
    long real = spawn(call, kin->alarm = rf_time_to_alarm(), joins);
    if (real < 0) return real;

    kin->path_hash = rf_hash_bytes(path, strlen(path));
    kin->is_unseen = true;
    *member->name = 0;
    strncat(member->name, basename(path), sizeof member->name - 1);
    member->real_pid = (int)real;
    member->leader = self;
    rf_end_siblings(self);
    rf_end_space(self);
    uint32_t known = rf_thread_count();
    rf_settle_outside();
    if (kin->is_unseen) rf_note_outside();
    if (known == rf_thread_count()) rf_note_stranger();
    for (uint32_t id = known; id < rf_thread_count(); id++)
        if (rf_thread_at(id)->life.parent == self->actor.id) rf_announce_thread(self, rf_thread_at(id));
    rf_vacate(self);
}

void rf_finish_exec(struct rf_thread *self) {
    struct rf_kin *kin = rf_kin_of(self->member);
    const char *path = (const char *)getauxval(AT_EXECFN);
    kin->is_unseen = kin->path_hash != rf_hash_bytes(path, strlen(path));
    if (kin->is_unseen) {
        *self->member->name = 0;
        strncat(self->member->name, basename(path), sizeof self->member->name - 1);
    }
    rf_syscall(SYS_setitimer, ITIMER_REAL, &(struct itimerval){0}, 0);
    if (kin->alarm) rf_set_alarm(self, kin->alarm);
    rf_signals_after_exec(self);
    rf_branching_begin_process(0);
    rf_overlay_enter();
}
