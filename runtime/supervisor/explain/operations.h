/* operations.h: the atomic operations of the source that workers have met, and the strengths that they can be given.
 *
 * Invariant: strength is a set of bits, and an execution that is allowed with some is allowed with fewer. Operations
 * are only added, so one that a set of strengths is too short for had not run when that was made.
 */
#ifndef RF_SUPERVISOR_EXPLAIN_OPERATIONS_H
#define RF_SUPERVISOR_EXPLAIN_OPERATIONS_H

#include "supervisor/report/report_view.h"

/* Three bits for each part of an operation, from the lowest. */
enum { RF_ACQUIRES = 1, RF_RELEASES = 2, RF_TOTAL = 4, RF_PART_BITS = 3, RF_WHOLE_PART = 7 };
enum { RF_PARTS = RF_MAKE_STRONG + 1 }; /* they are those of enum rf_edit_kind */

static inline unsigned rf_part_of(unsigned strength, unsigned part) {
    return strength >> part * RF_PART_BITS & RF_WHOLE_PART;
}

struct rf_source_operation {
    const char *file;
    uint32_t line, column;
    uint64_t position;
    uint8_t kind;
    bool is_installed;
    uint16_t written;
};

struct rf_strengths {
    uint32_t count;
    uint16_t of[RF_MAX_ORDER_USES];
};

struct rf_operations {
    struct rf_report_view *view; /* for its pool and its sources */
    struct rf_source_operation *all;
    struct rf_operation_key {
        uint64_t key;
        uint32_t operation;
    } *keys;
    uint64_t *wrappers; /* positions that hand an order on */
    uint32_t count, key_count, wrapper_count;
    bool has_overflowed, lacks_lines;
};

/* Takes in a worker's uses from number `*known` on. `numbers`, unless null, gets the operation of each, or RF_NONE. */
void rf_take_uses(struct rf_operations *operations, struct rf_order_table *table, uint32_t *known, uint32_t *numbers);

/* Returns how many, of at most RF_MAX_ORDER_USES. */
uint32_t rf_overrides_for(const struct rf_operations *operations, const struct rf_strengths *strengths,
                          struct rf_override *overrides);

/* The bits that the part can have. */
unsigned rf_full_part(enum rf_atomic_kind kind, unsigned part);

/* One bit of a strength, with those that it needs. */
unsigned rf_with_implied(enum rf_atomic_kind kind, unsigned bit);

enum rf_order rf_order_of_part(unsigned bits);

/* Those that it lacks, as written. */
void rf_extend_strengths(const struct rf_operations *operations, struct rf_strengths *strengths);

const char *rf_received_file(struct rf_file_names *files, uint32_t offset);

#endif
