/* locking.c: locks on files.
 *
 * Invariant: there is no asking the kernel whether flock would succeed, so a waiter tries again. Where members hold the
 * file's locks, it does so when one may have been released; otherwise now and then.
 */
#include "os/io/descriptors.h"
#include "sched/execution.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

static RF_WORLD struct {
    uint32_t releases;
    struct rf_table files; /* that have been locked */
} locks;

void rf_note_unlocking(void) { locks.releases++; }

struct locking {
    struct rf_kernel_wait wait; /* first */
    uint32_t releases;          /* at the last try */
};

static bool may_be_free(const struct rf_kernel_wait *wait) {
    return locks.releases != ((const struct locking *)wait)->releases;
}

static bool is_never_outside(const struct rf_kernel_wait *wait) {
    (void)wait;
    return false;
}

static void cannot_rewind_locks(void *unused) {
    (void)unused;
    rf_cannot_rewind("the program locks a file");
}

static long try_lock(struct rf_system_call *call) {
    rf_begin_descriptor_step(call->self, call->a[0]);
    rf_release_io(call->self, NULL);
    long result = rf_pass(call);
    if (!result) {
        rf_note_unlocking();
        rf_table_put(&locks.files, rf_descriptor(call->a[0]).file | 1, true);
        rf_acquire_io(call->self, NULL);
    }
    return rf_close_io(call->self, result, !result || !rf_has_tree());
}

long rf_sys_lock_file(struct rf_system_call *call) {
    enum { RETRY = 100 * RF_MICROSECOND, LONGEST_RETRY = 100 * RF_MILLISECOND };
    struct rf_thread *self = call->self;
    long command = (int)call->a[1];
    bool is_flock = call->number == SYS_flock;
    bool blocks = is_flock ? !(command & LOCK_NB) : command == F_SETLKW || command == F_OFD_SETLKW;
    call->a[1] = is_flock ? command | LOCK_NB : !blocks ? command : command == F_SETLKW ? F_SETLK : F_OFD_SETLK;
    rf_start();
    if (!rf_descriptor(call->a[0]).is_new && (rf_is_root() || (call->a[1] != F_SETLK && rf_here()->has_root_code)))
        rf_visit(rf_family.root, cannot_rewind_locks, NULL, 0);
    for (uint64_t pause = RETRY;; pause = RF_MIN(2 * pause, LONGEST_RETRY)) {
        long result = try_lock(call);
        if (!blocks || (result != -EAGAIN && result != -EACCES)) return result;
        if (rf_has_tree() && !rf_family.outside_count &&
            rf_table_get(&locks.files, rf_descriptor(call->a[0]).file | 1)) {
            struct locking locking = {{may_be_free, is_never_outside, call, .descriptor = (int)call->a[0]},
                                      locks.releases};
            if (rf_close_io(self, rf_await_kernel(&locking.wait, NULL, RF_NEVER, RF_RESTARTABLE), false)) return -EINTR;
        } else if (rf_sleep(self, rf_deadline_in(pause))) {
            return -EINTR;
        }
    }
}
