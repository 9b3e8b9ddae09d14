/* replay_command.c: `rf replay`, by itself and under gdb.
 *
 * Invariant: a schedule's command is shown before it runs and never meets a shell, and status 0 means that the same
 * program took the same steps and did not fail.
 */
#include "supervisor/rerun.h"
#include "supervisor/supervisor.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_words(struct rf_pool *pool, struct rf_word_list *list, const char *first, const char *second) {
    RF_POOL_APPEND(pool, list->words, list->count, (char *)first);
    if (second) RF_POOL_APPEND(pool, list->words, list->count, (char *)second);
}

/* gdb stops inside the runtime. It finds a function by a plain name, but not a lambda or a template. */
static const char *frame_command(struct rf_task *task) {
    if (!task->summary.finding_count || task->options.breakpoints.count) return NULL;
    const char *function = task->summary.findings[0].place.function;
    size_t length = strcspn(function, "(<{$ ");
    bool plain = length && (!function[length] || function[length] == '(') && !strstr(function, ")::");
    return plain ? rf_pool_text(&task->pool, "frame function %.*s", (int)length, function) : NULL;
}

static char **gdb_arguments(struct rf_task *task, pid_t worker, bool before_exec) {
    struct rf_pool *pool = &task->pool;
    const struct rf_options *options = &task->options;
    struct rf_word_list list = {0};
    add_words(pool, &list, "gdb", "-q");
    add_words(pool, &list, "-iex", "set breakpoint pending on");
    add_words(pool, &list, "-iex", "set print thread-events off");
    add_words(pool, &list, "-p", rf_pool_text(pool, "%d", worker));
    add_words(pool, &list, "-ex", "handle SIGSYS SIGVTALRM nostop noprint pass");
    if (before_exec) {
        add_words(pool, &list, "-ex", "tcatch exec");
        add_words(pool, &list, "-ex", "continue");
    }
    for (size_t i = 0; i < options->breakpoints.count; i++)
        add_words(pool, &list, "-ex", rf_pool_text(pool, "break %s", options->breakpoints.words[i]));
    add_words(pool, &list, "-ex", "continue");
    const char *frame = frame_command(task);
    if (frame) add_words(pool, &list, "-ex", frame);
    for (size_t i = 0; i < options->gdb_arguments.count; i++)
        add_words(pool, &list, options->gdb_arguments.words[i], NULL);
    add_words(pool, &list, NULL, NULL);
    return list.words;
}

static pid_t start_gdb(struct rf_task *task, const char *gdb, pid_t target, bool before_exec) {
    pid_t pid = fork();
    if (pid) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execv(gdb, gdb_arguments(task, target, before_exec));
    rf_console_say("cannot run '%s': %s", gdb, strerror(errno));
    _exit(RF_STATUS_ERROR);
}

/* gdb attaches to a worker that has yet to exec, so the program starts exactly as in any other replay. If the fault is
 * in another process, it attaches to that one as it begins. */
static void debug(struct rf_task *task, const char *gdb, const struct rf_schedule *schedule,
                  const struct rf_traced_thread *at_fault) {
    struct rf_child child;
    pid_t pid = -1;
    if (rf_rerun_open(task, &child, schedule)) {
        child.traced = child.channel->debugger = true;
        child.channel->debugged_space = at_fault->space;
        if (rf_child_start(task, &child)) pid = at_fault->space ? 0 : start_gdb(task, gdb, child.pid, true);
    }
    for (bool awaits_gdb = false; pid ? pid > 0 && !waitpid(pid, NULL, WNOHANG) : child.pid;) {
        rf_children_wait(&child, 1);
        int news = child.pid ? rf_child_news(task, &child) : RF_NEWS_NONE;
        if (news == RF_MESSAGE_ATTACH && !pid) {
            rf_console_say("gdb attaches to %s", at_fault->process);
            pid = start_gdb(task, gdb, child.channel->debugged_pid, false);
            awaits_gdb = true;
        } else if (awaits_gdb ? rf_has_debugger(child.channel->debugged_pid) : news < RF_NEWS_NONE) {
            awaits_gdb = false;
            rf_child_resume(&child);
        }
    }
    rf_child_close(&child);
}

static struct rf_traced_thread thread_at_fault(struct rf_pool *pool, const struct rf_report *report) {
    if (!report->party_count || report->parties[0].thread >= report->thread_count) return (struct rf_traced_thread){0};
    const struct rf_traced_thread *thread = &report->threads[report->parties[0].thread];
    return (struct rf_traced_thread){.space = thread->space, .process = rf_pool_text(pool, "%s", thread->process)};
}

