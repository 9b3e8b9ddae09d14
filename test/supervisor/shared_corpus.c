/* The stored corpus. The files in fixtures/ are never edited: every later rf must open them. */
#include "supervisor/formats/shared_corpus.h"
#include "report/support.h"
#include "supervisor/support/files.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static const char *fixtures;

static void add_schedules(struct rf_shared_corpus *corpus, uint64_t first, uint64_t count) {
    for (uint64_t i = first; i < first + count; i++)
        rf_shared_corpus_add(corpus, &(struct rf_corpus_entry){.abstract = {1, {{i, i + 1, 7, i % 2}}}});
}

static void format_1_opens(void **state) {
    (void)state;
    struct rf_shared_corpus corpus;
    rf_shared_corpus_open(&corpus, fixtures);
    assert_null(rf_shared_corpus_load(&corpus));
    assert_int_equal(rf_shared_corpus_count(&corpus), 3);
    assert_int_equal(rf_shared_corpus_at(&corpus, 1).point, 0xfedcba9876543210);
    struct rf_abstract_schedule abstract = rf_shared_corpus_at(&corpus, 2).abstract;
    assert_true(abstract.count == 2 && abstract.constraints[0].read == 0xb2 && abstract.constraints[1].negative);
    rf_shared_corpus_close(&corpus);
}

static void it_is_bounded_and_the_order_of_merging_does_not_matter(void **state) {
    enum { MANY = 100000 };
    struct rf_shared_corpus whole, half, merged;
    rf_shared_corpus_open(&whole, "");
    rf_shared_corpus_open(&half, "");
    rf_shared_corpus_open(&merged, "");
    add_schedules(&whole, 0, 2 * MANY);
    add_schedules(&half, 0, MANY + 500);
    add_schedules(&merged, MANY, MANY);
    assert_null(rf_shared_corpus_parse(&merged, *state, rf_shared_corpus_print(&half, *state)));
    assert_int_equal(rf_shared_corpus_count(&whole), RF_KEPT_SCHEDULES);
    assert_string_equal(rf_shared_corpus_print(&merged, *state).data, rf_shared_corpus_print(&whole, *state).data);
    rf_shared_corpus_close(&whole);
    rf_shared_corpus_close(&half);
    rf_shared_corpus_close(&merged);
}

static size_t campaign(const char *folder, const char **trouble) {
    struct rf_shared_corpus corpus;
    rf_shared_corpus_open(&corpus, folder);
    const char *line = rf_shared_corpus_load(&corpus);
    *trouble = line && strstr(line, "is truncated") ? "truncated" : "";
    size_t count = rf_shared_corpus_count(&corpus);
    assert_int_equal(rf_shared_corpus_save(&corpus), 0);
    rf_shared_corpus_close(&corpus);
    return count;
}

static void campaigns_that_share_a_folder_lose_nothing(void **state) {
    char folder[] = "corpus-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct rf_shared_corpus first, second;
    rf_shared_corpus_open(&first, folder);
    add_schedules(&first, 0, 10);
    assert_int_equal(rf_shared_corpus_save(&first), 0);
    rf_shared_corpus_open(&second, folder);
    assert_null(rf_shared_corpus_load(&second));
    add_schedules(&second, 10, 10);
    add_schedules(&first, 20, 10);
    assert_int_equal(rf_shared_corpus_save(&second), 0);
    assert_int_equal(rf_shared_corpus_save(&first), 0);
    rf_shared_corpus_close(&first);
    rf_shared_corpus_close(&second);
    assert_int_equal(rf_store_file(rf_path_join(*state, folder, "cut.corpus"), rf_bytes_of("rf-corpus 1\npoi")), 0);

    const char *trouble;
    assert_int_equal(campaign(folder, &trouble), 30);
    assert_int_equal(campaign(folder, &trouble), 30);
    assert_string_equal(trouble, "truncated");
    glob_t files;
    assert_int_equal(glob(rf_path_join(*state, folder, "*"), 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 2); /* the merged one, and the one that could not be read */
    for (size_t i = 0; i < files.gl_pathc; i++) unlink(files.gl_pathv[i]);
    globfree(&files);
    assert_int_equal(rmdir(folder), 0);
}

int main(int argc, char **argv) {
    fixtures = argv[argc - 1];
    const struct CMUnitTest tests[] = {
        POOL_TEST(format_1_opens),
        POOL_TEST(it_is_bounded_and_the_order_of_merging_does_not_matter),
        POOL_TEST(campaigns_that_share_a_folder_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
