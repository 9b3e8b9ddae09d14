/* frameworks.c: see frameworks.h. The first row whose marker a program has is its framework. */
#include "base/frameworks.h"

#define CATCH2                                                                                                         \
    .select = "", .escaped = "\\,[]*~\"", .selectors = "- -f --input-file",                                            \
    .reporters = "-r --reporter -o --out -b --break --shard-count --shard-index",                                      \
    .valued = "-r --reporter -o --out -f --input-file -x --abortx -w --warn -d --durations -D --min-duration -n "      \
              "--name -c --section -v --verbosity --order --rng-seed --use-colour --colour-mode --wait-for-keypress "  \
              "--shard-count --shard-index --benchmark-samples --benchmark-resamples --benchmark-warmup-time "         \
              "--benchmark-confidence-interval",                                                                       \
    .queries = "-l --list-tests --list-test-names-only -t --list-tags --list-reporters --list-listeners -h --help "    \
               "--libidentify"

const struct rf_framework rf_frameworks[] = {
    {"RF_TEST", "as this program was bui~lt without rf", .list = "--list-all", .listing = RF_LIST_TABBED,
     .select = "--filter=", .selectors = "--filter", .valued = "--filter", .runs_only_under_rf = true,
     .queries = "--list --help --version"},

    {"GoogleTest", "N7te~sting8internal", .list = "--gtest_list_tests", .listing = RF_LIST_DOTTED,
     .disabled = "DISABLED_", .select = "--gtest_filter=", .selectors = "--gtest_filter",
     .unset = "GTEST_TOTAL_SHARDS GTEST_SHARD_* GTEST_OUTPUT GTEST_REPEAT",
     .reporters = "--gtest_output --gtest_repeat --gtest_stream_result_to --gtest_break_on_failure",
     .queries = "--gtest_list_tests --help -h", .failures = {": Failure\n"}, .message = RF_TO_END_OF_WRITE,
     .skip = "[  SKIPPED ] ", .no_skip = "[       OK ] "},

    {"Catch2 3", "--allow-running~-no-tests|libCat~ch2", .list = "--list-tests --verbosity quiet", CATCH2,
     .failures = {": FAILED:\n"}, .message = RF_TO_BLANK_LINE, .skip = ": SKIPPED:", .skip_status = 4},

    {"Catch2 2", "N5Ca~tch", .list = "--list-test-names-only", CATCH2},

    {"doctest", "N7doc~test", .list = "--list-test-cases", .listing = RF_LIST_RULED,
     .select = "--test-case=", .escaped = "\\,", .alone = "--case-sensitive",
     .selectors = "--test-case -tc --test-case-exclude -tce --test-suite -ts --test-suite-exclude -tse --source-file "
                  "-sf --source-file-exclude -sfe --first -f --last -l",
     .reporters = "--reporters -r --out -o --quiet -q --no-exitcode -ne --no-line-numbers -nln --gnu-file-line -gfl",
     .queries = "--list-test-cases -ltc --list-test-suites -lts --list-reporters -lr --count -c --help -h --version -v",
     .banner = "========================================", .failures = {": ERROR: ", ": FATAL ERROR: "},
     .message = RF_TO_BLANK_LINE},

    {"Boost.Test", "N5boost9unit~_test", .list = "--list_content", .listing = RF_LIST_NESTED, .lists_all = true,
     .select = "--run_test=", .wildcard = "*", .negation = '!', .unset = "BOOST_TEST_LOG* BOOST_TEST_OUTPUT_FORMAT",
     .alone = "--color_output=no --report_level=short", .selectors = "--run_test -t",
     .reporters =
         "--logger --log_format -f --log_sink -k --log_level -l --output_format -o --report_sink -e --report_level -r",
     .valued = "--run_test -t --logger --log_format -f --log_sink -k --log_level -l --output_format -o --report_sink "
               "-e --report_level -r",
     .queries = "--list_content --list_labels --help --version", .failures = {"): error: in ", "): fatal error: in "},
     .crash = "unknown location(0): fatal error: ", .skip = "\" has passed with:\n", .no_skip = " passed\n",
     .skip_status = 200},

    {"cmocka", "libcmoc~ka.so.0|CMOCKA_MESS~AGE_OUTPUT", .list = RF_LIST_CASES, .list_prefix = RF_LISTED_CASE,
     .select = RF_ONE_CASE, .unset = "CMOCKA_MESSAGE_* CMOCKA_XML_FILE", .failures = {": error: Failure!\n"},
     .message = RF_ON_THE_LINE_BEFORE, .is_late = true,
     .crash = "Test failed with exception: ", .skip = "[  SKIPPED ] ", .no_skip = "[       OK ] "},

    {"Check", "libche~ck.so|CK_DEFAULT~_TIMEOUT", .list = RF_LIST_CASES, .list_prefix = RF_LISTED_CASE,
     .select = RF_ONE_CASE, .failures = {":F:"}, .own_threads = 1, .is_late = true},

    {"Acutest", "Execute all unit te~sts but", .list = "--list", .list_prefix = "  ", .lists_all = true, .select = "",
     .selectors = "-", .reporters = "-x --xml-output -q --quiet --tap --exec", .valued = "-x --xml-output",
     .queries = "-l --list -h --help", .failures = {": "}, .also = "... failed", .is_late = true, .skip = "[ SKIPPED ]",
     .no_skip = "[ OK ]"},

    {"tinytest",
     "--RUNNING~-FORKED",
     .list = "--list-tests",
     .list_prefix = "    ",
     .listing = RF_LIST_OF_WORDS,
     .lists_all = true,
     .disabled = "  (",
     .wildcard = "..",
     .negation = ':',
     .select = "",
     .selectors = "-",
     .reporters = "--quiet --terse",
     .valued = "--timeout --retries --retries-delay --repeat -j --parallel",
     .queries = "--list-tests --help",
     .failures = {": "},
     .also = "  FAIL ",
     .is_late = true,
     .own_threads = 1,
     .skip = "SKIPPED",
     .no_skip = "1 tests ok.  ("},

    {"libuv's runner", "UV_TEST_RUN~NER_FD", .list = "--list", .listing = RF_LIST_OF_WORDS, .lists_all = true,
     .select = "", .selectors = "-", .queries = "--list", .own_threads = 3, .skip = " # SKIP", .skip_status = 7},

    {0},
};
