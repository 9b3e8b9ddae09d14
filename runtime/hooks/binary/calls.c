/* calls.c: does for a call that was caught on its way what the plugin's hooks do around one. */
#include "common/roles.h"
#include "hooks/binary/binary.h"
#include "hooks/interpose.h"
#include "program/images.h"
#include "sched/library.h"
#include "sched/scheduler.h"

/* A call that needs more after its return goes to one of the functions below instead, which is told of it here. All
 * such callees take and return integers and pointers alone. */
static RF_PROCESS struct diversion {
    struct rf_branch branch;
    const struct rf_callee *callee;
} diverted;

static uintptr_t go_on(const struct rf_branch *branch) {
    const uintptr_t *a = branch->arguments;
    return ((uintptr_t (*)(uintptr_t, ...))branch->target)(a[0], a[1], a[2], a[3], a[4], a[5]);
}

static uintptr_t call_and_check(void) {
    struct diversion call = diverted;
    const uintptr_t *a = call.branch.arguments;
    uintptr_t result = go_on(&call.branch);
    unsigned sizes = call.callee->size_arguments;
    if (sizes) __rf_allocated((const void *)result, (sizes & 1 ? a[0] : 1) * (sizes & 2 ? a[1] : 1));
    if (call.callee->has_late_rows && rf_self()) rf_check_buffers(call.callee, &call.branch, &result);
    if (call.callee->releases && rf_self()) rf_after_uninstrumented_release(rf_me);
    return result;
}

/* Each takes a size and an address, then its values by address, and then its orders. */
static uintptr_t call_libatomic(void) {
    static const struct {
        enum rf_atomic_kind kind;
        int order_at;
    } forms[] = {[RF_LIBATOMIC_LOAD] = {RF_ATOMIC_LOAD, 3},
                 [RF_LIBATOMIC_STORE] = {RF_ATOMIC_STORE, 3},
                 [RF_LIBATOMIC_EXCHANGE] = {RF_ATOMIC_RMW, 4},
                 [RF_LIBATOMIC_CAS] = {RF_ATOMIC_CAS, 4}};
    struct diversion call = diverted;
    const uintptr_t *a = call.branch.arguments;
    enum rf_atomic_kind kind = forms[call.callee->libatomic].kind;
    bool compares = kind == RF_ATOMIC_CAS;
    uint32_t how = RF_ATOMIC_HOW(kind, a[forms[call.callee->libatomic].order_at] & 0xff, compares ? a[5] & 0xff : 0);
    struct rf_site_form form = {.kind = RF_SITE_ACCESS, .atomic = 1 + kind};
    rf_announce_atomic((void *)a[1], a[0], compares ? (const void *)a[2] : NULL, how,
                       rf_site_at(call.branch.return_address, form));
    uintptr_t result = go_on(&call.branch);
    __rf_atomic_end();
    return result;
}

static void on_branch(struct rf_branch *branch) {
    struct rf_thread *self = rf_self();
    if (!rf_fast.calls || self != rf_running()) return;
    rf_catch_up(self, &branch->return_address);
    uint32_t site = rf_site_of_branch(branch);
    if (!site) return;
    const struct rf_callee *callee = rf_callee_at(site);
    self->calls.top->site = site;
    rf_note_departure(self, &branch->return_address);
    if (rf_settings()->uninstrumented) rf_before_uninstrumented_call(self, branch, site);
    rf_check_buffers(callee, branch, NULL);
    if (callee->role != ROLE_QUIET_CALL) {
        rf_settle(self);
        RF_OBSERVE(call, self, site);
        rf_enter_code(self, branch->target, site, NULL);
    }
    if (!callee->libatomic && !callee->size_arguments && !callee->has_late_rows && !callee->releases) return;
    diverted = (struct diversion){*branch, callee};
    branch->target = (const void *)(callee->libatomic ? call_libatomic : call_and_check);
}

void rf_binary_hooks_init(void) {
    rf_images_init();
    rf_catch_branches(on_branch);
    rf_follow_assembly(rf_on_assembly);
}
