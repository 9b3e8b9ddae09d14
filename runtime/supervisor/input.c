/* input.c: standard input, read once so that every execution can have it.
 *
 * Invariant: a file's offset is left alone, and so is a pipe until the program reads: it may never end, or be meant
 * for the command after rf.
 */
#include "supervisor/command.h"
#include "supervisor/options/options.h"
#include "supervisor/support/console.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_INPUT = 256 << 20 };

struct rf_input rf_input_from_stdin(struct rf_pool *pool) {
    struct rf_input input = {{"", 0}, false};
    struct stat status, nothing;
    if (fstat(STDIN_FILENO, &status) || isatty(STDIN_FILENO) || S_ISDIR(status.st_mode)) return input;
    if (S_ISCHR(status.st_mode) && !stat("/dev/null", &nothing) && status.st_rdev == nothing.st_rdev) return input;

    off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR), size = status.st_size - offset;
    input.pending = !S_ISREG(status.st_mode) || offset < 0 || size <= 0 || size > LARGEST_INPUT;
    if (input.pending) return input;
    char *bytes = rf_pool_take(pool, (size_t)size);
    ssize_t got = pread(STDIN_FILENO, bytes, (size_t)size, offset);
    input.bytes = (struct rf_bytes){bytes, (size_t)RF_MAX(got, 0)};
    return input;
}

static const char *copy_to_end(FILE *out, uint64_t deadline) {
    uint64_t explain_at = rf_console_clock() + 2 * RF_ONE_SECOND;
    for (size_t total = 0; total <= LARGEST_INPUT;) {
        uint64_t now = rf_console_clock();
        if (rf_console_interrupts() || now > deadline)
            return "the program reads standard input, which has not ended; redirect it from a file or /dev/null";
        if (now > explain_at) {
            rf_console_say(
                "the program reads standard input; waiting for its end, so that every execution gets it all");
            explain_at = UINT64_MAX;
        }
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 100) <= 0) continue;
        char block[16384];
        ssize_t size = read(STDIN_FILENO, block, sizeof block);
        if (!size || (size < 0 && errno == EBADF)) return NULL; /* nohup leaves one that cannot be read */
        if (size < 0 && errno != EINTR && errno != EAGAIN) return "cannot read standard input";
        if (size > 0) total += fwrite(block, 1, (size_t)size, out);
        if (ferror(out)) break;
    }
    return "standard input is over 256 MB; have the program open so large an input by name";
}

const char *rf_input_complete(struct rf_pool *pool, struct rf_input *input, uint64_t deadline) {
    if (!input->pending) return NULL;
    struct rf_draft draft;
    const char *error = copy_to_end(rf_draft_open(&draft), deadline);
    *input = (struct rf_input){rf_draft_close(&draft, pool), false};
    return error;
}
