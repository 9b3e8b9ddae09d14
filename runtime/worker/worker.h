/* worker.h: turning the program's process into a worker.
 *
 * Invariant: it happens before any constructor of the program, and sets every variable that the worker owns.
 */
#ifndef RF_WORKER_WORKER_H
#define RF_WORKER_WORKER_H

#include "sched/chooser.h"

/* Returns into the program: once, or under `fresh` in each child. `trials` makes the chooser of RF_JOB_TRIALS. */
void rf_become_worker(struct rf_chooser (*trials)(void));

#endif
