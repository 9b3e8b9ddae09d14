/* child.c: see child.h. */
#include "supervisor/child.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEAST_PATIENCE (2 * RF_ONE_SECOND)

enum { TICK_MS = 10, OUTPUT_KEPT = 64 << 10, OUTPUT_FLOOD = 16 << 20 };

static bool fail_to(struct rf_task *task, const char *what) {
    const char *hint = errno == ENOMEM ? "; raise `ulimit -v`, or use fewer --jobs" : "";
    return rf_task_fail(task, rf_pool_text(&task->pool, "cannot %s: %s%s", what, strerror(errno), hint));
}

static void *give(struct rf_arena *arena, const void *array, size_t size, bool *fits) {
    char *copy = arena->top;
    *fits = *fits && rf_align_up(size, 16) <= (size_t)(arena->end - arena->top);
    if (!*fits || !size) return copy;
    arena->top += rf_align_up(size, 16);
    return memcpy(copy, array, size);
}

bool rf_give_schedule(struct rf_arena *arena, struct rf_schedule *to, const struct rf_schedule *from) {
    bool fits = true;
    *to = *from;
    to->parents = give(arena, from->parents, from->thread_count * sizeof *from->parents, &fits);
    to->turns = give(arena, from->turns, from->turn_count * sizeof *from->turns, &fits);
    to->answers = give(arena, from->answers, from->answer_count * sizeof *from->answers, &fits);
    to->stretches = give(arena, from->stretches, from->stretch_count * sizeof *from->stretches, &fits);
    to->points = give(arena, from->points, from->point_count * sizeof *from->points, &fits);
    return fits;
}

bool rf_child_open(struct rf_task *task, struct rf_child *child, unsigned slot, enum rf_job job,
                   const struct rf_schedule *given) {
    size_t size = task->channel_size;
    *child = (struct rf_child){.size = size, .socket = -1, .input = -1, .output = -1, .lifeline = RF_NO_LIFELINE};
    child->memory = memfd_create(RF_CHANNEL_NAME, MFD_CLOEXEC);
    void *address = MAP_FAILED;
    if (child->memory >= 0 && !ftruncate(child->memory, (off_t)size))
        address = mmap((void *)RF_CHANNEL_ADDRESS(slot), size, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE, child->memory, 0);
    if (address == MAP_FAILED) {
        fail_to(task, "share memory with a worker");
        if (child->memory >= 0) close(child->memory);
        return false;
    }

    struct rf_channel *channel = child->channel = address;
    channel->version = RF_CHANNEL_VERSION;
    channel->address = (uintptr_t)address;
    channel->size = size;
    channel->job = job;
    channel->settings = task->options.settings;
    channel->input_pending = task->input.pending;
    child->files = &task->files;
    child->number = rf_store_admit(child->files, channel->file_folder);
    for (uint32_t i = 0; i < task->passed_count && i < RF_MAX_IGNORED; i++)
        channel->ignored[channel->ignored_count++] = task->passed[i];
    channel->orders.is_on = task->overrides.count;
    channel->orders.generation = 1;
    for (uint32_t i = 0; i < task->overrides.count; i++)
        channel->orders.overrides[channel->orders.override_count++] = task->overrides.all[i];

    char *begin = (char *)address + rf_align_up(sizeof *channel, RF_PAGE), *end = (char *)address + size - RF_PAGE;
    channel->given_arena = (struct rf_arena){begin, begin + (end - begin) / 2};
    bool fits = !given || rf_give_schedule(&channel->given_arena, &channel->given, given);
    channel->given_arena.end = channel->given_arena.top;
    channel->found_arena = (struct rf_arena){(char *)rf_align_up((uintptr_t)channel->given_arena.top, RF_PAGE), end};
    return fits || rf_task_fail(task, "the schedule is too long to run again; lower --max-steps");
}

void rf_child_lead(struct rf_child *child, const struct rf_schedule *lead) {
    struct rf_corpus_ring *inbox = &child->channel->inbox;
    for (uint32_t i = 0; i < lead->point_count; i++)
        if (rf_is_shared_point(lead->points[i]))
            rf_ring_put(inbox, &(struct rf_corpus_entry){.point = lead->points[i]});
    if (lead->abstract.count) rf_ring_put(inbox, &(struct rf_corpus_entry){.abstract = lead->abstract});
}

static bool fill_input(const struct rf_task *task, const struct rf_child *child) {
    struct rf_bytes bytes = task->input.bytes;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t size = pwrite(child->input, bytes.data + done, bytes.size - done, (off_t)done);
        if (size < 0) return false;
        done += (size_t)size;
    }
    return true;
}

static int open_output(const struct rf_channel *channel) {
    bool kept = channel->job == RF_JOB_REPLAY || (channel->job == RF_JOB_SEARCH && channel->settings.outcomes);
    int output = kept ? memfd_create("rf-output", MFD_CLOEXEC) : open("/dev/null", O_WRONLY | O_SYNC | O_CLOEXEC);
    if (kept && output >= 0) fcntl(output, F_SETFL, O_APPEND);
    return output;
}

