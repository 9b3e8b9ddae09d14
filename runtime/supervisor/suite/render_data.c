/* render_data.c: a suite as JSON, JUnit XML and SARIF. Fields of the first are added, never renamed or removed. */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/suite/suite.h"

#include <inttypes.h>

static bool has_test(const struct rf_suite_finding *finding, const struct rf_suite_test *test) {
    for (size_t i = 0; test->sighting_count && i < finding->test_count; i++)
        if (finding->tests[i] == test) return true;
    return false;
}

static void put_names(FILE *out, const struct rf_suite_finding *finding) {
    fputs("\"tests\": [", out);
    for (size_t i = 0; i < finding->test_count; i++)
        fputs(i ? ", " : "", out), rf_put_json(out, finding->tests[i]->name);
    fputc(']', out);
}

static void put_json_test(FILE *out, const struct rf_suite *suite, const struct rf_suite_test *test) {
    fputs("{\"name\": ", out);
    rf_put_json(out, test->name);
    rf_put_text_member(out, "status", rf_test_status_name(test->status));
    if (*test->reason) rf_put_text_member(out, "reason", test->reason);
    fprintf(out, ", \"skipped\": %s, \"executions\": %" PRIu64 ", \"finished\": %" PRIu64 ", \"threads\": %" PRIu64,
            test->is_skipped ? "true" : "false", test->tally.executions, test->tally.finished, test->tally.threads);
    rf_put_time_member(out, "seconds", test->tally.time);
    fputs(", \"findings\": [", out);
    const char *joint = "";
    for (size_t i = 0; i < suite->finding_count; i++)
        if (has_test(&suite->findings[i], test))
            fprintf(out, "%s\n   {%s}", joint, suite->findings[i].json), joint = ",";
    fputs("]}", out);
}

void rf_render_suite_json(FILE *out, const struct rf_suite *suite) {
    uint64_t executions = 0, suppressed = 0;
    for (size_t i = 0; i < suite->test_count; i++)
        executions += suite->tests[i].tally.executions, suppressed += suite->tests[i].tally.suppressed;
    bool complete = !suite->error && suite->test_count;
    for (size_t i = 0; i < suite->test_count; i++)
        complete &= suite->tests[i].tally.complete && suite->tests[i].status >= RF_TEST_COMPLETE;
    fprintf(out,
            "{\"version\": 1, \"executions\": %" PRIu64 ", \"seed\": %" PRIu64 ", \"suppressed\": %" PRIu64
            ", \"complete\": %s, \"interrupted\": %s",
            executions, suite->seed, suppressed, complete ? "true" : "false", suite->interrupted ? "true" : "false");
    rf_put_time_member(out, "seconds", suite->time);
    rf_put_text_member(out, "command", suite->command);
    rf_put_time_member(out, "command_seconds", suite->command_time);
    if (*suite->failure) rf_put_text_member(out, "command_failure", suite->failure);
    if (suite->error) rf_put_text_member(out, "error", suite->error);
    fputs(",\n \"findings\": [", out);
    for (size_t i = 0; i < suite->finding_count; i++) {
        fprintf(out, "%s\n  {%s, ", i ? "," : "", suite->findings[i].json);
        put_names(out, &suite->findings[i]);
        fputc('}', out);
    }
    fputs("],\n \"tests\": [", out);
    for (size_t i = 0; i < suite->test_count; i++) {
        fputs(i ? ",\n  " : "\n  ", out);
        put_json_test(out, suite, &suite->tests[i]);
    }
    fputs("]}\n", out);
}

void rf_render_suite_sarif(FILE *out, const struct rf_suite *suite) {
    rf_open_sarif(out, suite->folder, suite->error);
    for (size_t i = 0; i < suite->finding_count; i++) {
        const struct rf_suite_finding *finding = &suite->findings[i];
        fprintf(out, "%s\n  {\"level\": \"%s\", \"occurrenceCount\": %zu, %s}", i ? "," : "",
                rf_fails_suite(suite, finding) ? "error" : "warning", finding->test_count, finding->sarif);
    }
    fputs("]}]}\n", out);
}

static bool fails(const struct rf_suite *suite, const struct rf_suite_test *test) {
    return test->status == RF_TEST_FINDING ||
           (test->status == RF_TEST_TIMING && suite->options.timing == RF_TIMING_FAIL);
}

static void put_message(FILE *out, const char *element, const char *message) {
    fprintf(out, "      <%s", element);
    rf_put_xml_attribute(out, "message", message);
    fputs("/>\n", out);
}

/* Readers take one failure for a case, so it holds all the reports. */
static void put_case(FILE *out, const struct rf_suite *suite, const struct rf_suite_test *test) {
    fputs("    <testcase", out);
    rf_put_xml_attribute(out, "classname", test->group);
    rf_put_xml_attribute(out, "name", test->name);
    fputs(" time=\"", out);
    rf_put_junit_time(out, test->tally.time);
    fputs("\">\n", out);
    if (test->is_skipped) put_message(out, "skipped", test->reason);
    if (test->status == RF_TEST_UNCHECKED) put_message(out, "error", test->reason);
    bool is_open = false;
    for (const struct rf_suite_finding *finding = suite->findings; finding < suite->findings + suite->finding_count;
         finding++) {
        if (!has_test(finding, test)) continue;
        if (!is_open && fails(suite, test)) {
            fprintf(out, "      <failure type=\"%s\"", rf_name_of_finding(finding->kind));
            rf_put_xml_attribute(out, "message", finding->message);
            fputc('>', out);
        } else {
            fputs(is_open ? "\n" : "      <system-err>", out);
        }
        rf_put_xml(out, finding->text);
        is_open = true;
    }
    if (is_open) fputs(fails(suite, test) ? "</failure>\n" : "</system-err>\n", out);
    fprintf(out, "      <system-out>%s, %" PRIu64 " execution%s</system-out>\n    </testcase>\n",
            rf_test_status_name(test->status), test->tally.executions, rf_plural(test->tally.executions));
}

void rf_render_suite_junit(FILE *out, const struct rf_suite *suite) {
    size_t failures = 0, skipped = 0, errors = suite->counts[RF_TEST_UNCHECKED];
    for (size_t i = 0; i < suite->test_count; i++)
        failures += fails(suite, &suite->tests[i]), skipped += suite->tests[i].is_skipped;
    bool has_own_case = suite->error && !errors && !failures; /* or nothing would show why the run has failed */
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", out);
    rf_put_xml_attribute(out, "name", suite->command);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"",
            suite->test_count + has_own_case, failures, errors + has_own_case, skipped);
    rf_put_junit_time(out, suite->time);
    fprintf(out, "\">\n    <properties>\n      <property name=\"seed\" value=\"%" PRIu64 "\"/>\n    </properties>\n",
            suite->seed);
    for (size_t i = 0; i < suite->test_count; i++) put_case(out, suite, &suite->tests[i]);
    if (has_own_case) {
        fputs("    <testcase classname=\"rf\" name=\"rf test\" time=\"0\">\n", out);
        put_message(out, "error", suite->error);
        fputs("    </testcase>\n", out);
    }
    fputs("  </testsuite>\n</testsuites>\n", out);
}
