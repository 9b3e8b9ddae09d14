/* tasks.c: see tasks.h. Also the calls by which a thread yields or ends. */
#include "os/process/tasks.h"
#include "arch/tcb.h"
#include "os/process/family.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { NICENESS_BIAS = 20 }; /* getpriority returns this less the niceness */
enum { IO_OF_THREAD = 1, IO_OF_USER = 3, IO_CLASS_SHIFT = 13, IO_CLASSES = 4 };

/* How the argument of sched_setattr and sched_getattr begins. */
struct scheduling_attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
};

/* Those that the process was started on, and all that a thread may ask for. */
static RF_WORKER cpu_set_t processors, possible_processors;
static RF_WORKER long processors_size;

void rf_tasks_init(void) {
    processors_size = rf_syscall(SYS_sched_getaffinity, 0, sizeof processors, &processors);
    memset(&possible_processors, -1, sizeof possible_processors);
    rf_syscall(SYS_sched_setaffinity, 0, sizeof possible_processors, &possible_processors);
    rf_syscall(SYS_sched_getaffinity, 0, sizeof possible_processors,
               memset(&possible_processors, 0, sizeof(cpu_set_t)));
    rf_use_all_processors();
}

/* Handing a futex to another processor takes many times as long, and only one thread runs anyway. */
void rf_bring_to_this_processor(int real_pid) {
    unsigned processor = 0;
    cpu_set_t one;
    CPU_ZERO(&one);
    if (rf_syscall(SYS_getcpu, &processor, 0, 0)) return;
    CPU_SET(processor, &one);
    rf_syscall(SYS_sched_setaffinity, real_pid, sizeof one, &one);
}

void rf_stay_on_this_processor(void) { rf_bring_to_this_processor(0); }

void rf_use_all_processors(void) { rf_syscall(SYS_sched_setaffinity, 0, sizeof processors, &processors); }

struct rf_thread *rf_thread_with_tid(struct rf_thread *self, int tid) {
    uint32_t id = (uint32_t)tid - RF_FIRST_TID;
    const struct rf_member *member = rf_member_with_pid(tid);
    if (member) return member->leader;
    if (id < rf_thread_count()) return rf_thread_at(id);
    RF_EACH_THREAD_HERE (thread)
        if (tid && tid == rf_tcb_tid_of((const void *)thread->carrier.handle)) return thread;
    return tid == rf_syscall(SYS_gettid) ? self : NULL;
}

/* Main lingers until the process ends. */
struct rf_thread *rf_task_with_tid(struct rf_thread *self, int tid) {
    struct rf_thread *thread = rf_thread_with_tid(self, tid);
    return thread && thread->life.ended && (!rf_is_leader(thread) || thread->member->state == RF_MEMBER_GONE) ? NULL
                                                                                                              : thread;
}

struct rf_task *rf_task_of(struct rf_thread *thread) {
    if (thread->task) return thread->task;
    struct rf_task *task = thread->task = rf_alloc(sizeof *task);
    struct sched_param parameters = {0};
    rf_syscall(SYS_sched_getparam, 0, &parameters);
    *task = (struct rf_task){.processors = processors,
                             .policy = (int)rf_syscall(SYS_sched_getscheduler, 0),
                             .priority = parameters.sched_priority,
                             .niceness = NICENESS_BIAS - (int)rf_syscall(SYS_getpriority, PRIO_PROCESS, 0),
                             .io_priority = (int)rf_syscall(SYS_ioprio_get, IO_OF_THREAD, 0)};
    task->timer_slack = task->first_timer_slack = rf_syscall(SYS_prctl, PR_GET_TIMERSLACK);
    return task;
}

static long set_processors(struct rf_thread *thread, const void *set, size_t size) {
    cpu_set_t wanted = {0};
    memcpy(&wanted, set, RF_MIN(size, sizeof wanted));
    CPU_AND(&wanted, &wanted, &possible_processors);
    if (!CPU_COUNT(&wanted)) return -EINVAL;
    rf_task_of(thread)->processors = wanted;
    return 0;
}

