/* lanes.h: the threads that make calls to an object, and the scripts that they follow.
 *
 * A call begins in a step that conflicts with all others, so the search tries it at every moment. It returns with no
 * step, which is as early as it can.
 *
 * Invariant: a lane is the same thread in every script, until one of its calls blocks for good. That thread never runs
 * again, and another takes its place.
 */
#ifndef RF_SCHED_OBJECTS_LANES_H
#define RF_SCHED_OBJECTS_LANES_H

#include "protocol/scenario.h"
#include "sched/world.h"

struct rf_object;

/* A set of calls has a bit for each index. */
static inline uint64_t rf_call_bit(uint32_t index) { return (uint64_t)1 << index; }
static inline uint64_t rf_first_calls(uint32_t count) { return count ? UINT64_MAX >> (RF_MOST_CALLS - count) : 0; }
#define RF_EACH_CALL(index, set)                                                                                       \
    for (uint64_t rest = (set), index; rest && ((index) = (uint64_t)__builtin_ctzll(rest), true); rest &= rest - 1)

struct rf_scripted_call {
    uint8_t phase, lane, operation;
    bool may_run_alone;
    long argument;
    uint64_t needs; /* the calls that it waits for */

    /* What came of it: */
    struct rf_thread *thread;
    uint64_t follows; /* the calls that precede it: in real time under sc, and else in happens-before */
    long result;
    bool is_spurious;         /* by the operation's word */
    bool was_surprised;       /* by a stale read or the like */
    uint32_t began, returned; /* numbers of operations */
    uint32_t where;           /* of its latest step */
    struct rf_stamp end;
};

struct rf_script {
    const struct rf_object *kind;
    void *object;
    struct rf_scripted_call *calls;
    uint32_t count;
    bool is_judged; /* so the execution ends with it */
    uint64_t begun, returned;
    uint64_t alone;   /* the call for which all other threads were stopped, if any */
    bool has_overlap; /* in real time */
    bool is_guessed;  /* some call was taken for blocked with no proof */
};

static inline uint64_t rf_pending_calls(const struct rf_script *script) { return script->begun & ~script->returned; }

/* The first gives the script a new object, with no call begun. The second leaves one that a call is blocked in. */
void rf_create_object(struct rf_thread *self, struct rf_script *script);
void rf_destroy_object(struct rf_thread *self, struct rf_script *script);

/* Has the lanes make the calls that have not begun, until all have returned or none can go on. */
void rf_play(struct rf_thread *self, struct rf_script *script);

/* Ends the lanes' threads. */
void rf_close_lanes(struct rf_thread *self);

void rf_mark_spurious(const struct rf_thread *self);

/* Before a step, once a call that claims to be lock-free has begun. */
void rf_offer_to_stop_others(struct rf_thread *self);

/* For the scheduler. No thread can go on: the second says whether that is for a script to judge. The third is for
 * threads that have spun for a while, with no proof that they always will. */
bool rf_awaits_calls(void);
bool rf_note_stuck_calls(void);
void rf_watch_spinning_calls(void);

/* No thread can go on until a timer expires. True if the calls have been taken for blocked instead. */
bool rf_watch_sleeping_calls(void);

#endif
