/* resume.c: keeps a proof that is not done under --out, for the next campaign to go on with.
 *
 * Invariant: it is taken up only by the same command, environment, input, model and suppressions. The executable, its
 * libraries and the files that it opens are compared once a worker has told of them; see ledger.c.
 */
#include "supervisor/campaign.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define LARGEST_FILE ((size_t)1 << 31)

static uint64_t hash_of_text(const char *text) { return rf_hash_bytes(text, strlen(text)); }

/* Shells change these by themselves. */
static uint64_t hash_of_environment(char *const *variable) {
    uint64_t hash = 0;
    for (; *variable; variable++)
        if (!rf_begins_with(*variable, "_=") && !rf_begins_with(*variable, "OLDPWD=") &&
            !rf_begins_with(*variable, "SHLVL="))
            hash += hash_of_text(*variable);
    return hash;
}

static uint64_t key_of(const struct rf_campaign *campaign) {
    const struct rf_task *task = &campaign->task;
    const struct rf_settings *settings = &task->options.settings;
    uint64_t key = rf_hash_bytes(settings, offsetof(struct rf_settings, timeout));
    for (size_t i = 0; i < campaign->suppressions.count; i++) {
        const struct rf_suppression *rule = &campaign->suppressions.rules[i];
        key += rf_combine(hash_of_text(rule->type), hash_of_text(rule->pattern));
    }
    for (char *const *word = task->command.argv; *word; word++) key = rf_combine(key, hash_of_text(*word));
    key =
        rf_combine(rf_combine(key, hash_of_text(task->command.folder)), hash_of_environment(task->command.environment));
    return rf_combine(key, rf_hash_bytes(task->input.bytes.data, task->input.bytes.size) + task->input.pending);
}

/* Outputs are listed only for the executions of one campaign. */
static bool can_resume(const struct rf_task *task) { return !task->options.settings.outcomes; }

bool rf_load_proof(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_pool scratch = {0};
    struct rf_bytes bytes;
    int failure = can_resume(task) ? rf_load_file(&scratch, ledger->path, LARGEST_FILE, &bytes) : ENOENT;
    const char *error = failure ? "cannot be read" : rf_proof_file_parse(&ledger->book, &task->pool, bytes);
    rf_pool_empty(&scratch);
    if (!error && ledger->book.key != key_of(campaign)) error = "is for other arguments, options, input or environment";
    if (!error) {
        rf_console_say("going on with the proof in '%s', after %" PRIu64 " executions", ledger->path,
                       ledger->book.graphs + ledger->book.blocked);
        return (ledger->has_file = true);
    }
    if (failure != ENOENT) rf_console_say("passing over '%s', which %s", ledger->path, error);
    rf_drop_parts(&ledger->book);
    ledger->book = (struct rf_proof_file){0};
    return false;
}

static bool is_worth_keeping(const struct rf_campaign *campaign) {
    const struct rf_ledger *ledger = &campaign->ledger;
    const struct rf_summary *summary = &campaign->task.summary;
    if (ledger->state != RF_PROOF_GOING || ledger->inputs_vary || !ledger->book.inputs || ledger->is_root_free)
        return false;
    for (size_t i = 0; i < RF_COUNT(ledger->seats); i++)
        if (ledger->seats[i].has_root) return false;
    return !summary->finding_count && !summary->unconfirmed && !summary->cut_short && !campaign->doubt &&
           (summary->proof.fits || summary->proof.resumed);
}

void rf_save_proof(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    struct rf_ledger *ledger = &campaign->ledger;
    if (!can_resume(task) || !is_worth_keeping(campaign)) {
        if (ledger->has_file) unlink(ledger->path);
        ledger->has_file = task->summary.proof.is_saved = false;
        return;
    }
    struct rf_pool scratch = {0};
    ledger->book.key = key_of(campaign);
    int error = rf_store_file(ledger->path, rf_proof_file_print(&ledger->book, &scratch));
    rf_pool_empty(&scratch);
    ledger->has_file |= task->summary.proof.is_saved = !error;
    if (error)
        rf_task_notice(task,
                       rf_pool_text(&task->pool, "cannot save the proof in '%s': %s", ledger->path, strerror(error)));
}
