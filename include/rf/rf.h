/* rf.h: rf's optional interface, for C99, C++11 and later. docs/harnesses.md describes it.
 *
 * Invariant: every reference to the runtime is weak, so a program that gcc or a plain clang builds needs no library,
 * and runs each test or callback once. Names that end in an underscore belong to this header alone.
 */
#ifndef RF_RF_H
#define RF_RF_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define RF_NULL_ nullptr
extern "C" {
#else
#define RF_NULL_ NULL
#endif

struct rf_test {
    const char *name;
    const char *options;  /* as RF_OPTIONS holds them */
    const char *expected; /* a kind of finding, or empty */
    void (*run)(void);
    struct rf_test *next;
};

#define RF_OPTIONAL_ __attribute__((weak, visibility("default")))
/* Always inlined, so that a report names the caller's line. */
#define RF_INLINE_ static inline __attribute__((always_inline, artificial, unused))

extern struct rf_test *rf_tests_ RF_OPTIONAL_;
RF_OPTIONAL_ int __rf_run_tests(int argc, char **argv);
RF_OPTIONAL_ int __rf_explore(const char *test_case, void (*callback)(void *), void *argument, const char *options);
RF_OPTIONAL_ unsigned __rf_choose(unsigned count);

/* Under names of their own, because libraries declare these with differing types. */
RF_OPTIONAL_ void rf_release_(const volatile void *) __asm__("__tsan_release");
RF_OPTIONAL_ void rf_acquire_(const volatile void *) __asm__("__tsan_acquire");
RF_OPTIONAL_ void rf_benign_(const char *, int, const volatile void *, size_t,
                             const char *) __asm__("AnnotateBenignRaceSized");

/* A number below `count` that is searched and replayed like any other choice; 0 when rf is not in control. */
RF_INLINE_ unsigned rf_choose(unsigned count) { return __rf_choose ? __rf_choose(count) : 0; }

/* What a thread did before rf_happens_before is ordered before what follows a later rf_happens_after of that key. */
RF_INLINE_ void rf_happens_before(const volatile void *key) {
    if (rf_release_) rf_release_(key);
}

RF_INLINE_ void rf_happens_after(const volatile void *key) {
    if (rf_acquire_) rf_acquire_(key);
}

/* Races on these bytes are no findings from now on. */
RF_INLINE_ void rf_benign_race(const volatile void *address, size_t size) {
    if (rf_benign_) rf_benign_("", 0, address, size, "");
}

/* On a function: races of its own plain accesses are not reported. */
#ifdef __clang__
#define RF_NO_RACE_CHECK __attribute__((annotate("rf_no_race_check")))
#else
#define RF_NO_RACE_CHECK
#endif

/* Searches the schedules of `callback`, in new processes that run `test_case` up to this call. Returns 0, 1 or 2, as
 * `rf run` does. `options` may be null. */
RF_INLINE_ int rf_explore(const char *test_case, void (*callback)(void *), void *argument, const char *options) {
    if (__rf_explore) return __rf_explore(test_case, callback, argument, options);
    callback(argument);
    return 0;
}

/* In the function of a cmocka case, which fails unless the search is clean. */
#define RF_CMOCKA_EXPLORE(options, callback, argument)                                                                 \
    assert_int_equal(rf_explore(__func__, callback, argument, options), 0)

static inline __attribute__((unused)) int rf_matches_(const char *glob, const char *name) {
    if (*glob == '*') return rf_matches_(glob + 1, name) || (*name && rf_matches_(glob, name + 1));
    if (!*glob || *glob == ',') return !*name;
    return *name && (*glob == '?' || *glob == *name) && rf_matches_(glob + 1, name + 1);
}

/* `filter` is globs with commas between them, or null for all. */
static inline __attribute__((unused)) int rf_is_selected_(const struct rf_test *test, const char *filter) {
    while (filter && !rf_matches_(filter, test->name)) {
        filter = strchr(filter, ',');
        if (!filter++) return 0;
    }
    return 1;
}

/* The main function of a program of RF_TESTs. Call it yourself after defining RF_NO_MAIN. */
static inline __attribute__((unused)) int rf_run_tests(int argc, char **argv) {
    const char *filter = RF_NULL_;
    const struct rf_test *test;
    int i, list = 0, count = 0;
    if (__rf_run_tests) return __rf_run_tests(argc, argv);
    for (i = 1; i < argc; i++) {
        if (!strncmp(argv[i], "--filter=", 9)) filter = argv[i] + 9;
        if (!strcmp(argv[i - 1], "--filter")) filter = argv[i];
        if (!strcmp(argv[i], "--list")) list = 1;
    }
    for (test = &rf_tests_ ? rf_tests_ : RF_NULL_; test; test = test->next) {
        if (!rf_is_selected_(test, filter)) continue;
        count++;
        if (list)
            puts(test->name);
        else
            fprintf(stderr, "%s: %s, as this program was built without rf\n", test->name,
                    *test->expected ? "skipped" : "running once");
        if (!list && !*test->expected) test->run();
    }
    if (count || list) return 0;
    fputs("no test matches; --list names them\n", stderr);
    return 2;
}

static inline __attribute__((unused)) void rf_add_test_(struct rf_test *test) {
    struct rf_test **last = &rf_tests_;
    while (*last) last = &(*last)->next;
    *last = test;
}

#ifdef __cplusplus
}

