/* shared_corpus.h: the corpus that outlives a campaign: scheduling points and abstract schedules, in files under --out.
 *
 * Invariant: a corpus is a set, cut to the members with the lowest hashes, so merging gives the same result in any
 * order. A file is named by its content and never changes; it is removed only after another that includes it has been
 * written. Campaigns can therefore share a folder, and folders merge by copying.
 */
#ifndef RF_SUPERVISOR_FORMATS_SHARED_CORPUS_H
#define RF_SUPERVISOR_FORMATS_SHARED_CORPUS_H

#include "protocol/schedule.h"
#include "supervisor/formats/sealed.h"
#include "supervisor/options/options.h"

#define RF_CORPUS_FORMAT ((struct rf_format){"corpus", 1})

enum { RF_KEPT_POINTS = 65536, RF_KEPT_SCHEDULES = 2048 };

/* Elements begin with a uint64_t key. Between two sorts there may be twice `limit`, with repeats. */
struct rf_lowest {
    char *elements;
    size_t element_size, count, limit;
    uint64_t ceiling; /* no higher key can get in */
};

struct rf_shared_corpus {
    struct rf_pool pool;
    struct rf_lowest points, schedules;
    const char *folder;
    struct rf_word_list merged; /* the files that this set includes */
    bool changed;
};

void rf_shared_corpus_open(struct rf_shared_corpus *corpus, const char *folder);
void rf_shared_corpus_close(struct rf_shared_corpus *corpus);
void rf_shared_corpus_add(struct rf_shared_corpus *corpus, const struct rf_corpus_entry *entry);

/* Points first. The numbering holds from a call of rf_shared_corpus_count to the next addition. */
size_t rf_shared_corpus_count(struct rf_shared_corpus *corpus);
struct rf_corpus_entry rf_shared_corpus_at(const struct rf_shared_corpus *corpus, size_t index);

struct rf_bytes rf_shared_corpus_print(struct rf_shared_corpus *corpus, struct rf_pool *pool);

/* Adds a file's entries. Null, or what is wrong, to follow the file's name. */
const char *rf_shared_corpus_parse(struct rf_shared_corpus *corpus, struct rf_pool *pool, struct rf_bytes bytes);

/* Merges the folder's files. Returns null, or a line about the first that it had to pass over. */
const char *rf_shared_corpus_load(struct rf_shared_corpus *corpus);
int rf_shared_corpus_save(struct rf_shared_corpus *corpus); /* 0 or an errno value */

#endif
