/* corpus.h: the abstract schedules worth mutating, and the cut-off exponential power schedule that shares executions
 * among them ("Greybox Fuzzing for Concurrency Testing", section 4.2).
 *
 * Invariant: entry 0 is the empty schedule. In a full corpus, a new entry replaces another one at random.
 */
#ifndef RF_SEARCH_CORPUS_H
#define RF_SEARCH_CORPUS_H

#include "protocol/schedule.h"

struct rf_corpus *rf_corpus_create(size_t bytes);
uint32_t rf_corpus_size(const struct rf_corpus *corpus);

/* Counts an execution that had this combination of reads-from pairs. */
void rf_corpus_count(struct rf_corpus *corpus, uint64_t combination);

/* `score` is 1, or more for a schedule whose executions are short. False if the corpus has the schedule already. */
bool rf_corpus_add(struct rf_corpus *corpus, const struct rf_abstract_schedule *abstract, uint64_t combination,
                   uint32_t score, uint64_t *rng);

/* The schedule to mutate next. */
const struct rf_abstract_schedule *rf_corpus_next(struct rf_corpus *corpus);

/* Whether that entry came from elsewhere, and must first run as it is; and the combination that it then had. */
bool rf_corpus_is_unmeasured(const struct rf_corpus *corpus);
void rf_corpus_measure(struct rf_corpus *corpus, uint64_t combination);

const struct rf_abstract_schedule *rf_corpus_any(const struct rf_corpus *corpus, uint64_t *rng);

#endif
