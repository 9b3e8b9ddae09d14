/* report_view.c: see report_view.h. */
#include "supervisor/report/report_view.h"
#include "base/hash.h"
#include "base/source_paths.h"
#include "supervisor/report/source_code.h"
#include "supervisor/support/files.h"

#include <inttypes.h>
#include <rf/abi.h>

#define NAME(enumerator, text) text,
static const char *const op_names[] = {RF_OP_KINDS(NAME)};

bool rf_is_system_frame(const struct rf_frame *frame) {
    return !*frame->file || rf_is_system_path(frame->file) || rf_is_installed_path(frame->object);
}

const struct rf_frame *rf_user_frame(const struct rf_frame *stack) {
    RF_EACH_FRAME(frame, stack) {
        if (!rf_is_system_frame(frame)) return frame;
    }
    return stack;
}

const struct rf_frame *rf_library_frame(const struct rf_frame *stack) {
    const struct rf_frame *user = rf_user_frame(stack);
    for (const struct rf_frame *frame = stack; frame != user; frame = frame->caller)
        if (frame->line && rf_begins_with(frame->file, "/") && !rf_is_toolchain_path(frame->file)) return frame;
    return NULL;
}

const struct rf_frame *rf_finding_frame(const struct rf_report *report) {
    for (uint32_t i = 0; i < report->party_count; i++)
        if (report->parties[i].stack) return rf_user_frame(report->parties[i].stack);
    return NULL;
}

uint64_t rf_fault_identity(const struct rf_report *report) {
    if (report->verdict.kind != RF_DATA_RACE || report->party_count < 2) return report->verdict.signature;
    uint64_t identity = 0;
    for (int i = 0; i < 2; i++) {
        const struct rf_frame *frame = rf_user_frame(report->parties[i].stack);
        if (!frame || !frame->line) return report->verdict.signature;
        identity += rf_combine(rf_hash_bytes(frame->file, strlen(frame->file)), frame->line);
    }
    return identity;
}

const char *rf_report_place(const struct rf_report_view *view, const struct rf_frame *frame, bool brief) {
    if (!frame || (!*frame->file && !*frame->object)) return "";
    if (!*frame->file) return rf_pool_text(view->pool, "%s+0x%" PRIx64, rf_path_name(frame->object), frame->offset);
    const char *file = rf_path_inside(view->folder, frame->file);
    if (!file) file = frame->file;
    if (brief || rf_is_system_frame(frame)) file = rf_path_name(file);
    return frame->line ? rf_pool_text(view->pool, "%s:%u", file, frame->line) : file;
}

const char *rf_report_thread(const struct rf_report_view *view, uint32_t thread) {
    if (thread == RF_NONE) return "The program";
    const char *name = thread < view->report->thread_count ? view->report->threads[thread].name : "";
    if (!*name && !thread) name = "main";
    const char *process = thread < view->report->thread_count ? view->report->threads[thread].process : NULL;
    if (process && *process) name = rf_pool_text(view->pool, "%s%sin %s", name, *name ? ", " : "", process);
    return *name ? rf_pool_text(view->pool, "T%u (%s)", thread, name) : rf_pool_text(view->pool, "T%u", thread);
}

/* Types are unknown: small numbers are decimal and signed, and what may be a pointer is hexadecimal. */
static void put_value(FILE *out, const char *before, uint64_t value, const char *target, uint32_t size) {
    int64_t number = size == 4 ? (int32_t)value : (int64_t)value;
    if (target)
        fprintf(out, "%s&%s", before, target);
    else if (number > -(1 << 24) && number <= INT32_MAX)
        fprintf(out, "%s%" PRId64, before, number);
    else
        fprintf(out, "%s0x%" PRIx64, before, value);
    if (size > sizeof value) fputs("...", out);
}

const char *rf_report_action(const struct rf_report_view *view, const struct rf_traced_step *step) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    fprintf(out, "%s%s%s", op_names[step->kind], *step->object ? " " : "", step->object);
    bool reads = step->flags & RF_STEP_READS, writes = step->flags & RF_STEP_WRITES;
    if (step->kind <= RF_OP_WRITE && step->size > sizeof step->read) {
        fprintf(out, ", %u bytes", step->size);
    } else if (step->kind < RF_OP_FENCE || step->kind == RF_OP_CHOOSE) {
        if (reads) put_value(out, writes ? " from " : " = ", step->read, step->read_target, step->size);
        if (writes) put_value(out, reads ? " to " : " = ", step->written, step->written_target, step->size);
    }
    if (step->flags & RF_STEP_X86)
        fputs(step->order == RF_SEQ_CST ? ", locked" : ", x86", out);
    else if (step->kind >= RF_OP_LOAD && step->kind <= RF_OP_FENCE && step->order <= RF_SEQ_CST)
        fprintf(out, ", %s", rf_name_of_order(step->order));
    return rf_draft_close(&draft, view->pool).data;
}

