/* child.h: one worker process, as its supervisor sees it.
 *
 * Invariant: a worker and all that it starts form a process group, which dies with the supervisor however that ends.
 * The program can scribble over the channel, so nothing is read from it but through the checks of received.c.
 */
#ifndef RF_SUPERVISOR_CHILD_H
#define RF_SUPERVISOR_CHILD_H

#include "base/lifeline.h"
#include "protocol/channel.h"
#include "supervisor/task.h"

#include <sys/types.h>

struct rf_child {
    struct rf_channel *channel; /* null when closed */
    size_t size;
    pid_t pid; /* 0 when not running */
    int memory, socket, input, output;
    struct rf_lifeline lifeline;
    struct rf_file_store *files;
    unsigned number;          /* in that store */
    bool succeeded;           /* it has exited with status 0 */
    bool traced;              /* by a debugger, which may hold it still for ever */
    uint64_t pulse, pulse_at; /* the sum of its counters, and when that last changed */
    char fate[160];           /* after RF_NEWS_LOST: "exited with status 3" */
};

/* Beyond enum rf_message. */
enum { RF_NEWS_NONE = 100, RF_NEWS_LOST /* it died or hangs */, RF_NEWS_FAILED /* the task has an error */ };

/* Makes a channel, for the caller to complete before it starts the child. `given` may be null. */
bool rf_child_open(struct rf_task *task, struct rf_child *child, unsigned slot, enum rf_job job,
                   const struct rf_schedule *given);
bool rf_child_start(struct rf_task *task, struct rf_child *child);

/* Has its search start from the scheduling points and reads-from pairs of a schedule. */
void rf_child_lead(struct rf_child *child, const struct rf_schedule *lead);

/* Copies a schedule into part of a channel; false if it does not fit. */
bool rf_give_schedule(struct rf_arena *arena, struct rf_schedule *to, const struct rf_schedule *from);

/* Sleeps until a child may have news, and a few milliseconds at most. */
void rf_children_wait(const struct rf_child *children, size_t count);

/* Serves the messages that need no decision. The child waits for rf_child_resume after any other. */
int rf_child_news(struct rf_task *task, struct rf_child *child);
void rf_child_resume(struct rf_child *child);

/* After RF_MESSAGE_DONE: waits for a wrapper to end. False if that fails, which the second function then words. */
bool rf_child_dismiss(struct rf_child *child, uint64_t patience);
const char *rf_wrapper_failure(struct rf_task *task, const struct rf_child *child);

void rf_child_kill(struct rf_child *child); /* the channel stays readable */
void rf_child_close(struct rf_child *child);

/* The end of what a replay printed. */
struct rf_bytes rf_child_output(const struct rf_child *child, struct rf_pool *pool, uint64_t *omitted);

/* received.c. The first two copy; the report stays in the channel, where anything out of bounds is made empty. */
bool rf_received_schedule(const struct rf_child *child, struct rf_pool *pool, struct rf_schedule *schedule);
struct rf_bytes rf_received_text(const struct rf_child *child, struct rf_pool *pool);
struct rf_report *rf_received_report(const struct rf_child *child);
bool rf_received_proof_report(const struct rf_child *child, struct rf_proof_report *report);
const char *rf_received_message(const struct rf_child *child);

bool rf_has_debugger(pid_t pid); /* or gone */

#endif
