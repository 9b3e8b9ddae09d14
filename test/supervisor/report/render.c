/* What a report says, and that the program's text cannot act on whatever shows it. */
#include "sample.h"
#include "supervisor/report/summary.h"
#include "supervisor/support/files.h"
#include "support.h"

static struct rf_pool *pool;
static struct rf_report report;

static void *take(size_t size) { return rf_pool_take(pool, size); }

static struct rf_report_view sample_view(void **state, uint32_t padding) {
    pool = *state;
    report = sample_report(take, padding);
    return (struct rf_report_view){.pool = pool, .report = &report, .folder = "/", .replay_command = "rf replay x"};
}

static const char *text_of(struct rf_report_view view, bool colour) {
    struct rf_draft draft;
    rf_report_select(&view);
    rf_render_report(rf_draft_open(&draft), &view, colour);
    return rf_draft_close(&draft, pool).data;
}

static void the_users_frame_comes_first_with_its_source(void **state) {
    const char *text = text_of(sample_view(state, 0), false);
    assert_mentions(text, "rf: data-race: T2 read cargo");
    assert_mentions(text, "read 4 bytes\n      receiver  ");
    assert_mentions(text, "in std::vector<int>::at\n        | const struct rf_frame *receive = HERE(");
    assert_mentions(text, "was witnessed");
    assert_string_equal(text + strlen(text) - strlen("rf replay x\n"), "rf replay x\n");
}

static void the_line_reached_in_an_installed_library_is_shown(void **state) {
    struct rf_report_view view = sample_view(state, 0);
    assert_lacks(text_of(view, false), "reaching");
    struct rf_frame library = {"ring::push", "/usr/include/ring/ring.h", 77, "", 0, report.parties[0].stack};
    struct rf_frame standard = {"std::move", "/usr/include/c++/12/utility", 5, "", 0, &library};
    report.parties[0].stack = &standard;
    assert_mentions(text_of(view, false), "\n        reaching ring.h:77\n");
}

static void a_stale_load_names_the_store_read_and_the_one_missed(void **state) {
    const char *text = text_of(sample_view(state, 0), false);
    assert_mentions(text, "needs weak memory");
    assert_mentions(text, "T2's load gate = 1, relaxed");
    assert_mentions(text, "read       T1's store gate = 1, relaxed");
    assert_mentions(text, "and missed T1's store gate = 2, release");
    assert_mentions(text, "write cargo+4 = -7 [races]");
}

static void a_long_execution_gives_a_short_report(void **state) {
    struct rf_report_view view = sample_view(state, 100000);
    char *flood = memset(take(60001), '\n', 60000);
    view.output = rf_bytes_of(memset(flood, 'x', 30000));
    const char *text = text_of(view, false);
    assert_mentions(text, "of 100008, in sample.c:");
    assert_lacks(text, "filler");
    assert_in_range(strlen(text), 1000, 5000);
}

static void a_compare_and_swap_fooled_long_before_the_end_is_shown(void **state) {
    struct rf_report_view view = sample_view(state, 500);
    struct rf_traced_step *read = &report.steps[100], *other = &report.steps[150], *swap = &report.steps[200];
    read->object = other->object = swap->object = "head";
    read->thread = swap->thread = 1, other->thread = 2;
    read->kind = RF_OP_LOAD, read->flags = RF_STEP_READS;
    other->kind = RF_OP_STORE, other->flags = RF_STEP_WRITES;
    swap->kind = RF_OP_CAS, swap->flags = RF_STEP_READS | RF_STEP_WRITES;
    const char *text = text_of(view, false);
    assert_mentions(text, "101  load head");
    assert_mentions(text, "151  store head");
    assert_mentions(text, "201  compare-and-swap head");
}

