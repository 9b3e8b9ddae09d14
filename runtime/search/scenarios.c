/* scenarios.c: see scenarios.h. */
#include "search/scenarios.h"

enum { PASSING_SHARE = 64, SERIAL_SHARE = 32, SERIAL_CALLS = 10, MOST_TOGETHER = 10, FILLING_FROM = 8 };

/* The manner of one scenario. Leaving operations and keys out makes those that remain meet. */
struct manner {
    const struct rf_alphabet *alphabet;
    uint64_t *rng;
    uint32_t lanes;
    uint32_t key_count, first_key, key_stride;
    uint64_t operations[RF_PHASE_COUNT];
};

static uint32_t below(uint64_t *rng, uint64_t bound) { return (uint32_t)rf_random_below(rng, bound); }

static struct manner draw_manner(const struct rf_alphabet *alphabet, uint64_t *rng, uint32_t size) {
    struct manner manner = {alphabet, rng, 2, .key_count = 1 + below(rng, below(rng, 3) ? 3 : size), .key_stride = 1};
    while (manner.lanes < alphabet->max_lanes && !below(rng, 3)) manner.lanes++;
    if (below(rng, 2)) manner.first_key = below(rng, RF_MOST_KEYS);
    if (!below(rng, 4)) manner.key_stride = 1U << below(rng, 8); /* these share a bucket */
    uint64_t all = UINT64_MAX >> (RF_MOST_OPERATIONS - alphabet->count);
    for (unsigned phase = 0; phase < RF_PHASE_COUNT; phase++) {
        uint64_t some = below(rng, 2) ? rf_random(rng) & all : all;
        manner.operations[phase] = some ? some : all;
    }
    return manner;
}

static struct rf_planned_call draw_call(const struct manner *manner, enum rf_phase phase, uint32_t lane) {
    uint64_t operations = manner->operations[phase];
    for (uint32_t skip = below(manner->rng, (uint64_t)__builtin_popcountll(operations)); skip; skip--)
        operations &= operations - 1;
    uint32_t key = manner->first_key + manner->key_stride * below(manner->rng, manner->key_count);
    return rf_fit_call(manner->alphabet, (struct rf_planned_call){phase, (uint8_t)lane,
                                                                  (uint8_t)__builtin_ctzll(operations), (uint16_t)key});
}

static void add_calls(struct rf_scenario *scenario, const struct manner *manner, enum rf_phase phase, uint32_t count) {
    for (uint32_t i = 0; i < count && scenario->count < manner->alphabet->max_calls; i++) {
        uint32_t lane = phase == RF_TOGETHER && i < manner->lanes ? i : below(manner->rng, manner->lanes);
        scenario->calls[scenario->count++] = draw_call(manner, phase, lane);
    }
}

static bool is_concurrent(const struct rf_scenario *scenario) {
    unsigned lanes = 0;
    for (uint32_t i = 0; i < scenario->count; i++)
        lanes |= (unsigned)(scenario->calls[i].phase == RF_TOGETHER) << scenario->calls[i].lane;
    return lanes & (lanes - 1);
}

/* Now and then the object is filled first, to where it grows or wraps around. */
static void draw_fresh(struct rf_scenario *scenario, const struct rf_alphabet *alphabet, uint64_t *rng,
                       uint32_t limit) {
    uint32_t size = limit - below(rng, below(rng, 4) ? limit / 2 : limit - 1);
    uint32_t together = 2 + below(rng, RF_MIN(size, MOST_TOGETHER) - 1), before = below(rng, size - together + 1);
    bool fills = limit >= FILLING_FROM && !below(rng, 6);
    struct manner manner = draw_manner(alphabet, rng, fills ? alphabet->max_calls : size);
    scenario->count = 0;
    add_calls(scenario, &manner, RF_TOGETHER, together);
    add_calls(scenario, &manner, RF_AFTER, size - together - before);
    add_calls(scenario, &manner, RF_BEFORE, before + (fills ? below(rng, alphabet->max_calls) : 0));
}

