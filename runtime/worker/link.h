/* link.h: the program's side of the channel.
 *
 * Invariant: it uses raw system calls alone, so it may be called from anywhere in an execution.
 */
#ifndef RF_WORKER_LINK_H
#define RF_WORKER_LINK_H

#include "protocol/channel.h"
#include "sched/world.h"

extern struct rf_channel *rf_channel; /* null unless this process is a worker */
extern struct rf_arena rf_found_room; /* the channel's found_arena with nothing in it */

/* Exits if there is no supervisor of this version. */
void rf_attach(void);

/* In place of that, in a program that an execution may have started; false if none has. Only with `may_search` does it
 * look beyond its own descriptors. */
bool rf_attach_as_descendant(bool may_search);

/* Returns once the supervisor has answered. */
void rf_worker_send(enum rf_message type);
void rf_worker_notify(const char *line); /* the user sees each line once */

/* These send one of the three last messages, and exit. */
RF_PRINTF(2) _Noreturn void rf_worker_leave(enum rf_message type, const char *format, ...);
_Noreturn void rf_worker_finish(void);
__attribute__((noreturn)) void rf_worker_refuse(const char *message);

/* Copy into the channel. */
void *rf_hand_over(const void *data, size_t size);
void rf_show_schedule(const struct rf_schedule *schedule, struct rf_arena room);

/* Only the worker writes its counters, so this needs no locked instruction. */
static inline void rf_count(_Atomic uint64_t *counter, uint64_t more) {
    atomic_store_explicit(counter, *counter + more, memory_order_relaxed);
}

/* See rf_symbolize. */
const char *rf_worker_symbolize(const char *path, uint64_t offset);

#endif
