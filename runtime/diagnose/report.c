/* report.c: a report's texts, stacks and parties.
 *
 * Invariant: all of them lie in the report's arena. When that is full a text is empty and a stack short, never null.
 */
#include "arch/machine.h"
#include "base/table.h"
#include "diagnose/names.h"
#include "diagnose/trace.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_PARTIES = 64 };

extern const char rf_text_begin[] __attribute__((weak)), rf_text_end[] __attribute__((weak));

static RF_WORLD struct {
    struct rf_report *report;
    struct rf_arena *arena;
    const char *empty;
    const struct rf_frame **frames; /* by where */
    uint32_t frame_capacity, party_capacity;
    struct rf_table aside; /* reports, by 1 + their key */
} draft;

const char *rf_empty_text(void) { return draft.empty; }

static const char *copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = rf_arena_take(draft.arena, size);
    return copy ? memcpy(copy, text, size) : draft.empty;
}

const char *rf_text(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    bool bypassed = rf_bypass(true);
    (void)vsnprintf(text, sizeof text, format, arguments);
    rf_bypass(bypassed);
    va_end(arguments);
    return copy_text(text);
}

static const struct rf_frame *make_frame(struct rf_frame frame) {
    struct rf_frame *copy = rf_arena_take(draft.arena, sizeof *copy);
    if (!copy) return frame.caller;
    *copy = frame;
    return copy;
}

static const struct rf_frame *frames_of_site(uint32_t site, const struct rf_frame *caller) {
    uint32_t enclosing = rf_site_inlined_at(site);
    struct rf_site_place place = rf_site_place(site);
    return make_frame((struct rf_frame){
        .function = copy_text(place.function),
        .file = copy_text(place.file),
        .line = place.line,
        .object = copy_text(""),
        .caller = enclosing ? frames_of_site(enclosing, caller) : caller,
    });
}

/* Builds from the outermost frame that is missing, without recursion: the thread's stack may be nearly full. */
const struct rf_frame *rf_stack_of(uint32_t where) {
    if (!where) return NULL;
    RF_RESERVE(draft.frames, where, draft.frame_capacity);
    while (!draft.frames[where]) {
        uint32_t missing = where;
        for (uint32_t up; (up = rf_where_node(missing)->callers) && !draft.frames[up];) missing = up;
        draft.frames[missing] = frames_of_site(rf_where_site(missing), draft.frames[rf_where_node(missing)->callers]);
        if (!draft.frames[missing]) break;
    }
    return draft.frames[where];
}

const char *rf_line_of(uint32_t where) {
    const struct rf_frame *frame = rf_stack_of(where);
    if (!frame) return rf_text("a library");
    for (const struct rf_frame *outer = frame; outer; outer = outer->caller) {
        if (!strncmp(outer->file, "/usr/", 5) && strstr(outer->file, "/include/")) continue;
        frame = outer;
        break;
    }
    const char *slash = strrchr(frame->file, '/');
    return frame->line ? rf_text("%s:%u", slash ? slash + 1 : frame->file, frame->line) : frame->function;
}

uint32_t rf_where_now(const struct rf_thread *thread) {
    if (!rf_is_here(thread)) return thread->step.where;
    const struct rf_call *top = thread->calls.top;
    uint32_t site = thread != rf_running() || thread->step.event.is_step ? thread->actor.op.site : top->site;
    return rf_where(&thread->calls, site ? site : top->function);
}

/* A hang has one for every thread. When the arena is full, it takes the last one's place. */
static struct rf_party *new_party(void) {
    struct rf_report *report = draft.report;
    if (report->party_count == draft.party_capacity) {
        size_t size = report->party_count * sizeof *report->parties;
        struct rf_party *more = rf_arena_take(draft.arena, 2 * size);
        if (!more) return &report->parties[report->party_count - 1];
        report->parties = memcpy(more, report->parties, size);
        draft.party_capacity *= 2;
    }
    return &report->parties[report->party_count++];
}

struct rf_party *rf_add_party(uint32_t thread, uint32_t where, const char *role) {
    struct rf_party *party = new_party();
    *party = (struct rf_party){.thread = thread, .role = copy_text(role), .stack = rf_stack_of(where)};
    return party;
}

