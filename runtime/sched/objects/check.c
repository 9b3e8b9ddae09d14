/* check.c: see check.h. This turns an object and the chooser's answers into a script, and judges what came of it. */
#include "sched/objects/check.h"

#include "rf/rf.h"
#include "sched/checks/checks.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/heap/leaks.h"
#include "sched/inject/inject.h"
#include "sched/long/coast.h"
#include "sched/objects/offstage.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"

#include <sys/wait.h>

enum { USUAL_CALLS = 32, USUAL_THREADS = 4 };
enum { MOST_ORDERS = 5000 }; /* of the calls that run together, since each may need a serial run */

RF_PROCESS struct rf_check *rf_current_check;

static void validate(const struct rf_object *object) {
    if (!object || (!object->create && !object->create_) || !object->operations || !object->count)
        rf_refuse("an object to check needs a function that creates it, and at least one operation");
    if (object->count > RF_MOST_OPERATIONS)
        rf_refuse("an object has %zu operations, and the most is %d; check them in groups", object->count,
                  RF_MOST_OPERATIONS);
    for (size_t i = 0; i < object->count; i++) {
        const struct rf_operation *operation = &object->operations[i];
        if (!operation->name || (!operation->call && !object->call_) || operation->keys < 0)
            rf_refuse(
                "operation %zu of an object needs a name, a function, and `keys` of 0 or more; is the count right?", i);
    }
    if (object->max_calls < 0 || object->max_calls > RF_MOST_CALLS)
        rf_refuse("an object's max_calls is %d, and must be from 1 to %d", object->max_calls, RF_MOST_CALLS);
    if (object->max_threads < 0 || object->max_threads > RF_MOST_LANES)
        rf_refuse("an object's max_threads is %d, and must be from 1 to %d", object->max_threads, RF_MOST_LANES);
}

static bool claims_lock_freedom(const struct rf_object *object, size_t operation) {
    return object->lock_free &&
           rf_is_selected_(&(struct rf_test){.name = object->operations[operation].name}, object->lock_free);
}

static void validate_claims(const struct rf_object *object) {
    for (const char *claim = object->lock_free; claim && *claim; claim += *claim == ',') {
        size_t named = 0, length = strcspn(claim, ",");
        while (named < object->count && !rf_matches_(claim, object->operations[named].name)) named++;
        if (named == object->count)
            rf_refuse("an object's lock_free has '%.*s', which names none of its operations", (int)length, claim);
        claim += length;
    }
}

static uint32_t lane_of_role(const struct rf_object *object, const struct rf_alphabet *alphabet, size_t index,
                             uint32_t *roles) {
    int role = object->operations[index].role;
    for (size_t i = 0; role && i < index; i++)
        if (object->operations[i].role == role) return alphabet->operations[i].lane;
    if (role && *roles == RF_MOST_LANES)
        rf_refuse("an object has more than %d roles; check them in groups", RF_MOST_LANES);
    return role ? (*roles)++ : RF_ANY_LANE;
}

static const struct rf_alphabet *alphabet_of(const struct rf_object *object) {
    static RF_WORLD uint32_t checks;
    struct rf_alphabet *alphabet = rf_alloc(sizeof *alphabet + object->count * sizeof *alphabet->operations);
    alphabet->check = checks++;
    alphabet->count = (uint32_t)object->count;
    alphabet->max_calls = object->max_calls ? (uint32_t)object->max_calls : USUAL_CALLS;
    alphabet->max_lanes = object->max_threads ? (uint32_t)object->max_threads : USUAL_THREADS;
    for (uint32_t i = 0, roles = 0; i < alphabet->count; i++) {
        alphabet->operations[i].keys = (uint32_t)RF_MAX(RF_MIN(object->operations[i].keys, RF_MOST_KEYS), 1);
        alphabet->operations[i].lane = lane_of_role(object, alphabet, i, &roles);
    }
    return alphabet;
}