static void remove_call(struct rf_scenario *scenario, uint32_t at) {
    memmove(&scenario->calls[at], &scenario->calls[at + 1], (--scenario->count - at) * sizeof *scenario->calls);
}

static void mutate(struct rf_scenario *scenario, const struct rf_alphabet *alphabet, uint64_t *rng, uint32_t limit) {
    struct manner manner = draw_manner(alphabet, rng, scenario->count);
    uint32_t at = below(rng, scenario->count), edit = below(rng, 6);
    struct rf_planned_call *call = &scenario->calls[at];
    manner.first_key = scenario->calls[below(rng, scenario->count)].key;
    struct rf_planned_call other =
        draw_call(&manner, below(rng, 2) ? call->phase : below(rng, RF_PHASE_COUNT), below(rng, manner.lanes));
    if (edit < 3 && scenario->count < RF_MIN(RF_MAX(limit, scenario->count) + 1, alphabet->max_calls)) {
        at += below(rng, 2);
        memmove(&scenario->calls[at + 1], &scenario->calls[at], (scenario->count++ - at) * sizeof *call);
        scenario->calls[at] = other;
    } else if (edit == 3 && scenario->count > 2) {
        remove_call(scenario, at);
    } else if (edit == 4) {
        *call = rf_fit_call(alphabet, (struct rf_planned_call){other.phase, other.lane, call->operation, call->key});
    } else {
        *call = rf_fit_call(alphabet, (struct rf_planned_call){call->phase, call->lane, other.operation, other.key});
    }
}

/* The first that an object gets has one call at a time, which shows whether it does the same every time. */
static void draw(struct rf_scenarios *scenarios, const struct rf_alphabet *alphabet, uint64_t *rng) {
    enum { TRIES = 8 };
    struct rf_scenario *scenario = &scenarios->current;
    uint64_t had = scenarios->executions / scenarios->check_count;
    uint32_t limit = 1 + (uint32_t)(64 - __builtin_clzll(had / 8 + 1));
    if (scenarios->stints <= 1 + scenarios->check_count || !below(rng, SERIAL_SHARE)) {
        struct manner manner = draw_manner(alphabet, rng, SERIAL_CALLS);
        manner.operations[RF_BEFORE] = UINT64_MAX >> (RF_MOST_OPERATIONS - alphabet->count);
        scenario->count = 0;
        add_calls(scenario, &manner, RF_BEFORE, RF_MAX(limit, SERIAL_CALLS));
        return;
    }
    for (uint32_t tries = 0; !tries || (tries < TRIES && !is_concurrent(scenario)); tries++) {
        const struct rf_scenario *parent = &scenarios->kept[below(rng, RF_MAX(scenarios->kept_count, 1))];
        if (!parent->count || parent->check != scenario->check || below(rng, 2)) {
            draw_fresh(scenario, alphabet, rng, limit);
            continue;
        }
        *scenario = *parent;
        do mutate(scenario, alphabet, rng, limit);
        while (below(rng, 2));
    }
    scenarios->left += below(rng, 2 * (uint64_t)RF_MIN(scenario->count, MOST_TOGETHER));
}

/* One that passes every check by is the only kind to run the rest of the program, and to count the checks. */
static void begin_stint(struct rf_scenarios *scenarios, uint64_t *rng) {
    uint64_t earlier = scenarios->stints++;
    bool passes = !earlier || (earlier > scenarios->check_count && !below(rng, PASSING_SHARE));
    scenarios->current.check = passes ? RF_NONE : (uint32_t)(scenarios->stints % scenarios->check_count);
    scenarios->left = 1;
    scenarios->is_drawn = scenarios->is_kept = false;
}

