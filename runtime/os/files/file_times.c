/* file_times.c: the times of files, as the virtual clock would have set them.
 *
 * Invariant: a time that the kernel set while this worker ran is shown as the virtual time of the program's last write
 * to the file, or else of its first look; and it is shown so until the kernel sets another. Any other time, such as
 * one that the program chose, is shown as it is.
 */
#include "base/table.h"
#include "os/files/overlay.h"
#include "os/io/descriptors.h"
#include "sched/execution.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum field { BORN, ACCESSED, MODIFIED, CHANGED, FIELDS };

static RF_WORKER uint64_t worker_began;
static RF_WORLD struct {
    struct rf_table shown, seen; /* by file and field: the virtual time, and the real one that it stands for or 0 */
    struct moment {
        uint64_t real, virtual;
    } *moments;
    uint32_t moment_count, moment_capacity;
} stamps;

static uint64_t real_time(clockid_t clock) {
    struct timespec time = {0};
    rf_syscall(SYS_clock_gettime, clock, &time);
    return rf_nanoseconds(&time);
}

/* The kernel stamps files by its coarse clock. */
void rf_file_times_init(void) { worker_began = real_time(CLOCK_REALTIME_COARSE); }

static void note_moment(uint64_t real, uint64_t virtual) {
    if (stamps.moment_count && stamps.moments[stamps.moment_count - 1].real == real) return;
    RF_RESERVE(stamps.moments, stamps.moment_count, stamps.moment_capacity);
    stamps.moments[stamps.moment_count++] = (struct moment){real, virtual};
}

/* For a change that rf did not see: now, unless that would put it after one that really came later. */
static uint64_t estimate(uint64_t real) {
    uint64_t virtual = rf_wall_time();
    for (uint32_t i = 0; i < stamps.moment_count; i++)
        if (stamps.moments[i].real > real) virtual = RF_MIN(virtual, stamps.moments[i].virtual);
    note_moment(real, virtual);
    return virtual;
}

static uint64_t key_of(uint64_t file, enum field field) { return rf_combine(file, field) | 1; }

void rf_note_file_written(uint64_t file, bool may_be_new) {
    if (!file) return;
    if (!may_be_new) rf_overlay_note_write(file);
    note_moment(real_time(CLOCK_REALTIME_COARSE), rf_wall_time());
    for (enum field field = may_be_new ? BORN : MODIFIED; field < FIELDS; field++) {
        uint64_t key = key_of(file, field);
        if (field < MODIFIED && rf_table_get(&stamps.shown, key)) continue;
        rf_table_put(&stamps.shown, key, rf_wall_time());
        rf_table_put(&stamps.seen, key, 0);
    }
}

static struct timespec translate(uint64_t file, enum field field, struct timespec time) {
    uint64_t real = rf_nanoseconds(&time), key = key_of(file, field);
    if (real < worker_began || real > real_time(CLOCK_REALTIME)) return time;
    uint64_t before = rf_table_put(&stamps.seen, key, real);
    if ((before && before != real) || !rf_table_get(&stamps.shown, key))
        rf_table_put(&stamps.shown, key, estimate(real));
    /* stat shows no birth, but a later statx must not put it after what has been seen. */
    if (!rf_table_get(&stamps.shown, key_of(file, BORN)))
        rf_table_put(&stamps.shown, key_of(file, BORN), rf_table_get(&stamps.shown, key));
    return rf_timespec(rf_table_get(&stamps.shown, key));
}

static void translate_extended(uint64_t file, enum field field, struct statx_timestamp *stamp) {
    struct timespec time = translate(file, field, (struct timespec){stamp->tv_sec, stamp->tv_nsec});
    stamp->tv_sec = time.tv_sec;
    stamp->tv_nsec = (uint32_t)time.tv_nsec;
}

static void translate_all(struct stat *status) {
    uint64_t file = rf_file_identity(status->st_dev, status->st_ino);
    status->st_atim = translate(file, ACCESSED, status->st_atim);
    status->st_mtim = translate(file, MODIFIED, status->st_mtim);
    status->st_ctim = translate(file, CHANGED, status->st_ctim);
}

void rf_note_file_opened(long fd, long flags) {
    struct stat status = {0};
    if (!(flags & (O_WRONLY | O_TRUNC | O_EXCL)) && !rf_syscall(SYS_fstat, fd, &status))
        rf_note_input(rf_file_version(&status));
    if (flags & (O_TRUNC | O_EXCL))
        rf_note_file_written(rf_descriptor(fd).file, true);
    else if (flags & O_CREAT &&
             !rf_pass(&(struct rf_system_call){.number = SYS_fstat, .a = {fd, (long)&status}})) /* it may be new */
        translate_all(&status);
}

void rf_translate_file_times(const struct rf_system_call *call) {
    if (call->number == SYS_statx) {
        struct statx *status = (struct statx *)call->a[4];
        uint64_t file = rf_file_identity(makedev(status->stx_dev_major, status->stx_dev_minor), status->stx_ino);
        translate_extended(file, BORN, &status->stx_btime);
        translate_extended(file, ACCESSED, &status->stx_atime);
        translate_extended(file, MODIFIED, &status->stx_mtime);
        translate_extended(file, CHANGED, &status->stx_ctime);
    } else {
        translate_all((struct stat *)call->a[call->number == SYS_fstat ? 1 : 2]);
    }
}
