/* render_text.c: a view as text for a terminal or a log.
 *
 * Invariant: a report's length is bounded whatever the execution did, and the program's text goes through
 * rf_put_plain. Only a trace is as long as the execution.
 */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/report/source_code.h"
#include "supervisor/support/files.h"

#include <inttypes.h>

enum { MOST_PARTIES = 12, MOST_FRAMES = 10, MOST_STALE = 8, MOST_OUTPUT_LINES = 60 };
enum { LONGEST_SOURCE = 90, LONGEST_NAME = 140, LONGEST_OUTPUT_LINE = 400, WIDEST_COLUMN = 60, TRACE_COLUMN = 40 };

#define PLAIN ""
#define BOLD "1"
#define FAINT "2"
#define RED "1;31"
#define YELLOW "33"
#define CYAN "36"

struct printer {
    FILE *out;
    struct rf_report_view *view;
    bool colour;
};

static void put_clipped(FILE *out, struct rf_bytes text, size_t longest) {
    size_t size = RF_MIN(text.size, longest);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80) size--;
    rf_put_plain(out, (struct rf_bytes){text.data, size});
    if (size < text.size) fputs("...", out);
}

static void paint_bytes(const struct printer *p, const char *style, struct rf_bytes text, size_t longest) {
    bool styled = p->colour && *style && text.size;
    if (styled) fprintf(p->out, "\033[%sm", style);
    put_clipped(p->out, text, longest);
    if (styled) fputs("\033[0m", p->out);
}

static void paint(const struct printer *p, const char *style, const char *text) {
    paint_bytes(p, style, rf_bytes_of(text), SIZE_MAX);
}

static void put_source(const struct printer *p, const char *before, const struct rf_frame *frame) {
    struct rf_bytes line = rf_trimmed(frame ? rf_source_line(p->view, frame->file, frame->line) : rf_bytes_of(""));
    if (!line.size) return;
    fputs(before, p->out);
    paint_bytes(p, FAINT, line, LONGEST_SOURCE);
}

static void put_frame(const struct printer *p, const struct rf_frame *frame) {
    paint_bytes(p, PLAIN, rf_bytes_of(*frame->function ? frame->function : "?"), LONGEST_NAME);
    if (*frame->function && !strcmp(frame->function, frame->file)) return; /* stripped code has only its offset */
    fputs("  ", p->out);
    paint(p, CYAN, rf_report_place(p->view, frame, false));
}

static void put_library_line(const struct printer *p, const struct rf_frame *frame) {
    if (!frame) return;
    fputs("\n        reaching ", p->out);
    paint(p, CYAN, rf_report_place(p->view, frame, true));
    put_source(p, "\n        | ", frame);
}

/* Library frames are folded into the one that the user's code called, unless the stack has nothing else. */
static void put_stack(const struct printer *p, const struct rf_frame *stack) {
    const struct rf_frame *first = rf_user_frame(stack), *folded = NULL, *last = NULL;
    bool fold = first && !rf_is_system_frame(first), was_recurring = false;
    unsigned shown = 0;
    RF_EACH_FRAME (frame, stack) {
        if (fold && rf_is_system_frame(frame)) {
            folded = frame;
            continue;
        }
        bool recurs = last && last != first && frame->line && frame->line == last->line &&
                      !strcmp(frame->file, last->file) && !strcmp(frame->function, last->function);
        if (recurs && !was_recurring) fputs("      ... and again, recursively\n", p->out);
        was_recurring = recurs;
        if (recurs) continue;
        last = frame;
        if (shown++ == MOST_FRAMES) {
            fputs("      ...\n", p->out);
            break;
        }
        fputs("      ", p->out);
        put_frame(p, frame);
        if (folded && *folded->function) {
            const char *inside = rf_pool_text(p->view->pool, "  in %s", folded->function);
            paint_bytes(p, FAINT, rf_bytes_of(inside), LONGEST_NAME / 2);
        }
        if (frame == first) put_source(p, "\n        | ", frame);
        if (frame == first) put_library_line(p, rf_library_frame(stack));
        fputc('\n', p->out);
        folded = NULL;
    }
}

