/* cause.c: the fewest orderings that bring a failure about.
 *
 * It starts from all that held in the failing execution, drops what the failure does not need, and widens the rest as
 * far as they stay enough. If that takes too many to read, it starts from shortly before the point of no return.
 *
 * Invariant: the figures that a report gives come from executions other than those that chose the orderings.
 */
#include "supervisor/explain/cause.h"

enum { MOST_PREMISES = 4, LONGEST_WHOLE = 1500, LONGEST = 1 << 18, NEIGHBOURS = 6, MOST_WIDENINGS = 24 };
enum { QUICK_RUNS = 24, SLOW_RUNS = 10, KEEPING_SHARE = 5 };

static struct rf_probe_reply steer(struct rf_inquiry *inquiry, const struct rf_premise *premises, uint32_t count,
                                   uint32_t runs, bool ends_at_pass) {
    struct rf_pool pool = {0};
    struct rf_condition *conditions = rf_pool_take(&pool, count * sizeof *conditions);
    for (uint32_t i = 0; i < count; i++) conditions[i] = rf_condition_of(inquiry, premises[i]);
    struct rf_probe_request request = {inquiry->schedule, .followed = inquiry->after, .runs = runs,
                                       .condition_count = count, .ends_at_pass = ends_at_pass};
    struct rf_probe_reply reply = {0};
    inquiry->is_over = inquiry->is_over || !rf_lab_probe(inquiry->lab, request, conditions, &reply, NULL);
    rf_pool_empty(&pool);
    return reply;
}

static bool is_enough(struct rf_inquiry *inquiry, const struct rf_premise *premises, uint32_t count) {
    return steer(inquiry, premises, count, inquiry->runs, true).failed == inquiry->runs;
}

static bool drop(struct rf_inquiry *inquiry, uint32_t from, uint32_t size) {
    struct rf_pool pool = {0};
    uint32_t count = inquiry->count - size;
    struct rf_premise *rest = rf_pool_copy(&pool, inquiry->premises, inquiry->count * sizeof *rest);
    memmove(rest + from, rest + from + size, (count - from) * sizeof *rest);
    bool can = is_enough(inquiry, rest, count);
    if (can) memcpy(inquiry->premises, rest, (inquiry->count = count) * sizeof *rest);
    rf_pool_empty(&pool);
    return can;
}

/* Gives up once it is plain that too many are needed. */
static bool drop_needless(struct rf_inquiry *inquiry) {
    for (uint32_t size = RF_MAX(inquiry->count / 2, 1U);; size = (size + 1) / 2) {
        uint32_t needed = 0;
        for (uint32_t at = 0; at < inquiry->count && !inquiry->is_over;) {
            if (drop(inquiry, at, RF_MIN(size, inquiry->count - at))) continue;
            at += size;
            if (++needed > 3 * MOST_PREMISES) return false;
        }
        if (size == 1 || inquiry->is_over) return !inquiry->is_over;
    }
}

/* The moment itself, and the nearest of its thread in that direction. */
static uint32_t neighbours_of(const struct rf_inquiry *inquiry, uint32_t index, int direction,
                              uint32_t found[NEIGHBOURS]) {
    uint32_t count = 0;
    for (uint32_t i = index; i < inquiry->moment_count && count < NEIGHBOURS; i += (uint32_t)direction) {
        const struct rf_moment *moment = &inquiry->moments[i];
        if (moment->event.thread == inquiry->moments[index].event.thread && !rf_is_answer(moment) &&
            (moment->event.step ? moment->event.step > inquiry->after : direction > 0))
            found[count++] = i;
    }
    return count;
}

/* An earlier first step, or a later second, asks less. Steps that conflict are what a reader can act on. */
static bool widen(struct rf_inquiry *inquiry, struct rf_premise *premise, uint32_t *tries) {
    const struct rf_moment *moments = inquiry->moments;
    struct rf_premise old = *premise;
    uint32_t firsts[NEIGHBOURS], thens[NEIGHBOURS];
    uint32_t first_count = neighbours_of(inquiry, old.first, -1, firsts),
             then_count = neighbours_of(inquiry, old.then, 1, thens);
    bool did_conflict = rf_moments_conflict(&moments[old.first], &moments[old.then]);
    for (int pass = 0; pass <= !did_conflict; pass++) {
        for (uint32_t distance = 1; distance < (pass ? 2 : first_count + then_count); distance++) {
            for (uint32_t back = 0; back <= distance && back < first_count && *tries; back++) {
                if (distance - back >= then_count) continue;
                *premise = (struct rf_premise){firsts[back], thens[distance - back]};
                if (rf_moments_conflict(&moments[premise->first], &moments[premise->then]) == pass) continue;
                --*tries;
                if (is_enough(inquiry, inquiry->premises, inquiry->count)) return true;
            }
        }
    }
    *premise = old;
    return false;
}