/* The same for anything that can be called with no arguments. */
template <class Callback> int rf_explore(const char *test_case, Callback callback, const char *options = nullptr) {
    return rf_explore(test_case, [](void *self) { (*static_cast<Callback *>(self))(); }, &callback, options);
}

/* A template, so that this header needs none of GoogleTest's. A failed EXPECT does not end the callback by itself. */
template <class Test, class Info, class Callback>
int rf_explore_gtest_(const Info *info, const char *options, Callback callback) {
    char name[1024];
    snprintf(name, sizeof name, "%s.%s", info->test_suite_name(), info->name());
    auto checked = [&] {
        bool had_failed = Test::HasFailure();
        callback();
        if (__rf_explore && !had_failed && Test::HasFailure()) exit(1);
    };
    return rf_explore(name, checked, options);
}

/* In a GoogleTest case, which fails unless the search is clean. The rest is the callback. */
#define RF_GTEST_EXPLORE(options, ...)                                                                                 \
    EXPECT_EQ(rf_explore_gtest_<::testing::Test>(::testing::UnitTest::GetInstance()->current_test_info(), options,     \
                                                 __VA_ARGS__),                                                         \
              0)
#endif

#ifdef RF_NO_MAIN
#define RF_MAIN_
#else
#define RF_MAIN_                                                                                                       \
    __attribute__((weak)) int main(int argc, char **argv) { return rf_run_tests(argc, argv); }
#endif

/* Expands once in a file, and is empty from then on. The section tells `rf run` that the program tests itself. */
#define RF_ONCE_
#pragma push_macro("RF_ONCE_")
#undef RF_ONCE_
#define RF_ONCE_                                                                                                       \
    __attribute__((section(".rf_tests"))) struct rf_test *rf_tests_ = RF_NULL_;                                        \
    RF_MAIN_ _Pragma("pop_macro(\"RF_ONCE_\")")

#define RF_DEFINE_TEST_(name, text, options, expected)                                                                 \
    RF_ONCE_                                                                                                           \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void name##_add_(void) {                                                       \
        static struct rf_test test = {text, options, expected, name, RF_NULL_};                                        \
        rf_add_test_(&test);                                                                                           \
    }                                                                                                                  \
    static void name(void)

/* Each is followed by a body, outside any namespace. `kind` is a finding's, as "deadlock", or "any". */
#define RF_TEST(name) RF_DEFINE_TEST_(rf_test_##name, #name, "", "")
#define RF_TEST_WITH(name, options) RF_DEFINE_TEST_(rf_test_##name, #name, options, "")
#define RF_TEST_FINDS(name, kind, options) RF_DEFINE_TEST_(rf_test_##name, #name, options, kind)

#endif