static void put_party(const struct printer *p, const struct rf_party *party, const char *threads) {
    const struct rf_report *report = p->view->report;
    const struct rf_frame *origin =
        party->thread < report->thread_count ? rf_user_frame(report->threads[party->thread].created_at) : NULL;
    fputs("  ", p->out);
    paint(p, BOLD, threads);
    if (origin && *origin->file)
        paint(p, FAINT, rf_pool_text(p->view->pool, ", started at %s,", rf_report_place(p->view, origin, true)));
    fputc(' ', p->out);
    paint(p, PLAIN, party->role);
    fputc('\n', p->out);
    put_stack(p, party->stack);
}

static void put_parties(const struct printer *p) {
    const struct rf_report *report = p->view->report;
    uint32_t covered = 0;
    if (report->party_count) fputc('\n', p->out);
    for (uint32_t i = 0, shown = 0; i < report->party_count && shown < MOST_PARTIES; i++) {
        if (rf_repeats_earlier_party(report, i)) continue;
        put_party(p, &report->parties[i], rf_report_party_threads(p->view, i, &covered));
        shown++;
    }
    if (covered < report->party_count) fprintf(p->out, "  ... and %u more\n", report->party_count - covered);
}

static void put_reference(const struct printer *p, const char *before, uint32_t index, const char *otherwise) {
    const struct rf_report *report = p->view->report;
    const char *text = otherwise;
    if (index < report->step_count) {
        const struct rf_traced_step *step = &report->steps[index];
        text = rf_pool_text(p->view->pool, "T%u's %s  %s (step %llu)", step->thread, rf_report_action(p->view, step),
                            rf_report_place(p->view, rf_user_frame(step->stack), true), rf_step_number(report, index));
    }
    fputs(before, p->out);
    paint(p, PLAIN, text);
    fputc('\n', p->out);
}

static void put_weak_memory(const struct printer *p) {
    const struct rf_report *report = p->view->report;
    uint32_t left = p->view->stale_steps;
    if (!left) return;
    fputs("\n  ", p->out);
    paint(p, YELLOW,
          p->view->x86_only ? "This execution needs weak memory: x86 allows it, sequential consistency does not."
          : p->view->rc11_only
              ? "This execution needs weak memory: RC11 allows it, but the seq_cst rule of C++20 as worded does not."
              : "This execution needs weak memory: the C++ model allows it, sequential consistency does not.");
    fputc('\n', p->out);
    const struct rf_traced_step *last = NULL;
    for (uint32_t i = 0, shown = 0; i < report->step_count && shown < MOST_STALE; i++) {
        const struct rf_traced_step *step = &report->steps[i];
        if (!(step->flags & RF_STEP_STALE) || !p->view->matters[i]) continue;
        if (last && last->thread == step->thread && last->source == step->source && last->missed == step->missed)
            continue;
        last = step;
        left--, shown++;
        put_reference(p, "    ", i, "");
        bool store = step->kind == RF_OP_STORE;
        if (!store) put_reference(p, "      read       ", step->source, "the initial value");
        put_reference(p, store ? "      is ordered before " : "      and missed ", step->missed, "a newer store");
    }
    if (left) fprintf(p->out, "    ... and %u more stale step%s\n", left, left == 1 ? "" : "s");
}

static const char *step_text(const struct printer *p, uint32_t index, bool abridged) {
    const struct rf_report *report = p->view->report;
    const struct rf_traced_step *step = &report->steps[index];
    const char *text = rf_report_action(p->view, step), *remark = rf_report_remark(p->view, step);
    /* A join names its thread already. */
    if (step->source < report->step_count && report->steps[step->source].thread != step->thread &&
        step->kind != RF_OP_JOIN)
        text = rf_pool_text(p->view->pool, "%s <- %llu", text, rf_step_number(report, step->source));
    if (abridged && p->view->times[index] > 1)
        text = rf_pool_text(p->view->pool, "%s (%u times)", text, p->view->times[index]);
    return *remark ? rf_pool_text(p->view->pool, "%s [%s]", text, remark) : text;
}

struct listing {
    const char *file; /* places in it are given by line alone */
    bool abridged;
    int number_width;
    size_t text_width;
    const char *last_place; /* within this turn; it is not repeated */
};

static void put_place(const struct printer *p, const struct listing *listing, const struct rf_frame *frame) {
    const char *place = rf_report_place(p->view, frame, true);
    paint(p, CYAN, *listing->file && frame->line && !strcmp(frame->file, listing->file) ? strrchr(place, ':') : place);
}

