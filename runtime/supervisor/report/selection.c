/* selection.c: which of a report's steps and notes matter.
 *
 * Invariant: at most RF_STEPS_SHOWN are chosen, the most telling first, and of a spin loop's rounds only one.
 */
#include "supervisor/report/report_view.h"

enum { LONGEST_ROUND = 8, REACH = 1000, LATEST = 20000 };

static bool changes_nothing(const struct rf_traced_step *step) {
    return step->kind == RF_OP_READ || step->kind == RF_OP_LOAD || step->kind == RF_OP_YIELD ||
           step->kind == RF_OP_SLEEP || step->flags & RF_STEP_FAILED ||
           (step->kind == RF_OP_RMW && step->read == step->written);
}

/* By line, since the optimizer makes copies of a loop's test. */
static bool are_at_one_place(const struct rf_frame *a, const struct rf_frame *b) {
    a = rf_user_frame(a), b = rf_user_frame(b);
    return a == b || (a && b && a->line && a->line == b->line && a->caller == b->caller && !strcmp(a->file, b->file));
}

static bool are_alike(const struct rf_traced_step *a, const struct rf_traced_step *b) {
    return are_at_one_place(a->stack, b->stack) && a->kind == b->kind && a->flags == b->flags && a->read == b->read &&
           !strcmp(a->object, b->object);
}

/* A step repeats another if its thread has changed nothing since, and sees the same again. */
static void count_repeats(struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    struct round {
        uint32_t steps[LONGEST_ROUND], count;
    } *rounds = rf_pool_take(view->pool, report->thread_count * sizeof *rounds);
    view->times = rf_pool_take(view->pool, report->step_count * sizeof *view->times);
    for (uint32_t i = 0; i < report->step_count; i++) {
        const struct rf_traced_step *step = &report->steps[i];
        uint32_t first = i;
        if (step->thread < report->thread_count) {
            struct round *round = &rounds[step->thread];
            if (!changes_nothing(step)) round->count = 0;
            for (uint32_t j = 0; j < RF_MIN(round->count, (uint32_t)LONGEST_ROUND); j++)
                if (are_alike(step, &report->steps[round->steps[j]])) first = round->steps[j];
            if (first == i && changes_nothing(step)) round->steps[round->count++ % LONGEST_ROUND] = i;
        }
        view->times[first]++;
    }
}

static bool says_little(const struct rf_report_view *view, uint32_t index) {
    const struct rf_traced_step *step = &view->report->steps[index];
    if (step->flags & RF_STEP_FAULTY) return false;
    return !view->times[index] || step->kind == RF_OP_END || step->kind == RF_OP_YIELD || step->kind == RF_OP_FREE;
}

static bool gives_way(const struct rf_traced_step *step) {
    return step->kind == RF_OP_END || step->kind == RF_OP_CREATE || step->kind == RF_OP_JOIN;
}

/* False if the step is not worth showing. */
static bool keep(struct rf_report_view *view, uint32_t index) {
    if (index >= view->report->step_count || says_little(view, index)) return false;
    if (view->matters[index] || view->steps_shown >= RF_STEPS_SHOWN) return true;
    view->matters[index] = true;
    view->steps_shown++;
    return true;
}

static bool keep_with_causes(struct rf_report_view *view, uint32_t index) {
    const struct rf_traced_step *step = &view->report->steps[index];
    if (!keep(view, index)) return false;
    keep(view, step->source);
    if (step->flags & RF_STEP_STALE) keep(view, step->missed);
    return true;
}

/* Each of these keeps the last `count` steps of its sort. */
static void keep_flagged(struct rf_report_view *view, unsigned flags, unsigned count) {
    for (uint32_t i = view->report->step_count; count && i--;)
        if (view->report->steps[i].flags & flags) count -= keep_with_causes(view, i);
}

