/* task.c: see task.h. */
#include "supervisor/task.h"
#include "protocol/channel.h"
#include "supervisor/client.h"
#include "supervisor/outputs.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <sys/personality.h>
#include <sys/resource.h>

#define USUAL_CHANNEL ((size_t)512 << 20)
#define LEAST_ROOM ((size_t)16 << 20)
#define LEAST_STACK ((size_t)32 << 10)

void rf_task_open(struct rf_task *task, const struct rf_options *options) {
    *task = (struct rf_task){
        .options = *options,
        .input.bytes.data = "",
        .summary = {.command = "", .folder = "/", .isolation = rf_isolation_name(options->settings.isolation)},
        .began = rf_console_clock(),
        .deadline = UINT64_MAX,
    };
    rf_console_take_signals(&task->signals);
    rf_remove_old_outputs(&task->options);
}

bool rf_task_fail(struct rf_task *task, const char *message) {
    if (message && !task->summary.error) task->summary.error = rf_pool_text(&task->pool, "%s", message);
    return !message;
}

void rf_task_notice(struct rf_task *task, const char *line) {
    struct rf_word_list *shown = &task->notices;
    for (size_t i = 0; i < shown->count; i++)
        if (!strcmp(shown->words[i], line)) return;
    RF_POOL_APPEND(&task->pool, shown->words, shown->count, rf_pool_text(&task->pool, "%s", line));
    rf_console_say("%s", line);
}

static bool check_written(struct rf_task *task, const char *path, int error) {
    return !error || rf_task_fail(task, rf_pool_text(&task->pool, "cannot write '%s': %s", path, strerror(error)));
}

bool rf_task_store(struct rf_task *task, const char *path, struct rf_bytes bytes) {
    return check_written(task, path, rf_store_file(path, bytes));
}

static struct rlimit limit_of(int resource) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit;
}

/* Unused pages cost nothing, but count against these limits. The supervisor maps a channel a job, and one more. */
static const char *fit_memory(struct rf_task *task) {
    uint64_t space = limit_of(RLIMIT_AS).rlim_cur, file = limit_of(RLIMIT_FSIZE).rlim_cur;
    uint64_t share = RF_MAX(space / 4 / (task->options.jobs + 1), LEAST_ROOM);
    task->channel_size = rf_align_down(RF_MIN(RF_MIN(share, file), USUAL_CHANNEL), RF_PAGE);
    if (task->channel_size < LEAST_ROOM) return "rf needs memory files of 16 MB; raise `ulimit -f`";

    uint64_t *search = &task->options.settings.search_memory;
    if (!rf_option_given(&task->options, "search-memory"))
        *search = RF_MIN(*search, rf_align_down(RF_MAX(space / 8, LEAST_ROOM), 1 << 20));
    if (task->channel_size < USUAL_CHANNEL && space != RLIM_INFINITY)
        rf_console_say("address space is limited (ulimit -v): the search gets %u MB and a trace %zu MB",
                       (unsigned)(*search >> 20), task->channel_size >> 20);
    return NULL;
}

static const char *fit_descriptors(struct rf_task *task) {
    struct rlimit limit = limit_of(RLIMIT_NOFILE);
    rlim_t needed = RF_MESSAGE_FD + 16 + 6 * task->options.jobs;
    if (limit.rlim_cur >= needed) return NULL;
    limit.rlim_cur = needed;
    if (!setrlimit(RLIMIT_NOFILE, &limit)) return NULL;
    return rf_pool_text(&task->pool, "rf needs %u file descriptors; raise `ulimit -n`", (unsigned)needed);
}

/* Half of it goes to a worker's padded environment. */
static const char *check_stack(void) {
    return limit_of(RLIMIT_STACK).rlim_cur < LEAST_STACK ? "rf needs a stack of 32 KB; raise `ulimit -s`" : NULL;
}