/* A long execution that coasts has no chooser, and draws one of a few calls. */
static uint32_t next_answer(struct rf_thread *self, struct rf_question *question, uint32_t given) {
    enum { DRAWN_CALLS = 8 };
    if (!rf_coasting.on) return rf_ask(self, question);
    bool ends = given ? given == DRAWN_CALLS : rf_ask_among(self, RF_ASK_DATA, 2);
    return ends ? 0 : 1 + rf_ask_among(self, RF_ASK_DATA, question->count - 1);
}

static void ask_for_scenario(struct rf_thread *self, const struct rf_alphabet *alphabet, struct rf_scenario *scenario) {
    uint32_t keys = 1;
    for (uint32_t i = 0; i < alphabet->count; i++) keys = RF_MAX(keys, alphabet->operations[i].keys);
    struct rf_question question = {.kind = RF_ASK_SCENARIO,
                                   .count = 1 + RF_MOST_LANES * RF_PHASE_COUNT * RF_MOST_OPERATIONS * keys,
                                   .alphabet = alphabet};
    rf_prepare(self, RF_OP_CHOOSE, rf_call_site(self), 0, 0, 0);
    rf_step(self);
    scenario->count = 0;
    for (uint32_t answer;
         scenario->count < alphabet->max_calls && (answer = next_answer(self, &question, scenario->count));)
        scenario->calls[scenario->count++] = rf_fit_call(alphabet, rf_call_for(answer));
    self->step.detail = (struct rf_detail){RF_OF_OBJECT, .target = RF_NONE};
    rf_note_effect(self);
    rf_done(self);
}

static void list_each_once(const struct rf_alphabet *alphabet, struct rf_scenario *scenario) {
    for (; scenario->count < RF_MIN(alphabet->count, alphabet->max_calls); scenario->count++)
        scenario->calls[scenario->count] =
            rf_fit_call(alphabet, (struct rf_planned_call){.operation = (uint8_t)scenario->count});
}

/* A call that would make too many orders comes after the rest. */
static void bound_orders(struct rf_scenario *scenario) {
    uint64_t orders = 1, together = 0, in_lane[RF_MOST_LANES] = {0};
    for (struct rf_planned_call *call = scenario->calls; call < scenario->calls + scenario->count; call++) {
        if (call->phase != RF_TOGETHER) continue;
        uint64_t more = orders * (together + 1) / (in_lane[call->lane] + 1);
        if (more > MOST_ORDERS)
            call->phase = RF_AFTER;
        else
            orders = more, together++, in_lane[call->lane]++;
    }
}

static void write_script(struct rf_script *script, const struct rf_scenario *scenario) {
    long unique = 0;
    script->calls = rf_process_alloc(scenario->count * sizeof *script->calls);
    for (unsigned phase = RF_BEFORE; phase < RF_PHASE_COUNT; phase++) {
        uint64_t earlier = rf_first_calls(script->count), in_lane[RF_MOST_LANES] = {0};
        for (const struct rf_planned_call *call = scenario->calls; call < scenario->calls + scenario->count; call++) {
            if (call->phase != phase) continue;
            script->calls[script->count] = (struct rf_scripted_call){
                call->phase,
                call->lane,
                call->operation,
                .may_run_alone = phase == RF_TOGETHER && claims_lock_freedom(script->kind, call->operation),
                .argument = script->kind->operations[call->operation].keys ? call->key : ++unique,
                .needs = phase == RF_TOGETHER ? earlier | in_lane[call->lane] : rf_first_calls(script->count)};
            in_lane[call->lane] |= rf_call_bit(script->count++);
        }
    }
}

/* With nothing beside it, a call has no excuse. */
static uint64_t excused_in(const struct rf_script *history) {
    uint64_t excused = 0;
    RF_EACH_CALL (index, history->returned) {
        const struct rf_scripted_call *call = &history->calls[index];
        if (!call->is_spurious) continue;
        uint64_t beside = history->begun & ~call->follows & ~rf_call_bit(index);
        for (uint32_t other = 0; other < history->count; other++)
            if (history->calls[other].follows & rf_call_bit(index)) beside &= ~rf_call_bit(other);
        if (beside || call->was_surprised) excused |= rf_call_bit(index);
    }
    return excused;
}

