/* fault.c: see fault.h. Races are in races.c, and hangs in hangs.c. */
#include "sched/fault.h"

#include "sched/checks/checks.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/objects/offstage.h"
#include "sched/tree/tree.h"

#include <signal.h>

void rf_fail_as(const struct rf_fault *fault, const struct rf_verdict *verdict) {
    rf_show_offstage();
    rf_judge_checks(verdict);
    if (rf_has_tree() && (fault->type == RF_FAULT_EXIT || fault->type == RF_FAULT_HANG)) rf_judge_deaths(fault);
    RF_OBSERVE(fault, fault);
    rf_end(RF_ENDED_IN_FINDING, verdict);
}

static struct rf_verdict verdict_of(enum rf_finding_kind kind, uint64_t sites) {
    return (struct rf_verdict){.kind = kind, .signature = rf_signature(kind, sites)};
}

void rf_fail(const struct rf_fault *fault, enum rf_finding_kind kind, uint64_t sites) {
    struct rf_verdict verdict = verdict_of(kind, sites);
    rf_fail_as(fault, &verdict);
}

/* A suppression may be meant for only some of the calls that lead here. */
static _Noreturn void fail_here(const struct rf_fault *fault, enum rf_finding_kind kind, uint64_t sites) {
    struct rf_verdict verdict = verdict_of(kind, sites);
    verdict.context = rf_world.running->calls.top->context | 1;
    rf_fail_as(fault, &verdict);
}

bool rf_is_passed(uint64_t signature) {
    return rf_world.plan->only_race ? rf_world.plan->only_race != signature : rf_host.is_ignored(signature);
}

void rf_fail_unless_passed(const struct rf_fault *fault, enum rf_finding_kind kind, uint64_t sites) {
    if (!rf_is_passed(rf_signature(kind, sites))) rf_fail(fault, kind, sites);
}

static uint64_t function_now(const struct rf_thread *self) { return rf_site(self->calls.top->function)->id; }

static uint64_t site_now(const struct rf_thread *self) {
    return rf_call_site(self) ? rf_site(rf_call_site(self))->id : function_now(self);
}

static RF_NOINLINE _Noreturn void report_heap_fault(struct rf_heap_fault fault) {
    /* An access that runs off a block belongs to that block, even where the next one is nearer. */
    struct rf_block block = {0}, before;
    uintptr_t invalid = fault.first_invalid;
    fault.block = rf_heap_find(invalid, &block) ? &block : NULL;
    if (rf_heap_find(invalid - 1, &before) && invalid == before.address + before.size) block = before;
    fault.freed = fault.block && block.is_freed && invalid - block.address <= block.size;
    fail_here(&(struct rf_fault){RF_FAULT_HEAP, .heap = fault}, fault.freed ? RF_USE_AFTER_FREE : RF_HEAP_OVERFLOW,
              rf_site(fault.site)->id);
}

void rf_check_heap(uintptr_t address, size_t size, bool writes, uint32_t site) {
    uintptr_t invalid = rf_heap_first_invalid(address, size, writes);
    if (RF_UNLIKELY(invalid) && rf_checks_faults())
        report_heap_fault((struct rf_heap_fault){address, invalid, size, site, .writes = writes});
}

void rf_report_bad_free(struct rf_thread *self, uintptr_t address, const struct rf_block *block) {
    fail_here(&(struct rf_fault){RF_FAULT_FREE, .free = {address, block}}, RF_DOUBLE_FREE, site_now(self));
}

void rf_report_misuse(struct rf_thread *self, enum rf_misuse what, uintptr_t object, const struct rf_thread *other) {
    fail_here(&(struct rf_fault){RF_FAULT_MISUSE, .misuse = {what, object, other}}, RF_SYNC_MISUSE, site_now(self));
}

void rf_note_assertion(struct rf_thread *self, const char *expression) {
    if (!self->member->number)
        fail_here(&(struct rf_fault){RF_FAULT_ASSERTION, .assertion = expression}, RF_ASSERTION, site_now(self));
    rf_process.failed_assertion = expression;
}

void rf_note_handled_assertion(struct rf_thread *self, const char *expression) {
    rf_note_caught(&(struct rf_fault){RF_FAULT_ASSERTION, .assertion = expression},
                   verdict_of(RF_ASSERTION, site_now(self)));
}

void rf_note_handled_signal(struct rf_thread *self, int number, uintptr_t pc, uintptr_t address) {
    rf_note_caught(&(struct rf_fault){RF_FAULT_SIGNAL, .signal = {number, pc, address}},
                   verdict_of(RF_CRASH, function_now(self) + (uint64_t)number));
}

void rf_report_signal(struct rf_thread *self, int number, uintptr_t pc, uintptr_t address) {
    struct rf_fault fault = {RF_FAULT_SIGNAL, .signal = {number, pc, address}};
    bool aborts = number == SIGABRT;
    enum rf_finding_kind kind = aborts ? RF_ASSERTION : RF_CRASH;
    uint64_t sites = aborts ? site_now(self) : function_now(self) + (uint64_t)number;
    if (rf_is_answer_to_injection(self, number, pc)) {
        if (self->member->number) rf_die(self, NULL, (struct rf_verdict){0}, number);
        rf_end(RF_ENDED_NORMALLY, &(struct rf_verdict){0});
    }
    if (!self->member->number) fail_here(&fault, kind, sites);
    if (aborts && rf_process.failed_assertion)
        fault = (struct rf_fault){RF_FAULT_ASSERTION, .assertion = rf_process.failed_assertion};
    if (!aborts && !pc) rf_die(self, NULL, (struct rf_verdict){0}, number);
    rf_die(self, &fault, verdict_of(kind, sites), number);
}

void rf_report_sanitizer(struct rf_thread *self, struct rf_sanitizer_fault report) {
    fail_here(&(struct rf_fault){RF_FAULT_SANITIZER, .sanitizer = report}, RF_CRASH, function_now(self));
}
