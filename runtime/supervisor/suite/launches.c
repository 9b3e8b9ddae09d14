/* launches.c: running the suite's command, and reading what its programs have recorded.
 *
 * Invariant: the command has rf's terminal, descriptors and process group, as if it had been typed. rf steps in only to
 * end a program that is deadlocked, which would keep the search from ever beginning.
 */
#include "base/hash.h"
#include "base/trees.h"
#include "supervisor/suite/suite.h"
#include "supervisor/support/console.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 5, LARGEST_PROC_FILE = 1 << 16 };

static int compare_words(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static struct rf_word_list launch_ids(struct rf_pool *pool, const struct rf_record *record) {
    struct rf_word_list ids = {0};
    struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, record->folder)};
    for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));) {
        const char *dot = strchr(entry->d_name, '.');
        if (dot && !strcmp(dot, ".launch"))
            RF_POOL_APPEND(pool, ids.words, ids.count,
                           rf_pool_copy(pool, entry->d_name, (size_t)(dot - entry->d_name)));
    }
    if (ids.count) qsort((void *)ids.words, ids.count, sizeof *ids.words, compare_words);
    return ids;
}

static const char *proc_text(struct rf_pool *pool, const char *folder, const char *thread, const char *name) {
    struct rf_bytes text;
    return rf_load_file(pool, rf_pool_text(pool, "%s/%s/%s", folder, thread, name), LARGEST_PROC_FILE, &text)
               ? ""
               : text.data;
}

/* 0 unless every thread waits on a futex with no timeout. Else a number that changes when any of them has run. */
static uint64_t stillness_of(struct rf_pool *pool, long pid) {
    const char *folder = rf_pool_text(pool, "/proc/%ld/task", pid);
    struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, folder)};
    uint64_t stillness = 0;
    bool all_wait = true;
    for (const struct dirent64 *thread; (thread = rf_next_entry(&reader));) {
        char *call = (char *)proc_text(pool, folder, thread->d_name, "syscall");
        unsigned long words[5]; /* the call's number, then a futex's address, operation, value and timeout */
        for (size_t i = 0; i < RF_COUNT(words); i++) words[i] = strtoul(call, &call, 0);
        all_wait &= words[0] == SYS_futex && !words[4];
        const char *switches = strstr(proc_text(pool, folder, thread->d_name, "status"), "voluntary_ctxt_switches");
        stillness += switches ? rf_hash_bytes(switches, strlen(switches)) : 0;
    }
    return all_wait ? stillness : 0;
}

struct watch {
    struct still {
        long pid;
        uint64_t stillness, since;
    } *all;
    size_t count;
};

/* The pid may be another process's by now. */
static const char *program_at(struct rf_pool *pool, const struct rf_suite *suite, const char *id, long pid) {
    struct rf_launch launch;
    const char *program = rf_path_real(pool, rf_pool_text(pool, "/proc/%ld/exe", pid));
    const char *variables = proc_text(pool, "/proc", rf_pool_text(pool, "%ld", pid), "environ");
    while (*variables && !rf_begins_with(variables, RF_RECORD_VARIABLE "=")) variables += strlen(variables) + 1;
    return *variables && program && !rf_load_launch(pool, &suite->record, id, &launch) &&
                   !strcmp(program, launch.program)
               ? program
               : NULL;
}

static void end_deadlocked(struct rf_suite *suite, struct watch *watch) {
    struct rf_pool pool = {0};
    struct rf_word_list ids = launch_ids(&pool, &suite->record);
    uint64_t now = rf_console_clock();
    for (size_t i = 0; i < ids.count; i++) {
        if (!access(rf_pool_text(&pool, "%s/%s.status", suite->record.folder, ids.words[i]), F_OK)) continue;
        const char *dash = strchr(ids.words[i], '-');
        struct still seen = {.pid = dash ? strtol(dash + 1, NULL, 10) : 0, .since = now}, *known = watch->all;
        if (!(seen.stillness = stillness_of(&pool, seen.pid))) continue;
        while (known < watch->all + watch->count && known->pid != seen.pid) known++;
        if (known == watch->all + watch->count) {
            RF_POOL_APPEND(suite->pool, watch->all, watch->count, seen);
        } else if (known->stillness != seen.stillness) {
            *known = seen;
        } else if (now - known->since >= suite->options.settings.timeout) {
            const char *program = program_at(&pool, suite, ids.words[i], seen.pid);
            if (program)
                rf_console_say(
                    "all threads of %s have been waiting for --timeout; ending it, so that the search can begin",
                    program);
            if (program) kill((pid_t)seen.pid, SIGKILL);
        }
    }
    rf_pool_empty(&pool);
}

/* Ctrl-C reaches the command by itself. A signal that was sent to rf alone is passed on, and a second one kills. */
static int await_command(struct rf_suite *suite, pid_t pid) {
    struct watch watch = {0};
    uint64_t period = RF_MIN(suite->options.settings.timeout / 2, RF_ONE_SECOND), look_at = rf_console_clock() + period;
    int status = 0;
    for (int passed_on = 0; !waitpid(pid, &status, WNOHANG); poll(NULL, 0, TICK_MS)) {
        if (rf_console_interrupts() > passed_on) kill(pid, passed_on++ ? SIGKILL : SIGTERM);
        if (rf_console_clock() < look_at) continue;
        end_deadlocked(suite, &watch);
        look_at = rf_console_clock() + period;
    }
    return status;
}

static bool read_launches(struct rf_suite *suite) {
    struct rf_word_list ids = launch_ids(suite->pool, &suite->record);
    suite->launches = rf_pool_take(suite->pool, (ids.count + 1) * sizeof *suite->launches);
    for (size_t i = 0; i < ids.count; i++) {
        const char *error =
            rf_load_launch(suite->pool, &suite->record, ids.words[i], &suite->launches[suite->launch_count++]);
        if (error)
            return rf_suite_fail(suite,
                                 rf_pool_text(suite->pool, "the record of a program in '%s' %s; build it with this rf",
                                              suite->record.folder, error));
    }
    return true;
}

bool rf_run_command(struct rf_suite *suite, char *const *command) {
    struct rf_pool *pool = suite->pool;
    uint64_t began = rf_console_clock();
    pid_t pid;
    /* Standard output is kept for a summary that goes there. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const char *outputs[] = {suite->options.json, suite->options.junit, suite->options.sarif, suite->options.html};
    for (size_t i = 0; i < RF_COUNT(outputs); i++)
        if (outputs[i] && !strcmp(outputs[i], "-"))
            posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    setenv(RF_RECORD_VARIABLE, suite->record.folder, true);
    int error = posix_spawnp(&pid, *command, &actions, NULL, command, environ);
    unsetenv(RF_RECORD_VARIABLE);
    posix_spawn_file_actions_destroy(&actions);
    if (error) return rf_suite_fail(suite, rf_pool_text(pool, "cannot run '%s': %s", *command, strerror(error)));

    int status = await_command(suite, pid);
    suite->command_time = rf_console_clock() - began;
    if (WIFSIGNALED(status))
        suite->failure =
            rf_pool_text(pool, "was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (status)
        suite->failure = rf_pool_text(pool, "exited with status %d", WEXITSTATUS(status));
    if (rf_console_interrupts())
        return rf_suite_fail(suite, "interrupted before the command had ended, so nothing was searched");
    return read_launches(suite);
}
