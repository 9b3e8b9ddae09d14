/* link.c: see link.h. */
#include "worker/link.h"

#include "os/os.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

RF_WORKER struct rf_channel *rf_channel;
RF_WORKER struct rf_arena rf_found_room;

static _Noreturn void quit(int status) {
    for (;;) rf_syscall(SYS_exit_group, status);
}

static _Noreturn void leave(int status) {
    rf_channel->leaving = true;
    quit(status);
}

static void send_from_root(void *type) { rf_worker_send(*(enum rf_message *)type); }

void rf_worker_send(enum rf_message type) {
    if (rf_is_apart()) return;
    if (!rf_is_root()) return rf_visit(rf_family.root, send_from_root, &type, sizeof type);
    uint8_t byte = (uint8_t)type;
    if (rf_syscall(SYS_sendto, RF_MESSAGE_FD, &byte, 1, MSG_NOSIGNAL) != 1) leave(2);
    long result;
    while ((result = rf_syscall(SYS_read, RF_MESSAGE_FD, &byte, 1)) == -EINTR) continue;
    if (result != 1) leave(type >= RF_MESSAGE_DESCEND ? 0 : 2);
}

void rf_worker_notify(const char *line) {
    (void)snprintf(rf_channel->message, sizeof rf_channel->message, "%s", line);
    rf_worker_send(RF_MESSAGE_NOTICE);
}

const char *rf_worker_symbolize(const char *path, uint64_t offset) {
    if (rf_is_apart()) return NULL;
    memcpy(rf_channel->symbols, path, strlen(path) + 1);
    rf_channel->symbol_offset = offset;
    rf_worker_send(RF_MESSAGE_SYMBOLIZE);
    return rf_channel->symbols;
}

static _Noreturn void leave_from_root(void *type) {
    rf_undo_ipc();
    send_from_root(type);
    leave(0);
}

static _Noreturn void send_and_leave(enum rf_message type) {
    if (rf_is_apart()) quit(1); /* the whole execution will come to the same, if it matters */
    rf_visit(rf_family.root, leave_from_root, &type, sizeof type);
    __builtin_unreachable();
}

void rf_worker_leave(enum rf_message type, const char *format, ...) {
    rf_bypass(true);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(rf_channel->message, sizeof rf_channel->message, format, arguments);
    va_end(arguments);
    send_and_leave(type);
}

void rf_worker_finish(void) { rf_worker_leave(RF_MESSAGE_DONE, "%s", ""); }

/* It copies by hand, since libc's functions would start a sanitizer, which may be what is refused. */
void rf_worker_refuse(const char *message) {
    rf_bypass(true);
    volatile char *to = rf_channel->message;
    while (*message && to < rf_channel->message + sizeof rf_channel->message - 1) *to++ = *message++;
    *to = 0;
    send_and_leave(RF_MESSAGE_REFUSE);
}

void *rf_hand_over(const void *data, size_t size) {
    void *copy = rf_arena_take(&rf_channel->found_arena, size);
    if (!copy) rf_worker_refuse("an execution's schedule is too long to keep; lower --max-steps, or raise `ulimit -v`");
    return size ? memcpy(copy, data, size) : copy;
}

void rf_show_schedule(const struct rf_schedule *schedule, struct rf_arena room) {
    rf_channel->found_arena = room;
    struct rf_schedule *found = &rf_channel->found;
    *found = *schedule;
    found->parents = rf_hand_over(schedule->parents, schedule->thread_count * sizeof *schedule->parents);
    found->turns = rf_hand_over(schedule->turns, schedule->turn_count * sizeof *schedule->turns);
    found->answers = rf_hand_over(schedule->answers, schedule->answer_count * sizeof *schedule->answers);
    found->stretches = rf_hand_over(schedule->stretches, schedule->stretch_count * sizeof *schedule->stretches);
    found->points = rf_hand_over(schedule->points, schedule->point_count * sizeof *schedule->points);
}

struct header {
    uint32_t version, worker_version;
    uint64_t address, size;
};

static bool map_channel(struct header header) {
    if (header.version != RF_CHANNEL_VERSION ||
        rf_failed(rf_syscall(SYS_mmap, header.address, header.size, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE, RF_CHANNEL_FD, 0)))
        return false;
    rf_channel = (struct rf_channel *)header.address;
    rf_syscall(SYS_fcntl, RF_CHANNEL_FD, F_SETFD, FD_CLOEXEC);
    return true;
}

void rf_attach(void) {
    struct header header = {0};
    if (rf_syscall(SYS_pread64, RF_CHANNEL_FD, &header, sizeof header, 0) != sizeof header) {
        static const char message[] = "rf: " RF_WORKER_VARIABLE " is set, but no supervisor is there; unset it\n";
        rf_syscall(SYS_write, 2, message, sizeof message - 1);
        quit(2);
    }
    rf_syscall(SYS_pwrite64, RF_CHANNEL_FD, &(uint32_t){RF_CHANNEL_VERSION}, sizeof header.worker_version,
               offsetof(struct rf_channel, worker_version));
    if (!map_channel(header)) quit(2);
    if (header.worker_version) {
        rf_channel->second_program = true;
        quit(2);
    }
    rf_found_room = rf_channel->found_arena;
    rf_syscall(SYS_fcntl, RF_MESSAGE_FD, F_SETFD, FD_CLOEXEC);
}

static bool is_channel(const char *path) {
    char target[sizeof "/memfd:" RF_CHANNEL_NAME] = "";
    rf_syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    return !strcmp(target, "/memfd:" RF_CHANNEL_NAME);
}

/* A program in between may have closed the descriptor. The root leads this process's group, or is its parent. */
static void reopen_channel(void) {
    const long roots[] = {rf_syscall(SYS_getpgid, 0), rf_syscall(SYS_getppid)};
    for (size_t i = 0; i < RF_COUNT(roots) && rf_syscall(SYS_fcntl, RF_CHANNEL_FD, F_GETFD) < 0; i++) {
        char path[48];
        (void)snprintf(path, sizeof path, "/proc/%ld/fd/%d", roots[i], RF_CHANNEL_FD);
        long file = is_channel(path) ? rf_syscall(SYS_openat, AT_FDCWD, path, O_RDWR) : -1;
        rf_syscall(SYS_dup3, file, RF_CHANNEL_FD, 0);
        rf_syscall(SYS_close, file);
    }
}

bool rf_attach_as_descendant(bool may_search) {
    struct header header = {0};
    if (may_search) reopen_channel();
    return rf_syscall(SYS_pread64, RF_CHANNEL_FD, &header, sizeof header, 0) == sizeof header &&
           header.worker_version == RF_CHANNEL_VERSION && rf_in_zone(header.address, RF_ZONE_CHANNELS) &&
           map_channel(header);
}
