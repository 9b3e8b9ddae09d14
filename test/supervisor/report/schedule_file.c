/* Schedule files. Those in fixtures/ are never edited: every later rf must open them. */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/support/files.h"
#include "support.h"

static const char *fixtures;

static struct rf_bytes fixture(struct rf_pool *pool) {
    struct rf_bytes bytes;
    assert_int_equal(rf_load_file(pool, rf_path_join(pool, fixtures, "format-1.schedule"), 1 << 20, &bytes), 0);
    return bytes;
}

static struct rf_bytes replaced(struct rf_pool *pool, struct rf_bytes text, const char *from, const char *to) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    const char *rest = text.data;
    assert_mentions(rest, from);
    for (const char *at; (at = strstr(rest, from)); rest = at + strlen(from))
        fprintf(out, "%.*s%s", (int)(at - rest), rest, to);
    fputs(rest, out);
    return rf_draft_close(&draft, pool);
}

static const char *error_of(struct rf_pool *pool, struct rf_bytes bytes) {
    struct rf_schedule_file file;
    return rf_schedule_parse(pool, bytes, &file);
}

static void format_1_opens(void **state) {
    struct rf_schedule_file file;
    assert_null(rf_schedule_parse(*state, fixture(*state), &file));
    assert_string_equal(file.folder, "/home/zo\xc3\xab/my project");
    assert_string_equal(file.folder_from_file, "..");
    assert_string_equal(file.executable, "./queue");
    assert_string_equal(file.argv[1], "");
    assert_string_equal(file.argv[2], "100%");
    assert_null(file.argv[3]);
    assert_string_equal(file.options[0], "--model=c11");
    assert_int_equal(file.input.size, 8);
    assert_memory_equal(file.input.data, "one\nt\0o\n", 8);
    assert_int_equal(file.passed_count, 1);

    const struct rf_schedule *schedule = &file.schedule;
    assert_int_equal(schedule->program, 0x0123456789abcdef);
    assert_int_equal(schedule->verdict.kind, RF_DATA_RACE);
    assert_true(schedule->verdict.witnessed);
    assert_int_equal(schedule->thread_count, 3);
    assert_int_equal(schedule->parents[2], 1);
    assert_int_equal(schedule->point_count, 2);
    assert_int_equal(rf_schedule_switches(schedule), 2);
    assert_memory_equal(schedule->answers, (&(struct rf_answer){2, 3, RF_ASK_READ, 1}), sizeof(struct rf_answer));
    assert_true(schedule->abstract.count == 2 && schedule->abstract.constraints[1].negative);
}

static void printing_loses_nothing(void **state) {
    struct rf_schedule_file file, again;
    assert_null(rf_schedule_parse(*state, fixture(*state), &file));
    file.comment = "a race\non two lines";
    assert_string_equal(strstr(rf_schedule_print(*state, &file).data, "folder"),
                        strstr(fixture(*state).data, "folder"));

    char every_byte[512];
    for (size_t i = 0; i < sizeof every_byte; i++) every_byte[i] = (char)i;
    for (size_t size = 0; size <= sizeof every_byte; size += sizeof every_byte) {
        file.input = (struct rf_bytes){every_byte, size};
        assert_null(rf_schedule_parse(*state, rf_schedule_print(*state, &file), &again));
        assert_non_null(again.input.data);
        assert_int_equal(again.input.size, size);
        assert_memory_equal(again.input.data, every_byte, size);
    }
}

static void editors_leave_it_valid(void **state) {
    struct rf_bytes bytes = fixture(*state);
    assert_null(error_of(*state, replaced(*state, bytes, "\n", "\r\n")));
    assert_null(error_of(*state, replaced(*state, bytes, "\n", " \n\n# a note\n\t")));
    assert_null(error_of(*state, replaced(*state, bytes, "rf-schedule", "\xef\xbb\xbfrf-schedule")));
    assert_null(error_of(*state, (struct rf_bytes){bytes.data, bytes.size - 1}));
}

static void every_cut_is_called_a_truncation(void **state) {
    struct rf_bytes bytes = fixture(*state);
    for (size_t size = 0; size < bytes.size - 1; size++)
        assert_mentions(error_of(*state, (struct rf_bytes){bytes.data, size}), "is truncated");
}

static void an_edit_and_a_newer_format_are_told_apart(void **state) {
    struct rf_bytes bytes = fixture(*state);
    assert_mentions(error_of(*state, replaced(*state, bytes, "run T1 4", "run T1 5")), "was edited");
    assert_mentions(error_of(*state, replaced(*state, bytes, "run T1 4\n", "")), "was edited");
    assert_mentions(error_of(*state, rf_bytes_of(rf_pool_text(*state, "%srun T0 1\n", bytes.data))), "was edited");
    assert_mentions(error_of(*state, replaced(*state, bytes, "rf-schedule 1", "rf-schedule 3")), "from a newer rf");
    assert_mentions(error_of(*state, rf_bytes_of("#include <stdio.h>\nint main;\n")), "is not an rf schedule");
}

static void a_valid_checksum_does_not_excuse_nonsense(void **state) {
    static const char *const lines[] = {"run T1 1", "parents T1", "answer T0 1 wrong 1", "run T0 4294967296",
                                        "run T0",   "run T0 1 1", "points xyz",          "command a%00b"};
    for (size_t i = 0; i < RF_COUNT(lines); i++) {
        const char *body = rf_pool_text(*state, "folder / .\nexecutable a\ncommand a\noptions\n%s\n", lines[i]);
        assert_mentions(error_of(*state, rf_seal(*state, RF_SCHEDULE_FORMAT, rf_bytes_of(body))), "is damaged");
    }
}

int main(int argc, char **argv) {
    fixtures = argv[argc - 1];
    const struct CMUnitTest tests[] = {
        POOL_TEST(format_1_opens),
        POOL_TEST(printing_loses_nothing),
        POOL_TEST(editors_leave_it_valid),
        POOL_TEST(every_cut_is_called_a_truncation),
        POOL_TEST(an_edit_and_a_newer_format_are_told_apart),
        POOL_TEST(a_valid_checksum_does_not_excuse_nonsense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