static void announce(struct rf_task *task, const char *path) {
    struct rf_pool *pool = &task->pool;
    const struct rf_command *command = &task->command;
    const char *file = strcmp(command->name, command->argv[0]) ? rf_pool_text(pool, ", from %s", command->name) : "";
    bool here = !strcmp(command->folder, task->summary.folder);
    rf_console_say("replaying %s: %s%s%s%s", path, task->summary.command, file, here ? "" : ", in ",
                   here ? "" : command->folder);
}

/* `arguments` is what followed the options on the command line. False if the replay says nothing of the schedule. */
static bool judge(struct rf_task *task, struct rf_rerun *rerun, const struct rf_schedule *saved, const char *path,
                  const char *arguments) {
    struct rf_pool *pool = &task->pool;
    struct rf_summary *summary = &task->summary;
    if (rerun->schedule.program != saved->program)
        return rf_task_fail(task, rf_pool_text(pool,
                                               "'%s' is from changed source or other compiler flags; to search "
                                               "again from it: rf run --from=%s",
                                               path, arguments));
    summary->executions = summary->finished = 1;
    summary->steps = rerun->child.channel->steps;
    summary->most_threads = rerun->schedule.thread_count;
    summary->diverged = rerun->schedule.digest != saved->digest;
    rerun->view.needs_delay = saved->needs_delay && rerun->schedule.delayed;
    const struct rf_summary_finding *finding =
        rf_rerun_present(task, rerun, path, rf_pool_text(pool, "rf replay %s", arguments));
    if (summary->diverged)
        rf_task_fail(task, rf_pool_text(pool,
                                        "the replay diverged from the schedule, so a file, a library or the "
                                        "environment differs; to search again from it: rf run --from=%s",
                                        arguments));
    else if (!finding && !rerun->child.succeeded)
        rf_task_fail(task, rf_wrapper_failure(task, &rerun->child));
    else if (!finding && saved->verdict.kind != RF_NO_FINDING)
        rf_console_say("no finding: the program followed the schedule, and the %s did not happen",
                       rf_name_of_finding(saved->verdict.kind));
    else if (!finding)
        rf_console_say("no finding: the program followed the schedule to its end");
    return true;
}

static void replay(struct rf_task *task, const char *path, const char *arguments) {
    struct rf_pool *pool = &task->pool;
    const struct rf_options *options = &task->options;
    bool debugged = options->gdb || options->breakpoints.count || options->gdb_arguments.count;
    const char *gdb = debugged ? rf_find_in_path(pool, "gdb") : NULL;
    if (debugged && !gdb) rf_task_fail(task, "--gdb needs gdb, which is not in PATH");
    struct rf_schedule_file file;
    if (task->summary.error || !rf_task_load(task, path, &file) || !rf_task_prepare(task)) return;
    task->passed = file.passed;
    task->passed_count = file.passed_count;
    task->overrides = file.overrides;
    announce(task, path);
    if (file.overrides.note) rf_console_say("%s", file.overrides.note);

    struct rf_rerun rerun;
    bool ended = rf_rerun_replay(task, &rerun, &file.schedule, RF_UNLIMITED);
    task->summary.time = rf_console_clock() - task->began;
    if (!ended) rf_task_fail(task, rf_pool_text(pool, "the replay did not reach an end: %s", rerun.trouble));
    if (ended && rerun.schedule.digest == file.schedule.digest &&
        rerun.view.report->verdict.signature == file.schedule.verdict.signature) {
        rerun.view.explanation = file.explanation;
        rf_report_select(&rerun.view);
    }
    bool valid = ended && judge(task, &rerun, &file.schedule, path, arguments);
    struct rf_traced_thread at_fault =
        valid ? thread_at_fault(pool, &rerun.child.channel->report) : (struct rf_traced_thread){0};
    rf_rerun_close(&rerun);
    if (valid && gdb) debug(task, gdb, &file.schedule, &at_fault);
}

int rf_supervise_replay(const struct rf_options *options, const char *schedule, const struct rf_command *command) {
    struct rf_task task;
    rf_task_open(&task, options);
    task.command = *command;
    task.summary.isolation = rf_isolation_name(RF_ISOLATION_FRESH);
    const char *arguments = rf_shell_word(&task.pool, schedule);
    if (command->argv)
        arguments = rf_pool_text(&task.pool, "%s -- %s", arguments, rf_shell_words(&task.pool, command->argv));
    replay(&task, schedule, arguments);
    return rf_task_close(&task);
}
