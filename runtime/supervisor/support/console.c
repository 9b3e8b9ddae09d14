/* console.c: see console.h. */
#include "supervisor/support/console.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const int taken_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD};
_Static_assert(RF_COUNT(taken_signals) == RF_COUNT((struct rf_console_signals){0}.before), "one action a signal");

static volatile sig_atomic_t interrupts;
static bool progress_shown;

void rf_console_write(struct rf_bytes text) {
    if (progress_shown) rf_write_fully(STDERR_FILENO, rf_bytes_of(ERASE_LINE));
    progress_shown = false;
    rf_write_fully(STDERR_FILENO, text);
}

void rf_console_say(const char *format, ...) {
    struct rf_pool pool = {0};
    struct rf_draft raw, line;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(rf_draft_open(&raw), format, arguments);
    va_end(arguments);
    fputs("rf: ", rf_draft_open(&line));
    rf_put_plain(line.out, rf_draft_close(&raw, &pool));
    fputc('\n', line.out);
    rf_console_write(rf_draft_close(&line, &pool));
    rf_pool_empty(&pool);
}

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

bool rf_console_is_live(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

bool rf_console_has_colour(void) {
    const char *force = getenv("CLICOLOR_FORCE");
    return !is_set("NO_COLOR") && ((force && *force && strcmp(force, "0") != 0) || rf_console_is_live());
}

void rf_console_progress(const char *line) {
    if (!rf_console_is_live()) {
        rf_console_say("%s", line);
        return;
    }
    struct winsize window;
    int width = !ioctl(STDERR_FILENO, TIOCGWINSZ, &window) && window.ws_col > 5 ? window.ws_col : 80;
    dprintf(STDERR_FILENO, "\rrf: %.*s\033[K", width - 5, line);
    progress_shown = true;
}

bool rf_console_prompt(struct rf_bytes text, char *line, size_t size) {
    struct rf_pool pool = {0};
    struct rf_draft draft;
    rf_draft_open(&draft);
    while (text.size) {
        rf_put_plain(draft.out, rf_take_line(&text));
        if (text.data[-1] == '\n') fputc('\n', draft.out);
    }
    rf_console_write(rf_draft_close(&draft, &pool));
    rf_pool_empty(&pool);

    int terminal = isatty(STDIN_FILENO) ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    size_t length = 0;
    char byte = 0;
    while (!interrupts && read(terminal < 0 ? STDIN_FILENO : terminal, &byte, 1) == 1 && byte != '\n')
        if (length + 1 < size && byte != '\r') line[length++] = byte;
    line[length] = 0;
    if (terminal >= 0) close(terminal);
    if (terminal < 0 || byte != '\n') rf_console_write(rf_bytes_of("\n")); /* nothing echoed one */
    return !interrupts && (length || byte == '\n');
}

static void count_interrupt(int signal) { (void)signal, interrupts++; }

/* A handler, unlike SIG_IGN, is not inherited by the program. */
static void do_nothing(int signal) { (void)signal; }

void rf_console_take_signals(struct rf_console_signals *saved) {
    interrupts = 0;
    for (size_t i = 0; i < RF_COUNT(taken_signals); i++) {
        int signal = taken_signals[i];
        struct sigaction action = {.sa_handler = count_interrupt};
        if (signal == SIGPIPE || signal == SIGXFSZ) action.sa_handler = do_nothing;
        if (signal == SIGCHLD) action.sa_handler = SIG_DFL;
        sigaction(signal, NULL, &saved->before[i]);
        if (signal != SIGHUP || saved->before[i].sa_handler != SIG_IGN) sigaction(signal, &action, NULL); /* nohup */
    }
}

void rf_console_restore_signals(const struct rf_console_signals *saved) {
    for (size_t i = 0; i < RF_COUNT(taken_signals); i++) sigaction(taken_signals[i], &saved->before[i], NULL);
}

int rf_console_interrupts(void) { return interrupts; }

uint64_t rf_console_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

struct rf_figure rf_grouped(uint64_t number) {
    struct rf_figure figure;
    char digits[24], *out = figure.text;
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    *out = 0;
    return figure;
}
