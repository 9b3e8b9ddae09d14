/* proof_file.c: see proof_file.h. */
#include "supervisor/formats/proof_file.h"

#include <inttypes.h>

struct rf_bytes rf_proof_file_print(const struct rf_proof_file *file, struct rf_pool *pool) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    fprintf(out, "key %016" PRIx64 " %016" PRIx64 " %016" PRIx64 "\n", file->key, file->program, file->inputs);
    fprintf(out, "done %" PRIu64 " %" PRIu64 " %d", file->graphs, file->blocked, file->has_twins);
    rf_put_word(out, rf_bytes_of(file->bound));
    for (uint32_t i = 0; i < file->points.count; i++) fprintf(out, "\npoint %016" PRIx64, file->points.ids[i]);
    for (const struct rf_held_part *part = file->parts; part < file->parts + file->part_count; part++) {
        if (!part->bytes.size) continue;
        fprintf(out, "\npart %" PRIu64, part->remaining);
        rf_put_word(out, part->bytes);
    }
    fputc('\n', out);
    return rf_seal(pool, RF_PROOF_FORMAT, rf_draft_close(&draft, pool));
}

const char *rf_proof_file_parse(struct rf_proof_file *file, struct rf_pool *pool, struct rf_bytes bytes) {
    struct rf_scanner scanner;
    *file = (struct rf_proof_file){0};
    const char *error = rf_unseal(pool, RF_PROOF_FORMAT, bytes, &scanner);
    if (error) return error;
    while (rf_next_line(&scanner)) {
        struct rf_bytes key = rf_next_word(&scanner);
        if (rf_bytes_are(key, "key")) {
            file->key = rf_next_id(&scanner);
            file->program = rf_next_id(&scanner);
            file->inputs = rf_next_id(&scanner);
        } else if (rf_bytes_are(key, "done")) {
            file->graphs = rf_next_count(&scanner);
            file->blocked = rf_next_count(&scanner);
            file->has_twins = rf_next_count(&scanner);
            struct rf_bytes bound = rf_next_bytes(&scanner, pool);
            snprintf(file->bound, sizeof file->bound, "%.*s", (int)RF_MIN(bound.size, sizeof file->bound), bound.data);
        } else if (rf_bytes_are(key, "point") && file->points.count < RF_MOST_PROOF_POINTS) {
            file->points.ids[file->points.count++] = rf_next_id(&scanner);
        } else if (rf_bytes_are(key, "part")) {
            struct rf_held_part part = {.remaining = rf_next_count(&scanner)};
            part.bytes = rf_next_bytes(&scanner, &part.pool);
            scanner.failed |= !part.bytes.size;
            RF_POOL_APPEND(pool, file->parts, file->part_count, part);
        } else {
            scanner.failed = true;
        }
    }
    scanner.failed |= !file->part_count || !file->inputs; /* it would pass for a proof that is done */
    return rf_scanner_error(&scanner, pool);
}