bool rf_has_debugger(pid_t pid) {
    struct rf_pool pool = {0};
    struct rf_bytes status;
    bool traced = rf_load_file(&pool, rf_pool_text(&pool, "/proc/%d/status", pid), 1 << 16, &status) ||
                  !strstr(status.data, "TracerPid:\t0\n");
    rf_pool_empty(&pool);
    return traced;
}

static bool place_descriptors(const struct rf_child *child, int socket) {
    int from[] = {child->input, child->output, child->output, child->memory, socket};
    const int to[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, RF_CHANNEL_FD, RF_MESSAGE_FD};
    for (size_t i = 0; i < RF_COUNT(from); i++) from[i] = fcntl(from[i], F_DUPFD_CLOEXEC, RF_MESSAGE_FD + 1);
    for (size_t i = 0; i < RF_COUNT(from); i++)
        if (from[i] < 0 || dup2(from[i], to[i]) < 0) return false;
    return true;
}

static _Noreturn void become_worker(const struct rf_command *command, const struct rf_child *child, int socket,
                                    pid_t supervisor) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor) _exit(RF_STATUS_ERROR);
    personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (child->traced && !child->channel->debugged_space) {
        prctl(PR_SET_PTRACER, supervisor); /* and so its child, gdb */
        while (!rf_has_debugger(getpid())) poll(NULL, 0, TICK_MS);
    }
    if (!chdir(command->folder) && place_descriptors(child, socket))
        execve(command->path, command->argv, command->environment);
    snprintf(child->channel->message, sizeof child->channel->message, "cannot run '%s': %s%s", command->name,
             strerror(errno), errno == ENOENT || errno == ENOEXEC ? "; check its #! line or its architecture" : "");
    _exit(RF_STATUS_ERROR);
}

bool rf_child_start(struct rf_task *task, struct rf_child *child) {
    int ends[2];
    if ((child->input = memfd_create("rf-input", MFD_CLOEXEC)) < 0 ||
        (child->output = open_output(child->channel)) < 0 || !fill_input(task, child) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fail_to(task, "make a worker's descriptors");
    child->socket = ends[0];

    pid_t supervisor = getpid(), pid = fork();
    if (!pid) become_worker(&task->command, child, ends[1], supervisor);
    if (pid < 0) fail_to(task, "start a worker");
    close(ends[1]);
    if (pid < 0) return false;
    setpgid(pid, pid);
    child->pid = pid;
    child->pulse_at = rf_console_clock();
    child->lifeline = rf_lifeline_open();
    rf_lifeline_tie(&child->lifeline, pid);
    return true;
}

void rf_children_wait(const struct rf_child *children, size_t count) {
    struct pollfd sockets[RF_MAX_JOBS];
    int timeout = TICK_MS;
    for (size_t i = 0; i < count; i++) {
        sockets[i] = (struct pollfd){.fd = children[i].pid ? children[i].socket : -1, .events = POLLIN};
        if (children[i].pid && children[i].socket < 0) timeout = 1; /* about to die */
    }
    poll(sockets, count, timeout);
}

static void close_once(int *descriptor) {
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
}

/* Leaves it unreaped, so that its id still names its group. */
static bool has_exited(struct rf_child *child) {
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) || !end.si_pid) return false;
    child->succeeded = end.si_code == CLD_EXITED && !end.si_status;
    if (end.si_code == CLD_EXITED)
        snprintf(child->fate, sizeof child->fate, "exited with status %d", end.si_status);
    else
        snprintf(child->fate, sizeof child->fate, "was ended by signal %d (%s)", end.si_status,
                 strsignal(end.si_status));
    return true;
}

/* A worker reports a stalled execution itself, after --timeout of processor time; a busy host may stretch that. */
static bool hangs(const struct rf_task *task, struct rf_child *child) {
    const struct rf_channel *channel = child->channel;
    uint64_t pulse = channel->executions + channel->steps + channel->heartbeat, now = rf_console_clock();
    if (pulse != child->pulse || child->traced) child->pulse = pulse, child->pulse_at = now;
    if (now - child->pulse_at < 3 * task->options.settings.timeout + 3 * RF_ONE_SECOND) return false;
    snprintf(child->fate, sizeof child->fate, "made no progress for %u s (see --timeout)",
             (unsigned)((now - child->pulse_at) / RF_ONE_SECOND));
    return true;
}

/* Safer isolation cannot help a program that never became a worker. */
static int lose(struct rf_task *task, struct rf_child *child) {
    rf_child_kill(child);
    uint32_t version = child->channel->worker_version;
    if (version == RF_CHANNEL_VERSION || child->channel->executions) return RF_NEWS_LOST;
    const char *name = task->command.name, *message = rf_received_message(child);
    if (version)
        message =
            rf_pool_text(&task->pool, "'%s' was built with another version of rf; rebuild it with this one", name);
    else if (!*message)
        message = rf_pool_text(&task->pool,
                               "'%s' %s before rf's runtime started: %s, or cannot start (run it by itself to see why)",
                               name, child->fate,
                               task->command.is_uninstrumented ? "it has a sanitizer or capabilities, which keep rf out"
                                                               : "it is not instrumented (build it with rf-cc)");
    rf_task_fail(task, message);
    return RF_NEWS_FAILED;
}

