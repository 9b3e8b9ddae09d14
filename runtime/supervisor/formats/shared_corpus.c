/* shared_corpus.c: see shared_corpus.h. */
#include "supervisor/formats/shared_corpus.h"
#include "supervisor/formats/schedule_file.h"
#include "supervisor/support/files.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define SUFFIX ".corpus"

enum { LARGEST_FILE = 64 << 20, SCANS = 3 };

struct keyed_schedule {
    uint64_t key;
    struct rf_abstract_schedule abstract;
};

static void *element_at(const struct rf_lowest *set, size_t index) { return set->elements + index * set->element_size; }
static uint64_t key_of(const void *element) { return *(const uint64_t *)element; }
static int compare_keys(const void *a, const void *b) { return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b)); }

static void settle(struct rf_lowest *set) {
    qsort(set->elements, set->count, set->element_size, compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < set->count && kept < set->limit; i++)
        if (!kept || key_of(element_at(set, i)) != key_of(element_at(set, kept - 1)))
            memmove(element_at(set, kept++), element_at(set, i), set->element_size);
    set->count = kept;
    if (kept == set->limit) set->ceiling = key_of(element_at(set, kept - 1));
}

static bool insert(struct rf_lowest *set, const void *element) {
    if (key_of(element) > set->ceiling) return false;
    if (set->count == 2 * set->limit) settle(set);
    memcpy(element_at(set, set->count++), element, set->element_size);
    return true;
}

static struct rf_lowest make_set(struct rf_pool *pool, size_t element_size, size_t limit) {
    return (struct rf_lowest){rf_pool_take(pool, 2 * limit * element_size), element_size, 0, limit, UINT64_MAX};
}

void rf_shared_corpus_open(struct rf_shared_corpus *corpus, const char *folder) {
    *corpus = (struct rf_shared_corpus){.folder = folder};
    corpus->points = make_set(&corpus->pool, sizeof(uint64_t), RF_KEPT_POINTS);
    corpus->schedules = make_set(&corpus->pool, sizeof(struct keyed_schedule), RF_KEPT_SCHEDULES);
}

void rf_shared_corpus_close(struct rf_shared_corpus *corpus) { rf_pool_empty(&corpus->pool); }

void rf_shared_corpus_add(struct rf_shared_corpus *corpus, const struct rf_corpus_entry *entry) {
    if (entry->point) {
        corpus->changed |= insert(&corpus->points, &entry->point);
    } else if (entry->abstract.count && entry->abstract.count <= RF_MAX_CONSTRAINTS) {
        struct keyed_schedule keyed = {0, entry->abstract};
        for (uint32_t i = 0; i < keyed.abstract.count; i++) {
            const struct rf_constraint *one = &keyed.abstract.constraints[i];
            keyed.key += rf_mix(rf_combine(rf_combine(one->write, one->read), one->object) + one->negative);
        }
        corpus->changed |= insert(&corpus->schedules, &keyed);
    }
}

size_t rf_shared_corpus_count(struct rf_shared_corpus *corpus) {
    settle(&corpus->points);
    settle(&corpus->schedules);
    return corpus->points.count + corpus->schedules.count;
}

struct rf_corpus_entry rf_shared_corpus_at(const struct rf_shared_corpus *corpus, size_t index) {
    if (index < corpus->points.count)
        return (struct rf_corpus_entry){.point = key_of(element_at(&corpus->points, index))};
    const struct keyed_schedule *keyed = element_at(&corpus->schedules, index - corpus->points.count);
    return (struct rf_corpus_entry){.abstract = keyed->abstract};
}

struct rf_bytes rf_shared_corpus_print(struct rf_shared_corpus *corpus, struct rf_pool *pool) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    for (size_t i = 0, count = rf_shared_corpus_count(corpus); i < count; i++) {
        struct rf_corpus_entry entry = rf_shared_corpus_at(corpus, i);
        if (entry.point)
            fprintf(out, "point %016" PRIx64, entry.point);
        else
            fputs("reads-from", out);
        for (uint32_t j = 0; j < entry.abstract.count; j++) rf_put_constraint(out, &entry.abstract.constraints[j]);
        fputc('\n', out);
    }
    return rf_seal(pool, RF_CORPUS_FORMAT, rf_draft_close(&draft, pool));
}