/* What a thread did after its part in the finding is beside the point. */
static void keep_of_thread(struct rf_report_view *view, uint32_t thread, unsigned count) {
    const struct rf_traced_step *steps = view->report->steps;
    uint32_t end = view->report->step_count;
    for (uint32_t i = 0; i < view->report->step_count; i++)
        if (steps[i].thread == thread && steps[i].flags & RF_STEP_FAULTY) end = i + 1;
    for (uint32_t i = end; count && i--;)
        if (steps[i].thread == thread) count -= keep_with_causes(view, i);
}

static void keep_of_parties(struct rf_report_view *view, unsigned count) {
    const struct rf_report *report = view->report;
    for (uint32_t i = 0; count && i < report->party_count; i++)
        if (!rf_repeats_earlier_party(report, i)) keep_of_thread(view, report->parties[i].thread, 2), count--;
    if (!report->party_count) keep_of_thread(view, report->steps[report->step_count - 1].thread, 2);
}

static bool is_part_of(const char *part, const char *name) {
    return part && rf_begins_with(part, name) && strchr("+-.[", part[strlen(name)]);
}

/* It only led up to the window in which the finding came. */
static bool is_long_ago(const struct rf_report *report, uint32_t index) {
    const struct rf_traced_step *last = &report->steps[report->step_count - 1];
    while (last > report->steps && last->flags == RF_STEP_FAULTY) last--; /* that is no operation */
    return report->steps[index].flags & ~last->flags & RF_STEP_COASTED;
}

static void keep_on_object(struct rf_report_view *view, const char *object, unsigned count) {
    for (uint32_t i = view->report->step_count; *object && count && i--;)
        if (is_part_of(view->report->steps[i].object, object) && !is_long_ago(view->report, i)) count -= keep(view, i);
}

static void keep_neighbour(struct rf_report_view *view, uint32_t index, int direction) {
    const struct rf_report *report = view->report;
    if (index >= report->step_count) return;
    for (uint32_t i = index + (uint32_t)direction; i < report->step_count; i += (uint32_t)direction)
        if (report->steps[i].thread == report->steps[index].thread && keep(view, i)) return;
}

/* The order that is missing lies between the missed store and what followed it, or before the stale read. */
static void keep_around_stale(struct rf_report_view *view, unsigned count) {
    for (uint32_t i = view->report->step_count; count && i--;) {
        const struct rf_traced_step *step = &view->report->steps[i];
        if (!view->matters[i] || !(step->flags & RF_STEP_STALE)) continue;
        keep_neighbour(view, i, -1);
        keep_neighbour(view, step->missed, 1);
        count--;
    }
}

static bool overwrites(const struct rf_traced_step *step) {
    return step->flags & RF_STEP_WRITES && step->kind != RF_OP_RMW && step->kind < RF_OP_FENCE;
}

/* Keeps a write whose thread last read the object before another thread wrote it, with that read and that write. */
static bool keep_if_overtaken(struct rf_report_view *view, uint32_t index) {
    const struct rf_traced_step *steps = view->report->steps, *write = &steps[index];
    uint32_t intruder = RF_NONE;
    for (uint32_t i = index, first = index - RF_MIN(index, (uint32_t)REACH); i-- > first;) {
        if (strcmp(steps[i].object, write->object) != 0) continue;
        if (steps[i].thread != write->thread) {
            if (intruder == RF_NONE && steps[i].flags & RF_STEP_WRITES) intruder = i;
            continue;
        }
        if (intruder == RF_NONE || overwrites(&steps[i])) return false;
        keep(view, i);
        keep(view, intruder);
        return keep(view, index);
    }
    return false;
}

/* That is how a lost update looks, and a compare-and-swap that ABA has fooled. */
static void keep_overtaken(struct rf_report_view *view, unsigned count) {
    uint32_t total = view->report->step_count;
    for (uint32_t i = total, first = total - RF_MIN(total, (uint32_t)LATEST); count && i-- > first;)
        if (overwrites(&view->report->steps[i])) count -= keep_if_overtaken(view, i);
}

