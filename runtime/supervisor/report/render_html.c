/* render_html.c: a view as one page that needs nothing else: page.html, with page.css, the data and page.js in it.
 *
 * Invariant: the program's text reaches the page only as JSON strings without a '<', and page.js only ever shows it as
 * text. Each distinct string and frame is written once, so a step costs some twenty bytes.
 */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/report/report_view.h"

#define EMBED(name, file)                                                                                              \
    __asm__(".pushsection .rodata; .globl " #name "; .hidden " #name "\n" #name ": .incbin \"" file "\"\n"             \
            ".byte 0; .popsection");                                                                                   \
    extern const char name[] __attribute__((visibility("hidden")))
EMBED(rf_page_html, "supervisor/report/page.html");
EMBED(rf_page_css, "supervisor/report/page.css");
EMBED(rf_page_js, "supervisor/report/page.js");

enum { MOST_PARTIES = 50, CONTEXT_LINES = 5, FIRST_SLOTS = 1024 };

/* Numbers distinct keys from 0, in the order in which they come. */
struct numbering {
    struct slot {
        uint64_t key;
        uint32_t after; /* the number plus 1; 0 in a free slot */
    } *slots;
    uint32_t count, capacity;
};

struct page {
    struct rf_report_view *view;
    struct numbering strings, frames, lines;
    struct rf_draft string_list, frame_list, line_list;
};

static struct slot *slot_of(const struct numbering *numbering, uint64_t key) {
    for (uint64_t i = rf_mix(key);; i++) {
        struct slot *slot = &numbering->slots[i & (numbering->capacity - 1)];
        if (!slot->after || slot->key == key) return slot;
    }
}

/* True if the key is new. */
static bool number(struct rf_pool *pool, struct numbering *numbering, uint64_t key, uint32_t *result) {
    if (numbering->count >= numbering->capacity / 2) {
        struct numbering old = *numbering;
        numbering->capacity = RF_MAX(2 * old.capacity, (uint32_t)FIRST_SLOTS);
        numbering->slots = rf_pool_take(pool, numbering->capacity * sizeof *old.slots);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.slots[i].after) *slot_of(numbering, old.slots[i].key) = old.slots[i];
    }
    struct slot *slot = slot_of(numbering, key);
    bool is_new = !slot->after;
    if (is_new) *slot = (struct slot){key, ++numbering->count};
    *result = slot->after - 1;
    return is_new;
}

static uint32_t string_number(struct page *page, const char *text) {
    uint32_t result;
    if (number(page->view->pool, &page->strings, rf_hash_bytes(text, strlen(text)), &result)) {
        if (result) fputc(',', page->string_list.out);
        rf_put_json(page->string_list.out, text);
    }
    return result;
}

/* Only the lines around a frame are included, not whole files. */
static void add_source(struct page *page, const struct rf_frame *frame, uint32_t file) {
    uint32_t first = frame->line > CONTEXT_LINES ? frame->line - CONTEXT_LINES : 1, index;
    for (uint32_t line = first; frame->line && line - first <= 2 * CONTEXT_LINES; line++) {
        struct rf_bytes text = rf_source_line(page->view, frame->file, line);
        if (!text.data || !number(page->view->pool, &page->lines, (uint64_t)file << 32 | line, &index)) continue;
        fprintf(page->line_list.out, "%s\"%u:%u\":", index ? "," : "", file, line);
        rf_put_json_bytes(page->line_list.out, text);
    }
}

/* A new frame's caller is numbered right after it, so the list is written in order. -1 is no frame. */
static long stack_number(struct page *page, const struct rf_frame *frame) {
    uint32_t index;
    if (!frame) return -1;
    bool is_new = number(page->view->pool, &page->frames, (uintptr_t)frame, &index);
    long result = index;
    for (; is_new; frame = frame->caller) {
        uint32_t function = string_number(page, frame->function), file = string_number(page, frame->file);
        uint32_t place = string_number(page, rf_report_place(page->view, frame, true));
        add_source(page, frame, file);
        fputs(index ? "," : "", page->frame_list.out);
        is_new = frame->caller && number(page->view->pool, &page->frames, (uintptr_t)frame->caller, &index);
        fprintf(page->frame_list.out, "[%u,%u,%u,%u,%d,%ld]", function, file, frame->line, place,
                rf_is_system_frame(frame), frame->caller ? (long)index : -1);
    }
    return result;
}

static long step_link(const struct rf_report *report, uint32_t index) {
    return index < report->step_count ? (long)index : -1;
}