const char *rf_shared_corpus_parse(struct rf_shared_corpus *corpus, struct rf_pool *pool, struct rf_bytes bytes) {
    struct rf_scanner scanner;
    const char *error = rf_unseal(pool, RF_CORPUS_FORMAT, bytes, &scanner);
    if (error) return error;
    while (rf_next_line(&scanner)) {
        struct rf_corpus_entry entry = {0};
        struct rf_bytes key = rf_next_word(&scanner);
        if (rf_bytes_are(key, "point"))
            entry.point = rf_next_id(&scanner);
        else if (!rf_bytes_are(key, "reads-from"))
            scanner.failed = true;
        while (!entry.point && rf_has_word(&scanner)) rf_next_constraint(&scanner, &entry.abstract);
        if (!scanner.failed) rf_shared_corpus_add(corpus, &entry);
    }
    return rf_scanner_error(&scanner, pool);
}

static bool is_merged(const struct rf_shared_corpus *corpus, const char *name) {
    for (size_t i = 0; i < corpus->merged.count; i++)
        if (!strcmp(corpus->merged.words[i], name)) return true;
    return false;
}

static void note_merged(struct rf_shared_corpus *corpus, const char *name) {
    RF_POOL_APPEND(&corpus->pool, corpus->merged.words, corpus->merged.count, rf_pool_text(&corpus->pool, "%s", name));
}

/* False if the file has just been replaced by another campaign. */
static bool load_file(struct rf_shared_corpus *corpus, const char *name, const char **trouble) {
    struct rf_pool scratch = {0};
    struct rf_bytes bytes;
    const char *path = rf_path_join(&scratch, corpus->folder, name);
    int failure = rf_load_file(&scratch, path, LARGEST_FILE, &bytes);
    const char *error = failure ? "cannot be read" : rf_shared_corpus_parse(corpus, &scratch, bytes);
    if (!error) note_merged(corpus, name);
    if (error && failure != ENOENT && !*trouble)
        *trouble = rf_pool_text(&corpus->pool, "passing over '%s', which %s", path, error);
    rf_pool_empty(&scratch);
    return failure != ENOENT;
}

const char *rf_shared_corpus_load(struct rf_shared_corpus *corpus) {
    const char *trouble = NULL;
    bool whole = false;
    for (int scan = 0; scan < SCANS && !whole; scan++) {
        DIR *folder = opendir(corpus->folder);
        if (!folder) break;
        whole = true;
        for (const struct dirent *entry; (entry = readdir(folder));) {
            const char *suffix = strrchr(entry->d_name, '.');
            if (suffix && !strcmp(suffix, SUFFIX) && !is_merged(corpus, entry->d_name))
                whole &= load_file(corpus, entry->d_name, &trouble);
        }
        closedir(folder);
    }
    corpus->changed = corpus->merged.count > 1;
    return trouble;
}

int rf_shared_corpus_save(struct rf_shared_corpus *corpus) {
    if (!corpus->changed) return 0;
    struct rf_pool scratch = {0};
    struct rf_bytes bytes = rf_shared_corpus_print(corpus, &scratch);
    const char *name = rf_pool_text(&scratch, "%016" PRIx64 SUFFIX, rf_hash_bytes(bytes.data, bytes.size));
    int error = rf_store_file(rf_path_join(&scratch, corpus->folder, name), bytes);
    if (!error) {
        for (size_t i = 0; i < corpus->merged.count; i++)
            if (strcmp(corpus->merged.words[i], name) != 0)
                unlink(rf_path_join(&scratch, corpus->folder, corpus->merged.words[i]));
        corpus->merged.count = 0;
        note_merged(corpus, name);
        corpus->changed = false;
    }
    rf_pool_empty(&scratch);
    return error;
}