static void check_fixed_addresses(void) {
    int persona = personality(0xffffffff);
    if (persona != -1 && personality((unsigned)persona | ADDR_NO_RANDOMIZE) != -1)
        personality((unsigned)persona);
    else
        rf_console_say("this host does not let ASLR be turned off; a program that depends on addresses may not replay");
}

/* --env and --scene. A later variable overrides an earlier one. */
static const char *set_up(struct rf_task *task) {
    struct rf_pool *pool = &task->pool;
    struct rf_options *options = &task->options;
    struct rf_word_list list = {0};
    for (size_t i = options->variables.count; i--;) {
        char *variable = options->variables.words[i];
        if (*variable == '=' || !strchr(variable, '='))
            return rf_pool_text(pool, "bad value '%s' for --env: expected NAME=VALUE", variable);
        RF_POOL_APPEND(pool, list.words, list.count, variable);
    }
    if (options->scene) {
        const char *plan = rf_path_real(pool, rf_path_join(pool, options->scene, RF_SCENE_PLAN));
        if (!plan) return rf_pool_text(pool, "'%s' holds no scene; `rf test` saves it again", options->scene);
        options->scene = rf_path_folder(pool, plan);
        if (!memccpy(options->settings.scene, options->scene, 0, sizeof options->settings.scene))
            return rf_pool_text(pool, "the path of the scene '%s' is too long", options->scene);
    }
    for (char *const *at = task->command.variables; at && *at; at++) RF_POOL_APPEND(pool, list.words, list.count, *at);
    RF_POOL_APPEND(pool, list.words, list.count, NULL);
    task->command.variables = list.words;
    return NULL;
}

bool rf_task_prepare(struct rf_task *task) {
    struct rf_options *options = &task->options;
    if (!rf_task_fail(task, check_stack())) return false;
    task->summary.command = rf_shell_words(&task->pool, task->command.argv);
    for (size_t i = 0; i < RF_OUTPUT_COUNT; i++) {
        const char *path = *rf_output_path(options, i);
        if (path && !check_written(task, path, rf_probe_file(path))) return false;
    }
    task->command.is_uninstrumented = options->settings.uninstrumented;
    if (!rf_task_fail(task, set_up(task)) || !rf_task_fail(task, rf_command_prepare(&task->pool, &task->command)))
        return false;
    const char *here = rf_path_real(&task->pool, ".");
    task->summary.folder = here ? here : task->command.folder;
    check_fixed_addresses();
    if (options->settings.files == RF_FILES_UNDO) rf_store_open(&task->pool, &task->files, options->out);
    task->files.is_private = options->client || options->scene;
    return rf_task_fail(task, fit_memory(task)) && rf_task_fail(task, fit_descriptors(task));
}

static void write_summary(struct rf_task *task, const char *path, void (*render)(FILE *, const struct rf_summary *)) {
    if (!path) return;
    struct rf_draft draft;
    render(rf_draft_open(&draft), &task->summary);
    rf_task_store(task, path, rf_draft_close(&draft, &task->pool));
}

void rf_task_settle_files(struct rf_task *task, bool is_clean) {
    rf_task_fail(task, rf_store_close(&task->pool, &task->files, is_clean));
}

int rf_task_close(struct rf_task *task) {
    const struct rf_summary *summary = &task->summary;
    rf_task_settle_files(task, false);
    write_summary(task, task->options.junit, rf_render_junit);
    write_summary(task, task->options.sarif, rf_render_sarif);
    write_summary(task, task->options.json, rf_render_json);
    if (task->options.client) task->options.client->ended(summary);
    enum rf_status status = summary->error ? RF_STATUS_ERROR : RF_STATUS_CLEAN;
    if (summary->finding_count) status = RF_STATUS_FINDING;
    for (size_t i = 0; task->options.found_kinds && i < summary->finding_count; i++)
        *task->options.found_kinds |= 1U << summary->findings[i].verdict.kind;
    if (summary->error) rf_console_say("%s", summary->error);
    rf_symbolizers_close(&task->symbolizers);
    rf_console_restore_signals(&task->signals);
    rf_pool_empty(&task->pool);
    return (int)status;
}
