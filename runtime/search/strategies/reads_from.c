/* reads_from.c: the `rf` strategy, algorithm 1 of Wolff, Shi, Duck, Mathur and Roychoudhury, "Greybox Fuzzing for
 * Concurrency Testing".
 *
 * Invariant: an execution is steered by a mutant of a corpus entry, and the mutant joins the corpus if the execution
 * shows a new reads-from pair, a new edge or a finding.
 */
#include "base/arena.h"
#include "search/abstract.h"
#include "search/corpus.h"
#include "search/steer.h"
#include "search/strategy.h"

struct fuzzer {
    struct rf_steering steering;
    struct rf_abstract_schedule mutant;
};

static void *create(struct rf_search *search, size_t bytes) {
    search->corpus = rf_corpus_create(bytes);
    return rf_keep(sizeof(struct fuzzer));
}

static bool begin(void *self, struct rf_search *search) {
    struct fuzzer *fuzzer = self;
    uint64_t *rng = &search->sampler.rng;
    fuzzer->mutant = *rf_corpus_next(search->corpus);
    if (!rf_corpus_is_unmeasured(search->corpus)) {
        if (rf_one_in(&search->sampler, 8)) rf_abstract_cross(&fuzzer->mutant, rf_corpus_any(search->corpus, rng), rng);
        do rf_abstract_mutate(&fuzzer->mutant, &search->catalog, rng);
        while (rf_one_in(&search->sampler, 2));
    }
    fuzzer->steering.abstract = fuzzer->mutant;
    rf_steer_begin(&fuzzer->steering);
    return true;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    return rf_steer_pick(self, &search->sampler, ready, n);
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    return rf_steer_answer(self, &search->sampler, question);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)search;
    rf_steer_observe(self, event);
}

static void end(void *self, struct rf_search *search, const struct rf_outcome *outcome) {
    struct fuzzer *fuzzer = self;
    if (rf_corpus_is_unmeasured(search->corpus)) rf_corpus_measure(search->corpus, search->catalog.combination);
    if (search->news.pairs || search->news.edges || outcome->ending == RF_ENDED_IN_FINDING)
        rf_search_remember(search, &fuzzer->mutant);
}

const struct rf_strategy rf_reads_from_strategy = {.create = create,
                                                   .begin = begin,
                                                   .pick = pick,
                                                   .answer = answer,
                                                   .observe = observe,
                                                   .end = end,
                                                   .feeds_corpus = true};
