/* history_words.c: the calls to an object in words: what each did, and why that is wrong. See sched/objects/check.h. */
#include "diagnose/trace.h"
#include "rf/rf.h"
#include "sched/objects/check.h"

enum { LONGEST_TEXT = 96 };

static const char *call_text(const struct rf_script *script, const struct rf_scripted_call *call) {
    char room[LONGEST_TEXT];
    struct rf_text_buffer text = rf_text_buffer(room, sizeof room);
    rf_add_call_text(&text, script, call);
    return rf_text("%s", room);
}

/* Empty for a function that has none. */
static const char *result_text(const char *before, long result) {
    char room[LONGEST_TEXT];
    struct rf_text_buffer text = rf_text_buffer(room, sizeof room);
    rf_add_result_text(&text, result);
    return rf_text("%s%s", *room ? before : "", room);
}

static bool has_returned(const struct rf_script *script, const struct rf_scripted_call *call) {
    return script->returned & rf_call_bit((uint32_t)(call - script->calls));
}

const char *rf_text_of_object_step(const struct rf_thread *self) {
    if (self->step.detail.target == RF_NONE) return rf_text("%s", "");
    const struct rf_check *check = rf_current_check;
    const struct rf_script *script = check->serial.count ? &check->serial : &check->history;
    const struct rf_scripted_call *call = &script->calls[self->step.detail.target];
    if (self->actor.op.kind != RF_OP_RETURN) return call_text(script, call);
    return rf_text("from %s%s", call_text(script, call), result_text(" with ", call->result));
}

static const struct rf_scripted_call *blamed_call(const struct rf_check *check) {
    if (check->history.alone) return &check->history.calls[__builtin_ctzll(check->history.alone)];
    return &check->history.calls[check->nearest->order[check->nearest->count - 1]];
}

static const char *how_it_is_stuck(const struct rf_thread *thread) {
    return thread->actor.spins && thread->actor.op.kind != RF_OP_WAKE && thread->actor.op.kind != RF_OP_LOCK
               ? "spins"
               : rf_what_it_awaits(thread);
}

static void word_lack_of_progress(const struct rf_script *history, const struct rf_scripted_call *blamed) {
    const char *others = "";
    RF_EACH_CALL (index, rf_pending_calls(history) & ~history->alone) {
        const struct rf_scripted_call *call = &history->calls[index];
        rf_add_party(call->thread->actor.id, call->where, rf_text("was stopped in %s", call_text(history, call)));
        others = rf_text("%s%sT%u is stopped in %s at %s", others, *others ? " and " : "", call->thread->actor.id,
                         call_text(history, call), rf_line_of(call->where));
    }
    rf_set_message(
        rf_text("T%u's %s cannot finish while %s", blamed->thread->actor.id, call_text(history, blamed), others), "");
}

void rf_word_history(void) {
    const struct rf_check *check = rf_current_check;
    const struct rf_script *history = &check->history;
    const struct rf_scripted_call *call = blamed_call(check);
    const char *text = call_text(history, call), *result = result_text(" ", call->result);
    const char *judge = history->kind->reference ? "the reference" : "one call at a time";
    uint32_t id = call->thread->actor.id, where = rf_where_site(call->where) ? call->where : check->where;
    if (has_returned(history, call)) {
        rf_add_party(id, where, rf_text("returned%s from %s", result, text));
        rf_trace_faulty_operation(call->returned);
        rf_set_message(
            rf_text("T%u's %s returned%s, and no run of %s gives that with the other results", id, text, result, judge),
            "");
    } else {
        rf_add_party(id, where, rf_text("%s, in %s", how_it_is_stuck(call->thread), text));
        if (history->alone) return word_lack_of_progress(history, call);
        rf_set_message(rf_text("T%u's %s never returns, and in no run of %s does it block there", id, text, judge), "");
    }
    RF_EACH_CALL (index, rf_pending_calls(history)) {
        const struct rf_scripted_call *other = &history->calls[index];
        if (other != call)
            rf_add_party(other->thread->actor.id, other->where,
                         rf_text("%s, in %s", how_it_is_stuck(other->thread), call_text(history, other)));
    }
}

static const char *near_run_text(const struct rf_script *history, const struct rf_near_run *run) {
    const char *text = "";
    for (uint32_t i = 0; i + 1 < run->count; i++) {
        const struct rf_scripted_call *call = &history->calls[run->order[i]];
        text = rf_text("%s%s%s, ", text, call_text(history, call), result_text(" = ", call->result));
    }
    const struct rf_scripted_call *last = &history->calls[run->order[run->count - 1]];
    const char *instead = has_returned(history, last) && !run->last.blocks ? result_text(", not ", last->result) : "";
    return rf_text("%s%sT%u's %s %s%s%s", text, *text ? "then " : "", last->thread->actor.id, call_text(history, last),
                   run->last.blocks ? "blocks" : "returns", run->last.blocks ? "" : result_text(" ", run->last.result),
                   instead);
}

static const char *outcome_text(const struct rf_check *check, uint32_t index, bool is_at_rest) {
    const struct rf_script *history = &check->history;
    if (history->returned & rf_call_bit(index))
        return rf_text("%s%s", result_text("= ", history->calls[index].result),
                       check->excused & rf_call_bit(index) ? ", spurious" : "");
    if (history->alone && history->alone != rf_call_bit(index)) return rf_text("is stopped");
    return rf_text(is_at_rest ? "never returns" : "has not returned");
}

/* The fault came in a serial run, which the steps do not show. */
static void add_serial_run(struct rf_report *report, const struct rf_script *serial) {
    const char *text = "";
    RF_EACH_CALL (index, serial->begun)
        text = rf_text("%s%s %s", text, *text ? "," : "", call_text(serial, &serial->calls[index]));
    report->message = rf_text("%s, in a later run of one call at a time on a new object%s%s", report->message,
                              *text ? ":" : "", text);
}

void rf_word_calls(struct rf_report *report, struct rf_arena *arena) {
    const struct rf_check *check = rf_current_check;
    if (!check || !(report->calls = rf_arena_take(arena, RF_MOST_CALLS * sizeof *report->calls))) return;
    const struct rf_script *history = &check->history;
    enum rf_finding_kind kind = report->verdict.kind;
    bool is_judged = kind == RF_NOT_LINEARIZABLE || kind == RF_NOT_LOCK_FREE;
    RF_EACH_CALL (index, history->begun) {
        const struct rf_scripted_call *call = &history->calls[index];
        uint32_t at = report->call_count++;
        for (; at && report->calls[at - 1].began > call->began; at--) report->calls[at] = report->calls[at - 1];
        report->calls[at] = (struct rf_traced_call){call->thread->actor.id,
                                                    call->began,
                                                    call->returned,
                                                    call->phase,
                                                    is_judged && call == blamed_call(check),
                                                    call_text(history, call),
                                                    outcome_text(check, (uint32_t)index, is_judged)};
    }
    for (uint32_t i = 0; kind == RF_NOT_LINEARIZABLE && i < check->near_count; i++)
        report->nearest[i] = near_run_text(history, &check->nearest[i]);
    if (check->serial.calls && !is_judged && kind != RF_NO_FINDING) add_serial_run(report, &check->serial);
}
