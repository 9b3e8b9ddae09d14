/* inject.c: see inject.h. os/ has the faults of signals and of transfers. */
#include "sched/inject/inject.h"

#include "sched/checks/checks.h"
#include "sched/choice.h"
#include "sched/code.h"
#include "sched/execution.h"
#include "sched/long/coast.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>

RF_WORLD struct rf_injections rf_injections;

bool rf_may_inject(void) { return rf_process.has_begun_main && !rf_injections.suspended && !rf_coasting.on; }

struct rf_injection *rf_note_injection(struct rf_thread *self, enum rf_injection_kind kind, size_t detail) {
    struct rf_injection *injection = &rf_injections.list[rf_injections.count++];
    *injection = (struct rf_injection){kind, self->actor.id, self->step.where, rf_steps_of(self), detail};
    rf_note_effect(self);
    return injection;
}

/* The question is asked even when none is left, since in a graph it must not depend on what other threads have met. */
static bool is_within_budget(const struct rf_question *question, uint32_t answer) {
    (void)question, (void)answer;
    return rf_injections.count < rf_settings()->max_faults;
}

const struct rf_injection *rf_offer_fault(struct rf_thread *self, enum rf_injection_kind kind, const size_t *details,
                                          uint32_t count) {
    if (!rf_may_inject()) return NULL;
    rf_start();
    rf_prepare(self, RF_OP_CHOOSE, rf_call_site(self), 0, 0, 0);
    rf_step(self);
    uint32_t answer =
        rf_ask(self, &(struct rf_question){.kind = RF_ASK_FAULT, .count = count + 1, .legal = is_within_budget});
    const struct rf_injection *injection = answer ? rf_note_injection(self, kind, details[answer - 1]) : NULL;
    self->step.detail = (struct rf_detail){RF_MAY_FAIL, .target = answer ? rf_injections.count : 0};
    if (answer) self->step.event.flags |= RF_STEP_CHANCE;
    rf_done(self);
    return injection;
}

static bool has_just_failed(const struct rf_thread *self) {
    for (const struct rf_injection *at = rf_injections.list; at < rf_injections.list + rf_injections.count; at++)
        if (at->thread == self->actor.id && at->steps == rf_steps_of(self)) return true;
    return false;
}

static bool is_in_libc(const void *address) {
    struct dl_find_object file;
    return !_dl_find_object((void *)address, &file) &&
           rf_name_is_among(basename(file.dlfo_link_map->l_name), "libc.so* ld-linux*");
}

/* The program's own, be it through a pointer, and those that a library makes only to hand the block over. After one of
 * those has failed, the next is for the exception, or the new-handler's second try. */
static bool may_run_out(const struct rf_thread *self, const void *caller) {
    uint32_t site = rf_own_call_site(self);
    if (!site || self->calls.top->under_lock) return false;
    enum rf_code_kind kind = rf_file_kind(caller);
    const char *callee = rf_site_callee(site);
    bool is_of_cxx = rf_name_is_among(callee, "operator* std::*");
    if (kind == RF_CODE_VISIBLE && rf_is_lazy(site)) /* the runtime makes the call, to see its result */
        return rf_name_is_among(callee, "malloc calloc realloc aligned_alloc memalign valloc");
    if (kind == RF_CODE_VISIBLE || rf_begins_with(callee, "__cxa_")) return false;
    if (is_in_libc(caller)) return rf_name_is_among(callee, "strdup strndup wcsdup reallocarray");
    return is_of_cxx ? !has_just_failed(self) : kind == RF_CODE_LIBRARY;
}

bool rf_allocation_fails(struct rf_thread *self, const void *caller) {
    return rf_may_inject() && may_run_out(self, caller) && rf_offer_fault(self, RF_INJECT_ALLOC, &(size_t){0}, 1);
}

bool rf_thread_creation_fails(struct rf_thread *self) {
    if (!rf_own_call_site(self) && !rf_begins_with(rf_site_callee(rf_call_site(self)), "std::")) return false;
    return rf_offer_fault(self, RF_INJECT_THREAD, &(size_t){0}, 1);
}

/* In the C++ library, if the program has one. */
struct type_info {
    const void *vtable;
    const char *name;
};
extern const struct type_info *__cxa_current_exception_type(void) __attribute__((weak));

const char *rf_current_exception_name(void) {
    const struct type_info *type = __cxa_current_exception_type ? __cxa_current_exception_type() : NULL;
    return type ? type->name + (*type->name == '*') : NULL;
}

bool rf_is_answer_to_injection(const struct rf_thread *self, int signal, uintptr_t pc) {
    if (!rf_injections.count || (!self->member->number && (rf_has_failed_check() || rf_has_unexpected_death())))
        return false;
    for (const struct rf_injection *at = rf_injections.list; at < rf_injections.list + rf_injections.count; at++)
        if (!pc && at->kind == RF_INJECT_EINTR && at->detail == (size_t)signal) return true;
    if (signal != SIGABRT || rf_process.failed_assertion || !strcmp(rf_site_callee(rf_call_site(self)), "abort"))
        return false;
    const char *name = rf_current_exception_name();
    return name && (strstr(name, "bad_alloc") || strstr(name, "system_error"));
}
