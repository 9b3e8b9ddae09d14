/* symbolize.c: see symbolize.h. */
#include "supervisor/symbolize.h"
#include "supervisor/child.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 256, LONGEST_ANSWER = 16 << 10, PATIENCE_SECONDS = 20, NEWEST_LLVM = 30, OLDEST_LLVM = 14 };

struct rf_symbolizer {
    const char *path;
    pid_t pid;
    FILE *answers; /* null if it is not running */
};

/* Only the first knows columns. */
static const char *find_symbolizer(struct rf_pool *pool) {
    const char *path = rf_find_in_path(pool, "llvm-symbolizer");
    for (int version = NEWEST_LLVM; !path && version >= OLDEST_LLVM; version--)
        path = rf_find_in_path(pool, rf_pool_text(pool, "llvm-symbolizer-%d", version));
    return path ? path : rf_find_in_path(pool, "addr2line");
}

static void start(struct rf_pool *pool, struct rf_symbolizer *symbolizer) {
    const char *program = find_symbolizer(pool);
    int ends[2];
    if (!program || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return;
    const char *argv[] = {program, "-a", "-f", "-i", "-C", "-e", symbolizer->path, NULL};
    if (!(symbolizer->pid = fork())) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0); /* a report is still to be written after an interruption */
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        int nothing = open("/dev/null", O_WRONLY);
        if (nothing >= 0) dup2(nothing, STDERR_FILENO);
        closefrom(STDERR_FILENO + 1);
        execve(program, (char **)argv, (char *[]){NULL}); /* no DEBUGINFOD_URLS: a report stays off the network */
        _exit(1);
    }
    close(ends[1]);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS}, sizeof(struct timeval));
    if (!(symbolizer->answers = fdopen(ends[0], "r"))) close(ends[0]);
}

static void stop(struct rf_symbolizer *symbolizer) {
    if (symbolizer->answers) fclose(symbolizer->answers);
    if (symbolizer->pid > 0) kill(symbolizer->pid, SIGKILL);
    while (symbolizer->pid > 0 && waitpid(symbolizer->pid, NULL, 0) < 0 && errno == EINTR) continue;
    *symbolizer = (struct rf_symbolizer){.path = symbolizer->path};
}

static struct rf_symbolizer *symbolizer_of(struct rf_symbolizers *symbolizers, const char *path) {
    for (size_t i = 0; i < symbolizers->count; i++)
        if (!strcmp(symbolizers->all[i].path, path)) return &symbolizers->all[i];
    struct rf_symbolizer symbolizer = {.path = rf_pool_text(&symbolizers->pool, "%s", path)};
    start(&symbolizers->pool, &symbolizer);
    RF_POOL_APPEND(&symbolizers->pool, symbolizers->all, symbolizers->count, symbolizer);
    return &symbolizers->all[symbolizers->count - 1];
}

/* Each answer begins with its address. So a second question, about nothing, shows where the first answer ends. */
static bool converse(FILE *answers, uint64_t offset, char *answer, size_t size) {
    static const char nothing[] = "0xfffffffffffffff0\n";
    char question[64], *line = NULL;
    size_t capacity = 0, length = (size_t)snprintf(question, sizeof question, "0x%" PRIx64 "\n%s", offset, nothing);
    if (send(fileno(answers), question, length, MSG_NOSIGNAL) != (ssize_t)length) return false;
    bool has_begun = false, has_ended = false;
    for (size_t used = 0; !has_ended;) {
        if (getline(&line, &capacity, answers) < 0) {
            if (feof(answers) || errno != EINTR) break;
            clearerr(answers);
        } else if (rf_begins_with(line, "0x")) {
            has_ended = !strcmp(line, nothing);
            has_begun = true;
        } else if (has_begun && *line != '\n' && used < size) {
            const char *remark = strstr(line, " (discriminator ");
            used += (size_t)snprintf(answer + used, size - used, "%.*s\n",
                                     (int)(remark ? (size_t)(remark - line) : strcspn(line, "\n")), line);
        }
    }
    free(line);
    return has_ended;
}

void rf_ask_symbolizer(struct rf_symbolizers *symbolizers, const char *path, uint64_t offset, char *answer,
                       size_t size) {
    struct rf_symbolizer *symbolizer = symbolizer_of(symbolizers, path);
    *answer = 0;
    if (!symbolizer->answers || converse(symbolizer->answers, offset, answer, size)) return;
    *answer = 0;
    stop(symbolizer);
}

void rf_symbolizers_close(struct rf_symbolizers *symbolizers) {
    for (size_t i = 0; i < symbolizers->count; i++) stop(&symbolizers->all[i]);
    rf_pool_empty(&symbolizers->pool);
    *symbolizers = (struct rf_symbolizers){0};
}

/* Two lines: a function, then FILE:LINE or FILE:LINE:COLUMN, where "??" is unknown. */
static struct rf_frame take_frame(struct rf_pool *pool, struct rf_bytes function, struct rf_bytes place) {
    struct rf_frame frame = {.function = "", .file = "", .object = ""};
    if (!rf_bytes_are(function, "??")) frame.function = rf_pool_copy(pool, function.data, function.size);
    char *file = rf_pool_copy(pool, place.data, place.size), *line = strrchr(file, ':');
    if (!line) return frame;
    *line = 0;
    char *before = strrchr(file, ':');
    if (before && before[1] && !before[1 + strspn(before + 1, "0123456789")]) *(line = before) = 0;
    frame.line = (uint32_t)strtoul(line + 1, NULL, 10);
    if (frame.line) frame.file = file;
    return frame;
}

/* The answer for one address lists the inlined functions, innermost first. A frame of
 * instrumented code comes with its function's first line, which is kept if the symbolizer knows no better. */
static void take_answer(struct rf_pool *pool, struct rf_bytes *answers, struct rf_frame *frame) {
    const struct rf_frame known = *frame;
    struct rf_frame *inner = NULL;
    for (struct rf_bytes function; (function = rf_take_line(answers)).size;) {
        struct rf_frame named = take_frame(pool, function, rf_take_line(answers));
        if (!named.line && (inner || *known.file)) continue;
        named.object = known.object;
        named.offset = known.offset;
        named.caller = known.caller;
        if (inner) inner->caller = frame = rf_pool_take(pool, sizeof *frame);
        *frame = named;
        inner = frame;
    }
}

void rf_symbolize_report(struct rf_symbolizers *symbolizers, struct rf_pool *pool, struct rf_report *report) {
    struct rf_frame *frames[MOST_FRAMES];
    size_t count = 0;
    for (uint32_t i = 0; i < report->party_count; i++) {
        RF_EACH_FRAME (frame, report->parties[i].stack) {
            bool wanted = count < MOST_FRAMES && *frame->object;
            for (size_t j = 0; wanted && j < count; j++) wanted = frames[j] != frame;
            if (wanted) frames[count++] = (struct rf_frame *)frame;
        }
    }
    char *answer = rf_pool_take(pool, LONGEST_ANSWER);
    for (size_t i = 0; i < count; i++) {
        rf_ask_symbolizer(symbolizers, frames[i]->object, frames[i]->offset, answer, LONGEST_ANSWER);
        take_answer(pool, &(struct rf_bytes){answer, strlen(answer)}, frames[i]);
    }
}
