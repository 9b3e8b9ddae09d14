/* holding.c: a call that has begun keeps its file open, and goes on with it, whatever becomes of the descriptor.
 *
 * Invariant: when a descriptor is closed, each such call is given a spare one in its place, until it returns.
 */
#include "os/io/descriptors.h"
#include "sched/tree/tree.h"

static RF_PROCESS struct {
    struct hold {
        const struct rf_thread *thread;
        const struct rf_kernel_wait *wait;
        int spare;
        uint32_t serial;
        bool redo; /* the call is restarted after a signal, and so looks its descriptor up again */
    } *items;
    uint32_t count, capacity, serial;
} holds;

static int hold(const struct rf_thread *waiter, int fd) {
    RF_RESERVE(holds.items, holds.count, holds.capacity);
    int spare = (int)rf_keep_like(fd);
    holds.items[holds.count++] = (struct hold){waiter, rf_kernel_wait_of(waiter), spare, holds.serial++, false};
    return spare;
}

bool rf_holds_file_of(const struct rf_kernel_wait *wait, int fd) {
    bool names_it = wait->descriptor == fd;
    for (size_t i = 0; i < wait->polled_count; i++) names_it |= wait->polled[i].fd == fd;
    return names_it && wait->has_begun;
}

void rf_let_callers_hold(int fd) {
    rf_here()->interest = RF_ANY_TOPIC; /* the number may come to mean another file */
    for (const struct rf_thread *waiter = rf_kernel_waiters.first; waiter; waiter = waiter->run.next_waiter) {
        struct rf_kernel_wait *wait = rf_kernel_wait_of(waiter);
        if (!rf_holds_file_of(wait, fd)) continue;
        if (wait->descriptor == fd) wait->call->a[0] = wait->descriptor = hold(waiter, fd);
        for (size_t i = 0; i < wait->polled_count; i++)
            if (wait->polled[i].fd == fd) wait->polled[i].fd = hold(waiter, fd);
    }
}

bool rf_redo_if_holding(const struct rf_kernel_wait *wait) {
    bool any = false;
    for (struct hold *hold = holds.items; hold < holds.items + holds.count; hold++)
        if (hold->wait == wait) any = hold->redo = true;
    return any;
}

uint32_t rf_hold_mark(void) { return holds.serial; }

bool rf_drop_holds(struct rf_thread *self, uint32_t mark) {
    bool redo = false;
    for (uint32_t i = holds.count; i-- > 0;) {
        struct hold hold = holds.items[i];
        if (hold.thread != self || hold.serial < mark) continue;
        holds.items[i] = holds.items[--holds.count];
        redo |= hold.redo;
        rf_close_held(self, hold.spare);
    }
    return redo;
}

void rf_close_holds(void) {
    for (; holds.count; holds.count--) rf_discard_spare(holds.items[holds.count - 1].spare);
}
