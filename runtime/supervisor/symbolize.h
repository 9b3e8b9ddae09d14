/* symbolize.h: names and lines for code that is known by address, from llvm-symbolizer or else addr2line.
 *
 * Invariant: a missing, slow or failing symbolizer gives an empty answer, and is not asked again.
 */
#ifndef RF_SUPERVISOR_SYMBOLIZE_H
#define RF_SUPERVISOR_SYMBOLIZE_H

#include "protocol/finding.h"
#include "supervisor/support/pool.h"

/* One process for each ELF file that has been asked about. */
struct rf_symbolizers {
    struct rf_pool pool;
    struct rf_symbolizer *all;
    size_t count;
};

/* The answer is that of rf_symbolize in program/lazy_sites.h. It may take the place of the path. */
void rf_ask_symbolizer(struct rf_symbolizers *symbolizers, const char *path, uint64_t offset, char *answer,
                       size_t size);

/* Names the frames that have no site. */
void rf_symbolize_report(struct rf_symbolizers *symbolizers, struct rf_pool *pool, struct rf_report *report);

void rf_symbolizers_close(struct rf_symbolizers *symbolizers);

#endif
