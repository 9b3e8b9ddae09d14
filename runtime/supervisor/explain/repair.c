/* repair.c: the fewest edits to orders, or to orders and fences, that remove a failure.
 *
 * Invariant: a repair stops the finding's own schedule, and a search with it found nothing that more strength would
 * stop. "No matter of memory order" rests on an execution that fails and that seq_cst allows.
 */
#include "supervisor/explain/explain.h"
#include "supervisor/explain/synthesis.h"

#include <stdlib.h>

enum { NEAR_RUNS = 300, FIRST_RUNS = 500, PROOF_RUNS = 10000, LAST_RUNS = 3000, MOST_OTHERS = 4, TIME_SHARE = 12 };

/* The fault may be rare, so it is sought near its own schedule first. */
static enum rf_result search_near(struct rf_synthesis *synthesis, uint64_t until, struct rf_schedule *failure) {
    enum { AT_ONCE = 10 };
    struct rf_lab *lab = synthesis->lab;
    struct rf_probe_request request = {*lab->lead, .runs = AT_ONCE, .wanders = true, .ends_at_failure = true};
    struct rf_probe_reply reply;
    for (uint32_t runs = 0; !lab->lead->stretch_count && runs < NEAR_RUNS && rf_console_clock() < until;
         runs += AT_ONCE) {
        if (!rf_lab_probe(lab, request, NULL, &reply, failure)) return RF_NO_RESULT;
        if (reply.failed) return RF_FAILED;
        synthesis->passed += reply.runs - reply.unended;
    }
    return RF_PASSED;
}

static uint64_t soon(const struct rf_lab *lab) {
    uint64_t now = rf_console_clock(), left = lab->deadline - RF_MIN(now, lab->deadline);
    return now + RF_MIN(left / 4, lab->campaign->task.options.shrink / TIME_SHARE);
}

static enum rf_result check(struct rf_synthesis *synthesis, struct rf_schedule *failure) {
    struct rf_lab *lab = synthesis->lab;
    uint64_t last_runs = LAST_RUNS + 2 * lab->campaign->task.summary.executions, *passed = &synthesis->passed;
    enum rf_result result = search_near(synthesis, soon(lab), failure);
    if (result == RF_PASSED) result = rf_lab_search(lab, RF_STRATEGY_AUTO, FIRST_RUNS, soon(lab), failure, passed);
    if (result != RF_PASSED) return result;
    if (!lab->lead->stretch_count)
        result = rf_lab_search(lab, RF_STRATEGY_SYSTEMATIC, PROOF_RUNS, soon(lab), failure, passed);
    /* An enumeration may well starve a thread. */
    if (result == RF_PASSED || result == RF_NO_RESULT)
        result = rf_lab_search(lab, RF_STRATEGY_AUTO, last_runs, soon(lab), failure, passed);
    return result;
}

static int by_place(const void *first, const void *second) {
    const struct rf_source_change *a = first, *b = second;
    int files = strcmp(a->file, b->file);
    if (files) return files;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return a->column != b->column ? (int)a->column - (int)b->column : (int)a->kind - (int)b->kind;
}

/* Whether no execution with the finding's own fault is known to need the change. */
static bool is_for_another(const struct rf_synthesis *synthesis, uint32_t number, unsigned part) {
    struct rf_strengths without = synthesis->candidate;
    without.of[number] &= ~(RF_WHOLE_PART << part * RF_PART_BITS) | rf_floor_of(synthesis, number);
    for (uint32_t i = 0; i < synthesis->refutation_count; i++) {
        const struct rf_refutation *refutation = synthesis->refutations[i];
        if (refutation->schedule.verdict.signature == synthesis->lab->lead->verdict.signature &&
            rf_refutes(refutation, &without))
            return false;
    }
    return true;
}

static struct rf_repair describe(const struct rf_synthesis *synthesis, struct rf_pool *pool, bool is_proved) {
    struct rf_repair repair = {
        .is_proved = is_proved, .leaves_another = synthesis->lab->ignored_count != 0, .executions = synthesis->passed};
    for (uint32_t i = 0; i < synthesis->candidate.count; i++) {
        const struct rf_source_operation *at = &synthesis->lab->operations.all[i];
        for (unsigned part = 0; part < RF_PARTS; part++) {
            unsigned written = rf_part_of(at->written, part), needed = rf_part_of(synthesis->candidate.of[i], part);
            if (written == needed) continue;
            RF_POOL_APPEND(pool, repair.changes, repair.count,
                           (struct rf_source_change){rf_pool_text(pool, "%s", at->file), at->line, at->column, part,
                                                     at->kind, rf_order_of_part(written), rf_order_of_part(needed),
                                                     is_for_another(synthesis, i, part)});
        }
    }
    if (repair.count) qsort(repair.changes, repair.count, sizeof *repair.changes, by_place);
    return repair;
}

