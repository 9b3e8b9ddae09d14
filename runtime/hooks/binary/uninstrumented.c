/* uninstrumented.c: a program that was not built with rf, into which the runtime is preloaded. Its calls are caught
 * by pointing its linkage tables at stubs, and are all that rf sees of it.
 *
 * Invariant: a function has one stub, which every file of the program gets for it, so pointers to it still compare
 * equal. No race can show which calls matter, so each is a step, until its thread has made it many times.
 */
#include "base/arena.h"
#include "common/roles.h"
#include "hooks/binary/binary.h"
#include "hooks/interpose.h"
#include "hooks/linkage.h"
#include "program/images.h"
#include "sched/execution.h"
#include "sched/library.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"

#include <execinfo.h>

enum { MOST_STUBS = 1 << 14, ALWAYS_STEPS = 4, LONGEST_GAP = 1 << 10, DEEPEST_STACK = 48 };

/* clang-format off */
/* The unwinder, the loader and profilers call these, or the program does all the time and to no effect on others. */
#define UNCAUGHT \
    "__gxx_personality* __gcc_personality* __tls_get_addr __libc_start_main __cxa_finalize __gmon_start__ _ITM_* " \
    "mcount _mcount __fentry__ __errno_location __ctype_* pthread_self pthread_equal pthread_getspecific __rf_* rf_*"

/* These end the execution, or are steps where they need to be. */
#define NEVER_STEPS "abort __assert* __stack_chk_fail pthread_* sem_* mtx_* cnd_* thrd_* __tsan_*"
#define ALLOCATORS "malloc calloc aligned_alloc posix_memalign memalign"

/* Other threads may go on after these, and so may come before what their caller does next. */
#define RELEASES \
    "pthread_create thrd_create pthread_mutex_unlock pthread_rwlock_unlock pthread_spin_unlock mtx_unlock sem_post " \
    "pthread_cond_signal pthread_cond_broadcast cnd_signal cnd_broadcast write _ZNSt6thread15_M_start_thread* " \
    "_ZNSt18condition_variable10notify_* _ZNSt3__118condition_variable10notify_* _ZNSt3__15mutex6unlockEv"
/* clang-format on */

static RF_PROCESS struct {
    struct rf_stubs stubs;
    struct rf_table numbers; /* 1 + that of a function's stub */
    bool loads;              /* the program has called dlopen */
    uint64_t files;          /* a hash of those whose calls are caught */
} linkage;

static RF_WORLD struct rf_table calls_made; /* by thread and site */

const void *rf_behind_stub(const void *function) { return rf_stub_target(&linkage.stubs, function); }

bool rf_is_programs_code(const void *address) {
    const struct link_map *file = rf_file_of(address);
    return file && file != rf_runtime_file() && rf_file_kind(address) == RF_CODE_LIBRARY;
}

/* A function of the program's own has an address that no table holds, so only direct calls of it get the stub. */
static void catch_reference(const struct rf_reference *reference, void *unused) {
    (void)unused;
    const void *target = *reference->slot;
    unsigned type = ELF64_ST_TYPE(reference->symbol->st_info);
    const struct link_map *home = target ? rf_file_of(target) : NULL;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !home || home == reference->file ||
        (!reference->is_only_called && rf_is_programs_code(target)) || rf_name_is_among(reference->name, UNCAUGHT))
        return;
    uint64_t number = rf_table_get(&linkage.numbers, (uintptr_t)target);
    if (!number && linkage.numbers.count == MOST_STUBS)
        rf_refuse("the program calls more than %d functions of its libraries; build it with rf-cc", MOST_STUBS);
    if (!number) rf_table_put(&linkage.numbers, (uintptr_t)target, number = linkage.numbers.count + 1);
    const void *stub = rf_aim_stub(&linkage.stubs, number - 1, target);
    if (!rf_overwrite(reference->file, reference->slot, &stub, sizeof stub))
        rf_refuse("this system does not let rf change the program's linkage tables; build the program with rf-cc");
}

