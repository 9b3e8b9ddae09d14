/* Merging a corpus with what it prints changes nothing. */
// cflags: -D_GNU_SOURCE
#include "supervisor/formats/shared_corpus.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    static struct rf_shared_corpus corpus; /* too large to make for each input */
    if (!corpus.folder) rf_shared_corpus_open(&corpus, "");
    corpus.points.count = corpus.schedules.count = 0;

    struct rf_pool pool = {0};
    struct rf_bytes bytes = {data, size};
    rf_shared_corpus_parse(&corpus, &pool, bytes);
    /* No mutation finds a checksum, so the lines are also tried under a right one. */
    rf_take_line(&bytes);
    const char *end = memmem(bytes.data, bytes.size, "\nend ", 5);
    if (end) bytes.size = (size_t)(end + 1 - bytes.data);
    rf_shared_corpus_parse(&corpus, &pool, rf_seal(&pool, RF_CORPUS_FORMAT, bytes));

    size_t count = rf_shared_corpus_count(&corpus);
    if (rf_shared_corpus_parse(&corpus, &pool, rf_shared_corpus_print(&corpus, &pool))) abort();
    if (rf_shared_corpus_count(&corpus) != count) abort();
    rf_pool_empty(&pool);
    return 0;
}