static void a_spin_loop_is_one_step(void **state) {
    struct rf_report_view view = sample_view(state, 50);
    for (int i = 0; i < 50; i++) report.steps[i].kind = RF_OP_LOAD, report.steps[i].flags = RF_STEP_READS;
    for (int i = 0; i < 50; i++) report.steps[i].read = i >= 30;
    const char *text = text_of(view, false);
    assert_mentions(text, " 1  load filler = 0, relaxed (30 times)");
    assert_mentions(text, "31  load filler = 1, relaxed (20 times)");
    assert_lacks(text, " 2  load");
}

static void only_rf_writes_escape_sequences(void **state) {
    struct rf_report_view view = sample_view(state, 0);
    view.output = rf_bytes_of("caf\xc3\xa9 \033]0;title\a \xc2\x9b \xff \xe2\x80\xae");
    assert_lacks(text_of(view, false), "\033");
    assert_mentions(text_of(view, false), "| caf\xc3\xa9 \\x1b]0;title\\x07 \\xc2\\x9b \\xff \\xe2\\x80\\xae\n");
    assert_mentions(text_of(view, true), "\033[1;31mrf: data-race");
    assert_lacks(text_of(view, true), "\033[2J");
}

static void a_stack_that_is_a_cycle_ends(void **state) {
    struct rf_report_view view = sample_view(state, 0);
    struct rf_frame *top = (struct rf_frame *)report.parties[0].stack;
    top->caller = top;
    assert_mentions(text_of(view, false), "      ...\n");
}

static void one_pair_of_lines_is_one_fault(void **state) {
    sample_view(state, 0);
    uint64_t identity = rf_fault_identity(&report);
    struct rf_party first = report.parties[0];
    report.parties[0] = report.parties[1];
    report.parties[1] = first;
    report.verdict.signature++;
    assert_int_equal(rf_fault_identity(&report), identity);
    report.parties[1].stack = report.parties[0].stack;
    assert_int_not_equal(rf_fault_identity(&report), identity);
}

static void the_page_has_no_end_tag_but_its_own(void **state) {
    struct rf_report_view view = sample_view(state, 0);
    struct rf_draft draft;
    rf_report_select(&view);
    rf_render_html(rf_draft_open(&draft), &view);
    const char *page = rf_draft_close(&draft, pool).data;
    int ends = 0;
    for (const char *at = page; (at = strstr(at, "</script")); at++) ends++;
    assert_int_equal(ends, 2);
    assert_mentions(page, "\\u003c/script>\\u003cb id=injected>");
}

static void words_are_quoted_for_a_shell(void **state) {
    char *words[] = {"./a.out", "", "two words", "it's", "$(x)", "a\nb'", NULL};
    assert_string_equal(rf_shell_words(*state, words),
                        "./a.out '' 'two words' 'it'\\''s' '$(x)' \"$(printf 'a\\012b\\047')\"");
}

static void paths_lead_from_one_folder_to_another(void **state) {
    assert_string_equal(rf_path_between(*state, "/a/b", "/a/b"), ".");
    assert_string_equal(rf_path_between(*state, "/a/b/out", "/a/b"), "..");
    assert_string_equal(rf_path_between(*state, "/a/b/out", "/a/bc/d"), "../../bc/d");
    assert_string_equal(rf_path_between(*state, "/tmp/out", "/home/me"), "/home/me");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        POOL_TEST(the_users_frame_comes_first_with_its_source),
        POOL_TEST(the_line_reached_in_an_installed_library_is_shown),
        POOL_TEST(a_stale_load_names_the_store_read_and_the_one_missed),
        POOL_TEST(a_long_execution_gives_a_short_report),
        POOL_TEST(a_compare_and_swap_fooled_long_before_the_end_is_shown),
        POOL_TEST(a_spin_loop_is_one_step),
        POOL_TEST(only_rf_writes_escape_sequences),
        POOL_TEST(a_stack_that_is_a_cycle_ends),
        POOL_TEST(one_pair_of_lines_is_one_fault),
        POOL_TEST(the_page_has_no_end_tag_but_its_own),
        POOL_TEST(words_are_quoted_for_a_shell),
        POOL_TEST(paths_lead_from_one_folder_to_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
