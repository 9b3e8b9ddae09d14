/* locking.c: locks on files.
 *
 * Invariant: there is no asking the kernel whether flock would succeed, so a waiter tries again. Where members hold the
 * file's locks, it does so when one may have been released; otherwise now and then.
 */
#include "os/io/descriptors.h"
#include "os/process/family.h"
#include "sched/execution.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

static RF_WORLD struct {
    uint32_t releases;
    struct rf_table files; /* that have been locked */
} locks;

void rf_note_unlocking(void) { locks.releases++; }

void rf_note_file_closed(struct rf_thread *self, uint64_t file) {
    rf_note_unlocking();
    if (rf_table_get(&locks.files, file | 1)) rf_release_io(self, NULL);
}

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

/* Linux refuses to wait for a process's record lock if that process waits for the caller's. A waiter that has not
 * tried since the last release will, and may find the cycle then. */
static bool closes_cycle(const struct rf_system_call *call) {
    struct flock held = *(const struct flock *)call->a[2];
    struct rf_member *own = call->self->member;
    if (rf_syscall(SYS_fcntl, call->a[0], F_GETLK, &held) || held.l_type == F_UNLCK) return false;
    struct rf_member *holder = rf_member_with_pid(held.l_pid);
    rf_kin_of(own)->locking = (struct rf_lock_wait){holder, locks.releases};
    for (uint32_t i = 0; holder && holder != own && i < rf_family.space_count; i++)
        holder = rf_kin_of(holder)->locking.releases == locks.releases ? holder->kin->locking.holder : NULL;
    return holder == own;
}

static long await_release(struct rf_system_call *call) {
    struct locking locking = {{may_be_free, is_never_outside, call, .descriptor = (int)call->a[0]}, locks.releases};
    long error = call->number == SYS_fcntl && call->a[1] == F_SETLK && closes_cycle(call) ? -EDEADLK
                 : rf_close_io(call->self, rf_await_kernel(&locking.wait, NULL, RF_NEVER, RF_RESTARTABLE), false)
                     ? -EINTR
                     : 0;
    rf_kin_of(call->self->member)->locking.holder = NULL;
    return error;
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
            if ((result = await_release(call))) return result;
        } else if (rf_sleep(self, rf_deadline_in(pause))) {
            return -EINTR;
        }
    }
}
