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
    RF_EACH_FRAME (frame, stack) {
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

static uint64_t line_key(const struct rf_frame *frame) {
    return rf_combine(rf_hash_bytes(frame->file, strlen(frame->file)), frame->line);
}

/* The user's line, and its caller's for as long as the function may be one that all blocks pass through. 0 if unknown.
 */
static uint64_t place_of_heap_call(const struct rf_frame *stack) {
    uint64_t place = 0;
    RF_EACH_FRAME (frame, stack) {
        if (rf_is_system_frame(frame)) continue;
        if (!frame->line) return 0;
        place = rf_combine(place, line_key(frame));
        if (!strcasestr(frame->function, "alloc") && !strcasestr(frame->function, "free") &&
            !strstr(frame->function, "operator "))
            break;
    }
    return place;
}

/* The parties are the use, the free and the allocation. 0 for any other report. */
static uint64_t identity_of_free(const struct rf_report *report) {
    if (report->verdict.kind != RF_USE_AFTER_FREE || report->party_count < 3) return 0;
    uint64_t freed = place_of_heap_call(report->parties[1].stack);
    return freed ? rf_combine(freed, place_of_heap_call(report->parties[2].stack)) : 0;
}

const struct rf_party *rf_folded_party(const struct rf_report *report) {
    const struct rf_party *parties = report->parties;
    if (identity_of_free(report)) return &parties[0];
    if (report->verdict.kind != RF_DATA_RACE || report->party_count < 2 || !parties[0].is_wide == !parties[1].is_wide)
        return NULL;
    return parties[0].is_wide ? &parties[1] : &parties[0];
}

uint64_t rf_fault_identity(const struct rf_report *report) {
    if (identity_of_free(report)) return identity_of_free(report);
    if (report->verdict.kind != RF_DATA_RACE || report->party_count < 2) return report->verdict.signature;
    uint64_t identity = 0;
    for (int i = 0; i < 2; i++) {
        const struct rf_frame *frame = rf_user_frame(report->parties[i].stack);
        if (!frame || !frame->line) return report->verdict.signature;
        if (&report->parties[i] == rf_folded_party(report)) continue;
        identity += line_key(frame);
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

static bool are_alike(const struct rf_report *report, const struct rf_party *a, const struct rf_party *b) {
    if (a->stack != b->stack || RF_MAX(a->thread, b->thread) >= report->thread_count) return false;
    const struct rf_traced_thread *first = &report->threads[a->thread], *second = &report->threads[b->thread];
    return a->thread < b->thread && first->space == second->space && !strcmp(a->role, b->role) &&
           first->created_at == second->created_at;
}

bool rf_repeats_earlier_party(const struct rf_report *report, uint32_t index) {
    for (uint32_t i = 0; i < index; i++)
        if (are_alike(report, &report->parties[i], &report->parties[index])) return true;
    return false;
}

const char *rf_report_party_threads(const struct rf_report_view *view, uint32_t index, uint32_t *count) {
    enum { MOST_RANGES = 6 };
    const struct rf_report *report = view->report;
    const struct rf_party *party = &report->parties[index];
    struct range {
        uint32_t first, last;
    } ranges[MOST_RANGES] = {{party->thread, party->thread}}, *range = ranges;
    uint32_t others = 0;
    for (const struct rf_party *other = party + 1; other < report->parties + report->party_count; other++) {
        if (!are_alike(report, party, other)) continue;
        ++*count;
        if (other->thread == range->last + 1)
            range->last++;
        else if (range + 1 < ranges + MOST_RANGES)
            *++range = (struct range){other->thread, other->thread};
        else
            others++;
    }
    ++*count;
    if (range->last == party->thread) return rf_report_thread(view, party->thread);
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    for (const struct range *at = ranges; at <= range; at++) {
        fputs(at == ranges ? "Each of " : at == range && !others ? " and " : ", ", out);
        fputs(rf_report_thread(view, at->first), out);
        if (at->last != at->first) fprintf(out, " to %s", rf_report_thread(view, at->last));
    }
    if (others) fprintf(out, " and %u more", others);
    return rf_draft_close(&draft, view->pool).data;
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