const char *rf_report_mention(struct rf_report_view *view, const struct rf_traced_step *step) {
    static const char *const nouns[RF_OP_KIND_COUNT][2] = {[RF_OP_WRITE] = {NULL, " to "},
                                                           [RF_OP_STORE] = {NULL, " to "},
                                                           [RF_OP_WAIT] = {"wait", " on "},
                                                           [RF_OP_WAKE] = {"wait", " on "},
                                                           [RF_OP_NOTIFY] = {"notification"},
                                                           [RF_OP_DESTROY] = {"destruction"},
                                                           [RF_OP_CREATE] = {"creation"},
                                                           [RF_OP_END] = {"end"},
                                                           [RF_OP_EXIT] = {"exit"},
                                                           [RF_OP_CHOOSE] = {"choice"},
                                                           [RF_OP_IO] = {"call"},
                                                           [RF_OP_SIGNAL] = {NULL, ", where "}};
    const char *const *noun = nouns[step->kind];
    bool is_call = step->kind == RF_OP_IO || step->kind == RF_OP_CALL;
    int length = (int)(is_call ? strcspn(step->object, ",(") : strlen(step->object));
    const struct rf_frame *frame = rf_user_frame(step->stack), *caller = rf_caller_of_wrapper(view, frame);
    const char *place = rf_report_place(view, frame, true);
    return rf_pool_text(view->pool, "T%u's %s%s%.*s%s%s%s%s", step->thread, noun[0] ? noun[0] : op_names[step->kind],
                        !length   ? ""
                        : noun[1] ? noun[1]
                                  : " of ",
                        length, step->object, *place ? " at " : "", place, caller ? " from " : "",
                        rf_report_place(view, caller, true));
}

uint32_t rf_step_of_operation(const struct rf_report *report, uint32_t operation) {
    for (uint32_t i = report->step_count; operation && i--;)
        if (report->steps[i].operation == operation) return i;
    return RF_NONE;
}

const char *rf_report_remark(const struct rf_report_view *view, const struct rf_traced_step *step) {
    const struct rf_report *report = view->report;
    if (step->flags & RF_STEP_FAULTY && report->verdict.kind == RF_DATA_RACE) return "races";
    if (step->flags & RF_STEP_FAULTY)
        return step->kind == RF_OP_FREE && step != &report->steps[report->step_count - 1] ? "freed here" : "fails here";
    if (step->flags & RF_STEP_UNHEARD) return "wakes nobody";
    if (step->flags & RF_STEP_RC11_ONLY) return "stale, in RC11 only";
    if (step->flags & RF_STEP_STALE) return step->kind == RF_OP_STORE ? "ordered early" : "stale";
    if (step->flags & RF_STEP_SPURIOUS) return step->kind == RF_OP_CAS ? "fails spuriously" : "wakes spuriously";
    if (step->flags & RF_STEP_TIMED_OUT && step->kind != RF_OP_SLEEP)
        return step->flags & RF_STEP_EARLY ? "times out early" : "times out";
    if (step->flags & RF_STEP_EARLY) return "ends early";
    return step->flags & RF_STEP_FAILED ? "fails" : "";
}

const char *rf_report_caveat(const struct rf_report_view *view) {
    const struct rf_verdict *verdict = &view->report->verdict;
    if (view->needs_delay && rf_is_failed_check(verdict->kind))
        return "This needs a delay: it fails only if a thread is held past a sleep or a timeout, as on a busy machine.";
    if (view->needs_delay && verdict->kind != RF_DATA_RACE)
        return "This needs a delay: it shows only if a thread is held past a sleep or a timeout, as on a busy machine.";
    if (verdict->kind != RF_DATA_RACE) return "";
    return verdict->witnessed ? "The race was witnessed: both accesses were about to happen at once."
                              : "The accesses are only unordered: nothing orders them, but they were not made to meet.";
}
