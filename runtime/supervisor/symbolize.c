/* symbolize.c: names and lines for the frames that are known by address, from llvm-symbolizer.
 *
 * Invariant: a missing, slow or failing symbolizer leaves the frames as they were, with their object and offset.
 */
#include "supervisor/child.h"
#include "supervisor/support/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 256, PATIENCE_SECONDS = 20, NEWEST_LLVM = 30, OLDEST_LLVM = 14 };

static const char *find_symbolizer(struct rf_pool *pool) {
    const char *path = rf_find_in_path(pool, "llvm-symbolizer");
    for (int version = NEWEST_LLVM; !path && version >= OLDEST_LLVM; version--)
        path = rf_find_in_path(pool, rf_pool_text(pool, "llvm-symbolizer-%d", version));
    return path;
}

static struct rf_bytes output_of(struct rf_pool *pool, char *const *argv) {
    struct rf_bytes text = rf_bytes_of("");
    int output = memfd_create("rf-symbols", MFD_CLOEXEC);
    if (output < 0) return text;
    pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(PATIENCE_SECONDS);
        dup2(output, STDOUT_FILENO);
        int nothing = open("/dev/null", O_WRONLY);
        if (nothing >= 0) dup2(nothing, STDERR_FILENO);
        execve(argv[0], argv, (char *[]){NULL}); /* no DEBUGINFOD_URLS: a report stays off the network */
        _exit(1);
    }
    while (pid > 0 && waitpid(pid, NULL, 0) < 0) kill(pid, SIGKILL);
    off_t size = lseek(output, 0, SEEK_END);
    char *bytes = rf_pool_take(pool, (size_t)RF_MAX(size, 0) + 1);
    if (size > 0 && pread(output, bytes, (size_t)size, 0) == size) text = (struct rf_bytes){bytes, (size_t)size};
    close(output);
    return text;
}

/* Two lines: a function, then FILE:LINE:COLUMN, where "??" is unknown. */
static struct rf_frame take_frame(struct rf_pool *pool, struct rf_bytes function, struct rf_bytes place) {
    struct rf_frame frame = {.function = "", .file = "", .object = ""};
    if (!rf_bytes_are(function, "??")) frame.function = rf_pool_copy(pool, function.data, function.size);
    char *file = rf_pool_copy(pool, place.data, place.size), *column = strrchr(file, ':');
    if (column) *column = 0;
    char *line = strrchr(file, ':');
    if (!line) return frame;
    *line = 0;
    frame.line = (uint32_t)strtoul(line + 1, NULL, 10);
    if (frame.line) frame.file = file;
    return frame;
}

/* The answer for one address lists the inlined functions, innermost first, and ends with an empty line. A frame of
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

void rf_symbolize_report(struct rf_pool *pool, struct rf_report *report) {
    struct rf_frame *frames[MOST_FRAMES];
    char *argv[MOST_FRAMES + 2] = {NULL};
    size_t count = 0;
    for (uint32_t i = 0; i < report->party_count; i++) {
        RF_EACH_FRAME(frame, report->parties[i].stack) {
            bool wanted = count < MOST_FRAMES && *frame->object && !strchr(frame->object, '"');
            for (size_t j = 0; wanted && j < count; j++) wanted = frames[j] != frame;
            if (!wanted) continue;
            argv[1 + count] = rf_pool_text(pool, "\"%s\" 0x%" PRIx64, frame->object, frame->offset);
            frames[count++] = (struct rf_frame *)frame;
        }
    }
    if (!count || !(argv[0] = (char *)find_symbolizer(pool))) return;
    struct rf_bytes answers = output_of(pool, argv);
    for (size_t i = 0; i < count; i++) take_answer(pool, &answers, frames[i]);
}