/* What survived shrinking is there for a reason: shows where a thread was stopped, and what overtook it. */
static void keep_preemptions(struct rf_report_view *view, unsigned count) {
    const struct rf_traced_step *steps = view->report->steps;
    for (uint32_t i = view->report->step_count; count && i-- > 1;) {
        if (steps[i].thread == steps[i - 1].thread || gives_way(&steps[i - 1]) || is_long_ago(view->report, i - 1))
            continue;
        bool stopped = keep(view, i - 1), overtook = keep(view, i);
        count -= stopped || overtook;
    }
}

static void keep_related(struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    const char *objects[RF_STEPS_SHOWN];
    size_t count = 0;
    for (uint32_t i = report->step_count; i--;)
        if (view->matters[i] && !gives_way(&report->steps[i])) objects[count++] = report->steps[i].object;
    for (size_t i = 0; i < count; i++) keep_on_object(view, objects[i], 4);
}

/* Guessing is pointless where everything fits. */
static void keep_all_if_few(struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    uint32_t count = view->steps_shown;
    for (uint32_t i = 0; i < report->step_count; i++)
        count += !view->matters[i] && !says_little(view, i) && !gives_way(&report->steps[i]);
    for (uint32_t i = 0; count <= RF_STEPS_SHOWN && i < report->step_count; i++)
        if (!gives_way(&report->steps[i])) keep(view, i);
}

static bool mentions(const struct rf_traced_step *step, const char *name) {
    return is_part_of(step->object, name) || is_part_of(step->read_target, name) ||
           is_part_of(step->written_target, name);
}

static void keep_notes(struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    view->note_matters = rf_pool_take(view->pool, report->note_count);
    for (uint32_t i = 0; i < report->step_count; i++)
        for (uint32_t note = 0; view->matters[i] && note < report->note_count; note++)
            view->note_matters[note] |= mentions(&report->steps[i], report->notes[note].name);
}

/* Those that the opening sentences speak of. */
static void keep_explained(struct rf_report_view *view) {
    const struct rf_cause *cause = &view->explanation.cause;
    for (uint32_t i = 0; i < view->link_count; i++) keep(view, view->link_steps[i]);
    for (uint32_t i = 0; i < RF_MIN(2 * cause->count, (uint32_t)RF_STEPS_SHOWN); i++)
        keep(view, rf_step_of_operation(view->report, cause->orderings[i / 2].operations[i % 2]));
}

static bool is_hang(enum rf_finding_kind kind) {
    return kind == RF_DEADLOCK || kind == RF_LIVELOCK || kind == RF_TIMEOUT;
}

/* In order of importance, until the view is full. */
void rf_report_select(struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    view->matters = rf_pool_take(view->pool, report->step_count);
    view->steps_shown = view->stale_steps = view->stale_reads = 0;
    rf_find_missing_link(view);
    for (uint32_t i = 0; i < report->step_count; i++) {
        if (!(report->steps[i].flags & RF_STEP_STALE)) continue;
        view->x86_only = (view->x86_only || !view->stale_steps) && report->steps[i].flags & RF_STEP_X86;
        view->stale_steps++;
        view->rc11_only |= report->steps[i].flags & RF_STEP_RC11_ONLY;
        view->stale_reads += report->steps[i].kind != RF_OP_STORE;
    }
    if (!report->step_count) return;

    count_repeats(view);
    keep_flagged(view, RF_STEP_FAULTY, 2);
    keep_explained(view);
    keep_flagged(view, RF_STEP_STALE | RF_STEP_SPURIOUS | RF_STEP_EARLY | RF_STEP_CHANCE, 3);
    if (is_hang(report->verdict.kind)) keep_flagged(view, RF_STEP_UNHEARD, 1);
    keep_of_parties(view, 4);
    keep_around_stale(view, 3);
    keep_on_object(view, report->object, 6);
    keep_overtaken(view, 2);
    keep_preemptions(view, 4);
    keep_related(view);
    keep_all_if_few(view);
    keep_notes(view);
}
