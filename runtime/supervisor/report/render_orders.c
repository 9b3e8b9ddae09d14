/* render_orders.c: the answer of `rf orders`, as a table and as JSON; and a finding's cause and repair as JSON.
 *
 * Invariant: advice never comes without the words on how far it holds.
 */
#include "supervisor/report/summary.h"
#include "supervisor/support/files.h"

#include <inttypes.h>

enum { LONGEST_SOURCE = 70, MOST_UNRUN = 30 };

static bool is_weakened(const struct rf_advice *advice) {
    return memcmp(advice->written, advice->weakest, sizeof advice->written) != 0;
}

static const char *orders_of(struct rf_pool *pool, const struct rf_advice *advice, const uint8_t orders[2]) {
    if (advice->operation == RF_ATOMIC_FENCE && orders[0] == RF_RELAXED) return "no fence";
    if (!rf_is_cas(advice->operation)) return rf_name_of_order(orders[0]);
    return rf_pool_text(pool, "%s, %s", rf_name_of_order(orders[0]), rf_name_of_order(orders[1]));
}

static void put_source(FILE *out, struct rf_report_view *view, const struct rf_advice *advice) {
    struct rf_bytes line = rf_trimmed(rf_source_line(view, advice->file, advice->line));
    size_t size = RF_MIN(line.size, (size_t)LONGEST_SOURCE);
    while (size && size < line.size && (line.data[size] & 0xc0) == 0x80) size--;
    rf_put_plain(out, (struct rf_bytes){line.data, size});
    fputs(size < line.size ? "...\n" : "\n", out);
}

static const char *place_of(const struct rf_report_view *view, const struct rf_advice *advice, bool has_line) {
    return rf_report_place(view, &(struct rf_frame){"", advice->file, has_line ? advice->line : 0, .object = ""},
                           false);
}

static void put_table(FILE *out, struct rf_report_view *view, const struct rf_orders *orders, bool colour) {
    int name_width = (int)strlen("operation"), width = (int)strlen("no fence");
    for (uint32_t i = 0; i < orders->count; i++)
        if (rf_is_cas(orders->advice[i].operation)) name_width = width = (int)strlen("acq_rel, acquire");
    fprintf(out, "   line  %-*s  %-*s  %s\n", name_width, "operation", width, "written", "weakest");
    for (const struct rf_advice *at = orders->advice; at < orders->advice + orders->count; at++) {
        if (at == orders->advice || strcmp(at->file, at[-1].file) != 0) {
            fputs("  ", out);
            rf_put_plain(out, rf_bytes_of(place_of(view, at, false)));
            fputc('\n', out);
        }
        bool bold = colour && is_weakened(at);
        fprintf(out, "  %5u  %-*s  %-*s  %s%-*s%s %c  ", at->line, name_width, rf_name_of_atomic(at->operation), width,
                orders_of(view->pool, at, at->written), bold ? "\033[1m" : "", width,
                is_weakened(at) ? orders_of(view->pool, at, at->weakest) : "the same", bold ? "\033[0m" : "",
                at->load_buffering ? '!' : ' ');
        put_source(out, view, at);
        for (const struct rf_weaker *step = at->weaker; step < at->weaker + at->weaker_count; step++) {
            bool drops = at->operation == RF_ATOMIC_FENCE && step->order == RF_RELAXED;
            fprintf(out, "           %s%s%s: ", drops ? "without it" : "as ",
                    drops ? "" : rf_name_of_order(step->order), step->which ? " on failure" : "");
            if (*step->schedule) fprintf(out, "%s; rf replay ", step->kind);
            rf_put_plain(out, rf_bytes_of(*step->schedule ? rf_shell_path(view->pool, step->schedule)
                                                          : "it failed, but no schedule was saved"));
            fputc('\n', out);
        }
    }
}

