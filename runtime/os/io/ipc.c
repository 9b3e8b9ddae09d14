/* ipc.c: POSIX message queues, and System V's queues and semaphores.
 *
 * Invariant: the kernel is asked only in forms that cannot block. A private System V object that an execution made is
 * removed with it; one that has a name or a key lasts, like a file, and counts as outside.
 */
#include "os/io/descriptors.h"
#include "os/snapshot.h"
#include "sched/execution.h"

#include <errno.h>
#include <poll.h>
#include <sys/msg.h>
#include <sys/sem.h>

enum { MOST_OPERATIONS = 500 }; /* the kernel's default */

static RF_WORLD struct {
    struct private_object {
        long control, id; /* the call that removes it */
    } *objects;
    uint32_t count, capacity;
} privates;

long rf_sys_message_queue(struct rf_system_call *call) {
    bool sends = call->number == SYS_mq_timedsend;
    int fd = (int)call->a[0];
    const struct timespec *time = (const struct timespec *)call->a[4];
    if (time && !rf_is_valid_timeout(time)) return -EINVAL;
    uint64_t deadline = rf_is_nonblocking(fd) ? RF_TRY : time ? rf_deadline_at(CLOCK_REALTIME, time) : RF_NEVER;
    struct rf_conduit *conduit = rf_descriptor(fd).conduit;
    struct rf_kernel_wait wait = {rf_descriptor_is_ready, rf_descriptor_is_outside, call, fd,
                                  .events = sends ? POLLOUT : POLLIN};
    rf_start();
    long result = rf_await_kernel(&wait, conduit, deadline, RF_RESTARTABLE);
    if (result != -EINTR) {
        struct timespec long_ago = {0};
        call->a[4] = (long)&long_ago;
        rf_touch_for_kernel(call->a[1], sends ? 0 : (size_t)call->a[2]);
        result = rf_pass(call);
    }
    if (result >= 0 && sends) rf_release_io(call->self, conduit);
    if (result >= 0 && !sends) rf_acquire_io(call->self, conduit);
    return rf_close_io(call->self, result, result >= 0);
}

static struct private_object *find_private(long control, long id) {
    for (uint32_t i = 0; i < privates.count; i++)
        if (privates.objects[i].control == control && privates.objects[i].id == (int)id) return &privates.objects[i];
    return NULL;
}

long rf_sys_ipc_get(struct rf_system_call *call) {
    rf_start();
    long id = rf_pass(call);
    if (id < 0 || (key_t)call->a[0] != IPC_PRIVATE) return id;
    RF_RESERVE(privates.objects, privates.count, privates.capacity);
    privates.objects[privates.count++] = (struct private_object){call->number == SYS_semget   ? SYS_semctl
                                                                 : call->number == SYS_msgget ? SYS_msgctl
                                                                                              : SYS_shmctl,
                                                                 id};
    return id;
}

static long note_control(const struct rf_system_call *call, long result) {
    struct private_object *object = find_private(call->number, call->a[0]);
    if (object && !result && (int)call->a[call->number == SYS_semctl ? 2 : 1] == IPC_RMID)
        *object = privates.objects[--privates.count];
    return result;
}

long rf_sys_ipc_control(struct rf_system_call *call) {
    rf_start();
    long result = rf_sys_io_step(call);
    rf_acquire_io(call->self, NULL);
    return note_control(call, result);
}

long rf_sys_shmctl(struct rf_system_call *call) {
    rf_start();
    return note_control(call, rf_pass(call));
}

void rf_undo_ipc(void) {
    while (privates.count) {
        const struct private_object *object = &privates.objects[--privates.count];
        rf_syscall(object->control, object->id, IPC_RMID, IPC_RMID, 0);
    }
}

struct attempt {
    struct rf_system_call call; /* first; in its form that cannot block */
    long control, result, would_block;
};

/* There is no asking whether it would succeed, so it is done on the waiter's behalf, as the kernel does it. */
static bool has_gone_through(const struct rf_kernel_wait *wait) {
    struct attempt *attempt = (struct attempt *)wait->call;
    if (attempt->result == attempt->would_block) attempt->result = rf_pass(&attempt->call);
    return attempt->result != attempt->would_block;
}

static bool has_key(const struct rf_kernel_wait *wait) {
    return !find_private(((const struct attempt *)wait->call)->control, wait->call->a[0]);
}

static long persist(struct attempt *attempt, uint64_t deadline) {
    struct rf_thread *self = attempt->call.self;
    struct rf_kernel_wait wait = {has_gone_through, has_key, &attempt->call, .descriptor = -1};
    rf_start();
    attempt->result = rf_sys_io_step(&attempt->call);
    if (attempt->result == attempt->would_block && deadline != RF_TRY) {
        long error = rf_await_kernel(&wait, NULL, deadline, RF_INTERRUPTIBLE);
        if (error == -EINTR) attempt->result = error;
        rf_close_io(self, attempt->result, attempt->result >= 0);
    }
    rf_acquire_io(self, NULL);
    return attempt->result;
}

long rf_sys_ipc_message(struct rf_system_call *call) {
    bool sends = call->number == SYS_msgsnd;
    int flags_at = sends ? 3 : 4;
    struct attempt attempt = {*call, SYS_msgctl, .would_block = sends ? -EAGAIN : -ENOMSG};
    attempt.call.a[flags_at] |= IPC_NOWAIT;
    rf_start();
    rf_touch_for_kernel(call->a[1], sends ? 0 : sizeof(long) + (size_t)call->a[2]);
    return persist(&attempt, call->a[flags_at] & IPC_NOWAIT ? RF_TRY : RF_NEVER);
}

long rf_sys_ipc_semaphores(struct rf_system_call *call) {
    const struct timespec *span = call->number == SYS_semtimedop ? (const struct timespec *)call->a[3] : NULL;
    unsigned count = (unsigned)call->a[2];
    if (count > MOST_OPERATIONS) return -E2BIG;
    if (span && !rf_is_valid_timeout(span)) return -EINVAL;
    struct sembuf operations[MOST_OPERATIONS];
    bool waits = false, undoes = false;
    for (unsigned i = 0; i < count; i++) {
        operations[i] = ((const struct sembuf *)call->a[1])[i];
        waits |= operations[i].sem_op <= 0 && !(operations[i].sem_flg & IPC_NOWAIT);
        undoes |= !!(operations[i].sem_flg & SEM_UNDO);
        operations[i].sem_flg |= IPC_NOWAIT;
    }
    if (undoes && !find_private(SYS_semctl, call->a[0]))
        rf_cannot_rewind("the program uses SEM_UNDO on a semaphore that outlives it");
    struct attempt attempt = {
        {call->self, SYS_semop, {call->a[0], (long)operations, count}, call->trap}, SYS_semctl, .would_block = -EAGAIN};
    return persist(&attempt, !waits ? RF_TRY : span ? rf_deadline_in(rf_nanoseconds(span)) : RF_NEVER);
}
