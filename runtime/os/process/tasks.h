/* tasks.h: what the kernel would keep for each thread: its id, name, processors, priorities and timer slack.
 *
 * Invariant: these read back as they were set, and a new thread inherits them. None changes how rf schedules.
 */
#ifndef RF_OS_PROCESS_TASKS_H
#define RF_OS_PROCESS_TASKS_H

#include "sched/thread.h"

#include <sched.h>

/* A thread gets one when it first needs it. */
struct rf_task {
    cpu_set_t processors;
    int policy, priority, niceness, io_priority;
    long timer_slack, first_timer_slack; /* the second is what it began with */
    bool is_named;                       /* although its name is empty */
    uint32_t credentials_seen;           /* credentials.c */
    uint64_t time_apart_from_steps;      /* clocks.c */
};
struct rf_task *rf_task_of(struct rf_thread *thread);

void rf_inherit_task(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes);

/* By what gettid said, or by the id that libc has for it. The second knows no thread that is gone. Null if none. */
struct rf_thread *rf_thread_with_tid(struct rf_thread *self, int tid);
struct rf_thread *rf_task_with_tid(struct rf_thread *self, int tid);

void rf_set_thread_name(struct rf_thread *thread, const char *name);
void rf_get_thread_name(const struct rf_thread *thread, char name[16]);

#endif