static void put_unrun(FILE *out, struct rf_report_view *view, const struct rf_orders *orders) {
    if (orders->unrun_count)
        fprintf(out, "\n  %u more never ran, so the test says nothing of %s:\n", orders->unrun_count,
                orders->unrun_count > 1 ? "them" : "it");
    for (uint32_t i = 0; i < RF_MIN(orders->unrun_count, (uint32_t)MOST_UNRUN); i++) {
        fputs("    ", out);
        rf_put_plain(out, rf_bytes_of(place_of(view, &orders->unrun[i], true)));
        fprintf(out, "  %s  ", rf_name_of_atomic(orders->unrun[i].operation));
        put_source(out, view, &orders->unrun[i]);
    }
    if (orders->unrun_count > MOST_UNRUN) fputs("    ... --json lists them all\n", out);
}

static bool fails_stronger(const struct rf_advice *advice) {
    bool acquires = advice->weakest[0] != RF_RELAXED && advice->weakest[0] != RF_RELEASE;
    return (advice->weakest[1] != RF_RELAXED && !acquires) ||
           (advice->weakest[1] == RF_SEQ_CST && advice->weakest[0] != RF_SEQ_CST);
}

static void put_warnings(FILE *out, const struct rf_summary *summary) {
    const struct rf_orders *orders = summary->orders;
    uint32_t weakened = 0, flagged = 0, lopsided = 0;
    for (const struct rf_advice *at = orders->advice; at < orders->advice + orders->count; at++)
        weakened += is_weakened(at), flagged += at->load_buffering, lopsided += is_weakened(at) && fails_stronger(at);
    if (flagged)
        fputs("\n  ! Load buffering could break this: it lets a store pass an earlier load. C++ and some processors "
              "allow\n"
              "    that, and rf does not try it. Keep the written order unless you can rule it out.\n",
              out);
    if (lopsided)
        fputs("\n  Before C++17, and in C, a compare-and-swap's order must be at least as strong as its order on "
              "failure.\n",
              out);
    fputc('\n', out);
    if (summary->coverage.complete)
        fputs("rf: proved: with all of these orders together, no execution of this test fails\n", out);
    else
        fprintf(out,
                "rf: not proved: with all of these orders together, %" PRIu64
                " executions passed, but others may fail\n",
                orders->executions);
    if (!summary->coverage.complete && *summary->coverage.bound) {
        fputs("rf: the search for a proof was limited by ", out);
        rf_put_plain(out, rf_bytes_of(summary->coverage.bound));
        fputc('\n', out);
    }
    if (weakened)
        fprintf(
            out,
            "rf: this holds for this test only; other callers, inputs or numbers of threads may need what is written\n"
            "rf: %u of %u operation%s can be weaker unnoticed: if the code needs those orders, the test does not check "
            "them\n",
            weakened, orders->count, rf_plural(orders->count));
    else
        fputs("rf: this test needs every order as it is written; that holds for this test only\n", out);
}

void rf_render_orders(FILE *out, const struct rf_summary *summary, bool colour) {
    struct rf_pool pool = {0};
    struct rf_report_view view = {.pool = &pool, .folder = summary->folder};
    const struct rf_orders *orders = summary->orders;
    fputs(orders->count ? "rf: the weakest memory orders that this test needs\n\n"
                        : "rf: no atomic operation of your own code ran\n",
          out);
    if (orders->count) put_table(out, &view, orders, colour);
    put_unrun(out, &view, orders);
    if (orders->count) put_warnings(out, summary);
    rf_pool_empty(&pool);
}

/* JSON. */

static void open_entry(FILE *out, bool is_first, const char *file, uint32_t line, uint32_t column, unsigned operation) {
    fprintf(out, "%s\n  {\"file\": ", is_first ? "" : ",");
    rf_put_json(out, file);
    fprintf(out, ", \"line\": %u, \"column\": %u, \"operation\": \"%s\"", line, column, rf_name_of_atomic(operation));
}

