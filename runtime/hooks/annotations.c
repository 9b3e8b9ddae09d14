/* annotations.c: what a program may tell rf: ThreadSanitizer's annotations, and rf_choose. */
#include "hooks/interpose.h"
#include "sched/access.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"
#include "sched/races.h"
#include "sched/scheduler.h"

RF_WEAK void __tsan_acquire(void *address) {
    if (rf_self() && address) rf_annotate_acquire(rf_me, address, true);
}

RF_WEAK void __tsan_release(void *address) {
    if (rf_self() && address) rf_annotate_release(rf_me, address, false);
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
