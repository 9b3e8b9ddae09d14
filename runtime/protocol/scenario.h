/* scenario.h: the calls that an execution makes to an object.
 *
 * A scenario is the answers to a row of RF_ASK_SCENARIO in one step, up to the first 0. So a schedule holds it, and
 * dropping an answer drops a call.
 *
 * Invariant: any list of answers is a scenario. What an object does not allow is bent into what it does.
 */
#ifndef RF_PROTOCOL_SCENARIO_H
#define RF_PROTOCOL_SCENARIO_H

#include "protocol/schedule.h"

enum { RF_MOST_LANES = 8, RF_MOST_OPERATIONS = 64, RF_MOST_KEYS = 1 << 16, RF_ANY_LANE = RF_MOST_LANES };

/* What may be asked of an object. A lane is a thread that makes calls. */
struct rf_alphabet {
    uint32_t check; /* how many objects the execution has come to before */
    uint32_t count, max_calls, max_lanes;
    struct rf_letter {
        uint32_t keys; /* at least 1 */
        uint32_t lane; /* of its role, or RF_ANY_LANE */
    } operations[];
};

struct rf_planned_call {
    uint8_t phase, lane, operation;
    uint16_t key;
};

struct rf_scenario {
    uint32_t check, count;
    struct rf_planned_call calls[RF_MOST_CALLS];
};

/* Schedules store this. */
static inline uint32_t rf_answer_for(struct rf_planned_call call) {
    return 1 + call.lane +
           RF_MOST_LANES * (call.phase + RF_PHASE_COUNT * (call.operation + RF_MOST_OPERATIONS * (uint32_t)call.key));
}

static inline struct rf_planned_call rf_call_for(uint32_t answer) {
    uint32_t slots = (answer - 1) / RF_MOST_LANES, letters = slots / RF_PHASE_COUNT;
    return (struct rf_planned_call){.phase = (uint8_t)(slots % RF_PHASE_COUNT),
                                    .lane = (uint8_t)((answer - 1) % RF_MOST_LANES),
                                    .operation = (uint8_t)(letters % RF_MOST_OPERATIONS),
                                    .key = (uint16_t)(letters / RF_MOST_OPERATIONS)};
}

static inline struct rf_planned_call rf_fit_call(const struct rf_alphabet *alphabet, struct rf_planned_call call) {
    const struct rf_letter *letter = &alphabet->operations[call.operation %= alphabet->count];
    call.key %= letter->keys;
    call.lane = (uint8_t)(letter->lane == RF_ANY_LANE ? call.lane % alphabet->max_lanes : letter->lane);
    return call;
}

/* A schedule does not say which check it is of. */
static inline void rf_read_scenario(struct rf_scenario *scenario, const struct rf_schedule *schedule) {
    scenario->count = 0;
    for (uint32_t i = 0; i < schedule->answer_count && scenario->count < RF_MOST_CALLS; i++)
        if (schedule->answers[i].kind == RF_ASK_SCENARIO)
            scenario->calls[scenario->count++] = rf_call_for(schedule->answers[i].value);
}

#endif
