/* probe.h: small experiments on a failing schedule, which one worker runs for as long as the supervisor asks.
 *
 * Invariant: an event's key is made of its thread's name, its place, and how often the thread has been there. So it
 * names the same step in executions that differ elsewhere.
 */
#ifndef RF_PROTOCOL_PROBE_H
#define RF_PROTOCOL_PROBE_H

#include "protocol/orders.h"
#include "protocol/schedule.h"

enum { RF_MAX_PROBED_EVENTS = 1 << 14, RF_MAX_CONDITIONS = 1 << 13 };

/* The most that a schedule may have. */
enum { RF_PROBE_THREADS = 1 << 14, RF_PROBE_TURNS = 1 << 17, RF_PROBE_ANSWERS = 1 << 15 };

/* One event comes before another, or gets an unusual answer, or just comes. */
struct rf_condition {
    uint64_t first;
    uint64_t then;             /* or 0 */
    uint32_t question, answer; /* the second is 0 if there is none */
    uint64_t store, value;     /* the offer that was taken, if there were offers */
};

static inline bool rf_is_about_memory(enum rf_question_kind question) {
    return question == RF_ASK_READ || question == RF_ASK_PLACE || question == RF_ASK_WEAK_CAS;
}

/* A step, or an unusual answer. */
struct rf_probed_event {
    uint64_t key, thread, object;
    uint64_t address, size;
    struct rf_position position; /* in the user's code */
    uint32_t thread_number;
    uint32_t step, operation; /* its number among the steps, and among the operations; 0 if it is still to come */
    uint32_t missed;          /* the operation that made the newest store, if it is stale */
    uint16_t flags;
    uint8_t kind, writes, is_global;
    struct rf_condition answer; /* if its `first` is set */
};

struct rf_probe_exchange {
    struct rf_probe_request {
        struct rf_schedule schedule; /* it gives the points, and the fault to look for */
        /* So many steps follow the schedule. The rest are drawn from `seed`, and keep the conditions where they can. */
        uint64_t followed, seed, max_steps;
        uint64_t recorded_from; /* unless 0, the steps from this one on go to `events` */
        uint32_t runs, condition_count;
        bool wanders;   /* each run follows a random part of those steps, and draws its answers */
        bool takes_any; /* any fault counts as the failure */
        bool shows;     /* leaves the schedule of a failure in `found` */
        bool ends_at_pass, ends_at_failure;
    } request;
    struct rf_condition conditions[RF_MAX_CONDITIONS];

    struct rf_probe_reply {
        uint32_t runs, failed, unended;
        uint32_t kept, kept_and_failed, kept_and_passed; /* runs that kept every condition */
        uint32_t met;                                    /* runs in which all their events came, in any order */
    } reply;
    uint32_t event_count;
    struct rf_probed_event events[RF_MAX_PROBED_EVENTS + 1]; /* the last takes those that do not fit */
};

#endif
