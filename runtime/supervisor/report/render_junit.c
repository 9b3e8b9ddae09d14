/* render_junit.c: a summary as JUnit XML. A finding is a failed case; a run without one is a single case. */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/report/summary.h"

#include <inttypes.h>

void rf_put_xml_attribute(FILE *out, const char *name, const char *value) {
    fprintf(out, " %s=\"", name);
    rf_put_xml(out, value);
    fputc('"', out);
}

/* Jenkins's schema allows three decimals. */
void rf_put_junit_time(FILE *out, uint64_t nanoseconds) {
    uint64_t milliseconds = nanoseconds / 1000000;
    fprintf(out, "%" PRIu64 ".%03u", milliseconds / 1000, (unsigned)(milliseconds % 1000));
}

static void open_case(FILE *out, const struct rf_summary *summary, const char *name, const char *at, uint64_t time) {
    fputs("    <testcase", out);
    rf_put_xml_attribute(out, "classname", summary->command);
    fprintf(out, " name=\"%s%s", name, *at ? " at " : "");
    rf_put_xml(out, at);
    fputs("\" time=\"", out);
    rf_put_junit_time(out, time);
    fputs("\">\n", out);
}

static void put_failure(FILE *out, const struct rf_summary *summary, const struct rf_summary_finding *finding) {
    const char *kind = rf_name_of_finding(finding->verdict.kind);
    open_case(out, summary, kind, finding->location, finding->time);
    fprintf(out, "      <failure type=\"%s\"", kind);
    rf_put_xml_attribute(out, "message", finding->place.label);
    fputc('>', out);
    rf_put_xml(out, finding->text);
    fputs("</failure>\n    </testcase>\n", out);
}

void rf_render_junit(FILE *out, const struct rf_summary *summary) {
    bool whole_run = !summary->finding_count || summary->error;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", out);
    rf_put_xml_attribute(out, "name", summary->command);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\" time=\"", summary->finding_count + whole_run,
            summary->finding_count, summary->error != NULL);
    rf_put_junit_time(out, summary->time + summary->confirm_time);
    fprintf(out,
            "\">\n    <properties>\n      <property name=\"seed\" value=\"%" PRIu64 "\"/>\n"
            "      <property name=\"executions\" value=\"%" PRIu64 "\"/>\n    </properties>\n",
            summary->seed, summary->executions);
    for (size_t i = 0; i < summary->finding_count; i++) put_failure(out, summary, &summary->findings[i]);
    if (whole_run) {
        open_case(out, summary, "rf", "", summary->time);
        if (summary->error) {
            fputs("      <error", out);
            rf_put_xml_attribute(out, "message", summary->error);
            fputs("/>\n", out);
        }
        fputs("    </testcase>\n", out);
    }
    fputs("  </testsuite>\n</testsuites>\n", out);
}