static void put_steps(FILE *out, struct page *page) {
    const struct rf_report *report = page->view->report;
    fprintf(out, "\"firstStep\":%llu,\"steps\":[", rf_step_number(report, 0));
    for (uint32_t i = 0; i < report->step_count; i++) {
        const struct rf_traced_step *step = &report->steps[i];
        struct rf_pool scratch = {0};
        struct rf_report_view brief = {.pool = &scratch, .report = report};
        bool stale = step->flags & RF_STEP_STALE, faulty = step->flags & RF_STEP_FAULTY;
        uint32_t action = string_number(page, rf_report_action(&brief, step));
        uint32_t remark = string_number(page, rf_report_remark(&brief, step));
        fprintf(out, "%s[%u,%u,%u,%ld,%ld,%ld,%d]", i ? "," : "", step->thread, action, remark,
                stack_number(page, step->stack), step_link(report, step->source),
                stale ? step_link(report, step->missed) : -1,
                page->view->matters[i] | stale << 1 | faulty << 2 | (step->kind >= RF_OP_FENCE) << 3);
        rf_pool_empty(&scratch);
    }
    fputs("],", out);
}

static void put_text(FILE *out, const char *name, struct rf_bytes text) {
    fprintf(out, "\"%s\":", name);
    rf_put_json_bytes(out, text);
    fputc(',', out);
}

static void put_list(FILE *out, struct page *page, const char *opening, struct rf_draft *list) {
    fputs(opening, out);
    fputs(rf_draft_close(list, page->view->pool).data, out);
}

static struct rf_bytes explanation_of(struct rf_report_view *view) {
    const struct rf_explanation *explanation = &view->explanation;
    const char *sentences[] = {explanation->cause.text, view->link, rf_report_remedy(view)};
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    for (size_t i = 0; i < RF_COUNT(sentences); i++)
        if (sentences[i] && *sentences[i]) fprintf(out, "%s\n", sentences[i]);
    for (const struct rf_repair *at = explanation->repairs; at < explanation->repairs + RF_REPAIR_SORTS; at++) {
        if (!at->count) continue;
        fputs(at > explanation->repairs && at[-1].count ? "Or" : "To repair it", out);
        for (uint32_t i = 0; i < at->count; i++)
            fprintf(out, "%s at %s %s", i ? ";" : ",",
                    rf_report_place(
                        view, &(struct rf_frame){"", at->changes[i].file, at->changes[i].line, .object = ""}, true),
                    rf_report_change(view->pool, &at->changes[i]));
        fprintf(out, " (%s).\n", rf_report_check(view->pool, at));
    }
    return rf_draft_close(&draft, view->pool);
}

static void put_data(FILE *out, struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    struct page page = {.view = view};
    rf_draft_open(&page.string_list);
    rf_draft_open(&page.frame_list);
    rf_draft_open(&page.line_list);
    fputc('{', out);
    put_text(out, "kind", rf_bytes_of(rf_name_of_finding(report->verdict.kind)));
    put_text(out, "message", rf_bytes_of(report->message));
    put_text(out, "caveat", rf_bytes_of(rf_report_caveat(view)));
    put_text(out, "explanation", explanation_of(view));
    put_text(out, "replay", rf_bytes_of(view->replay_command ? view->replay_command : ""));
    put_text(out, "output", view->output);
    put_steps(out, &page);
    fputs("\"threads\":[", out);
    for (uint32_t i = 0; i < report->thread_count; i++)
        fprintf(out, "%s%u", i ? "," : "", string_number(&page, rf_report_thread(view, i)));
    fputs("],\"parties\":[", out);
    for (uint32_t i = 0, shown = 0, covered = 0; i < report->party_count && shown < MOST_PARTIES; i++) {
        const struct rf_party *party = &report->parties[i];
        if (rf_repeats_earlier_party(report, i)) continue;
        shown++;
        uint32_t who = string_number(&page, rf_report_party_threads(view, i, &covered));
        uint32_t role = string_number(&page, party->role);
        fprintf(out, "%s[%u,%u,%ld]", i ? "," : "", who, role, stack_number(&page, party->stack));
    }
    fputs("],\"notes\":[", out);
    for (uint32_t i = 0; i < report->note_count; i++) {
        uint32_t name = string_number(&page, report->notes[i].name);
        fprintf(out, "%s[%u,%u]", i ? "," : "", name, string_number(&page, report->notes[i].text));
    }
    put_list(out, &page, "],\"frames\":[", &page.frame_list);
    put_list(out, &page, "],\"strings\":[", &page.string_list);
    put_list(out, &page, "],\"lines\":{", &page.line_list);
    fputc('}', out);
    rf_put_calls_json(out, report);
    fputc('}', out);
}

/* Copies the template up to a marker, and returns what follows that. */
static const char *put_until(FILE *out, const char *template, const char *marker) {
    const char *at = strstr(template, marker);
    fwrite(template, 1, (size_t)(at - template), out);
    return at + strlen(marker);
}

void rf_render_html(FILE *out, struct rf_report_view *view) {
    const char *rest = put_until(out, rf_page_html, "/* page.css */");
    fputs(rf_page_css, out);
    rest = put_until(out, rest, "/* data */");
    put_data(out, view);
    rest = put_until(out, rest, "/* page.js */");
    fputs(rf_page_js, out);
    fputs(rest, out);
}
