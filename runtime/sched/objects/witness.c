/* witness.c: the search for a serial run that gives a history's results.
 *
 * An object cannot be rewound, so going back means making a new one. The order in which the calls returned is nearly
 * always right, and the search tries those that depart from it least first.
 *
 * Invariant: `outcomes` holds what came of the last call of each sequence that has run, and every later run of that
 * sequence is held to it.
 */
#include "rf/rf.h"
#include "sched/execution.h"
#include "sched/objects/check.h"

struct witness {
    struct rf_thread *self;
    struct rf_check *check;
    struct rf_table outcomes;               /* by the sequence's key */
    uint8_t operations[RF_MOST_OPERATIONS]; /* the reference's, for each of the object's */
    uint8_t by_return[RF_MOST_CALLS];
    uint64_t goal;           /* the calls to put in order */
    uint32_t count, blocked; /* of those; and the call that must block after them, or RF_NONE */
    bool was_limited;

    uint8_t order[RF_MOST_CALLS];     /* the sequence at hand */
    uint64_t keys[RF_MOST_CALLS + 1]; /* of each of its beginnings */
    uint64_t played_key;              /* of what the serial object has had; 0 if there is none */
};

static bool are_same(struct rf_call_outcome a, struct rf_call_outcome b) {
    return a.blocks == b.blocks && (a.blocks || a.result == b.result);
}

static struct rf_call_outcome outcome_in(const struct rf_script *script, uint32_t index) {
    return (struct rf_call_outcome){script->calls[index].result, !(script->returned & rf_call_bit(index))};
}

static void add_outcome(struct rf_text_buffer *text, struct rf_call_outcome outcome) {
    rf_text_buffer_add(text, outcome.blocks ? "blocked" : "returned ");
    if (!outcome.blocks) rf_add_result_text(text, outcome.result);
}

static _Noreturn void refuse(const struct rf_script *serial, uint32_t index, struct rf_call_outcome before) {
    enum { SHOWN = 6 };
    char room[256];
    struct rf_text_buffer text = rf_text_buffer(room, sizeof room);
    rf_text_buffer_add(&text, index > SHOWN ? "..., " : "");
    for (uint32_t i = index - RF_MIN(index, SHOWN); i <= index; i++) {
        rf_add_call_text(&text, serial, &serial->calls[i]);
        rf_text_buffer_add(&text, i < index ? ", " : " ");
    }
    add_outcome(&text, before);
    rf_text_buffer_add(&text, " in one and ");
    add_outcome(&text, outcome_in(serial, index));
    rf_refuse(
        "an object's results differ between two runs of the same calls, one at a time: %s in the other. They must not "
        "depend on addresses, time, chance or earlier objects",
        room);
}

static void record(struct witness *witness, uint32_t index) {
    const struct rf_script *serial = &witness->check->serial;
    struct rf_call_outcome *known =
        (struct rf_call_outcome *)rf_table_get(&witness->outcomes, witness->keys[index + 1]);
    if (known && !are_same(*known, outcome_in(serial, index))) refuse(serial, index, *known);
    if (known) return;
    *(known = rf_alloc(sizeof *known)) = outcome_in(serial, index);
    rf_table_put(&witness->outcomes, witness->keys[index + 1], (uintptr_t)known);
}

/* Runs the first so many calls of the sequence, on the object that there is if that has had only its beginning. */
static void play(struct witness *witness, uint32_t count) {
    struct rf_script *serial = &witness->check->serial;
    if (serial->count >= count || witness->played_key != witness->keys[serial->count] || rf_pending_calls(serial)) {
        if (witness->played_key) rf_destroy_object(witness->self, serial);
        rf_create_object(witness->self, serial);
        serial->count = 0;
    }
    uint32_t first = serial->count;
    for (; serial->count < count; serial->count++) {
        const struct rf_scripted_call *model = &witness->check->history.calls[witness->order[serial->count]];
        struct rf_scripted_call *call = &serial->calls[serial->count];
        *call = (struct rf_scripted_call){.lane = model->lane,
                                          .operation = witness->operations[model->operation],
                                          .argument = model->argument,
                                          .needs = rf_first_calls(serial->count),
                                          .end = call->end};
    }
    rf_play(witness->self, serial);
    witness->played_key = witness->keys[count];
    for (uint32_t i = first; i < count; i++) record(witness, i);
}

static void put(struct witness *witness, uint32_t place, uint32_t index) {
    witness->order[place] = (uint8_t)index;
    witness->keys[place + 1] = rf_combine(witness->keys[place], index) | 1;
}

