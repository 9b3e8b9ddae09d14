/* libfuzzer.c: where libFuzzer enters rf, by the linker's --wrap, and what rf takes from its command line.
 *
 * Invariant: libFuzzer calls LLVMFuzzerInitialize before it does anything else, and in a worker that call never
 * returns. The __real_ names are the user's own functions, and null in a program that was not linked so.
 */
#include "harness/fuzzer/fuzzer.h"
#include "harness/harness.h"
#include "supervisor/options/options.h"
#include "supervisor/support/escape.h"
#include "worker/link.h"

#include <stdlib.h>

extern int __real_LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));
extern int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) __attribute__((weak));

/* Tells libFuzzer's subprocesses, which inherit its arguments, that -max_len has been raised. It ignores "--" flags. */
#define RAISED "--rf-max-len-has-room"

bool rf_is_fuzz_target(void) { return __real_LLVMFuzzerTestOneInput; }

/* The arguments from here on are the harness's. */
static int end_of_flags(int argc, char **argv) {
    int end = 1;
    while (end < argc && strcmp(argv[end], "-ignore_remaining_args=1") != 0) end++;
    return end;
}

/* The index of the last argument that starts so, which is the one that counts; or 0. */
static int find_flag(int argc, char **argv, const char *start) {
    int at = end_of_flags(argc, argv) - 1;
    while (at > 0 && !rf_begins_with(argv[at], start)) at--;
    return at;
}

static long flag_value(int argc, char **argv, const char *start, long otherwise) {
    int at = find_flag(argc, argv, start);
    return at ? strtol(argv[at] + strlen(start), NULL, 10) : otherwise;
}

/* Without corpora and files: to a worker, a path names its one input. */
static char **worker_arguments(struct rf_pool *pool, int argc, char **argv) {
    struct rf_word_list list = {0};
    for (int i = 0, end = end_of_flags(argc, argv); i < argc; i++)
        if (!i || i >= end || (*argv[i] == '-' && strcmp(argv[i], RAISED) != 0))
            RF_POOL_APPEND(pool, list.words, list.count, rf_pool_text(pool, "%s", argv[i]));
    RF_POOL_APPEND(pool, list.words, list.count, NULL);
    return list.words;
}

/* -max_len cuts inputs at the end, where the trailer is. So it is raised, and rf holds payloads to the user's figure.
 */
static size_t make_room_for_trailer(struct rf_pool *pool, int *argc, char ***argv) {
    long max_len = flag_value(*argc, *argv, "-max_len=", 0);
    if (max_len <= 0 || max_len > INT32_MAX - RF_LONGEST_TRAILER) return SIZE_MAX;
    if (find_flag(*argc, *argv, RAISED)) return (size_t)RF_MAX(max_len - RF_LONGEST_TRAILER, 1);
    char **words = rf_pool_take(pool, (size_t)(*argc + 2) * sizeof *words);
    words[0] = **argv;
    words[1] = RAISED;
    memcpy((void *)(words + 2), (void *)(*argv + 1), (size_t)(*argc - 1) * sizeof *words);
    words[find_flag(++*argc, words, "-max_len=")] = rf_pool_text(pool, "-max_len=%ld", max_len + RF_LONGEST_TRAILER);
    *argv = words;
    return (size_t)max_len;
}

static _Noreturn void serve(int *argc, char ***argv) {
    const char *path = NULL;
    for (int i = 1, end = end_of_flags(*argc, *argv); i < end; i++) {
        if (*(*argv)[i] == '-') continue;
        if (path) rf_worker_leave(RF_MESSAGE_REFUSE, "under rf run, a fuzz target takes one input file");
        path = (*argv)[i];
    }
    if (__real_LLVMFuzzerInitialize) __real_LLVMFuzzerInitialize(argc, argv);
    rf_run_harness(__real_LLVMFuzzerTestOneInput, path);
}

RF_EXPORT int __wrap_LLVMFuzzerInitialize(int *argc, char ***argv) {
    static struct rf_pool pool;
    if (rf_channel) serve(argc, argv);
    rf_fuzzer_flags.worker_argv = worker_arguments(&pool, *argc, *argv);
    /* Here too, for the user's mutator and for the flags that it may add. */
    int result = __real_LLVMFuzzerInitialize ? __real_LLVMFuzzerInitialize(argc, argv) : 0;
    rf_fuzzer_flags.max_len = make_room_for_trailer(&pool, argc, argv);
    rf_fuzzer_flags.profile_values = flag_value(*argc, *argv, "-use_value_profile=", 0);
    rf_fuzzer_flags.controls_length = flag_value(*argc, *argv, "-len_control=", 1);
    rf_fuzzer_flags.detect_leaks = flag_value(*argc, *argv, "-detect_leaks=", -1);
    rf_fuzzer_flags.rss_limit_mb = flag_value(*argc, *argv, "-rss_limit_mb=", -1);
    rf_fuzzer_flags.malloc_limit_mb = flag_value(*argc, *argv, "-malloc_limit_mb=", -1);
    return result;
}

RF_EXPORT int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* A harness may call itself, and an initializer the harness. */
    if (rf_channel || !rf_fuzzer_flags.max_len) return __real_LLVMFuzzerTestOneInput(data, size);
    return rf_fuzzer_run(data, size);
}
