/* task.h: what all workers of one `rf run` or `rf replay` share, and what comes of them.
 *
 * Invariant: the first error is the one reported, once, as the last line. It gives status 2 unless there is a finding.
 */
#ifndef RF_SUPERVISOR_TASK_H
#define RF_SUPERVISOR_TASK_H

#include "supervisor/command.h"
#include "supervisor/files/store.h"
#include "supervisor/formats/schedule_file.h"
#include "supervisor/options/options.h"
#include "supervisor/report/summary.h"
#include "supervisor/support/console.h"
#include "supervisor/symbolize.h"

struct rf_task {
    struct rf_pool pool;
    struct rf_options options;
    struct rf_command command;
    struct rf_input input;
    struct rf_summary summary;
    struct rf_file_store files;
    uint64_t began, deadline;
    size_t channel_size;
    struct rf_word_list notices; /* shown already */
    uint64_t *passed;            /* signatures of races that executions run past */
    uint32_t passed_count;
    struct rf_overrides overrides;            /* that workers get, and schedules store */
    const struct rf_explanation *explanation; /* of the schedule that is being saved, or null */
    struct rf_console_signals signals;
    struct rf_symbolizers symbolizers;
};

void rf_task_open(struct rf_task *task, const struct rf_options *options);

/* Checks the command, the host and the files to be written. Like all that returns bool here, false after an error. */
bool rf_task_prepare(struct rf_task *task);

/* Once no worker will run again. The files become what an execution left if the task `is_clean`; else they stay. */
void rf_task_settle_files(struct rf_task *task, bool is_clean);

/* Writes the files that the options ask for, and returns the exit status. */
int rf_task_close(struct rf_task *task);

bool rf_task_fail(struct rf_task *task, const char *message); /* true if `message` is null */
void rf_task_notice(struct rf_task *task, const char *line);  /* shows a line once */
bool rf_task_store(struct rf_task *task, const char *path, struct rf_bytes bytes);

/* saved.c. Reads a schedule, and takes from it the options, input and command that the user has not given. */
bool rf_task_load(struct rf_task *task, const char *path, struct rf_schedule_file *file);

/* Saves under --out as LABEL-HASH.schedule, or elsewhere if it must. Returns the path, which is empty on failure. */
const char *rf_task_save(struct rf_task *task, const struct rf_schedule *schedule, bool read_input, const char *label,
                         uint64_t key, const char *comment);

#endif
