/* checks.c: see checks.h. */
#include "sched/checks/checks.h"

#include "base/arena.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/tree/tree.h"

#include <string.h>

static RF_WORLD struct {
    struct rf_failure *first, *first_new, *caught;
    uint64_t seen[8]; /* signatures, the first few */
    uint32_t seen_count;
    bool has_skipped;
} checks;

static uint64_t sought(void) { return rf_world.plan ? rf_world.plan->only_race : 0; }
static bool is_new(uint64_t signature) { return sought() ? sought() == signature : !rf_host.is_ignored(signature); }

/* Null unless it could become the finding. */
static struct rf_failure *adopt(struct rf_failure *failure, uint64_t signature) {
    uint32_t at = 0;
    while (at < checks.seen_count && checks.seen[at] != signature) at++;
    if (at == checks.seen_count && at < RF_COUNT(checks.seen)) checks.seen[checks.seen_count++] = signature;
    bool is_expected = rf_is_point(signature) && sought() != signature;
    if (is_expected || checks.first_new || (checks.first && !is_new(signature))) return NULL;
    if (!failure) failure = rf_alloc(sizeof *failure);
    if (!checks.first) checks.first = failure;
    if (is_new(signature)) checks.first_new = failure;
    return failure;
}

struct rf_failure *rf_note_failed_check(const char *file, size_t size, uint32_t line, bool is_late) {
    uint64_t signature = rf_signature(RF_ASSERTION, rf_combine(rf_hash_bytes(file, size), line));
    struct rf_failure *failure = adopt(NULL, signature);
    if (!failure) return NULL;
    *failure = (struct rf_failure){{.kind = RF_ASSERTION, .signature = signature}, line, .is_late = is_late};
    memcpy(failure->file, file, RF_MIN(size, sizeof failure->file - 1));
    RF_OBSERVE(failure, failure, NULL, sought() == signature);
    if (!is_late && sought() == signature) rf_host.at_fault(false);
    return failure;
}

void rf_note_caught(const struct rf_fault *fault, struct rf_verdict verdict) {
    if (!checks.caught) checks.caught = rf_alloc(sizeof *checks.caught);
    *checks.caught = (struct rf_failure){.verdict = verdict};
    RF_OBSERVE(failure, checks.caught, fault, false);
}

bool rf_note_framework_crash(void) {
    struct rf_failure *caught = checks.caught;
    checks.caught = NULL;
    if (caught) adopt(caught, caught->verdict.signature);
    return caught;
}

void rf_note_skip(bool has_skipped) { checks.has_skipped = has_skipped; }

int rf_judge_exit_status(int status) {
    bool answers_injection = rf_injections.count && !rf_has_unexpected_death();
    return ((uint64_t)status == rf_settings()->exit_status || answers_injection) && !checks.first ? 0 : status;
}

bool rf_has_skipped(void) { return checks.has_skipped; }
bool rf_has_failed_check(void) { return checks.first; }

/* A schedule that was saved for the sequel, by an rf that knew no checks, still shows that. */
void rf_judge_checks(const struct rf_verdict *sequel) {
    for (uint32_t i = 0; !sequel && i < checks.seen_count; i++) rf_learn_for_later(checks.seen[i]);
    const struct rf_failure *blamed = checks.first_new ? checks.first_new : checks.first;
    if (!sequel || !blamed || (sequel->signature == sought() && blamed->verdict.signature != sought())) return;
    checks.first = checks.first_new = NULL;
    rf_fail_as(&(struct rf_fault){RF_FAULT_EARLIER, .earlier = blamed}, &blamed->verdict);
}
