/* part.c: see part.h. */
#include "search/proof/part.h"

#include "base/text_buffer.h"
#include "sched/execution.h"

#include <string.h>

static void say(char into[RF_PROOF_REASON], const char *text) {
    if (*into) return;
    struct rf_text_buffer buffer = rf_text_buffer(into, RF_PROOF_REASON);
    rf_text_buffer_add(&buffer, text);
}

/* Both halves of a report may hold every frame. */
void rf_part_init(struct rf_proof_part *part, const struct rf_search_link *link, size_t bytes) {
    part->link = link;
    part->state = RF_PROOF_GOING;
    rf_agenda_init(&part->agenda, RF_MIN(bytes, (size_t)(link->proof_room.end - link->proof_room.top) / 2));
}

static bool has_point(const struct rf_proof_part *part, uint64_t point) {
    for (uint32_t i = 0; i < part->point_count; i++)
        if (part->points[i] == point) return true;
    return false;
}

/* Each way in which freed blocks may come back has graphs of its own. */
static void push_roots(struct rf_proof_part *part) {
    uint32_t ways = !has_point(part, RF_HEAP_REUSE_POINT) ? 1 : !has_point(part, RF_THREAD_CACHE_POINT) ? 2 : 3;
    while (ways--) rf_agenda_push_root(&part->agenda, ways);
}

static void begin_round(struct rf_proof_part *part, const struct rf_proof_desk *desk, uint32_t round) {
    part->round = round;
    part->points[0] = RF_EXACT_POINT;
    memcpy(part->points + 1, desk->points.ids, desk->points.count * sizeof *part->points);
    part->point_count = desk->points.count + 1;
    rf_agenda_clear(&part->agenda);
}

static void conclude(const struct rf_proof_desk *desk, struct rf_coverage *coverage) {
    _Static_assert(sizeof coverage->bound == sizeof desk->bound, "they are copied whole");
    memcpy(coverage->bound, desk->bound, sizeof coverage->bound);
    coverage->complete = !*coverage->bound;
    coverage->exhausted = true;
}

/* A supervisor that runs one worker for one search need keep no ledger. That worker then has the whole proof. */
static void answer_alone(struct rf_proof_part *part, struct rf_proof_desk *desk) {
    const struct rf_proof_report *report = &desk->report;
    if (*report->obstacle || desk->points.count + report->learned.count > RF_MOST_PROOF_POINTS) {
        part->state = RF_PROOF_OFF;
    } else if (!part->round || report->learned.count) {
        for (uint32_t i = 0; i < report->learned.count; i++)
            desk->points.ids[desk->points.count++] = report->learned.ids[i];
        *desk->bound = 0;
        begin_round(part, desk, part->round + 1);
        rf_estimate_afresh(&part->estimate);
        push_roots(part);
    } else {
        say(desk->bound, report->bound);
        if (!part->agenda.top) part->state = RF_PROOF_DONE;
    }
}

static void take_answer(struct rf_proof_part *part, const struct rf_proof_desk *desk, bool has_shared) {
    part->state = desk->state;
    if (desk->round != part->round) begin_round(part, desk, desk->round);
    if (has_shared || !part->agenda.top) rf_estimate_afresh(&part->estimate);
    if (desk->grants_root) push_roots(part);
    if (!rf_agenda_add_part(&part->agenda, part->link->proof_room.top, desk->granted_size))
        rf_part_give_up(part, "more choices than --search-memory holds");
}

void rf_part_report(struct rf_proof_part *part, bool waits) {
    struct rf_proof_desk *desk = part->link->proof;
    char *room = part->link->proof_room.top;
    if (desk->call == RF_PROOF_SHARE) part->report.spare_size = rf_agenda_halve(&part->agenda, room);
    part->report.kept_size = rf_agenda_copy(&part->agenda, room + part->report.spare_size);
    part->report.waits = waits;
    bool has_shared = part->report.spare_size;
    if (has_shared) desk->remaining /= 2;
    desk->report = part->report;
    part->report = (struct rf_proof_report){.fits = part->report.fits};
    part->link->report_proof();
    if (desk->round)
        take_answer(part, desk, has_shared);
    else
        answer_alone(part, desk);
    part->is_known_empty = !part->agenda.top;
    if (part->state == RF_PROOF_DONE) conclude(desk, part->link->coverage);
}

static bool must_report(const struct rf_proof_part *part, bool waits) {
    enum rf_proof_call call = part->link->proof->call;
    if (*part->report.obstacle || part->report.learned.count || call == RF_PROOF_REPORT) return true;
    if (!part->agenda.top) return !part->is_known_empty || (waits && !part->link->is_stopping());
    return call == RF_PROOF_SHARE && part->agenda.branch_count > 1;
}

void rf_part_attend(struct rf_proof_part *part, bool waits) {
    while (part->state == RF_PROOF_GOING && must_report(part, waits)) rf_part_report(part, waits);
}

void rf_part_give_up(struct rf_proof_part *part, const char *obstacle) { say(part->report.obstacle, obstacle); }

void rf_part_learn(struct rf_proof_part *part, uint64_t point) {
    struct rf_proof_points *learned = &part->report.learned;
    if (learned->count < RF_MOST_PROOF_POINTS) learned->ids[learned->count++] = point;
}

void rf_part_count(struct rf_proof_part *part, const struct rf_outcome *outcome, bool is_blocked) {
    struct rf_proof_report *report = &part->report;
    ++*(is_blocked ? &report->blocked : &report->graphs);
    if (outcome->approximation) say(report->bound, outcome->approximation);
    uint64_t inputs = outcome->inputs | 1;
    report->inputs_vary |= report->inputs && report->inputs != inputs;
    report->inputs = inputs;
    atomic_store_explicit(&part->link->proof->unreported, report->graphs + report->blocked, memory_order_relaxed);
    uint64_t remaining = rf_remaining(&part->estimate, &part->agenda);
    if (remaining) atomic_store_explicit(&part->link->proof->remaining, remaining, memory_order_relaxed);
}
