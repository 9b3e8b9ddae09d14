/* step_words.c: what a step is shown as: its kind, and what it acts on. */
#include "diagnose/names.h"
#include "diagnose/trace.h"
#include "sched/resource.h"
#include "sched/tree/tree.h"

/* Null if there is none. */
static const char *describe_detail(struct rf_detail detail) {
    switch (detail.kind) {
    case RF_ON_DESCRIPTOR: return rf_text("descriptor %d", detail.number);
    case RF_ABOUT_TO_BEGIN: return rf_text("about to begin");
    case RF_RETURNING: return rf_text("which returns");
    case RF_ON_PROCESS: return detail.target == RF_NONE ? rf_text("any child") : rf_text("P%u", detail.target);
    case RF_PROGRAM_STARTED: return rf_text("which starts a program");
    case RF_PROGRAM_BEGINS: return rf_text("the new program begins");
    case RF_SIGNAL_SENT_OUT:
        return rf_text("%s is sent to %s", rf_name_of_signal(detail.number),
                       detail.target == RF_NONE ? "a group of processes" : rf_text("P%u", detail.target));
    case RF_ADDRESS_REUSED: return rf_text("which gives out the address of a freed block");
    case RF_BEFORE_NEW_SECOND: return rf_text("just before a new second");
    case RF_SIGNAL_SENT:
        return rf_text("%s is sent to %s", rf_name_of_signal(detail.number),
                       detail.target == RF_NONE ? "the process" : rf_text("T%u", detail.target));
    case RF_SIGNAL_HANDLED: return rf_text("%s is handled", rf_name_of_signal(detail.number));
    case RF_SIGNAL_ARRIVES: return rf_text("%s arrives", rf_name_of_signal(detail.number));
    case RF_SIGNAL_TAKEN: return rf_text("taken by another thread");
    case RF_MAY_FAIL: return detail.target ? rf_effect_of_injection(detail.target - 1) : NULL;
    default: return NULL;
    }
}

/* A call is known by the function that the program called, which may have made it on the way. */
static const char *describe_call(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    const char *detail = describe_detail(self->step.detail);
    const char *callee = op->site ? rf_site_callee(op->site) : "";
    if (rf_site(op->site)->kind == RF_SITE_FUNCTION) callee = rf_site_place(op->site).function;
    if (op->kind == RF_OP_SIGNAL && detail) return detail;
    return detail && *callee ? rf_text("%s, %s", callee, detail) : detail ? detail : rf_text("%s", callee);
}

void rf_word_step(struct rf_thread *self, struct rf_traced_step *step, uintptr_t address) {
    const struct rf_op *op = &self->actor.op;
    bool closes = op->kind == RF_OP_DESTROY && rf_descriptor_at(address) >= 0;
    if (closes) step->kind = RF_OP_IO;
    if (rf_in_zone(address, RF_ZONE_RESOURCES) && (!op->site || rf_site(op->site)->kind == RF_SITE_ACCESS)) {
        step->kind = RF_OP_YIELD; /* before an access or the thread's end, which has an entry of its own */
    } else if (self->step.detail.kind == RF_OF_OBJECT) {
        step->object = rf_text_of_object_step(self);
        if (!*step->object) step->kind = RF_OP_YIELD;
    } else if (op->kind == RF_OP_CREATE || op->kind == RF_OP_JOIN) {
        const struct rf_thread *other = rf_thread_at((uint32_t)self->step.event.written);
        step->object = rf_is_here(other) ? rf_text("T%u", other->actor.id)
                                         : rf_text("T%u in %s", other->actor.id, rf_name_of_process(other->member));
    } else if (closes || op->kind == RF_OP_IO || op->kind == RF_OP_CALL || op->kind == RF_OP_SIGNAL) {
        step->object = describe_call(self);
    } else if (self->step.detail.kind == RF_MAY_FAIL) {
        step->kind = RF_OP_CALL;
        step->object = describe_call(self);
    } else if (op->kind == RF_OP_FREE) {
        step->object = rf_name_of(address, RF_OUTERMOST);
    } else if (self->step.location && op->kind != RF_OP_END) {
        step->object = rf_name_of_location(self->step.location, (uint32_t)op->size);
    } else if (op->kind < RF_OP_FENCE) {
        step->object = rf_text("address %#tx", address);
    }
    if (op->kind >= RF_OP_FENCE || op->size != sizeof(void *)) return;
    if (step->flags & RF_STEP_READS) step->read_target = rf_name_of_target(step->read);
    if (step->flags & RF_STEP_WRITES) step->written_target = rf_name_of_target(step->written);
}
