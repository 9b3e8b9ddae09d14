/* synthesis.c: see synthesis.h. */
#include "supervisor/explain/synthesis.h"

enum { MOST_STRAYS = 4 };

unsigned rf_floor_of(const struct rf_synthesis *synthesis, uint32_t operation) {
    const struct rf_source_operation *at = &synthesis->lab->operations.all[operation];
    return synthesis->aim == RF_AIM_WEAKEN && !at->is_installed ? 0 : at->written;
}

unsigned rf_ceiling_of(const struct rf_synthesis *synthesis, uint32_t operation) {
    const struct rf_source_operation *at = &synthesis->lab->operations.all[operation];
    unsigned parts = synthesis->aim == RF_AIM_EDIT ? RF_PARTS : synthesis->aim == RF_AIM_STRENGTHEN ? 2 : 0;
    unsigned ceiling = at->written;
    for (unsigned part = 0; part < parts; part++) ceiling |= rf_full_part(at->kind, part) << part * RF_PART_BITS;
    return ceiling;
}

bool rf_refutes(const struct rf_refutation *refutation, const struct rf_strengths *strengths) {
    for (uint32_t i = 0; i < RF_MIN(refutation->borne.count, strengths->count); i++)
        if (strengths->of[i] & ~refutation->borne.of[i]) return false;
    return true;
}

struct growth {
    struct rf_lab *lab;
    struct rf_refutation *refutation;
    struct step {
        uint32_t operation, bits;
    } *steps;
    struct rf_strengths *tried;
};

/* Adds those of the steps that the failure can bear, by halving. False if there is no result. */
static bool grow(struct growth *growth, uint32_t from, uint32_t to) {
    struct rf_refutation *refutation = growth->refutation;
    if (from == to) return true;
    *growth->tried = refutation->borne;
    for (uint32_t i = from; i < to; i++) growth->tried->of[growth->steps[i].operation] |= growth->steps[i].bits;
    growth->lab->strengths = growth->tried;
    enum rf_result result = rf_lab_follow(growth->lab, &refutation->schedule, false);
    if (result == RF_FAILED) refutation->borne = *growth->tried;
    if (result != RF_PASSED || to - from == 1) return result != RF_NO_RESULT;
    return grow(growth, from, (from + to) / 2) && grow(growth, (from + to) / 2, to);
}

/* The failure came under the lab's strengths. */
static enum rf_result refute(struct rf_synthesis *synthesis, const struct rf_schedule *failure) {
    struct rf_lab *lab = synthesis->lab;
    const struct rf_operations *operations = &lab->operations;
    struct rf_refutation *refutation = rf_pool_take(&lab->pool, sizeof *refutation);
    refutation->borne = synthesis->candidate;
    refutation->schedule = *failure;
    struct growth growth = {lab, refutation, .tried = rf_pool_take(&lab->pool, sizeof *growth.tried)};
    bool can_be_stopped = false;
    for (uint32_t first = 0, count = 0; first < operations->count; growth.steps = NULL, count = 0) {
        rf_extend_strengths(operations, &refutation->borne);
        for (; first < refutation->borne.count; first++)
            for (unsigned left = rf_ceiling_of(synthesis, first) & ~refutation->borne.of[first]; left; left &= left - 1)
                RF_POOL_APPEND(&lab->pool, growth.steps, count,
                               (struct step){first, rf_with_implied(operations->all[first].kind, left & -left)});
        bool has_result = grow(&growth, 0, count);
        lab->strengths = &synthesis->candidate;
        if (!has_result) return RF_NO_RESULT;
    }
    for (uint32_t i = 0; i < refutation->borne.count; i++)
        can_be_stopped |= (rf_ceiling_of(synthesis, i) & ~refutation->borne.of[i]) != 0;
    if (!can_be_stopped) {
        synthesis->failure = refutation->schedule;
        return RF_FAILED;
    }
    RF_POOL_APPEND(&lab->pool, synthesis->refutations, synthesis->refutation_count, refutation);
    return RF_PASSED;
}

enum rf_result rf_learn_from_failure(struct rf_synthesis *synthesis, struct rf_schedule schedule) {
    struct rf_lab *lab = synthesis->lab;
    lab->strengths = &synthesis->candidate;
    enum rf_result result = rf_lab_follow(lab, &schedule, false);
    if (result == RF_PASSED) lab->trouble = "a failure did not show again";
    return result == RF_FAILED ? refute(synthesis, &schedule) : RF_NO_RESULT;
}

/* A schedule whose stale reads are no longer allowed may still fail with others. */
static enum rf_result try_known(struct rf_synthesis *synthesis, struct rf_schedule *failure) {
    enum { LATEST = 8 };
    for (uint32_t age = 1; age <= RF_MIN(synthesis->refutation_count, (uint32_t)LATEST); age++) {
        *failure = synthesis->refutations[synthesis->refutation_count - age]->schedule;
        enum rf_result result = rf_lab_follow(synthesis->lab, failure, false);
        if (result != RF_PASSED) return result;
    }
    return RF_PASSED;
}

bool rf_has_untested(const struct rf_synthesis *synthesis, uint32_t keys_before) {
    const struct rf_operations *operations = &synthesis->lab->operations;
    for (uint32_t i = keys_before; i < operations->key_count; i++) {
        uint32_t number = operations->keys[i].operation;
        unsigned meant =
            number < synthesis->candidate.count ? synthesis->candidate.of[number] : rf_floor_of(synthesis, number);
        if (meant != operations->all[number].written) return true;
    }
    return false;
}

enum rf_result rf_synthesize(struct rf_synthesis *synthesis) {
    struct rf_lab *lab = synthesis->lab;
    synthesis->failure = (struct rf_schedule){0};
    for (unsigned strays = 0; strays < MOST_STRAYS;) {
        uint32_t edits = rf_choose_candidate(synthesis), keys = lab->operations.key_count;
        if (synthesis->most_edits && edits > synthesis->most_edits) return RF_FAILED;
        struct rf_schedule failure;
        lab->strengths = &synthesis->candidate;
        synthesis->passed = 0;
        enum rf_result result = try_known(synthesis, &failure);
        if (result == RF_PASSED) result = synthesis->check(synthesis, &failure);
        if (result == RF_NO_RESULT) return result;
        bool is_void = rf_has_untested(synthesis, keys);
        if (result != RF_FAILED && is_void) continue;
        if (result != RF_FAILED) {
            rf_extend_strengths(&lab->operations, &synthesis->candidate);
            return result;
        }
        if (failure.verdict.kind == RF_TIMEOUT) {
            lab->trouble = "an execution runs into --timeout";
            return RF_NO_RESULT;
        }
        result = rf_learn_from_failure(synthesis, failure);
        if (result == RF_FAILED || (result == RF_NO_RESULT && !rf_lab_has_time(lab))) return result;
        strays += result == RF_NO_RESULT && !is_void;
    }
    return RF_NO_RESULT;
}
