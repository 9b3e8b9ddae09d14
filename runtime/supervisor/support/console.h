/* console.h: the supervisor's side of the terminal: messages, the progress line, prompts, Ctrl-C and the clock.
 *
 * Invariant: everything goes to standard error, a whole message in one write, and never into the progress line.
 */
#ifndef RF_SUPERVISOR_SUPPORT_CONSOLE_H
#define RF_SUPERVISOR_SUPPORT_CONSOLE_H

#include "supervisor/support/pool.h"

#include <signal.h>

/* One line, after "rf: ". */
void rf_console_say(const char *format, ...) RF_PRINTF(1);
void rf_console_write(struct rf_bytes text);

/* Replaces the last progress line on a terminal. */
void rf_console_progress(const char *line);

/* A number as messages show it. The function puts commas between its thousands. */
struct rf_figure {
    char text[32];
};
struct rf_figure rf_grouped(uint64_t number);

bool rf_console_is_live(void);
bool rf_console_has_colour(void);

/* Reads from the terminal, or from standard input when that is none. False at the end of input or on Ctrl-C. */
bool rf_console_prompt(struct rf_bytes text, char *line, size_t size);

/* Between these two, a request to end is counted and not obeyed, and a failed write is an error, not a signal. */
struct rf_console_signals {
    struct sigaction before[6];
};
void rf_console_take_signals(struct rf_console_signals *saved);
void rf_console_restore_signals(const struct rf_console_signals *saved);
int rf_console_interrupts(void);

uint64_t rf_console_clock(void); /* real nanoseconds */

static inline uint64_t rf_later_by(uint64_t time, uint64_t span) {
    return span > UINT64_MAX - time ? UINT64_MAX : time + span;
}

#endif
