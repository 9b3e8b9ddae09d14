/* mutator.c: libFuzzer's custom mutator and crossover, which change payload and schedule together, as in section IV-C
 * of Jiang, Bai, Lu and Hu, "Context-Sensitive and Directional Concurrency Fuzzing for Data-Race Detection".
 *
 * Invariant: the user's own mutator and crossover are given payloads alone, and make every change to one. Returning 0
 * has libFuzzer draw again.
 */
#include "harness/fuzzer/fuzzer.h"
#include "search/abstract.h"
#include "supervisor/support/pool.h"

#include <string.h>

#define OPTIONAL __attribute__((weak))

extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) OPTIONAL;
extern size_t __real_LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) OPTIONAL;
extern size_t __real_LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                               size_t second_size, uint8_t *out, size_t most, unsigned seed) OPTIONAL;

enum { SHORTEST_LIMIT = 4, MUTATIONS_A_BYTE = 100 };

/* libFuzzer would give a crossover as many turns as the mutator, which stands for a dozen of its own. */
enum { CROSS_ONE_IN = 8 };

static bool one_in(uint64_t *rng, uint64_t n) { return !rf_random_below(rng, n); }

/* libFuzzer turns its own length control off for a custom mutator, and it would leave no room for a trailer. */
static size_t length_limit(size_t size, size_t most) {
    static size_t limit = SHORTEST_LIMIT, mutations;
    limit += ++mutations % MUTATIONS_A_BYTE == 0;
    limit = RF_MAX(limit, size);
    return rf_fuzzer_flags.controls_length ? RF_MIN(limit, most) : most;
}

/* Puts one operand of a recent comparison where the other stands. libFuzzer does so only for four bytes or more, and
 * after a number of tries that executions under rf are too slow for. */
static bool satisfy_comparison(uint8_t *data, size_t size, uint64_t *rng) {
    const struct rf_fuzzer_knowledge *known = &rf_fuzzer_knowledge;
    if (!known->compared_count || !size) return false;
    const struct rf_compared_words *pair = &known->compared[rf_random_below(rng, known->compared_count)];
    size_t from = rf_random_below(rng, size), first = rf_random_below(rng, 2);
    for (size_t i = 0; i < 2 && !pair->searched; i++) {
        const uint8_t *seen = pair->operands[first ^ i], *wanted = pair->operands[first ^ i ^ 1];
        uint8_t *place = memmem(data + from, size - from, seen, pair->size);
        if (!place) place = memmem(data, size, seen, pair->size);
        if (place) return memcpy(place, wanted, pair->size);
    }
    return false;
}

static size_t mutate_payload(uint8_t *data, size_t size, size_t most, uint64_t *rng) {
    if (!most) return 0;
    if (__real_LLVMFuzzerCustomMutator)
        return __real_LLVMFuzzerCustomMutator(data, size, most, (unsigned)rf_random(rng));
    if (size <= most && one_in(rng, 4) && satisfy_comparison(data, size, rng)) return size;
    return LLVMFuzzerMutate(data, size, length_limit(size, most));
}

static void adopt_points(struct rf_trailer *trailer, uint64_t *rng) {
    const struct rf_fuzzer_knowledge *known = &rf_fuzzer_knowledge;
    for (uint32_t i = 0, first = rf_random_below(rng, known->point_count);
         i < RF_MIN(known->point_count, (uint32_t)RF_TRAILER_POINTS); i++) {
        uint64_t point = known->points[(first + i) % known->point_count];
        uint32_t at = 0;
        while (at < trailer->point_count && trailer->points[at] != point) at++;
        if (at == RF_TRAILER_POINTS) at = rf_random_below(rng, RF_TRAILER_POINTS);
        trailer->points[at] = point;
        trailer->point_count += at == trailer->point_count;
    }
}

static void mutate_schedule(struct rf_trailer *trailer, uint64_t *rng) {
    uint64_t part = rf_random_below(rng, 4);
    if (part > 0) rf_fuzzer_mutate_abstract(&trailer->abstract, rf_random(rng));
    if (part < 3) trailer->seed = rf_random(rng);
    adopt_points(trailer, rng);
}

/* A payload that leaves no room goes without. */
static size_t join(uint8_t *data, size_t size, size_t most, const struct rf_trailer *trailer) {
    bool says_nothing = !trailer->seed && !trailer->abstract.count && !trailer->point_count;
    return says_nothing || size + rf_trailer_size(trailer) > most ? size : rf_trailer_append(data, size, trailer);
}