/* Unless it has found one, `witness` is left as a schedule with the fault that all such edits do not stop. */
static enum rf_result try_edits(struct rf_lab *lab, enum rf_aim aim, uint32_t most_edits, struct rf_schedule *witness,
                                struct rf_pool *pool, struct rf_repair *repair) {
    struct rf_synthesis *synthesis = rf_pool_take(&lab->pool, sizeof *synthesis);
    *synthesis = (struct rf_synthesis){lab, aim, most_edits, .check = check};
    enum rf_result result = rf_learn_from_failure(synthesis, *witness);
    while (result == RF_PASSED) {
        result = rf_synthesize(synthesis);
        if (result == RF_PASSED || result == RF_PROVED) {
            *repair = describe(synthesis, pool, result == RF_PROVED);
            break;
        }
        const struct rf_verdict *verdict = &synthesis->failure.verdict;
        if (result != RF_FAILED || !synthesis->failure.thread_count || verdict->signature == witness->verdict.signature)
            break;
        result = lab->ignored_count < MOST_OTHERS ? RF_PASSED : RF_NO_RESULT;
        RF_POOL_APPEND(&lab->pool, lab->ignored, lab->ignored_count, verdict->signature);
    }
    if (result == RF_FAILED && synthesis->failure.thread_count) *witness = synthesis->failure;
    return result;
}

static enum rf_result follow_in_seq_cst(struct rf_lab *lab, struct rf_schedule schedule) {
    lab->strengths = NULL;
    lab->all_seq_cst = true;
    enum rf_result result = rf_lab_follow(lab, &schedule, false);
    lab->all_seq_cst = false;
    return result;
}

static bool has_answer(const struct rf_schedule *schedule, enum rf_question_kind kind) {
    for (uint32_t i = 0; i < schedule->answer_count; i++)
        if (schedule->answers[i].kind == kind) return true;
    return false;
}

static enum rf_remedy find_remedy(struct rf_lab *lab, struct rf_report_view *view, struct rf_schedule witness) {
    struct rf_repair *repairs = view->explanation.repairs;
    /* A weak compare-and-swap that finds its value in a stale store fails without being asked. */
    bool may_be_spurious = has_answer(&witness, RF_ASK_WEAK_CAS) || has_answer(&witness, RF_ASK_READ);
    bool is_stale = has_answer(&witness, RF_ASK_READ) || has_answer(&witness, RF_ASK_PLACE);
    /* Orders only forbid stale reads, and add to happens-before. */
    if (!is_stale && !may_be_spurious && witness.verdict.kind != RF_DATA_RACE) return RF_REMEDY_NONE;
    enum rf_result in_seq_cst = follow_in_seq_cst(lab, witness), by_orders = in_seq_cst;
    if (in_seq_cst == RF_PASSED)
        by_orders = try_edits(lab, RF_AIM_STRENGTHEN, 0, &witness, view->pool, &repairs[RF_BY_ORDERS]);
    if (by_orders == RF_NO_RESULT) return RF_REMEDY_UNFINISHED;
    if (by_orders == RF_FAILED && in_seq_cst == RF_PASSED) in_seq_cst = follow_in_seq_cst(lab, witness);

    uint32_t edits = repairs[RF_BY_ORDERS].count;
    enum rf_result by_edits = RF_FAILED;
    if (edits > 1 || (!edits && (in_seq_cst == RF_PASSED || may_be_spurious)))
        by_edits =
            try_edits(lab, RF_AIM_EDIT, edits ? edits - 1 : 0, &witness, view->pool, &repairs[RF_BY_OTHER_EDITS]);
    if (edits || repairs[RF_BY_OTHER_EDITS].count) return RF_REMEDY_FOUND;
    if (by_edits == RF_NO_RESULT) return RF_REMEDY_UNFINISHED;
    if (in_seq_cst != RF_PASSED) return in_seq_cst == RF_FAILED ? RF_REMEDY_NONE : RF_REMEDY_UNFINISHED;
    if (lab->operations.has_overflowed) return RF_REMEDY_UNFINISHED;
    return lab->operations.lacks_lines ? RF_REMEDY_NEEDS_LINES : RF_REMEDY_ELSEWHERE;
}

void rf_find_repair(struct rf_lab *lab, struct rf_report_view *view, const struct rf_schedule *schedule) {
    lab->lead = schedule;
    view->explanation.remedy = find_remedy(lab, view, *schedule);
    lab->lead = NULL;
}