uint32_t rf_scenarios_answer(struct rf_scenarios *scenarios, uint64_t *rng, const struct rf_question *question) {
    scenarios->check_count = RF_MAX(scenarios->check_count, question->alphabet->check + 1);
    if (!scenarios->was_asked) {
        if (!scenarios->left) begin_stint(scenarios, rng);
        scenarios->was_asked = true;
        scenarios->executions++;
        scenarios->left--;
    }
    if (question->alphabet->check == scenarios->current.check && !scenarios->is_drawn) {
        draw(scenarios, question->alphabet, rng);
        scenarios->is_drawn = true;
    }
    return rf_next_call_of(&scenarios->current, &scenarios->given, question);
}

void rf_scenarios_forget(struct rf_scenarios *scenarios, uint64_t *rng) {
    enum { MOST_CHECKS = 8, SIZES = 12 };
    scenarios->check_count = below(rng, 2) ? 1 : 1 + below(rng, MOST_CHECKS);
    scenarios->stints = 2 * MOST_CHECKS + below(rng, scenarios->check_count);
    scenarios->executions = (uint64_t)8 << below(rng, SIZES);
    scenarios->left = 0;
}

void rf_scenarios_reward(struct rf_scenarios *scenarios, uint64_t *rng) {
    if (!scenarios->given || !is_concurrent(&scenarios->current)) return;
    scenarios->left = RF_MAX(scenarios->left, scenarios->current.count);
    if (scenarios->is_kept) return;
    scenarios->is_kept = true;
    uint32_t at = scenarios->kept_count < RF_KEPT_SCENARIOS ? scenarios->kept_count++ : below(rng, RF_KEPT_SCENARIOS);
    scenarios->kept[at] = scenarios->current;
}

/* Takes a call that is the first or the last of its lane out of those that run together. */
static void serialize(struct rf_scenario *scenario, uint32_t at, enum rf_phase phase) {
    struct rf_planned_call call = scenario->calls[at];
    for (uint32_t i = 0; i < scenario->count; i++) {
        const struct rf_planned_call *other = &scenario->calls[i];
        if (other->phase == RF_TOGETHER && other->lane == call.lane && (phase == RF_BEFORE ? i < at : i > at)) return;
    }
    if (call.phase != RF_TOGETHER) return;
    remove_call(scenario, at);
    call.phase = phase;
    if (phase == RF_AFTER) memmove(scenario->calls + 1, scenario->calls, scenario->count * sizeof call);
    scenario->calls[phase == RF_AFTER ? 0 : scenario->count] = call;
    scenario->count++;
}

static void merge_lanes(struct rf_scenario *scenario, uint32_t from, uint32_t into) {
    for (struct rf_planned_call *call = scenario->calls; call < scenario->calls + scenario->count; call++)
        if (call->lane == from) call->lane = (uint8_t)into;
}

uint32_t rf_scenario_size(const struct rf_scenario *scenario) {
    uint32_t size = scenario->count * (RF_MOST_CALLS + 1), lanes = 0;
    for (const struct rf_planned_call *call = scenario->calls; call < scenario->calls + scenario->count; call++) {
        size += call->phase == RF_TOGETHER;
        lanes |= 1U << call->lane;
    }
    return size << RF_MOST_LANES | lanes;
}

/* An edit has a row, and a call that it is about. Calls often cancel in pairs, as a push and its pop do. */
bool rf_simplify_scenario(struct rf_scenario *scenario, uint32_t edit) {
    enum { DROP, BEFORE, AFTER, MERGE, PAIR = MERGE + RF_MOST_LANES };
    uint32_t count = scenario->count, row = count ? edit / count : RF_NONE, at = count ? edit % count : 0, first = 0;
    if (row >= PAIR + count) return false;
    while (scenario->calls[first].lane != scenario->calls[at].lane) first++;
    if (row == DROP && count > 1) remove_call(scenario, at);
    if (row == BEFORE || row == AFTER) serialize(scenario, at, row == BEFORE ? RF_BEFORE : RF_AFTER);
    if (row >= MERGE && row < PAIR && first == at) merge_lanes(scenario, scenario->calls[at].lane, row - MERGE);
    if (row >= PAIR && row - PAIR < at && count > 2) {
        remove_call(scenario, at);
        remove_call(scenario, row - PAIR);
    }
    return true;
}