/* A file that the loader is still at work on is in its list, but cannot be found by address. */
static void catch_calls(void) {
    uint64_t files = 0;
    for (const struct link_map *file = _r_debug.r_map; file; file = file->l_next)
        files = rf_combine(files, (uintptr_t)file->l_ld);
    if (files == linkage.files) return;
    linkage.files = files;
    for (const struct link_map *file = _r_debug.r_map; file; file = file->l_next) {
        if (!rf_file_of(file->l_ld)) linkage.files = 0;
        if (!rf_is_programs_code(file->l_ld)) continue;
        rf_note_layout(rf_image_of(file->l_ld)->version, file->l_ld);
        rf_visit_references(file, catch_reference, NULL);
    }
}

void rf_catch_uninstrumented_calls(void) {
    static RF_PROCESS struct rf_module module = {.abi = RF_ABI_VERSION, .base = RF_UNREGISTERED};
    if (!rf_make_stubs(&linkage.stubs, MOST_STUBS))
        rf_refuse("this system does not let rf make executable memory; build the program with rf-cc");
    catch_calls();
    rf_describe_module(&module, rf_image_of(_r_debug.r_map->l_ld));
    __rf_register(&module);
    rf_approximate("what the program does between its calls");
}

void rf_judge_uninstrumented(struct rf_callee *callee, const char *name, const void *target) {
    enum rf_code_kind kind = rf_file_kind(target);
    bool is_modelled = kind == RF_CODE_VISIBLE && callee->role != ROLE_OUTPUT && !rf_name_is_among(name, ALLOCATORS);
    callee->may_step = kind != RF_CODE_LIBRARY && !is_modelled && !rf_name_is_among(name, NEVER_STEPS);
    callee->releases = rf_name_is_among(name, RELEASES);
    callee->loads = !strcmp(name, "dlopen");
}

/* Nothing tells of the functions that the thread is in, so a report's stack comes from the unwinder. */
static RF_NOINLINE void find_callers(struct rf_thread *self, const char *return_address) {
    void *frames[DEEPEST_STACK];
    bool bypassed = rf_bypass(true);
    int count = rf_has_unwinder() ? backtrace(frames, DEEPEST_STACK) : 0, own = 0;
    rf_bypass(bypassed);
    while (own < count && frames[own] != return_address) own++;
    struct rf_call *root = self->calls.root;
    root->callers = 0;
    for (int i = count - 1; i > own; i--)
        if (rf_is_programs_code(frames[i]))
            root->callers =
                rf_where(&self->calls, rf_lazy_site(frames[i], (struct rf_site_form){.kind = RF_SITE_CALL}));
}

static bool is_due(const struct rf_thread *self, uint32_t site) {
    uint64_t key = (uint64_t)self->actor.id << 32 | site, count = rf_table_get(&calls_made, key) + 1;
    rf_table_put(&calls_made, key, count);
    return count <= ALWAYS_STEPS || !(count & (count - 1)) || count % LONGEST_GAP == 0;
}

static void step(struct rf_thread *self, uint32_t site, enum rf_detail_kind detail) {
    rf_prepare(self, RF_OP_CALL, site, 0, 0, RF_GLOBAL);
    self->step.detail.kind = detail;
    rf_step(self);
    rf_done(self);
}

static bool has_company(void) { return rf_is_threaded() && rf_live_count() > 1; }

void rf_before_uninstrumented_call(struct rf_thread *self, const struct rf_branch *branch, uint32_t site) {
    const struct rf_callee *callee = rf_callee_at(site);
    if (linkage.loads) catch_calls();
    linkage.loads |= callee->loads;
    rf_hidden_state_used(self);
    if (RF_UNLIKELY(rf_keeps_stacks) && self->calls.top == self->calls.root) find_callers(self, branch->return_address);
    if (has_company() && (callee->role == ROLE_FREE || (callee->may_step && is_due(self, site))))
        step(self, site, RF_NO_DETAIL);
}

void rf_after_uninstrumented_release(struct rf_thread *self) {
    if (has_company()) step(self, rf_call_site(self), RF_RETURNING);
}
