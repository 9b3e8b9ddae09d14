/* checks.h: the failed checks of test frameworks, which print a failure and go on.
 *
 * A framework may expect a failure, so one is only noted. It is the finding if the execution then fails in any way,
 * unless the same check has failed in an execution that passed.
 *
 * Invariant: output alone never fails an execution, and no step depends on anything here.
 */
#ifndef RF_SCHED_CHECKS_CHECKS_H
#define RF_SCHED_CHECKS_CHECKS_H

#include "sched/fault.h"

#include <stdio.h>

/* A failed check; or, without a line, a fault that the framework has caught. */
struct rf_failure {
    struct rf_verdict verdict;
    uint32_t line, length;
    bool is_late;                 /* it was printed after the case had ended */
    char file[128], text[640];    /* the file's last name, and the framework's message */
    uint32_t thread, where, step; /* the observer's */
};

/* checks.c. The first returns where the message is to go, or null if it is not wanted. */
struct rf_failure *rf_note_failed_check(const char *file, size_t size, uint32_t line, bool is_late);
void rf_note_caught(const struct rf_fault *fault, struct rf_verdict verdict); /* the program's handler is to run */
bool rf_note_framework_crash(void); /* the framework tells of that fault; false if there is none */
void rf_note_skip(bool has_skipped);
int rf_judge_exit_status(int status); /* the program's: 0 if --exit-status or an injected fault lets it pass */

bool rf_has_failed_check(void);
bool rf_has_skipped(void);

/* Ends the execution if a noted failure comes before this fault. With null, the execution passes. */
void rf_judge_checks(const struct rf_verdict *sequel);

/* output.c. The program has written this to its standard output or error; it has printed to a stream that leads there.
 */
void rf_read_output(const char *text, size_t size);
void rf_read_unflushed(FILE *stream);

#endif