static void put_step(const struct printer *p, struct listing *listing, uint32_t index) {
    const struct rf_traced_step *step = &p->view->report->steps[index];
    const struct rf_frame *frame = rf_user_frame(step->stack);
    const char *text = step_text(p, index, listing->abridged), *place = rf_report_place(p->view, frame, true);
    const struct rf_frame *caller = rf_caller_of_wrapper(p->view, frame);
    if (caller) place = rf_pool_text(p->view->pool, "%s from %s", place, rf_report_place(p->view, caller, true));
    const char *unusual = *rf_report_remark(p->view, step) ? YELLOW : PLAIN;
    fprintf(p->out, "      %*llu  ", listing->number_width, rf_step_number(p->view->report, index));
    paint(p, step->flags & RF_STEP_FAULTY ? RED : unusual, text);
    if (*place && strcmp(place, listing->last_place) != 0) {
        fprintf(p->out, "%*s  ", (int)(listing->text_width - RF_MIN(listing->text_width, strlen(text))), "");
        put_place(p, listing, frame);
        if (caller) fputs(" from ", p->out), put_place(p, listing, caller);
        put_source(p, "  ", caller ? caller : frame);
    }
    listing->last_place = place;
    fputc('\n', p->out);
}

/* The steps that `chosen` marks, or all. */
static void put_steps(const struct printer *p, const bool *chosen, const char *file) {
    const struct rf_report *report = p->view->report;
    struct listing listing = {
        .file = file,
        .abridged = chosen,
        .number_width = snprintf(NULL, 0, "%llu", rf_step_number(report, report->step_count - 1)),
        .text_width = chosen ? 0 : TRACE_COLUMN,
        .last_place = "",
    };
    for (uint32_t i = 0; chosen && i < report->step_count; i++) {
        size_t width = chosen[i] ? strlen(step_text(p, i, true)) : 0;
        if (width <= WIDEST_COLUMN) listing.text_width = RF_MAX(listing.text_width, width);
    }
    uint32_t thread = RF_NONE;
    for (uint32_t i = 0; i < report->step_count; i++) {
        if (chosen && !chosen[i]) continue;
        if (report->steps[i].thread != thread) {
            thread = report->steps[i].thread;
            listing.last_place = "";
            fputs("    ", p->out);
            paint(p, BOLD, rf_report_thread(p->view, thread));
            fputc('\n', p->out);
        }
        put_step(p, &listing, i);
    }
}

static void put_notes(const struct printer *p, const bool *chosen) {
    const struct rf_report *report = p->view->report;
    size_t width = 0;
    for (uint32_t i = 0; i < report->note_count; i++)
        if (!chosen || chosen[i]) width = RF_MAX(width, strlen(report->notes[i].name));
    if (width) fputs("  where\n", p->out);
    for (uint32_t i = 0; i < report->note_count; i++) {
        if (chosen && !chosen[i]) continue;
        const struct rf_note *note = &report->notes[i];
        paint(p, PLAIN, rf_pool_text(p->view->pool, "    %-*s  is %s", (int)width, note->name, note->text));
        fputc('\n', p->out);
    }
}

/* A long output keeps its first and last lines: a sanitizer's report opens with the cause, an assertion ends with it.
 */
void rf_render_output(FILE *out, struct rf_bytes output, uint64_t omitted) {
    size_t count = 0;
    for (struct rf_bytes rest = output; rest.size; count++) rf_take_line(&rest);
    if (omitted) fprintf(out, "    ... %" PRIu64 " bytes\n", omitted);
    for (size_t i = 0; i < count; i++) {
        struct rf_bytes line = rf_take_line(&output);
        if (i >= MOST_OUTPUT_LINES / 2 && i + MOST_OUTPUT_LINES / 2 < count) {
            if (i == MOST_OUTPUT_LINES / 2) fprintf(out, "    ... %zu more\n", count - MOST_OUTPUT_LINES);
            continue;
        }
        fputs("    | ", out);
        put_clipped(out, line, LONGEST_OUTPUT_LINE);
        fputc('\n', out);
    }
}

static bool lacks_lines(const struct rf_report *report) {
    const struct rf_frame *frame = rf_finding_frame(report);
    if (!frame || !*frame->file) return false;
    RF_EACH_FRAME (outer, frame) {
        if (outer->line) return false;
    }
    return true;
}

