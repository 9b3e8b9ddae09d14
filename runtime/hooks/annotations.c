/* annotations.c: what a program may tell rf: ThreadSanitizer's annotations, and rf_choose. */
#include "hooks/interpose.h"
#include "sched/access.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/races.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/spin.h"

/* In an execution graph, happens-before must not depend on the order in which threads happened to run. */
static struct rf_thread *annotating(const void *address, enum rf_usage usage) {
    if (rf_is_exact()) rf_use(rf_me, rf_resource(RF_ANNOTATED, (uintptr_t)address / 8), usage);
    return rf_me;
}

RF_WEAK void __tsan_acquire(void *address) {
    if (rf_self() && address) rf_acquire_at(annotating(address, RF_LOOKS), address);
}

RF_WEAK void __tsan_release(void *address) {
    if (rf_self() && address) rf_release_at(annotating(address, RF_CHANGES), address);
}

RF_WEAK void AnnotateHappensAfter(const char *file, int line, void *address) {
    (void)file, (void)line;
    __tsan_acquire(address);
}

RF_WEAK void AnnotateHappensBefore(const char *file, int line, void *address) {
    (void)file, (void)line;
    __tsan_release(address);
}

RF_WEAK void AnnotateBenignRaceSized(const char *file, int line, void *address, size_t size, const char *reason) {
    (void)file, (void)line, (void)reason;
    if (rf_self()) rf_allow_races((uintptr_t)address, size);
}

RF_WEAK void AnnotateBenignRace(const char *file, int line, void *address, const char *reason) {
    AnnotateBenignRaceSized(file, line, address, 1, reason);
}

RF_EXPORT unsigned __rf_choose(unsigned count) {
    struct rf_thread *self = rf_self();
    if (!self || count < 2) return 0;
    rf_start();
    rf_prepare(self, RF_OP_CHOOSE, rf_call_site(self), 0, 0, 0);
    rf_step(self);
    unsigned choice = rf_ask_among(self, RF_ASK_DATA, count);
    self->step.event.flags |= RF_STEP_READS;
    self->step.event.read = choice;
    rf_note_effect(self);
    rf_done(self);
    return choice;
}
