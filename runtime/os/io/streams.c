/* streams.c: see streams.h. */
#include "os/io/streams.h"
#include "base/table.h"
#include "memory/heap.h"
#include "os/io/descriptors.h"
#include "sched/access.h"
#include "sched/checks/checks.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"

#include <errno.h>

static RF_PROCESS struct rf_table last_calls; /* by stream: the epoch and the site */

/* Of no kind for a stream in memory. */
static struct rf_descriptor descriptor_of(FILE *stream) {
    int saved = errno, fd = fileno_unlocked(stream);
    errno = saved;
    return fd < 0 ? (struct rf_descriptor){0} : rf_descriptor(fd);
}

static void learn_if_unordered(struct rf_thread *self, const FILE *stream, uint32_t site, bool closes) {
    uint64_t call = closes ? 0 : (uint64_t)self->view.now.epoch << 32 | site;
    uint64_t last = rf_table_put(&last_calls, (uintptr_t)stream, call);
    uint32_t epoch = (uint32_t)(last >> 32);
    if (!last || rf_knows(&self->view.now, rf_epoch_owner(epoch), epoch)) return;
    rf_learn_point(rf_site((uint32_t)last)->id);
    rf_learn_point(rf_site(site)->id);
}

void rf_before_stream_call(struct rf_thread *self, FILE *stream, enum rf_stream_use use) {
    if (!rf_is_threaded() || !stream) return;
    uint32_t site = rf_own_call_site(self);
    struct rf_descriptor descriptor = descriptor_of(stream);
    if (descriptor.kind == RF_FD_OUTPUT) return;
    rf_settle(self);
    /* The rest of stdio has no interposer, and counts as changing libc's state. */
    if (site) rf_use_at(self, rf_resource(RF_LIBC, 0), RF_LOOKS, site);
    if (site && rf_is_point(rf_site(site)->id)) {
        rf_simple_step(self, RF_OP_CALL, site);
        rf_hidden_state_used(self);
    }
    if (rf_heap_owns((uintptr_t)stream)) rf_check_heap((uintptr_t)stream, 1, use != RF_STREAM_TAKES, site);
    if (site) learn_if_unordered(self, stream, site, use == RF_STREAM_CLOSES);
    rf_release_at(self, stream);
    if (use == RF_STREAM_PUTS && descriptor.kind) rf_release_io(self, rf_ordering_conduit(descriptor));
}

void rf_after_taking(struct rf_thread *self, FILE *stream) {
    if (!rf_is_threaded() || !rf_self()) return;
    struct rf_descriptor descriptor = descriptor_of(stream);
    if (descriptor.kind == RF_FD_OUTPUT) return;
    rf_acquire_at(self, stream);
    if (descriptor.kind) rf_acquire_io(self, rf_ordering_conduit(descriptor));
}

/* A failed check is to be seen when it is printed, and not when the buffer is full. */
void rf_after_putting(FILE *stream) {
    if (stream == stdout && rf_self() && descriptor_of(stream).kind == RF_FD_OUTPUT) rf_read_unflushed(stream);
}