static void put_paragraph(const struct printer *p, const char *text) {
    enum { WIDTH = 116, LONGEST = 3000 };
    struct rf_bytes rest = {text, strnlen(text, LONGEST)};
    if (rest.size) fputc('\n', p->out);
    while (rest.size) {
        const char *space = rest.size > WIDTH ? memrchr(rest.data, ' ', WIDTH + 1) : NULL;
        size_t size = space ? (size_t)(space - rest.data) : rest.size, taken = size + (space != NULL);
        fputs("  ", p->out);
        rf_put_plain(p->out, (struct rf_bytes){rest.data, size});
        fputc('\n', p->out);
        rest = (struct rf_bytes){rest.data + taken, rest.size - taken};
    }
}

static void put_repair(const struct printer *p, const char *title, const struct rf_repair *repair) {
    enum { MOST_CHANGES = 20 };
    if (!repair->count) return;
    fprintf(p->out, "  %s (%s):\n", title, rf_report_check(p->view->pool, repair));
    for (uint32_t i = 0; i < RF_MIN(repair->count, (uint32_t)MOST_CHANGES); i++) {
        const struct rf_frame frame = {"", repair->changes[i].file, repair->changes[i].line, .object = ""};
        fputs("    ", p->out);
        paint(p, CYAN, rf_report_place(p->view, &frame, false));
        fputs("  ", p->out);
        paint(p, BOLD, rf_report_change(p->view->pool, &repair->changes[i]));
        put_source(p, "\n        | ", &frame);
        fputc('\n', p->out);
    }
    if (repair->count > MOST_CHANGES) fprintf(p->out, "    ... and %u more\n", repair->count - MOST_CHANGES);
}

static void put_repairs(const struct printer *p) {
    const struct rf_explanation *explanation = &p->view->explanation;
    const struct rf_repair *repairs = explanation->repairs;
    put_paragraph(p, rf_report_remedy(p->view));
    if (repairs[RF_BY_ORDERS].count) fputc('\n', p->out);
    put_repair(p, "To repair it", &repairs[RF_BY_ORDERS]);
    put_repair(p, repairs[RF_BY_ORDERS].count ? "Or, with fewer edits" : "To repair it", &repairs[RF_BY_OTHER_EDITS]);
}

static void put_finding(const struct printer *p) {
    const struct rf_report *report = p->view->report;
    const char *kind = rf_name_of_finding(report->verdict.kind);
    paint(p, RED, rf_begins_with(report->message, kind) ? "rf: " : rf_pool_text(p->view->pool, "rf: %s: ", kind));
    paint(p, BOLD, report->message);
    fputc('\n', p->out);
    rf_render_calls(p->out, p->view);
    if (p->view->explanation.cause.text) put_paragraph(p, p->view->explanation.cause.text);
    if (p->view->link) put_paragraph(p, p->view->link);
    put_parties(p);
    if (*rf_report_caveat(p->view)) fprintf(p->out, "\n  %s\n", rf_report_caveat(p->view));
    if (lacks_lines(report)) fputs("\n  Build with -g to see lines, and the names of locals and members.\n", p->out);
    put_weak_memory(p);
    put_repairs(p);
    if (!p->view->steps_shown) return;
    fprintf(p->out, "\n  The steps that matter, %u of %llu", p->view->steps_shown,
            rf_step_number(report, report->step_count - 1));
    const struct rf_frame *frame = rf_finding_frame(report);
    const char *file = frame && frame->line ? frame->file : "";
    if (*file) paint(p, PLAIN, rf_pool_text(p->view->pool, ", in %s", rf_path_name(file)));
    fputs(":\n", p->out);
    put_steps(p, p->view->matters, file);
    put_notes(p, p->view->note_matters);
}

void rf_render_report(FILE *out, struct rf_report_view *view, bool colour) {
    const struct printer p = {out, view, colour};
    if (view->report->verdict.kind != RF_NO_FINDING) put_finding(&p);
    if (view->output.size) {
        fputs("\n  The program's output:\n", out);
        rf_render_output(out, view->output, view->output_omitted);
    }
    if (view->replay_command) {
        fputs("\n  To see it again (add --trace, --gdb or --html=FILE):\n    ", out);
        paint(&p, BOLD, view->replay_command);
        fputc('\n', out);
    }
}

void rf_render_trace(FILE *out, struct rf_report_view *view, bool colour) {
    fputs("  Every step:\n", out);
    if (view->report->steps_dropped)
        fprintf(out, "    ... the first %" PRIu64 " were not kept\n", view->report->steps_dropped);
    const struct printer p = {out, view, colour};
    put_steps(&p, NULL, "");
    put_notes(&p, NULL);
    fputc('\n', out);
}
