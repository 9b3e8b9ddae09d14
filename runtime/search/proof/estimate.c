/* estimate.c: see estimate.h. */
#include "search/proof/estimate.h"

#include "base/hash.h"

enum { LEAST_PROBES = 16, PROBES_A_DOUBLING = 256, ROOM_A_DOUBLING = 384 << 10, MEMORY = 8, RECENT_PROBES = 64 };

/* A draw looks at the whole agenda, and should cost little beside the executions until the next. */
enum { BRANCHES_AN_EXECUTION = 64 };

#define MOST_EXECUTIONS 1e18

/* Exact up to 64 steps, and then 16 to each doubling. */
static unsigned guess_for(const struct rf_proof_branch *branch) {
    unsigned steps = branch->open_steps, shift = steps < 64 ? 0 : 27 - (unsigned)__builtin_clz(steps);
    return shift ? 16 * (shift + 1) + (steps >> shift) : steps;
}

/* A guess that is out of date or missing errs upwards, so that it gets its turn to be mended. */
static void fix_chances(struct rf_estimate *estimate) {
    double below = 1;
    for (size_t i = 0; i < RF_SIZE_GUESSES; i++) {
        estimate->chances[i] = estimate->visits[i] ? RF_MAX(estimate->sizes[i], below / 2) : 2 * below;
        if (estimate->visits[i]) below = RF_MAX(below, estimate->sizes[i]);
    }
}

static double sum_over(const struct rf_agenda_frame *frame, const double *table) {
    double sum = 0;
    for (uint32_t i = 0; i < frame->branch_count; i++) sum += table[guess_for(&rf_branches_in(frame)[i])];
    return sum;
}

/* Draws a branch, from the top frame down to `last`, and makes it the first of its frame. */
static void draw(struct rf_estimate *estimate, struct rf_agenda_frame *top, const struct rf_agenda_frame *last) {
    struct rf_probes *probes = &estimate->probes;
    struct rf_proof_branch *drawn = rf_first_branch(probes->frame = top);
    double all = 0;
    for (const struct rf_agenda_frame *frame = top; frame; frame = frame == last ? NULL : rf_frame_below(frame))
        all += sum_over(frame, estimate->chances);
    double left = all * (double)(rf_random(&estimate->rng) >> 11) / (double)(UINT64_C(1) << 53);
    for (struct rf_agenda_frame *frame = top; frame && left > 0; frame = frame == last ? NULL : rf_frame_below(frame))
        for (uint32_t i = 0; i < frame->branch_count && left > 0; i++) {
            probes->frame = frame;
            drawn = &rf_branches_in(frame)[i];
            left -= estimate->chances[guess_for(drawn)];
        }
    struct rf_proof_branch branch = *drawn;
    *drawn = *rf_first_branch(probes->frame);
    *rf_first_branch(probes->frame) = branch;
    probes->weight = RF_MIN(probes->weight * all / estimate->chances[guess_for(&branch)], MOST_EXECUTIONS);
}

static bool has_room(const struct rf_estimate *estimate, const struct rf_agenda *agenda) {
    size_t doublings = 64 - (size_t)__builtin_clzll(estimate->probes.executions | 1);
    return rf_agenda_size(agenda) < RF_MIN(doublings * ROOM_A_DOUBLING, (size_t)(agenda->end - agenda->start) / 2);
}

struct rf_agenda_frame *rf_choose_branch(struct rf_estimate *estimate, struct rf_agenda *agenda) {
    struct rf_probes *probes = &estimate->probes;
    if (probes->frame) return probes->frame;
    if (probes->executions < probes->next_at || !has_room(estimate, agenda)) return agenda->top;
    probes->next_at = probes->executions + agenda->branch_count / BRANCHES_AN_EXECUTION;
    probes->weight = 1;
    probes->total = (double)probes->executions;
    fix_chances(estimate);
    draw(estimate, agenda->top, NULL);
    return probes->frame;
}

static void learn_size(struct rf_estimate *estimate, unsigned guess, double size) {
    estimate->visits[guess] += estimate->visits[guess] < MEMORY;
    estimate->sizes[guess] += (RF_MIN(size, MOST_EXECUTIONS) - estimate->sizes[guess]) / estimate->visits[guess];
}

/* A later probe has better guesses and less left to guess at, so it counts for more. */
void rf_note_branch_done(struct rf_estimate *estimate, struct rf_proof_branch branch, bool has_run,
                         struct rf_agenda_frame *added) {
    struct rf_probes *probes = &estimate->probes;
    probes->executions += has_run;
    if (!probes->frame) return;
    learn_size(estimate, guess_for(&branch), has_run + (added ? sum_over(added, estimate->chances) : 0));
    probes->total += has_run ? probes->weight : 0;
    if (added) return draw(estimate, added, added);
    probes->frame = NULL;
    probes->count++;
    probes->weights += (double)probes->executions + 1;
    probes->sum += ((double)probes->executions + 1) * probes->total;
    probes->lately += (probes->total - (double)probes->executions - probes->lately) / RECENT_PROBES;
    probes->next_at = RF_MAX(probes->next_at, probes->executions + probes->executions / PROBES_A_DOUBLING);
}

uint64_t rf_remaining(const struct rf_estimate *estimate, const struct rf_agenda *agenda) {
    const struct rf_probes *probes = &estimate->probes;
    if (!probes->count || (probes->count < LEAST_PROBES && has_room(estimate, agenda))) return 0;
    double remaining = RF_MAX(probes->sum / probes->weights - (double)probes->executions, probes->lately / 2);
    return (uint64_t)RF_MIN(RF_MAX(remaining, (double)agenda->branch_count), MOST_EXECUTIONS);
}