void rf_inherit_task(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes) {
    if (parent->task) {
        child->task = memcpy(rf_alloc(sizeof *child->task), parent->task, sizeof *child->task);
        child->task->time_apart_from_steps = 0;
        child->task->first_timer_slack = child->task->timer_slack;
    }
    if (!attributes) return;
    cpu_set_t set;
    if (!pthread_attr_getaffinity_np(attributes, sizeof set, &set) && CPU_COUNT(&set) < CPU_SETSIZE)
        set_processors(child, &set, sizeof set);
    int inherits;
    struct sched_param parameters;
    if (pthread_attr_getinheritsched(attributes, &inherits) || inherits == PTHREAD_INHERIT_SCHED) return;
    pthread_attr_getschedpolicy(attributes, &rf_task_of(child)->policy);
    pthread_attr_getschedparam(attributes, &parameters);
    child->task->priority = parameters.sched_priority;
}

long rf_sys_gettid(struct rf_system_call *call) { return call->self->life.tid; }

/* Threads take their processors in turn. */
long rf_sys_getcpu(struct rf_system_call *call) {
    const cpu_set_t *set = call->self->task ? &call->self->task->processors : &processors;
    unsigned processor = 0, skip = call->self->actor.id % (unsigned)RF_MAX(CPU_COUNT(set), 1);
    while (processor < CPU_SETSIZE && (!CPU_ISSET(processor, set) || skip--)) processor++;
    if (call->a[0]) *(unsigned *)call->a[0] = processor % CPU_SETSIZE;
    if (call->a[1]) *(unsigned *)call->a[1] = 0;
    return 0;
}

/* An id of 0 is the caller's. Null for a thread that is gone, or another process. */
static struct rf_thread *subject_of(const struct rf_system_call *call, long id) {
    return (int)id ? rf_task_with_tid(call->self, (int)id) : call->self;
}

static long for_another_process(const struct rf_system_call *call, long id) {
    if ((int)id >= RF_FIRST_TID) return -ESRCH;
    rf_involve_outside();
    return rf_pass(call);
}

long rf_sys_affinity(struct rf_system_call *call) {
    struct rf_thread *thread = subject_of(call, call->a[0]);
    size_t size = (unsigned)call->a[1];
    if (!thread) return for_another_process(call, call->a[0]);
    if (call->number == SYS_sched_setaffinity) return set_processors(thread, (const void *)call->a[2], size);
    if (processors_size < 0 || size < (size_t)processors_size || size % sizeof(long)) return -EINVAL;
    memcpy((void *)call->a[2], thread->task ? &thread->task->processors : &processors, (size_t)processors_size);
    return processors_size;
}

/* It needs no privilege, so that a program that asks for real time can be tested. */
static long set_policy(struct rf_task *task, int policy, const struct sched_param *parameters) {
    long kind = policy & ~SCHED_RESET_ON_FORK, least = rf_syscall(SYS_sched_get_priority_min, kind);
    if (!parameters || least < 0 || kind == SCHED_DEADLINE || parameters->sched_priority < least ||
        parameters->sched_priority > rf_syscall(SYS_sched_get_priority_max, kind))
        return -EINVAL;
    task->policy = policy;
    task->priority = parameters->sched_priority;
    return 0;
}

static void set_niceness(struct rf_task *task, int niceness) {
    task->niceness = RF_MIN(RF_MAX(niceness, -NICENESS_BIAS), NICENESS_BIAS - 1);
}

/* The parameters of SCHED_DEADLINE are accepted, and not kept. */
static long set_attributes(struct rf_task *task, const struct scheduling_attributes *given) {
    enum { KEEPS_POLICY = 8, KEEPS_PARAMETERS = 16 };
    if (!given) return -EINVAL;
    if (given->policy == SCHED_DEADLINE || given->flags & KEEPS_PARAMETERS) return 0;
    int policy = given->flags & KEEPS_POLICY ? task->policy : (int)given->policy;
    long error = set_policy(task, policy, &(struct sched_param){(int)given->priority});
    if (!error && !given->priority) set_niceness(task, given->niceness);
    return error;
}

static long get_attributes(const struct rf_task *task, struct rf_system_call *call) {
    struct scheduling_attributes *answer = (struct scheduling_attributes *)call->a[1];
    call->a[0] = 0;
    long error = rf_pass(call);
    if (error) return error;
    answer->policy = (uint32_t)(task->policy & ~SCHED_RESET_ON_FORK);
    answer->priority = (uint32_t)task->priority;
    answer->niceness = task->priority ? 0 : task->niceness;
    return 0;
}

