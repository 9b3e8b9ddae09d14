/* failures.c: the moment of a failure that the program outlived (sched/checks/checks.h), and its words.
 *
 * A framework names a file and a line. The moment is the call from there that is still under way, or, if the framework
 * prints late, the last that was made.
 */
#include "diagnose/trace.h"

#include "base/arena.h"
#include "sched/checks/checks.h"

#include <string.h>

/* A macro's line is its last, and its code's is its first. */
enum { LONGEST_MACRO = 40 };

static RF_WORLD struct {
    struct call {
        uint32_t thread, where, step, order;
    } *latest; /* from each site */
    uint32_t count, capacity, made;
    struct rf_table places; /* by site: 1 + the index */
} calls;

void rf_note_call(const struct rf_thread *self, uint32_t site) {
    uint32_t place = (uint32_t)rf_table_get(&calls.places, site);
    if (!place) {
        RF_RESERVE(calls.latest, calls.count, calls.capacity);
        rf_table_put(&calls.places, site, place = ++calls.count);
    }
    calls.latest[place - 1] =
        (struct call){self->actor.id, rf_where(&self->calls, site), rf_trace_length(), ++calls.made};
}

static uint32_t distance(const char *file, uint32_t line, const struct rf_failure *failure) {
    return line && !strcmp(basename(file), failure->file) ? failure->line - line : UINT32_MAX;
}

static void find_last_call(struct rf_failure *failure) {
    uint32_t least = LONGEST_MACRO, order = 0;
    for (const struct call *call = calls.latest; call < calls.latest + calls.count; call++) {
        uint32_t site = rf_where_site(call->where);
        uint32_t own = distance(rf_site_place(site).file, rf_site_place(site).line, failure);
        if (own > least || (own == least && call->order < order)) continue;
        least = own, order = call->order;
        failure->thread = call->thread, failure->where = call->where, failure->step = call->step;
    }
}

void rf_note_failure(struct rf_failure *failure, const struct rf_fault *caught, bool is_sought) {
    const struct rf_thread *self = rf_running();
    failure->thread = self->actor.id;
    failure->where = failure->is_late ? 0 : rf_where_now(self);
    failure->step = rf_trace_length();
    if (failure->is_late) find_last_call(failure);
    if (caught) rf_word_fault(caught);
    if (caught) rf_set_words_aside(failure->verdict.signature);
    if (is_sought) rf_trace_enough();
}

void rf_word_failure(const struct rf_failure *failure) {
    rf_trace_cut(failure->step);
    if (!failure->line) return rf_set_message(rf_take_words_back(failure->verdict.signature), "");
    struct rf_frame frame = {.function = rf_text("%s", ""), .file = rf_text("%s", failure->file)};
    frame.object = frame.function;
    uint32_t least = LONGEST_MACRO;
    for (const struct rf_frame *own = rf_stack_of(failure->where); own; own = own->caller) {
        if (distance(own->file, own->line, failure) >= least) continue;
        least = distance(own->file, own->line, failure);
        frame = *own;
    }
    frame.line = failure->line;
    rf_add_party_at(failure->thread, frame, "failed the check");
    rf_set_message(rf_text("T%u failed the check at %s:%u%s%s", failure->thread, failure->file, failure->line,
                           failure->length ? ": " : "", failure->text),
                   "");
}
