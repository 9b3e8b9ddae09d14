/* comparisons.c: carries the operands of a worker's comparisons to libFuzzer, which guesses magic values from them.
 *
 * Invariant: the linker's --wrap leads the program's comparisons here. Only a worker of libFuzzer's records them, and
 * recording changes nothing that the program can see.
 */
#include "harness/fuzzer/exchange.h"
#include "sched/world.h"

#include <string.h>

#define OPTIONAL __attribute__((weak))

extern const char rf_text_begin[] OPTIONAL, rf_text_end[] OPTIONAL;
extern void __real___sanitizer_cov_trace_cmp4(uint32_t, uint32_t) OPTIONAL;
extern void __real___sanitizer_cov_trace_cmp8(uint64_t, uint64_t) OPTIONAL;
extern void __sanitizer_weak_hook_memcmp(void *, const void *, const void *, size_t, int) OPTIONAL;
extern void __sanitizer_weak_hook_memmem(void *, const void *, size_t, const void *, size_t, void *) OPTIONAL;

static struct rf_exchange *recording;

void rf_comparisons_record(struct rf_exchange *exchange) { recording = exchange; }

/* -use_value_profile tells comparisons apart by their address, which repeating them would lose. */
static void profile(const void *pc, uint64_t closeness) {
    if (recording->profile_values)
        recording->extra[rf_combine((uintptr_t)pc - (uintptr_t)rf_text_begin, closeness) % RF_EXTRA_COUNTERS] |= 1;
}

static void note_numbers(const void *pc, uint64_t first, uint64_t second, uint8_t size) {
    if (!recording) return;
    profile(pc, (uint64_t)__builtin_popcountll(first ^ second));
    if (first != second)
        recording->comparisons.numbers[rf_combine(first, second) % RF_NUMBER_SLOTS] =
            (struct rf_compared_numbers){{first, second}, size};
}

#define NUMBER_HOOK(name, type)                                                                                        \
    void __wrap___sanitizer_cov_trace_##name(type first, type second) {                                                \
        note_numbers(__builtin_return_address(0), first, second, sizeof first);                                        \
    }
#define NUMBER_HOOKS(size, type)                                                                                       \
    RF_EXPORT NUMBER_HOOK(cmp##size, type)                                                                             \
    RF_EXPORT NUMBER_HOOK(const_cmp##size, type)
NUMBER_HOOKS(1, uint8_t)
NUMBER_HOOKS(2, uint16_t)
NUMBER_HOOKS(4, uint32_t)
NUMBER_HOOKS(8, uint64_t)

/* `cases` holds their count, their width in bits, and then their values. Each execution tells of another. */
RF_EXPORT void __wrap___sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases) {
    if (!recording || !cases[0]) return;
    uint64_t wanted = cases[2 + rf_combine(value, recording->turn) % cases[0]];
    recording->comparisons.numbers[rf_combine(wanted, value) % RF_NUMBER_SLOTS] =
        (struct rf_compared_numbers){{wanted, value}, (uint8_t)(cases[1] / 8)};
}

/* The runtime's own calls of libc reach these hooks too. */
static bool is_programs(const char *pc) { return recording && rf_self() && (pc < rf_text_begin || pc >= rf_text_end); }

static void note_words(const char *pc, const uint8_t *first, const uint8_t *second, size_t size, bool searched) {
    size_t same = 0;
    size = RF_MIN(size, (size_t)RF_LONGEST_WORD);
    while (same < size && first[same] == second[same]) same++;
    profile(pc, same);
    struct rf_compared_words *slot = &recording->comparisons.words[rf_hash_bytes(second, size) % RF_WORD_SLOTS];
    memcpy(slot->operands[0], first, size);
    memcpy(slot->operands[1], second, size);
    slot->size = (uint8_t)size;
    slot->searched = searched;
}

/* Padded to one length, so that a short input learns all of a long keyword. */
static void note_strings(const char *pc, const char *a, const char *b, size_t most) {
    uint8_t first[RF_LONGEST_WORD] = {0}, second[RF_LONGEST_WORD] = {0};
    size_t lengths[2] = {0};
    /* Past the first difference, a bounded string need not be terminated, so no interceptor may check these reads. */
    for (; lengths[0] < RF_MIN(most, sizeof first) && a[lengths[0]]; lengths[0]++) first[lengths[0]] = a[lengths[0]];
    for (; lengths[1] < RF_MIN(most, sizeof second) && b[lengths[1]]; lengths[1]++) second[lengths[1]] = b[lengths[1]];
    note_words(pc, first, second, RF_MAX(lengths[0], lengths[1]), false);
}

static void note_search(const char *pc, const void *word, size_t size) { note_words(pc, word, word, size, true); }

/* The functions themselves, because AddressSanitizer calls libFuzzer's hooks in a way that --wrap cannot reach. */
#define WRAP(type, name, parameters, arguments, missed, note)                                                          \
    extern type __real_##name parameters OPTIONAL;                                                                     \
    RF_EXPORT type __wrap_##name parameters {                                                                          \
        const char *pc = __builtin_return_address(0);                                                                  \
        type result = __real_##name arguments;                                                                         \
        if (missed && is_programs(pc)) note;                                                                           \
        return result;                                                                                                 \
    }
#define WRAP_STRINGS(whole, bounded, search)                                                                           \
    WRAP(int, whole, (const char *a, const char *b), (a, b), result, note_strings(pc, a, b, SIZE_MAX))                 \
    WRAP(int, bounded, (const char *a, const char *b, size_t n), (a, b, n), result, note_strings(pc, a, b, n))         \
    WRAP(char *, search, (const char *a, const char *b), (a, b), !result, note_search(pc, b, strlen(b)))
WRAP_STRINGS(strcmp, strncmp, strstr)
WRAP_STRINGS(strcasecmp, strncasecmp, strcasestr)
WRAP(int, memcmp, (const void *a, const void *b, size_t n), (a, b, n), result, note_words(pc, a, b, n, false))
WRAP(void *, memmem, (const void *a, size_t m, const void *b, size_t n), (a, m, b, n), !result, note_search(pc, b, n))

void rf_comparisons_repeat(const struct rf_comparisons *comparisons) {
    for (size_t i = 0; i < RF_NUMBER_SLOTS; i++) {
        const struct rf_compared_numbers *slot = &comparisons->numbers[i];
        if (slot->size == 4) __real___sanitizer_cov_trace_cmp4(slot->operands[0], slot->operands[1]);
        if (slot->size == 8) __real___sanitizer_cov_trace_cmp8(slot->operands[0], slot->operands[1]);
    }
    for (size_t i = 0; i < RF_WORD_SLOTS; i++) {
        const struct rf_compared_words *slot = &comparisons->words[i];
        size_t size = RF_MIN(slot->size, RF_LONGEST_WORD);
        if (size && slot->searched)
            __sanitizer_weak_hook_memmem(NULL, NULL, 0, slot->operands[1], size, NULL);
        else if (size)
            __sanitizer_weak_hook_memcmp(NULL, slot->operands[0], slot->operands[1], size, 1);
    }
}
