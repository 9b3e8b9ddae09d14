/* descriptors.h: what rf knows about each of the program's descriptors.
 *
 * Invariant: only regular files and inherited descriptors predate an execution, because making any other kind starts
 * it. So closing the new ones, and putting back the old ones with their offsets and flags, undoes it.
 */
#ifndef RF_OS_IO_DESCRIPTORS_H
#define RF_OS_IO_DESCRIPTORS_H

#include "os/handlers.h"

#include <sys/stat.h>
#include <sys/uio.h>

enum rf_descriptor_kind {
    RF_FD_UNKNOWN, /* closed, or not yet looked at */
    RF_FD_OURS,
    RF_FD_OUTPUT,
    RF_FD_RANDOM,
    RF_FD_INPUT,
    RF_FD_FILE,
    /* The rest can block. */
    RF_FD_STREAM, /* a pipe or terminal */
    RF_FD_EVENT,
    RF_FD_SIGNALS,
    RF_FD_SOCKET,
};

/* What duplicates of a descriptor, and both ends of a pipe, have in common. */
struct rf_conduit {
    struct rf_stamp released; /* by those who wrote to it */
    bool outside;             /* another process may be at the far end */
    bool listens, is_epoll, is_signalfd;
    uint8_t least_read;    /* a smaller one fails at once */
    uint16_t dialled_port; /* of a TCP socket's connect, in network order */
    struct rf_tcp *tcp;    /* or null */
    struct rf_interval_timer *timer;
    uint64_t signals; /* those that a signalfd delivers */
    bool shows_signal;
    struct rf_conduit **watched; /* by an epoll instance, those that were outside when they were added */
    uint32_t watched_count, watched_capacity;
};

struct rf_descriptor {
    struct rf_conduit *conduit; /* never null */
    enum rf_descriptor_kind kind;
    bool is_new;   /* opened in this execution */
    bool is_saved; /* what it was before is in the undo log */
    uint64_t file; /* the identity of a regular file, or 0 */
};

void rf_descriptors_init(void);
void rf_undo_descriptors(void);
void rf_keep_descriptors(void); /* as they now are: what has been done to them is not to be undone */

/* Before the first child, which shares their offsets and flags. */
void rf_save_all_descriptors(void);

/* The process ends, or starts another program. */
void rf_close_all_descriptors(struct rf_thread *self);

/* inheriting.c: another program will know these descriptors for what they are, whatever their numbers. */
void rf_bequeath_descriptors(void);
bool rf_find_bequest(long fd, const struct stat *status,
                     struct rf_descriptor *descriptor); /* with no conduit for a file */

/* A copy, since the table moves. */
struct rf_descriptor rf_descriptor(long fd);
struct rf_descriptor rf_known_descriptor(long fd); /* without asking the kernel; fd is below the limit */
long rf_descriptor_limit(void);

void rf_watch(struct rf_conduit *epoll, struct rf_conduit *watched);
bool rf_reaches_outside(const struct rf_conduit *conduit);

/* Notes a result of the kernel's, and returns it. Without a conduit, it gets one of its own. */
long rf_add_descriptor(long fd, enum rf_descriptor_kind kind, struct rf_conduit *conduit);
long rf_add_opened(long fd); /* the same, of whatever kind the kernel says */

/* Returns a duplicate that is the runtime's, for whoever undoes the execution to close. */
long rf_keep_spare(long fd);

/* The same with the original's conduit, for a call to hold until rf_close_held. */
long rf_keep_like(long fd);
void rf_close_held(struct rf_thread *self, int spare);
void rf_discard_spare(int spare);

/* transfers.c: whether the program has asked for this read or write by name, and not libc for a stream. */
bool rf_is_own_transfer(const struct rf_system_call *call);

/* shortening.c: how much of `size` a read or write may move. It may be a step. */
size_t rf_size_to_transfer(const struct rf_system_call *call, size_t size, int flags, bool sends);

/* holding.c. The second is called when the descriptor is about to be closed. */
bool rf_holds_file_of(const struct rf_kernel_wait *wait, int fd);
void rf_let_callers_hold(int fd);

/* numbers.c. The first two may be steps, and the second is if `as_step`. `function` is part of the call's name in libc.
 */
void rf_use_number(const struct rf_system_call *call, const char *function, long fd);
void rf_give_up_number(struct rf_thread *self, int fd, bool as_step);
void rf_renew_number(long fd);
void rf_note_replaced(const struct rf_system_call *call, int fd); /* by dup2, which has renewed it */

/* An eventfd stands in for these, and must not show that it could be written. */
static inline bool rf_is_stand_in(const struct rf_conduit *conduit) { return conduit->timer || conduit->is_signalfd; }

/* The descriptor's offset, flags or very existence may be about to change. */
void rf_save_descriptor(long fd);

bool rf_is_nonblocking(long fd);
bool rf_descriptor_is_ready(const struct rf_kernel_wait *wait);
bool rf_descriptor_is_outside(const struct rf_kernel_wait *wait);

/* When a blocking call on a socket gives up, by SO_RCVTIMEO or SO_SNDTIMEO; RF_TRY if it does not block at all, or
 * is not open in that direction. */
uint64_t rf_blocking_deadline(long fd, bool sends);

/* Makes a call on its first argument, which is a descriptor that blocks, as if it did not. */
long rf_pass_without_blocking(const struct rf_system_call *call);

int rf_socket_option(long fd, int level, int option); /* 0 on failure */
int rf_queued_bytes(long fd, long request);           /* by an ioctl such as FIONREAD; likewise */

/* Data that passes through the kernel orders its sender before its receiver. A null conduit stands for all. */
void rf_release_io(struct rf_thread *self, struct rf_conduit *conduit);
void rf_acquire_io(struct rf_thread *self, const struct rf_conduit *conduit);
static inline struct rf_conduit *rf_ordering_conduit(struct rf_descriptor descriptor) {
    return descriptor.kind == RF_FD_SOCKET ? NULL : descriptor.conduit;
}

/* So does a change to the file system, for whoever looks at it later. */
void rf_change_file_system(struct rf_thread *self);
void rf_acquire_file_system(struct rf_thread *self);

/* file_times.c. The call to translate is one of the stat family, which has succeeded. */
static inline uint64_t rf_file_identity(uint64_t device, uint64_t inode) { return rf_combine(device, inode) | 1; }
void rf_file_times_init(void);
void rf_note_file_opened(long fd, long flags);
void rf_note_file_written(uint64_t file, bool may_be_new);
void rf_translate_file_times(const struct rf_system_call *call);

/* tcp.c. Any socket may be passed; `listener` may be null. */
void rf_adopt_socket(long fd, const struct rf_tcp *listener);
void rf_note_tcp_use(const struct rf_conduit *conduit);
void rf_note_tcp_send(const struct rf_conduit *conduit, bool more);
bool rf_backlog_is_full(uint16_t listening_port); /* false if the program does not listen there */

/* A listener has accepted or changed, so a connect that found no room is worth another try. */
void rf_note_vacancy(void);

void rf_close_timerfd(struct rf_interval_timer *timer, long fd);

/* Reads a signalfd without blocking. */
long rf_read_signals(struct rf_thread *self, const struct rf_conduit *conduit, const struct iovec *parts, size_t size);

#endif
