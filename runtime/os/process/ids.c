/* ids.c: the ids of processes, groups and sessions.
 *
 * Invariant: the program sees only rf's ids for members, and the kernel only real ones.
 */
#include "os/process/family.h"
#include "os/process/tasks.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>

enum { INIT_PID = 1, LONGEST_ID = 10 };

static int real_pid_of(const struct rf_member *member) {
    return member->space == rf_here() ? (int)rf_syscall(SYS_getpid) : member->real_pid;
}

static struct rf_member *member_with_real_pid(int pid) {
    RF_EACH_MEMBER (member)
        if (member->state < RF_MEMBER_ZOMBIE && real_pid_of(member) == pid) return member;
    return NULL;
}

struct rf_member *rf_member_with_pid(int pid) {
    RF_EACH_MEMBER (member)
        if (member->pid == pid && member->state != RF_MEMBER_GONE) return member;
    return pid > 0 && pid < RF_FIRST_TID ? member_with_real_pid(pid) : NULL;
}

/* An id that is no member's passes through. */
static int to_real_pid(int pid) {
    const struct rf_member *member = rf_member_with_pid(pid);
    return member && member->state < RF_MEMBER_ZOMBIE ? real_pid_of(member) : pid;
}

int rf_visible_pid(int real_pid) {
    const struct rf_member *member = member_with_real_pid(real_pid);
    return member ? member->pid : real_pid;
}

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c == '.'; }

char *rf_with_real_ids(const char *text) {
    char *copy = NULL, *end = NULL;
    const char *copied = text;
    for (const char *at = text; *at; at++) {
        if (!isdigit((unsigned char)*at) || (at > text && (is_in_word(at[-1]) || at[-1] == '-'))) continue;
        char *after;
        long id = strtol(at, &after, 10);
        if (is_in_word(*after) || id > INT32_MAX || to_real_pid((int)id) == id) continue;
        if (!copy) end = copy = rf_alloc(LONGEST_ID * strlen(text) + 1);
        end += sprintf(end, "%.*s%d", (int)(at - copied), copied, to_real_pid((int)id));
        copied = after;
    }
    if (copy) memcpy(end, copied, strlen(copied) + 1);
    return copy;
}

static int *owner_in(const struct rf_system_call *call) {
    if (call->number == SYS_getsockopt)
        return (int)call->a[1] == SOL_SOCKET && (int)call->a[2] == SO_PEERCRED ? &((struct ucred *)call->a[3])->pid
                                                                               : NULL;
    return call->number == SYS_fcntl && (int)call->a[1] == F_GETLK ? &((struct flock *)call->a[2])->l_pid : NULL;
}

/* A bit for each argument that names a process or a thread, in the calls that the kernel gets to see. */
static unsigned ids_in(const struct rf_system_call *call) {
    switch (call->number) {
    case SYS_prlimit64:
    case SYS_process_vm_readv:
    case SYS_process_vm_writev:
    case SYS_get_robust_list:
    case SYS_migrate_pages:
    case SYS_move_pages: return 1 << 0;
    case SYS_kcmp: return 1 << 0 | 1 << 1;
    case SYS_perf_event_open: return 1 << 1;
    case SYS_prctl: return call->a[0] == PR_SET_PTRACER ? 1 << 1 : 0;
    case SYS_fcntl: return (int)call->a[1] == F_SETOWN ? 1 << 2 : 0;
    default: return 0;
    }
}

/* A fiber has no id in the kernel, so its process stands in for a thread. */
static int to_real_id(struct rf_thread *self, int id) {
    const struct rf_thread *thread = id >= RF_FIRST_TID ? rf_task_with_tid(self, id) : NULL;
    return to_real_pid(thread ? thread->member->pid : id);
}

void rf_give_real_ids(struct rf_system_call *call) {
    long *a = call->a;
    for (unsigned left = ids_in(call); left; left &= left - 1) {
        long *id = &a[__builtin_ctz(left)];
        if ((int)*id > 0) *id = to_real_id(call->self, (int)*id);
    }
    if (call->number != SYS_capget || !rf_is_good_pointer(call, a[0], sizeof(struct __user_cap_header_struct))) return;
    const struct __user_cap_header_struct *given = (const void *)a[0];
    int real = to_real_id(call->self, given->pid);
    if (real == given->pid || !a[1]) return;
    struct __user_cap_header_struct *copy = rf_alloc(sizeof *copy);
    *copy = (struct __user_cap_header_struct){given->version, real};
    a[0] = (long)copy;
}