static bool minimize(struct rf_inquiry *inquiry) {
    uint32_t switches = rf_list_premises(inquiry);
    if (!inquiry->count || drop(inquiry, 0, inquiry->count)) return !inquiry->is_over;
    if (!drop(inquiry, 0, switches) && !is_enough(inquiry, inquiry->premises, inquiry->count)) return false;
    if (!drop_needless(inquiry) || inquiry->count > 2 * MOST_PREMISES) return false;
    bool widened = false;
    for (uint32_t i = 0; i < inquiry->count; i++)
        for (uint32_t tries = MOST_WIDENINGS;
             inquiry->premises[i].then != RF_NONE && widen(inquiry, &inquiry->premises[i], &tries);)
            widened = true;
    return (!widened || drop_needless(inquiry)) && inquiry->count <= MOST_PREMISES;
}

static void measure_breaking(struct rf_inquiry *inquiry) {
    struct rf_premise others[MOST_PREMISES];
    inquiry->breaking = (struct rf_probe_reply){0};
    for (uint32_t i = 0; i < inquiry->count; i++) {
        struct rf_premise broken = inquiry->premises[i];
        memcpy(others, inquiry->premises, inquiry->count * sizeof *others);
        others[i] =
            broken.then == RF_NONE ? others[inquiry->count - 1] : (struct rf_premise){broken.then, broken.first};
        struct rf_probe_reply reply =
            steer(inquiry, others, inquiry->count - (broken.then == RF_NONE), inquiry->runs, false);
        inquiry->breaking.kept += reply.kept;
        inquiry->breaking.kept_and_failed += reply.kept_and_failed;
    }
}

/* A test of few runs may pass by luck, so one that does not hold up is done again with more. */
static bool establish(struct rf_inquiry *inquiry, uint32_t runs) {
    for (inquiry->runs = runs; minimize(inquiry); inquiry->runs *= 4) {
        inquiry->keeping = steer(inquiry, inquiry->premises, inquiry->count, KEEPING_SHARE * runs, false);
        if (inquiry->keeping.failed < inquiry->keeping.runs && inquiry->runs == runs) continue;
        inquiry->runs = runs;
        measure_breaking(inquiry);
        return !inquiry->is_over && inquiry->keeping.kept &&
               10 * inquiry->keeping.kept_and_failed >= 9 * inquiry->keeping.kept;
    }
    return false;
}

/* The fewest steps after which it fails whatever comes next. */
static uint64_t point_of_no_return(struct rf_inquiry *inquiry, uint64_t steps) {
    uint64_t low = 0, high = steps;
    while (low < high && !inquiry->is_over) {
        inquiry->after = low + (high - low) / 2;
        if (is_enough(inquiry, NULL, 0))
            high = inquiry->after;
        else
            low = inquiry->after + 1;
    }
    return high;
}

void rf_find_cause(struct rf_lab *lab, struct rf_report_view *view, const struct rf_schedule *schedule) {
    static const uint64_t leads[] = {24, 4, 1};
    struct rf_inquiry inquiry = {lab, view, .schedule = *schedule};
    uint64_t steps = rf_steps_of_schedule(schedule), deadline = lab->deadline, now = rf_console_clock();
    uint32_t runs = lab->isolation == RF_ISOLATION_REWIND && steps <= LONGEST_WHOLE ? QUICK_RUNS : SLOW_RUNS;
    if (schedule->stretch_count || steps > LONGEST || now >= deadline) return;
    if (lab->campaign->task.options.settings.races != RF_RACES_WITNESSED) inquiry.schedule.verdict.witnessed = false;

    lab->deadline = now + (deadline - now) / 3 * 2;
    bool is_known = steps <= LONGEST_WHOLE && rf_gather_moments(&inquiry, 0) && establish(&inquiry, runs);
    lab->deadline = deadline;
    inquiry.is_over = false;
    inquiry.runs = runs;
    uint64_t point = is_known ? 0 : point_of_no_return(&inquiry, steps);
    for (size_t i = 0; i < RF_COUNT(leads) && !is_known && !inquiry.is_over; i++) {
        inquiry.after = point - RF_MIN(point, leads[i]);
        if (inquiry.after || (steps > LONGEST_WHOLE && !i))
            is_known = rf_gather_moments(&inquiry, inquiry.after) && establish(&inquiry, runs);
    }
    if (is_known) view->explanation.cause = rf_word_cause(&inquiry);
}