static void put_advice(FILE *out, const struct rf_advice *advice) {
    for (int which = 0; which <= rf_is_cas(advice->operation); which++)
        fprintf(out, ", \"%swritten\": \"%s\", \"%sweakest\": \"%s\"", which ? "failure_" : "",
                rf_name_of_order(advice->written[which]), which ? "failure_" : "",
                rf_name_of_order(advice->weakest[which]));
    fprintf(out, ", \"load_buffering\": %s, \"schedule\": ", advice->load_buffering ? "true" : "false");
    rf_put_json(out, advice->weaker_count ? advice->weaker[0].schedule : "");
    fputs(", \"weaker\": [", out);
    for (uint32_t i = 0; i < advice->weaker_count; i++) {
        const struct rf_weaker *step = &advice->weaker[i];
        fprintf(out, "%s{\"order\": \"%s\", \"on_failure\": %s, \"kind\": \"%s\", \"schedule\": ", i ? ", " : "",
                rf_name_of_order(step->order), step->which ? "true" : "false", step->kind);
        rf_put_json(out, step->schedule);
        fputc('}', out);
    }
    fputs("]}", out);
}

void rf_put_orders_json(FILE *out, const struct rf_orders *orders) {
    static const struct rf_orders none;
    if (!orders) orders = &none;
    fputs(",\n \"orders\": [", out);
    for (uint32_t i = 0; i < orders->count; i++) {
        const struct rf_advice *at = &orders->advice[i];
        open_entry(out, !i, at->file, at->line, at->column, at->operation);
        put_advice(out, at);
    }
    fputs("],\n \"never_ran\": [", out);
    for (uint32_t i = 0; i < orders->unrun_count; i++) {
        const struct rf_advice *at = &orders->unrun[i];
        open_entry(out, !i, at->file, at->line, at->column, at->operation);
        fputc('}', out);
    }
    fprintf(out, "], \"advice_executions\": %" PRIu64, orders->executions);
}

static void put_repair(FILE *out, const char *name, const struct rf_repair *repair) {
    static const char *const kinds[] = {"order", "failure-order", "fence-before", "fence-after", "strong"};
    fprintf(out, ", \"%s\": [", name);
    for (uint32_t i = 0; i < repair->count; i++) {
        const struct rf_source_change *at = &repair->changes[i];
        bool is_strong = at->kind == RF_MAKE_STRONG;
        open_entry(out, !i, at->file, at->line, at->column, at->operation);
        fprintf(out, ", \"change\": \"%s\", \"written\": \"%s\", \"needed\": \"%s\"}", kinds[at->kind],
                is_strong                     ? "weak"
                : at->kind >= RF_FENCE_BEFORE ? "none"
                                              : rf_name_of_order(at->written),
                is_strong ? "strong" : rf_name_of_order(at->needed));
    }
    fprintf(out, "], \"%s_proved\": %s, \"%s_executions\": %" PRIu64, name,
            repair->is_proved && !repair->leaves_another ? "true" : "false", name, repair->executions);
}

void rf_put_explanation_json(FILE *out, const struct rf_report_view *view) {
    const struct rf_explanation *explanation = &view->explanation;
    const struct rf_cause *cause = &explanation->cause;
    fputs(", \"cause\": [", out);
    for (uint32_t i = 0, shown = 0; i < cause->count; i++) {
        const struct rf_ordering *at = &cause->orderings[i];
        if (!*at->first || !*at->then) continue;
        fprintf(out, "%s{\"first\": ", shown++ ? ", " : "");
        rf_put_json(out, at->first);
        rf_put_text_member(out, "then", at->then);
        fprintf(out, ", \"stale\": %s}", at->condition.then ? "false" : "true");
    }
    fputs("], \"cause_text\": ", out);
    rf_put_json(out, cause->text ? cause->text : "");
    rf_put_text_member(out, "missing_link", view->link ? view->link : "");
    fprintf(out, ", \"remedy\": \"%s\"", rf_name_of_remedy(explanation->remedy));
    put_repair(out, "repair", &explanation->repairs[RF_BY_ORDERS]);
    put_repair(out, "other_repair", &explanation->repairs[RF_BY_OTHER_EDITS]);
}