bool rf_give_real_path(struct rf_system_call *call) {
    static const long by_path[] = {SYS_openat,    SYS_openat2,    SYS_newfstatat, SYS_statx,
                                   SYS_faccessat, SYS_faccessat2, SYS_readlinkat};
    const char *path = NULL;
    for (size_t i = 0; i < RF_COUNT(by_path); i++)
        if (call->number == by_path[i] && rf_begins_with((const char *)call->a[1], "/proc/"))
            path = rf_with_real_ids((const char *)call->a[1]);
    if (path) call->a[1] = (long)path;
    return path;
}

long rf_show_own_ids(const struct rf_system_call *call, long result) {
    int *owner = result ? NULL : owner_in(call);
    if (owner) *owner = rf_visible_pid(*owner);
    return call->number == SYS_fcntl && (int)call->a[1] == F_GETOWN ? rf_visible_pid((int)result) : result;
}

long rf_sys_getpid(struct rf_system_call *call) { return call->self->member->pid; }

long rf_set_kinship(struct rf_system_call *call) {
    struct rf_member *own = call->self->member;
    rf_hidden_state_used(call->self);
    switch (call->a[0]) {
    case PR_SET_PDEATHSIG:
        if ((unsigned long)call->a[1] >= NSIG) return -EINVAL;
        rf_kin_of(own)->orphan_signal = (int)call->a[1];
        break;
    case PR_GET_PDEATHSIG: *(int *)call->a[1] = rf_kin_of(own)->orphan_signal; break;
    case PR_SET_CHILD_SUBREAPER: own->adopts_orphans = call->a[1]; break;
    default: *(int *)call->a[1] = own->adopts_orphans;
    }
    return 0;
}

static long parent_of(struct rf_thread *self) {
    struct rf_member *member = self->member;
    if (member->number) rf_look_for_ends();
    if (member->lost_parent) rf_acquire(&self->view, &member->lost_parent->past);
    if (member->parent) return member->parent->pid;
    if (!member->number) return member->pid < RF_FIRST_TID ? rf_syscall(SYS_getppid) : RF_STARTER_PID;
    return rf_kin_of(member)->foster_pid ? member->kin->foster_pid : INIT_PID;
}

long rf_sys_get_relative(struct rf_system_call *call) {
    rf_hidden_state_used(call->self);
    if (call->number == SYS_getppid) return parent_of(call->self);
    const struct rf_member *member = (int)call->a[0] ? rf_member_with_pid((int)call->a[0]) : call->self->member;
    const struct rf_thread *thread = member ? NULL : rf_task_with_tid(call->self, (int)call->a[0]);
    if (thread) member = thread->member;
    if (!member) return rf_pass(call);
    return call->number == SYS_getsid ? member->session : member->group;
}

static bool has_group(int session, int group) {
    RF_EACH_MEMBER (member)
        if (member->state != RF_MEMBER_GONE && member->group == group && member->session == session) return true;
    return false;
}

/* The real ones never change, so that rf can end all that an execution has started. */
long rf_sys_set_group(struct rf_system_call *call) {
    struct rf_member *own = call->self->member;
    if (call->number == SYS_setsid)
        return has_group(own->session, own->pid) ? -EPERM : (own->session = own->group = own->pid);
    if ((int)call->a[1] < 0) return -EINVAL;
    struct rf_member *member = (int)call->a[0] ? rf_member_with_pid((int)call->a[0]) : own;
    if (!member || (member != own && member->parent != own)) return -ESRCH;
    if (member != own && rf_kin_of(member)->path_hash) return -EACCES;
    int group = (int)call->a[1] ? (int)call->a[1] : member->pid;
    if (member->session != own->session || member->session == member->pid ||
        (group != member->pid && !has_group(own->session, group)))
        return -EPERM;
    member->group = group;
    return 0;
}

/* A member's end would show on such a descriptor in real time. Programs fall back on SIGCHLD. */
long rf_sys_pidfd_open(struct rf_system_call *call) {
    return rf_member_with_pid((int)call->a[0]) ? -ENOSYS : rf_sys_create(call);
}