/* As with niceness, that of a group or a user is taken to be the caller's. */
long rf_sys_io_priority(struct rf_system_call *call) {
    int whose = (int)call->a[0], priority = (int)call->a[2];
    if (whose < IO_OF_THREAD || whose > IO_OF_USER) return -EINVAL;
    struct rf_thread *thread = whose == IO_OF_THREAD ? subject_of(call, call->a[1]) : call->self;
    if (!thread) return for_another_process(call, call->a[1]);
    if (call->number == SYS_ioprio_get) return rf_task_of(thread)->io_priority;
    if ((unsigned)priority >> IO_CLASS_SHIFT >= IO_CLASSES) return -EINVAL;
    rf_task_of(thread)->io_priority = priority;
    return 0;
}

long rf_sys_scheduling(struct rf_system_call *call) {
    const long *a = call->a;
    bool by_niceness = call->number == SYS_getpriority || call->number == SYS_setpriority;
    if (by_niceness && (unsigned)a[0] > PRIO_USER) return -EINVAL;
    struct rf_thread *thread = by_niceness && (int)a[0] != PRIO_PROCESS ? call->self : subject_of(call, a[by_niceness]);
    if (!thread) return for_another_process(call, a[by_niceness]);
    struct rf_task *task = rf_task_of(thread);
    switch (call->number) {
    case SYS_getpriority: return NICENESS_BIAS - task->niceness;
    case SYS_setpriority: set_niceness(task, (int)a[2]); return 0;
    case SYS_sched_getscheduler: return task->policy;
    case SYS_sched_setscheduler: return set_policy(task, (int)a[1], (const struct sched_param *)a[2]);
    case SYS_sched_setparam: return set_policy(task, task->policy, (const struct sched_param *)a[1]);
    case SYS_sched_getparam: return a[1] ? (((struct sched_param *)a[1])->sched_priority = task->priority, 0) : -EINVAL;
    case SYS_sched_setattr: return a[2] ? -EINVAL : set_attributes(task, (const struct scheduling_attributes *)a[1]);
    case SYS_sched_getattr: return get_attributes(task, call);
    default: call->a[0] = 0; return rf_pass(call);
    }
}

void rf_set_thread_name(struct rf_thread *thread, const char *name) {
    char *own = memset(thread->life.name, 0, sizeof thread->life.name);
    memcpy(own, name, strnlen(name, sizeof thread->life.name - 1));
    if (!*name) rf_task_of(thread)->is_named = true;
}

void rf_get_thread_name(const struct rf_thread *thread, char name[16]) {
    bool is_named = *thread->life.name || (thread->task && thread->task->is_named);
    const char *known = is_named ? thread->life.name : program_invocation_short_name;
    *(char *)mempcpy(name, known, strnlen(known, sizeof thread->life.name - 1)) = 0;
}

long rf_sys_prctl(struct rf_system_call *call) {
    switch (call->a[0]) {
    case PR_SET_NAME: rf_set_thread_name(call->self, (const char *)call->a[1]); return 0;
    case PR_GET_NAME: rf_get_thread_name(call->self, (char *)call->a[1]); return 0;
    case PR_SET_VMA: return 0;
    case PR_GET_TIMERSLACK: return rf_task_of(call->self)->timer_slack;
    case PR_SET_TIMERSLACK: {
        struct rf_task *task = rf_task_of(call->self);
        task->timer_slack = call->a[1] ? call->a[1] : task->first_timer_slack;
        return 0;
    }
    case PR_SET_PDEATHSIG:
    case PR_GET_PDEATHSIG:
    case PR_SET_CHILD_SUBREAPER:
    case PR_GET_CHILD_SUBREAPER: return rf_set_kinship(call);
    case PR_SET_SYSCALL_USER_DISPATCH:
    case PR_SET_SECCOMP: rf_refuse("the program filters its own system calls, which would stop rf's; turn that off");
    default:
        if (rf_has_started()) rf_cannot_rewind("the program calls prctl");
        return rf_pass(call);
    }
}

long rf_sys_yield(struct rf_system_call *call) {
    rf_yield(call->self, rf_call_site(call->self));
    return 0;
}

long rf_sys_exit(struct rf_system_call *call) {
    if (call->number == SYS_exit && call->self->member->live_count > 1)
        rf_refuse("the program ends a thread by a raw exit system call; use pthread_exit");
    rf_exit(call->self, (int)call->a[0]);
}