/* Only the end of a replay's output is shown, so a flood need not stay in memory. */
static void trim_output(const struct rf_child *child) {
    struct stat status;
    if (!fstat(child->output, &status) && S_ISREG(status.st_mode) && status.st_blocks * 512 > OUTPUT_FLOOD)
        fallocate(child->output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, status.st_size - OUTPUT_KEPT);
}

static int serve(struct rf_task *task, struct rf_child *child, int type) {
    if (type == RF_MESSAGE_NOTICE) {
        rf_task_notice(task, rf_received_message(child));
    } else if (type == RF_MESSAGE_INPUT) {
        uint64_t deadline = rf_later_by(task->deadline, task->options.settings.timeout);
        if (!rf_task_fail(task, rf_input_complete(&task->pool, &task->input, deadline)) ||
            (!fill_input(task, child) && !fail_to(task, "copy standard input")))
            return RF_NEWS_FAILED;
        child->channel->input_pending = false;
    } else if (type == RF_MESSAGE_SYMBOLIZE) {
        char *text = child->channel->symbols;
        text[sizeof child->channel->symbols - 1] = 0;
        rf_ask_symbolizer(&task->symbolizers, text, child->channel->symbol_offset, text,
                          sizeof child->channel->symbols);
    } else if (type > RF_MESSAGE_DONE) {
        snprintf(child->fate, sizeof child->fate, "wrote to descriptor %d, which is rf's", RF_MESSAGE_FD);
        return lose(task, child);
    } else {
        return type;
    }
    rf_child_resume(child);
    return RF_NEWS_NONE;
}

int rf_child_news(struct rf_task *task, struct rf_child *child) {
    unsigned char type;
    ssize_t size = child->socket < 0 ? 0 : recv(child->socket, &type, 1, MSG_DONTWAIT);
    if (size == 1) return serve(task, child, type);
    if (!size || (errno != EAGAIN && errno != EINTR)) close_once(&child->socket);
    if (child->channel->job == RF_JOB_REPLAY) trim_output(child);
    return has_exited(child) || hangs(task, child) ? lose(task, child) : RF_NEWS_NONE;
}

void rf_child_resume(struct rf_child *child) {
    send(child->socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    child->pulse_at = rf_console_clock();
}

bool rf_child_dismiss(struct rf_child *child, uint64_t patience) {
    rf_child_resume(child);
    uint64_t deadline = rf_later_by(rf_console_clock(), RF_MAX(patience, LEAST_PATIENCE));
    int interrupts = rf_console_interrupts();
    snprintf(child->fate, sizeof child->fate, "was still running (see --timeout)");
    for (useconds_t pause = 100; !has_exited(child) && rf_console_clock() < deadline;
         pause += pause < 10000 ? pause / 4 : 0) {
        if (rf_console_interrupts() > interrupts) break;
        usleep(pause);
    }
    rf_child_kill(child);
    return child->succeeded;
}

const char *rf_wrapper_failure(struct rf_task *task, const struct rf_child *child) {
    return rf_pool_text(&task->pool,
                        "'%s' %s after the program had ended; a wrapper runs once for all executions, so move its "
                        "checks into the program",
                        task->command.name, child->fate);
}

void rf_child_kill(struct rf_child *child) {
    if (!child->pid) return;
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* in case it has left its group */
    while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR) continue;
    child->pid = 0;
}

void rf_child_close(struct rf_child *child) {
    if (!child->channel) return;
    rf_child_kill(child);
    int *descriptors[] = {&child->memory, &child->socket, &child->input, &child->output};
    for (size_t i = 0; i < RF_COUNT(descriptors); i++) close_once(descriptors[i]);
    rf_lifeline_close(&child->lifeline);
    rf_store_note_marks(child->files, &child->channel->file_marks);
    rf_store_dismiss(child->files, child->number);
    munmap(child->channel, child->size);
    child->channel = NULL;
}

struct rf_bytes rf_child_output(const struct rf_child *child, struct rf_pool *pool, uint64_t *omitted) {
    struct stat status;
    *omitted = 0;
    if (fstat(child->output, &status) || !status.st_size) return rf_bytes_of("");
    *omitted = (uint64_t)RF_MAX(status.st_size - OUTPUT_KEPT, 0);
    char *bytes = rf_pool_take(pool, OUTPUT_KEPT);
    ssize_t size = pread(child->output, bytes, OUTPUT_KEPT, (off_t)*omitted);
    return (struct rf_bytes){bytes, (size_t)RF_MAX(size, 0)};
}
