/* trials.c: a fuzz target as a worker: each execution is one call of the harness.
 *
 * Invariant: the program sees the same calls and addresses whether its input comes from libFuzzer's process or from a
 * file, so what the former finds replays from a schedule.
 */
#include "harness/fuzzer/exchange.h"
#include "memory/heap.h"
#include "os/os.h"
#include "os/snapshot.h"
#include "sched/execution.h"
#include "sched/heap/leaks.h"
#include "sched/tree/tree.h"
#include "search/single.h"
#include "worker/link.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Set before the first execution. */
static struct rf_exchange *exchange;
static struct rf_single *single;

static const struct rf_plan *begin(void *state) {
    struct rf_trailer *trailer = &exchange->trailer;
    for (rf_worker_send(RF_MESSAGE_TRIAL); exchange->request == RF_REQUEST_MUTATE; rf_worker_send(RF_MESSAGE_TRIAL)) {
        do rf_abstract_mutate(&trailer->abstract, &single->catalog, &trailer->seed);
        while (rf_random(&trailer->seed) & 1);
    }
    single->trial.abstract = trailer->abstract;
    single->trial.seed = trailer->seed;
    single->trial.point_count = trailer->point_count;
    memcpy(single->trial.points, trailer->points, trailer->point_count * sizeof *trailer->points);
    if (trailer->is_version_1) single->trial.points[single->trial.point_count++] = RF_UNSCHEDULED_CHILDREN_POINT;
    exchange->result = 0;
    memset(&exchange->comparisons, 0, sizeof exchange->comparisons);
    memset(exchange->extra, 0, sizeof exchange->extra);
    return single->chooser.begin(state);
}

static void end(void *state, const struct rf_outcome *outcome) {
    single->chooser.end(state, outcome);
    rf_counters_save(exchange->edges, exchange->edge_count);
    exchange->had_choices = rf_is_threaded() || outcome->schedule->answer_count;
    exchange->learned_count = RF_MIN(single->learned_count, (uint32_t)RF_TRAILER_POINTS);
    memcpy(exchange->learned, single->learned, exchange->learned_count * sizeof *single->learned);
}

struct rf_chooser rf_trials_create(void) {
    exchange = rf_channel->exchange;
    single = rf_single_create(rf_channel->settings.search_memory / 4);
    single->counters = exchange->extra;
    single->counter_count = sizeof exchange->extra;
    struct rf_chooser chooser = single->chooser;
    chooser.begin = begin;
    chooser.end = end;
    return chooser;
}

static void read_at(long file, void *to, size_t size, size_t offset) {
    rf_touch_for_kernel((long)to, size);
    if (rf_syscall(SYS_pread64, file, to, size, offset) != (long)size)
        rf_refuse("cannot read the harness's input; give rf run one file, and a corpus folder to the target itself");
}

/* A file may be an artifact. Standard input is all payload, as a schedule stores it. */
static size_t payload_size(long file, bool may_have_trailer) {
    size_t size = (size_t)rf_syscall(SYS_lseek, file, 0, SEEK_END), tail = RF_MIN(size, (size_t)RF_LONGEST_TRAILER);
    if (!may_have_trailer) return size;
    uint8_t bytes[RF_LONGEST_TRAILER];
    size -= tail;
    read_at(file, bytes, tail, size);
    rf_trailer_take(bytes, &tail, &(struct rf_trailer){0});
    return size + tail;
}

/* In a block of its exact size, so that reading past it is a finding. */
static uint8_t *allocate_input(size_t size) {
    uint8_t *data = malloc(size);
    if (!data) rf_refuse("no memory is left for the harness's input");
    rf_exempt_block((uintptr_t)data);
    return data;
}

static uint8_t *read_input(const char *path, size_t *size) {
    if (!path) rf_os.before_input();
    long file = path ? rf_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (file < 0) rf_refuse("cannot open the harness's input '%s'", path);
    uint8_t *data = allocate_input(*size = payload_size(file, path));
    read_at(file, data, *size, 0);
    if (path) rf_syscall(SYS_close, file);
    return data;
}

void rf_run_harness(int (*harness)(const uint8_t *, size_t), const char *path) {
    if (exchange) {
        rf_counters_find();
        rf_counters_clear();
        rf_comparisons_record(exchange);
    }
    for (struct rf_block block = {0}; rf_settings()->leaks && rf_heap_next(&block);)
        if (!block.allocated.where) rf_exempt_block(block.address); /* libFuzzer's own */
    rf_start();
    /* Children that are not scheduled know the program by its real id. */
    if (rf_is_point(RF_UNSCHEDULED_CHILDREN_POINT)) rf_me->life.tid = rf_me->member->pid = (int)rf_syscall(SYS_getpid);
    size_t size = exchange ? exchange->payload_size : 0;
    uint8_t *data = exchange ? memcpy(allocate_input(size), exchange->payload, size) : read_input(path, &size);
    int result = harness(data, size);
    if (exchange) exchange->result = result;
    rf_leave_program(rf_self());
    _exit(0);
}
