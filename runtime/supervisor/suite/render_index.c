/* render_index.c: a suite as a page with no script, which links to a page for each finding in a folder beside it.
 *
 * Invariant: the tests' text reaches the page only through rf_put_xml.
 */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/suite/suite.h"
#include "supervisor/support/files.h"

#include <inttypes.h>
#include <unistd.h>

enum { LARGEST_PAGE = 1 << 30 };

static const char style[] =
    ":root{color-scheme:light dark;--soft:#5a6577;--rule:#d8dee8;--bad:#c22222;--odd:#a35a00;--good:#1a7f4b}"
    "@media(prefers-color-scheme:dark){:root{--soft:#9aa6b8;--rule:#333c4b;--bad:#ff7b7b;--odd:#f0b04a;--good:#4cc98a}}"
    "body{font:14px/1.45 system-ui,sans-serif;max-width:80em;margin:auto;padding:16px;overflow-wrap:anywhere}"
    "h1{font-size:18px}h2{font-size:16px;margin-top:2em}p,small{color:var(--soft)}summary{cursor:pointer}"
    "table{border-collapse:collapse;width:100%}td,th{padding:5px 12px 5px 0;text-align:left;vertical-align:top;"
    "border-bottom:1px solid var(--rule)}td:first-child,th,.number{white-space:nowrap}.number{text-align:right}"
    "td:first-child{width:9em}pre{overflow:auto;contain:inline-size}.finding,#error{color:var(--bad)}"
    ".timing,.unchecked,.shallow{color:var(--odd)}.searched,.complete{color:var(--good)}";

/* report.html has its pages in report-findings/. Null if the index is no file. */
static const char *pages_folder(const struct rf_suite *suite) {
    const char *path = suite->options.html, *dot = strrchr(rf_path_name(path), '.');
    if (!strcmp(path, "-") || rf_begins_with(path, "/dev/")) return NULL;
    return rf_pool_text(suite->pool, "%.*s-findings", (int)(dot ? dot - path : (long)strlen(path)), path);
}

const char *rf_copy_suite_pages(const struct rf_suite *suite) {
    const char *folder = pages_folder(suite);
    if (!folder) return NULL;
    for (size_t old = suite->finding_count + 1; !unlink(rf_pool_text(suite->pool, "%s/%zu.html", folder, old));) old++;
    for (size_t i = 0; i < suite->finding_count; i++) {
        struct rf_pool pool = {0};
        struct rf_bytes page;
        const char *from = suite->findings[i].page, *to = rf_pool_text(suite->pool, "%s/%zu.html", folder, i + 1);
        int error = *from ? rf_load_file(&pool, from, LARGEST_PAGE, &page) : 0;
        if (*from && !error) error = rf_store_file(to, page);
        rf_pool_empty(&pool);
        if (error) return rf_pool_text(suite->pool, "cannot copy '%s' to '%s': %s", from, to, strerror(error));
    }
    return NULL;
}

static void put_element(FILE *out, const char *before, const char *text, const char *after) {
    fputs(before, out);
    rf_put_xml(out, text);
    fputs(after, out);
}

static void put_finding(FILE *out, const struct rf_suite *suite, size_t index) {
    const struct rf_suite_finding *finding = &suite->findings[index];
    const char *folder = *finding->page ? pages_folder(suite) : NULL;
    bool is_timing = rf_is_of_timing(finding);
    fprintf(out, "<tr id=\"finding-%zu\"><td class=\"%s\">%zu. %s<td>", index + 1, is_timing ? "timing" : "finding",
            index + 1, is_timing ? "timing" : rf_name_of_finding(finding->kind));
    if (folder) {
        fputs("<a href=\"", out);
        for (const char *at = rf_path_name(folder); *at; at++) fprintf(out, "%%%02X", (unsigned char)*at);
        fprintf(out, "/%zu.html\">", index + 1);
    }
    put_element(out, "", finding->message, folder ? "</a>" : "");
    put_element(out, "<details><summary>Report</summary><pre>", finding->text, "</pre></details>");
    fprintf(out, "<details%s><summary>In %zu test%s</summary>", finding->test_count == 1 ? " open" : "",
            finding->test_count, rf_plural(finding->test_count));
    for (size_t i = 0; i < finding->test_count; i++) put_element(out, "<div>", finding->tests[i]->name, "</div>");
    fputs("</details>\n", out);
}

static void put_test(FILE *out, const struct rf_suite *suite, const struct rf_suite_test *test) {
    const char *status = rf_test_status_name(test->status);
    fprintf(out, "<tr><td class=\"%s\">%s", status, test->is_skipped ? "skipped" : status);
    put_element(out, "<td>", test->name, "");
    for (size_t i = 0; test->sighting_count && i < suite->finding_count; i++)
        for (size_t j = 0; j < suite->findings[i].test_count; j++)
            if (suite->findings[i].tests[j] == test) fprintf(out, " <a href=\"#finding-%zu\">[%zu]</a>", i + 1, i + 1);
    if (*test->reason) put_element(out, "<br><small>", test->reason, "</small>");
    fprintf(out, "<td class=\"number\">%" PRIu64 "<td class=\"number\">", test->tally.executions);
    rf_put_junit_time(out, test->tally.time);
    fputc('\n', out);
}

void rf_render_suite_index(FILE *out, const struct rf_suite *suite) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
          "content=\"width=device-width\">\n",
          out);
    put_element(out, "<title>rf test: ", suite->command, "</title>\n");
    fprintf(out, "<style>%s</style>\n<body>\n", style);
    put_element(out, "<h1>rf test -- ", suite->command, "</h1>\n");
    put_element(out, "<p id=\"counts\">", rf_suite_counts(suite), "</p>\n");
    if (suite->error) put_element(out, "<p id=\"error\">", suite->error, "</p>\n");
    fprintf(out, "<h2>%zu finding%s</h2>\n<table id=\"findings\">\n", suite->finding_count,
            rf_plural(suite->finding_count));
    for (size_t i = 0; i < suite->finding_count; i++) put_finding(out, suite, i);
    fputs("</table>\n<h2>Tests</h2>\n<table id=\"tests\">\n<tr><th>Status<th>Test<th class=\"number\">Executions<th "
          "class=\"number\">Seconds\n",
          out);
    for (unsigned status = 0; status < RF_TEST_STATUS_COUNT; status++)
        for (size_t i = 0; i < suite->test_count; i++)
            if (suite->tests[i].status == status) put_test(out, suite, &suite->tests[i]);
    fputs("</table>\n</body>\n</html>\n", out);
}