static _Noreturn void pass(void) {
    if (rf_has_failed_check()) rf_report_status(W_EXITCODE(1, 0));
    rf_end(RF_ENDED_NORMALLY, &(struct rf_verdict){0});
}

static _Noreturn void fail(struct rf_thread *self, const struct rf_check *check, enum rf_finding_kind kind) {
    if ((check->history.is_guessed || check->serial.is_guessed) && !rf_is_point(RF_PATIENCE_POINT)) {
        rf_end_offstage();
        rf_learn_for_later(RF_PATIENCE_POINT);
        pass();
    }
    rf_fail(&(struct rf_fault){.type = RF_FAULT_HISTORY}, kind,
            rf_combine(self->calls.top->context, rf_where_id(check->where)));
}

/* Serial runs meet no fault, so they say nothing of a history that has. */
static _Noreturn void judge(struct rf_thread *self, struct rf_check *check, bool is_plain) {
    const struct rf_script *history = &check->history;
    if (history->alone & ~history->returned) fail(self, check, RF_NOT_LOCK_FREE);
    if (history->alone || rf_injections.count || rf_world.plan->lockset || rf_has_failed_check()) pass();
    check->excused = excused_in(history);
    rf_go_offstage();
    if (rf_has_witness(self, check)) pass();
    if (is_plain && !history->kind->reference && !history->is_guessed && !check->serial.is_guessed)
        rf_refuse(
            "an object's results differ between two runs of the same calls, one at a time, so they cannot show what is "
            "right; they must not depend on addresses, time, chance or earlier objects");
    fail(self, check, RF_NOT_LINEARIZABLE);
}

void rf_check_in(struct rf_thread *self, const struct rf_object *object) {
    if (rf_current_check) rf_refuse("an object is checked while another check is under way; check one after the other");
    validate(object);
    validate_claims(object);
    if (object->reference) validate(object->reference);
    rf_start();
    rf_approximate("the scenarios of an object");
    struct rf_check *check = rf_current_check = rf_process_alloc(sizeof *check);
    struct rf_script *history = &check->history;
    check->where = rf_where(&self->calls, rf_call_site(self));
    history->kind = object;
    check->serial.kind = object->reference ? object->reference : object;

    const struct rf_alphabet *alphabet = alphabet_of(object);
    struct rf_scenario scenario;
    ask_for_scenario(self, alphabet, &scenario);
    history->is_judged = scenario.count;
    if (!history->is_judged) list_each_once(alphabet, &scenario);
    bound_orders(&scenario);
    write_script(history, &scenario);

    uint32_t answers = rf_answers_given();
    rf_create_object(self, history);
    rf_play(self, history);
    bool is_plain = !history->has_overlap && answers == rf_answers_given() && !rf_time.skipped;
    bool is_whole = !rf_pending_calls(history) && !history->alone, seeks_leaks = rf_settings()->leaks && is_whole;
    if (!history->is_judged || seeks_leaks) rf_close_lanes(self);
    rf_destroy_object(self, history);
    if (!history->is_judged) {
        rf_current_check = NULL;
        return;
    }
    if (seeks_leaks) {
        rf_keep_callers(self);
        rf_check_heap_at_exit(self, 0);
    }
    judge(self, check, is_plain);
}

void rf_add_result_text(struct rf_text_buffer *text, long result) {
    if (result == RF_NOTHING) rf_text_buffer_add(text, "nothing");
    if (result == RF_NOTHING || result == RF_VOID_) return;
    if (result < 0) rf_text_buffer_add(text, "-");
    rf_text_buffer_add_number(text, (uint64_t)labs(result));
}

void rf_add_call_text(struct rf_text_buffer *text, const struct rf_script *script,
                      const struct rf_scripted_call *call) {
    const struct rf_operation *operation = &script->kind->operations[call->operation];
    rf_text_buffer_add(text, operation->name);
    rf_text_buffer_add(text, "(");
    if (operation->keys != 1) rf_add_result_text(text, call->argument);
    rf_text_buffer_add(text, ")");
}
