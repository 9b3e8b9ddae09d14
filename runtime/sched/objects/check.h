/* check.h: linearizability with no specification, after Burckhardt, Dern, Musuvathi and Tan, "Line-Up".
 *
 * A history is right if a new object gives the same results when its calls are made one at a time, by the same threads,
 * in some order that keeps the history's own. A call that never returned must block at the end of such a run.
 *
 * Invariant: an execution judges at most one history, and ends with that. Any other check that it comes to calls each
 * operation once, and returns. So checks do not multiply, and the serial runs disturb nothing.
 */
#ifndef RF_SCHED_OBJECTS_CHECK_H
#define RF_SCHED_OBJECTS_CHECK_H

#include "base/text_buffer.h"
#include "sched/objects/lanes.h"

struct rf_call_outcome {
    long result;
    bool blocks;
};

/* A serial run that agrees with the history up to its last call. */
struct rf_near_run {
    uint8_t order[RF_MOST_CALLS]; /* indices into the history */
    uint32_t count;
    struct rf_call_outcome last;
};

struct rf_check {
    struct rf_script history, serial;
    uint64_t excused; /* calls whose failure may be spurious */
    uint32_t where;
    struct rf_near_run nearest[RF_MOST_NEAREST];
    uint32_t near_count;
};

/* The one that this process is in, or null. */
extern struct rf_check *rf_current_check;

void rf_check_in(struct rf_thread *self, const struct rf_object *object);

/* witness.c. If there is none, `nearest` has the runs that come closest. It refuses an object whose serial runs differ
 * among themselves. */
bool rf_has_witness(struct rf_thread *self, struct rf_check *check);

/* For messages: "push(1)", and "3", "nothing" or "". */
void rf_add_call_text(struct rf_text_buffer *text, const struct rf_script *script, const struct rf_scripted_call *call);
void rf_add_result_text(struct rf_text_buffer *text, long result);

#endif
