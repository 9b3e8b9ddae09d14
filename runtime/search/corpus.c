/* corpus.c: see corpus.h.
 *
 * Invariant: `mean` is that of the entries' frequencies when the current round began. An entry from elsewhere has no
 * combination until it has run here, and no part in the mean.
 */
#include "search/corpus.h"

#include "base/arena.h"
#include "search/counter_map.h"

enum { MAX_ENTRIES = 8192, MAX_ENERGY = 32, MAX_DOUBLINGS = 5 };

struct entry {
    uint64_t combination;
    uint32_t score;
    uint32_t streak; /* rounds in which it was chosen since it was last skipped */
    struct rf_abstract_schedule abstract;
};

struct rf_corpus {
    struct rf_counter_map frequencies, members;
    struct entry *entries;
    uint32_t count, capacity;
    uint32_t current, energy;
    uint64_t mean;
};

struct rf_corpus *rf_corpus_create(size_t bytes) {
    struct rf_corpus *corpus = rf_keep(sizeof *corpus);
    rf_counter_map_init(&corpus->frequencies, bytes / 2);
    rf_counter_map_init(&corpus->members, bytes / 8);
    corpus->capacity = RF_MIN(bytes * 3 / 8 / sizeof *corpus->entries, (size_t)MAX_ENTRIES) + 2;
    corpus->entries = rf_keep(corpus->capacity * sizeof *corpus->entries);
    corpus->entries[corpus->count++].score = 1;
    return corpus;
}

uint32_t rf_corpus_size(const struct rf_corpus *corpus) { return corpus->count - 1; }

void rf_corpus_count(struct rf_corpus *corpus, uint64_t combination) {
    if (rf_counter_map_is_full(&corpus->frequencies)) rf_counter_map_clear(&corpus->frequencies);
    rf_counter_map_count(&corpus->frequencies, rf_mix(combination));
    if (!corpus->entries[0].combination) corpus->entries[0].combination = combination;
}

bool rf_corpus_add(struct rf_corpus *corpus, const struct rf_abstract_schedule *abstract, uint64_t combination,
                   uint32_t score, uint64_t *rng) {
    if (!abstract->count || abstract->count > RF_MAX_CONSTRAINTS) return false;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < abstract->count; i++) {
        const struct rf_constraint *constraint = &abstract->constraints[i];
        hash += rf_combine(constraint->write + constraint->negative, constraint->read);
    }
    if (rf_counter_map_is_full(&corpus->members)) rf_counter_map_clear(&corpus->members);
    if (rf_counter_map_count(&corpus->members, hash)) return false;
    uint32_t index = corpus->count < corpus->capacity ? corpus->count++ : 1 + rf_random_below(rng, corpus->count - 1);
    corpus->entries[index] = (struct entry){.combination = combination, .score = score, .abstract = *abstract};
    return true;
}

static uint64_t frequency(const struct rf_corpus *corpus, const struct entry *entry) {
    return rf_counter_map_get(&corpus->frequencies, rf_mix(entry->combination));
}

static void begin_round(struct rf_corpus *corpus) {
    uint64_t sum = 0, known = 0;
    for (uint32_t i = 0; i < corpus->count; i++) {
        if (!corpus->entries[i].combination) continue;
        sum += frequency(corpus, &corpus->entries[i]);
        known++;
    }
    corpus->mean = known ? (sum + known - 1) / known : 0;
    corpus->current = 0;
}

/* The rarest entry is never above a fresh mean, so this ends within two rounds. */
const struct rf_abstract_schedule *rf_corpus_next(struct rf_corpus *corpus) {
    while (!corpus->energy) {
        if (++corpus->current >= corpus->count) begin_round(corpus);
        struct entry *entry = &corpus->entries[corpus->current];
        if (entry->combination && frequency(corpus, entry) > corpus->mean) {
            entry->streak = 0;
            continue;
        }
        corpus->energy = RF_MIN(entry->score << entry->streak, (uint32_t)MAX_ENERGY);
        entry->streak += entry->streak < MAX_DOUBLINGS;
    }
    corpus->energy--;
    return &corpus->entries[corpus->current].abstract;
}

bool rf_corpus_is_unmeasured(const struct rf_corpus *corpus) {
    return corpus->current && !corpus->entries[corpus->current].combination;
}

void rf_corpus_measure(struct rf_corpus *corpus, uint64_t combination) {
    corpus->entries[corpus->current].combination = combination | !combination;
}

const struct rf_abstract_schedule *rf_corpus_any(const struct rf_corpus *corpus, uint64_t *rng) {
    return &corpus->entries[rf_random_below(rng, corpus->count)].abstract;
}
