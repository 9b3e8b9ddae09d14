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

/* One of the things that an object can do; see docs/objects.md. */
struct rf_operation {
    const char *name;
    long (*call)(void *object, long argument);
    long keys; /* above 0: the argument is below this. 0: a positive number that no other call gets */
    int role;  /* 0: any thread may call it. Else all operations of that role are called by one thread */
};

/* All but the first four may be left 0. */
struct rf_object {
    void *(*create)(void);
    void (*destroy)(void *object); /* or null */
    const struct rf_operation *operations;
    size_t count;
    const struct rf_object *reference; /* gives the right results in place of the object itself, by the same names */
    const char *lock_free;             /* globs, with commas between them, of the operations that claim to be */
    int max_calls, max_threads;        /* 32 and 4 */

    /* For object.hpp, in place of `create` and each `call`. */
    void *(*create_)(const struct rf_object *self);
    long (*call_)(const struct rf_object *self, void *object, size_t operation, long argument);
};

/* A result that reports show as "nothing"; and that of a function that has none. */
#define RF_NOTHING (-__LONG_MAX__ - 1)
#define RF_VOID_ (-__LONG_MAX__)

#define RF_OPTIONAL_ __attribute__((weak, visibility("default")))
/* Always inlined, so that a report names the caller's line. */
#define RF_INLINE_ static inline __attribute__((always_inline, artificial, unused))

extern struct rf_test *rf_tests_ RF_OPTIONAL_;
RF_OPTIONAL_ int __rf_run_tests(int argc, char **argv);
RF_OPTIONAL_ int __rf_explore(const char *test_case, void (*callback)(void *), void *argument, const char *options);
RF_OPTIONAL_ unsigned __rf_choose(unsigned count);
RF_OPTIONAL_ int __rf_check_object_1(const struct rf_object *object); /* 0 if rf is not in control */
RF_OPTIONAL_ void __rf_spurious(void);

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

/* Under names of their own, so that this header brings no others into the program. */
int rf_start_thread_(unsigned long *, const void *, void *(*)(void *), void *) __asm__("pthread_create");
int rf_join_thread_(unsigned long, void **) __asm__("pthread_join");
int rf_detach_thread_(unsigned long) __asm__("pthread_detach");
int rf_poll_(void *, unsigned long, int) __asm__("poll");

struct rf_plain_run_ {
    const struct rf_object *kind;
    void *object;
    int left; /* calls; below 0 once the caller has stopped waiting */
};

static inline __attribute__((unused)) void *rf_call_each_(void *data) {
    struct rf_plain_run_ *run = (struct rf_plain_run_ *)data;
    const struct rf_object *kind = run->kind;
    size_t i = 0;
    do {
        long argument = kind->operations[i].keys ? 0 : (long)i + 1;
        (void)(kind->call_ ? kind->call_(kind, run->object, i, argument)
                           : kind->operations[i].call(run->object, argument));
        i++;
    } while (__atomic_sub_fetch(&run->left, 1, __ATOMIC_ACQ_REL) > 0);
    return RF_NULL_;
}

/* Without rf: each operation once. A call that takes a second is left blocked, and its object with it. */
static inline __attribute__((unused)) void rf_run_plainly_(const struct rf_object *kind) {
    struct rf_plain_run_ *run = kind->count ? (struct rf_plain_run_ *)malloc(sizeof *run) : RF_NULL_;
    unsigned long thread;
    int left = kind->max_calls > 0 ? kind->max_calls : 32, waited = 0;
    if (!run) return;
    run->kind = kind;
    run->object = kind->create_ ? kind->create_(kind) : kind->create();
    run->left = left = kind->count < (size_t)left ? (int)kind->count : left;
    if (rf_start_thread_(&thread, RF_NULL_, rf_call_each_, run)) abort();
    while (left && waited < 1000) {
        int now = (rf_poll_(RF_NULL_, 0, 1), __atomic_load_n(&run->left, __ATOMIC_ACQUIRE));
        waited = now == left ? waited + 1 : 0;
        left = now;
    }
    if (__atomic_exchange_n(&run->left, -1, __ATOMIC_ACQ_REL)) {
        rf_detach_thread_(thread);
        return;
    }
    rf_join_thread_(thread, RF_NULL_);
    if (kind->destroy) kind->destroy(run->object);
    free(run);
}

/* Searches scenarios of calls, and their schedules, for results that no run of one call at a time gives. */
RF_INLINE_ void rf_check_object(const struct rf_object *object) {
    if (!__rf_check_object_1 || !__rf_check_object_1(object)) rf_run_plainly_(object);
}

RF_INLINE_ void rf_check_linearizable(void *(*create)(void), void (*destroy)(void *),
                                      const struct rf_operation *operations, size_t count) {
    struct rf_object object = {create, destroy, operations, count, RF_NULL_, RF_NULL_, 0, 0, RF_NULL_, RF_NULL_};
    rf_check_object(&object);
}

/* For an operation to return: it has failed and changed nothing, as it may whenever another call is under way. */
RF_INLINE_ long rf_spurious(long result) {
    if (__rf_spurious) __rf_spurious();
    return result;
}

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
