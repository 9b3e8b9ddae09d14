/* complaints.c: see complaints.h. */
#include "sched/long/complaints.h"
#include "sched/checks/checks.h"
#include "sched/long/coast.h"

static RF_WORLD bool complained, has_bad_status;
static RF_WORLD uint64_t reply;

/* Setting a bit puts a letter in lower case, and leaves a space as it is. */
static bool begins_with(const char *text, size_t size, const char *word) {
    for (; size && *word && (*text | ' ') == *word; size--) text++, word++;
    return !*word;
}

void rf_note_output(const char *text, size_t size) {
    static const char *const words[] = {"fail", "error", "not ok"};
    const struct rf_plan *plan = rf_world.plan;
    if (!rf_world.threaded || !(plan->horizon_work || rf_coasting.steps)) return;
    for (; size && !complained; text++, size--)
        for (size_t i = 0; i < RF_COUNT(words); i++) complained |= begins_with(text, size, words[i]);
}

bool rf_has_complained(void) { return complained || rf_has_failed_check(); }
void rf_forget_complaints(void) { complained = false; }

void rf_note_reply(const char *bytes, size_t size) {
    rf_note_output(bytes, size);
    reply = rf_combine(reply, rf_hash_bytes(bytes, size));
}

void rf_note_status(int status, uint64_t death) {
    has_bad_status = status;
    reply = rf_combine(rf_combine(reply, (unsigned)status), death);
}

bool rf_has_bad_status(void) { return has_bad_status; }
uint64_t rf_reply(void) { return reply; }