void rf_add_party_at(uint32_t thread, struct rf_frame frame, const char *role) {
    rf_add_party(thread, 0, role)->stack = make_frame(frame);
}

/* In instrumented code the address is better than the innermost site, which is that of some earlier call. */
void rf_add_interrupted_party(const struct rf_thread *thread, uintptr_t pc, const char *role) {
    struct dl_find_object object;
    bool ours = (uintptr_t)rf_text_begin <= pc && pc < (uintptr_t)rf_text_end;
    const struct rf_call *top = thread->calls.top;
    if (ours || _dl_find_object((void *)pc, &object)) {
        rf_add_party(thread->actor.id, rf_where_now(thread), role);
        return;
    }
    struct dl_find_object caller;
    bool inside = top->function && !_dl_find_object((void *)rf_site(top->function), &caller) &&
                  caller.dlfo_link_map == object.dlfo_link_map && !top->in_library;
    uint32_t where = inside ? rf_where(&thread->calls, top->function) : rf_where_now(thread);
    struct rf_party *party = rf_add_party(thread->actor.id, inside ? rf_where_node(where)->callers : where, role);

    char path[1024] = "";
    const char *file = object.dlfo_link_map->l_name;
    if (!*file && !rf_failed(rf_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1)))
        file = path;
    const struct rf_frame *known = inside ? rf_stack_of(where) : NULL;
    party->stack = make_frame((struct rf_frame){
        .function = known ? known->function : copy_text(""),
        .file = known ? known->file : copy_text(""),
        .line = known ? known->line : 0,
        .object = copy_text(file),
        .offset = pc - object.dlfo_link_map->l_addr,
        .caller = party->stack,
    });
}

void rf_set_message(const char *message, const char *object) {
    draft.report->message = copy_text(message);
    draft.report->object = copy_text(object);
}

void rf_set_suppressions(const char *text) { draft.report->suppressions = copy_text(text); }

const struct rf_frame *rf_frame_in_library(uintptr_t pc, const struct rf_frame *caller) {
    struct dl_find_object object;
    if (_dl_find_object((void *)pc, &object) || !*object.dlfo_link_map->l_name) return NULL;
    return make_frame((struct rf_frame){copy_text(""), copy_text(""), 0, copy_text(object.dlfo_link_map->l_name),
                                        pc - object.dlfo_link_map->l_addr, caller});
}

void rf_blame_volatile(void) { draft.report->is_on_volatile = true; }

void rf_set_words_aside(uint64_t key) {
    struct rf_report *report = draft.report, *aside = memcpy(rf_alloc(sizeof *aside), report, sizeof *aside);
    aside->parties = memcpy(rf_alloc(report->party_count * sizeof *aside->parties), report->parties,
                            report->party_count * sizeof *aside->parties);
    rf_table_put(&draft.aside, key + 1, (uintptr_t)aside);
    report->party_count = 0;
    report->message = report->object = draft.empty;
}

const char *rf_take_words_back(uint64_t key) {
    const struct rf_report *aside = (const struct rf_report *)rf_table_get(&draft.aside, key + 1);
    if (!aside) return "";
    for (uint32_t i = 0; i < aside->party_count; i++) *new_party() = aside->parties[i];
    return aside->message;
}

void rf_report_threads(void) {
    draft.report->threads = rf_arena_take(draft.arena, rf_thread_count() * sizeof *draft.report->threads);
    draft.report->thread_count = draft.report->threads ? rf_thread_count() : 0;
    for (uint32_t id = 0; id < draft.report->thread_count; id++) {
        const struct rf_thread *thread = rf_thread_at(id);
        draft.report->threads[id] = (struct rf_traced_thread){
            copy_text(thread->life.name), rf_stack_of(thread->life.created_at), thread->space->number,
            rf_has_tree() ? rf_name_of_process(thread->member) : copy_text("")};
    }
}

void rf_report_begin(struct rf_report *report, struct rf_arena *arena) {
    draft.report = report;
    draft.arena = arena;
    draft.party_capacity = FIRST_PARTIES;
    *report = (struct rf_report){.parties = rf_arena_take(arena, FIRST_PARTIES * sizeof *report->parties)};
    report->message = report->object = report->suppressions = draft.empty = copy_text("");
}
