/* worker.h: turning the program's process into a worker.
 *
 * Invariant: it happens before any constructor of the program, and sets every variable that the worker owns.
 */
#ifndef RF_WORKER_WORKER_H
#define RF_WORKER_WORKER_H

#include "sched/world.h"

/* Returns into the program: once, or under `fresh` in each child. `trials` makes the chooser of RF_JOB_TRIALS. */
void rf_become_worker(struct rf_chooser (*trials)(void));

/* Its parts, which a program that joins an execution needs too. The first says whether there can be fibers, and the
 * last whether system calls are trapped. */
bool rf_prepare_process(void);
struct rf_host rf_make_host(bool fibers);
bool rf_start_os(int message_descriptor);
void rf_refuse_other_sanitizers(void);
void rf_note_thread_in_child(void);
uint64_t rf_world_offset(void); /* in the channel's file */

#endif
