/* snapshot.h: putting the process's memory back.
 *
 * Invariant: every private writable page of the snapshot is either write-protected, and so unchanged, or on the dirty
 * list with a copy of what it held. Restoring therefore costs what executions write, not what the program owns. The
 * kernel does not fault on a protected page but fails, so pages are touched before a system call may write them.
 */
#ifndef RF_OS_SNAPSHOT_H
#define RF_OS_SNAPSHOT_H

#include "base/util.h"

/* Called off the main thread's stack, which is in use from `stack_pointer` up. Null, or else why it cannot be done.
 * It replaces any earlier one. In the middle of an execution it also holds the other threads' stacks and the shadow. */
const char *rf_snapshot_take(uintptr_t stack_pointer, bool in_the_middle);
void rf_snapshot_restore(void);
uint64_t rf_snapshot_dirty_pages(void);

/* From the handler of SIGSEGV: true if the fault was the snapshot's own, and is dealt with. */
bool rf_snapshot_fault(uintptr_t address);

void rf_touch_for_kernel(long address, size_t size);

/* For a stack in the snapshot, such as a coroutine's, on which the kernel could not deliver a signal; false if
 * protection was not the cause. */
bool rf_snapshot_open_stack(uintptr_t stack_pointer);

/* Gives up protection for a system call that failed for it; false if there was none left. */
bool rf_touch_everything(void);

/* The program is about to change the protection or the content of these pages, or else to unmap them or map over them.
 * False if a rewind could not undo that. */
bool rf_snapshot_loosen(uintptr_t address, size_t size, bool unmaps);

/* One from the start of an execution. */
bool rf_has_snapshot(void);

/* Gives `take` all private memory that differs from the snapshot, but for threads' stacks and new mappings. False if it
 * refuses some, or if bytes alone do not make the difference.  */
typedef bool rf_span_taker(uintptr_t address, size_t size);
bool rf_each_change(uintptr_t stack_pointer, rf_span_taker *take);

/* False if there is no snapshot from the start of an execution. */
bool rf_each_dirty_page(void (*take)(uintptr_t page));

/* In a copy of the process: the world's memory is for the original to restore. */
void rf_snapshot_leave_world(void);

/* Whether there is a snapshot, and any of these bytes were mapped when it was taken. */
bool rf_snapshot_overlaps(uintptr_t address, size_t size);

#endif
