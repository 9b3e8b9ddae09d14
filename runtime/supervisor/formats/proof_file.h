/* proof_file.h: a proof that is not done, as a file under --out.
 *
 * Invariant: its parts mean something only to the executable that made them, which `program` names.
 */
#ifndef RF_SUPERVISOR_FORMATS_PROOF_FILE_H
#define RF_SUPERVISOR_FORMATS_PROOF_FILE_H

#include "protocol/proof.h"
#include "supervisor/formats/sealed.h"

#define RF_PROOF_FORMAT ((struct rf_format){"proof", 1})

/* The supervisor's copy of a part. */
struct rf_held_part {
    struct rf_pool pool;
    struct rf_bytes bytes;
    uint64_t remaining; /* see rf_proof_desk */
};

struct rf_proof_file {
    uint64_t key;             /* of the command, and the options that shape an execution */
    uint64_t program, inputs; /* see rf_proof_report */
    uint64_t graphs, blocked;
    bool has_twins;
    char bound[RF_PROOF_REASON];
    struct rf_proof_points points;
    struct rf_held_part *parts; /* some may be empty */
    size_t part_count;
};

struct rf_bytes rf_proof_file_print(const struct rf_proof_file *file, struct rf_pool *pool);

/* Null, or what is wrong, to follow the file's name. The list of parts comes from `pool`; empty each part's own. */
const char *rf_proof_file_parse(struct rf_proof_file *file, struct rf_pool *pool, struct rf_bytes bytes);

#endif