static void note_near_run(struct witness *witness, uint32_t count, struct rf_call_outcome last) {
    struct rf_check *check = witness->check;
    if (check->near_count && count > check->nearest->count) check->near_count = 0;
    if (check->near_count == RF_MOST_NEAREST || (check->near_count && count < check->nearest->count)) return;
    for (const struct rf_near_run *run = check->nearest; run < check->nearest + check->near_count; run++)
        if (run->order[count - 1] == witness->order[count - 1] && are_same(run->last, last)) return;
    struct rf_near_run *run = &check->nearest[check->near_count++];
    *run = (struct rf_near_run){.count = count, .last = last};
    memcpy(run->order, witness->order, count);
}

/* Whether a call does in this place of the sequence what it did in the history. */
static bool fits(struct witness *witness, uint32_t place, uint32_t index) {
    put(witness, place, index);
    const struct rf_call_outcome *known =
        (const struct rf_call_outcome *)rf_table_get(&witness->outcomes, witness->keys[place + 1]);
    if (!known) play(witness, place + 1);
    struct rf_call_outcome outcome = known ? *known : outcome_in(&witness->check->serial, place);
    if (are_same(outcome, outcome_in(&witness->check->history, index))) return true;
    note_near_run(witness, place + 1, outcome);
    return false;
}

/* A departure is passing over a call that fits. */
static bool extend(struct witness *witness, uint32_t place, uint64_t placed, uint32_t departures) {
    if (placed == witness->goal) return witness->blocked == RF_NONE || fits(witness, place, witness->blocked);
    bool has_fitted = false;
    for (uint32_t i = 0; i < witness->count; i++) {
        uint32_t index = witness->by_return[i];
        if (placed & rf_call_bit(index) || witness->check->history.calls[index].follows & witness->goal & ~placed)
            continue;
        if (has_fitted && !departures) return !(witness->was_limited = true);
        if (!fits(witness, place, index)) continue;
        if (extend(witness, place + 1, placed | rf_call_bit(index), departures - has_fitted)) return true;
        has_fitted = true;
    }
    return false;
}

static bool find(struct witness *witness, uint32_t blocked) {
    witness->blocked = blocked;
    witness->check->near_count = 0;
    for (uint32_t departures = 0;; departures++) {
        witness->was_limited = false;
        if (extend(witness, 0, 0, departures)) return true;
        if (!witness->was_limited) return false;
    }
}

/* What is about to be reported must not be chance. A replay has time to make surer. */
static void repeat_nearest(struct witness *witness, bool is_traced) {
    enum { CALLS_IN_SEARCH = 32, CALLS_IN_REPLAY = 2048, BLOCKED_CALLS = 512 };
    const struct rf_check *check = witness->check;
    for (uint32_t calls = 0, turn = 0; calls < (is_traced ? CALLS_IN_REPLAY : CALLS_IN_SEARCH); turn++) {
        const struct rf_near_run *run = &check->nearest[turn % check->near_count];
        for (uint32_t i = 0; i < run->count; i++) put(witness, i, run->order[i]);
        play(witness, run->count);
        calls += run->count + (run->last.blocks ? BLOCKED_CALLS : 0);
    }
}

static void match_operations(struct witness *witness) {
    const struct rf_object *object = witness->check->history.kind, *reference = witness->check->serial.kind;
    for (size_t i = 0; i < object->count; i++) {
        size_t at = reference == object ? i : 0;
        while (at < reference->count && strcmp(reference->operations[at].name, object->operations[i].name) != 0) at++;
        if (at == reference->count)
            rf_refuse("an object's reference has no operation '%s'; give it one of that name",
                      object->operations[i].name);
        witness->operations[i] = (uint8_t)at;
    }
}

bool rf_has_witness(struct rf_thread *self, struct rf_check *check) {
    const struct rf_script *history = &check->history;
    struct witness witness = {self, check, .goal = history->returned & ~check->excused, .keys = {1}};
    match_operations(&witness);
    check->serial.calls = rf_process_alloc(history->count * sizeof *check->serial.calls);
    RF_EACH_CALL (index, witness.goal) {
        uint32_t at = witness.count++;
        for (; at && history->calls[witness.by_return[at - 1]].returned > history->calls[index].returned; at--)
            witness.by_return[at] = witness.by_return[at - 1];
        witness.by_return[at] = (uint8_t)index;
    }
    bool has_witness = find(&witness, RF_NONE);
    RF_EACH_CALL (index, rf_pending_calls(history)) has_witness = has_witness && find(&witness, (uint32_t)index);
    if (!has_witness) repeat_nearest(&witness, rf_host.observer);
    return has_witness;
}