/* -minimize_crash wants something shorter than its one input. Between mutations it leaves stale bytes in the buffer,
 * so each starts from a copy. */
static size_t minimize(uint8_t *data, size_t size, size_t most, uint64_t *rng) {
    static struct rf_pool pool;
    static struct rf_bytes original;
    if (original.size != size) original = (struct rf_bytes){rf_pool_copy(&pool, data, size), size};
    struct rf_trailer trailer;
    rf_trailer_take(memcpy(data, original.data, size), &size, &trailer);

    struct rf_abstract_schedule *abstract = &trailer.abstract;
    uint64_t part = rf_random_below(rng, 8);
    if (part == 0 && abstract->count) {
        uint32_t dropped = rf_random_below(rng, abstract->count);
        abstract->constraints[dropped] = abstract->constraints[--abstract->count];
    } else if (part == 1 && trailer.point_count) {
        uint32_t dropped = rf_random_below(rng, trailer.point_count);
        trailer.points[dropped] = trailer.points[--trailer.point_count];
    } else if (size) {
        size = mutate_payload(data, size, size - 1, rng);
    }
    if (trailer.seed && one_in(rng, 2)) trailer.seed = rf_random(rng);
    return join(data, size, most, &trailer);
}

RF_EXPORT size_t __wrap_LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    uint64_t rng = rf_mix(seed);
    if (size > most) return minimize(data, size, most, &rng);

    /* libFuzzer stacks mutations. One aim for all of them, or few inputs would get to try another schedule intact. */
    static enum { PAYLOAD = 1, SCHEDULE = 2 } aim;
    static const uint8_t aims[] = {PAYLOAD, PAYLOAD, SCHEDULE, SCHEDULE, PAYLOAD | SCHEDULE};
    static uint64_t last_mutant;
    if (!aim || rf_hash_bytes(data, size) != last_mutant)
        aim = rf_fuzzer_knowledge.has_choices ? aims[rf_random_below(&rng, RF_COUNT(aims))] : PAYLOAD;

    struct rf_trailer trailer;
    rf_trailer_take(data, &size, &trailer);
    trailer.is_version_1 = false;
    size = RF_MIN(size, rf_fuzzer_flags.max_len);
    if (aim & SCHEDULE) mutate_schedule(&trailer, &rng);
    if (aim & PAYLOAD) size = mutate_payload(data, size, RF_MIN(most, rf_fuzzer_flags.max_len), &rng);
    size = join(data, size, most, &trailer);
    last_mutant = rf_hash_bytes(data, size);
    return size;
}

/* A head of one, and a tail of the other. */
static size_t splice(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size, uint8_t *out,
                     size_t most, uint64_t *rng) {
    most = length_limit(first_size, most);
    size_t head = rf_random_below(rng, RF_MIN(first_size, most) + 1);
    size_t tail = rf_random_below(rng, RF_MIN(second_size, most - head) + 1);
    memcpy(mempcpy(out, first, head), second + second_size - tail, tail);
    return head + tail;
}

RF_EXPORT size_t __wrap_LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                                  size_t second_size, uint8_t *out, size_t most, unsigned seed) {
    uint64_t rng = rf_mix(seed);
    if (!(__real_LLVMFuzzerCustomMutator && __real_LLVMFuzzerCustomCrossOver) && !one_in(&rng, CROSS_ONE_IN)) return 0;
    struct rf_trailer trailer, other;
    rf_trailer_take(first, &first_size, &trailer);
    rf_trailer_take(second, &second_size, &other);
    trailer.is_version_1 = false;
    rf_abstract_cross(&trailer.abstract, &other.abstract, &rng);
    if (one_in(&rng, 2)) trailer.seed = other.seed;

    size_t room = RF_MIN(most, rf_fuzzer_flags.max_len), size = RF_MIN(first_size, room);
    if (__real_LLVMFuzzerCustomCrossOver)
        size = __real_LLVMFuzzerCustomCrossOver(first, first_size, second, second_size, out, room, seed);
    else if (!__real_LLVMFuzzerCustomMutator && one_in(&rng, 2))
        size = splice(first, first_size, second, second_size, out, room, &rng);
    else
        memcpy(out, first, size);
    return size ? join(out, size, most, &trailer) : 0;
}
