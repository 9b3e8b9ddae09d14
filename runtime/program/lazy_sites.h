/* lazy_sites.h: the sites of code that the plugin has not seen, made from an address when one is first needed.
 *
 * Invariant: they outlast executions and are shared by the worker's processes, so a number never changes its meaning.
 * An id comes from the function's symbol and the offset in it, or else from the offset in the file. Source lines come
 * from the symbolizer, only once somebody asks, and nothing that an execution does depends on them.
 */
#ifndef RF_PROGRAM_LAZY_SITES_H
#define RF_PROGRAM_LAZY_SITES_H

#include "base/hash.h"
#include "program/sites.h"

enum { RF_LAZY_MEMORY = 52 << 20 }; /* of rf_keep's */

/* In the root, before the program runs. */
void rf_lazy_sites_init(void);

/* Says what is at an offset in an ELF file: for each inlined call from the inside, a line with the function and one
 * with FILE:LINE or FILE:LINE:COLUMN. Null if it cannot be asked just now. */
extern const char *(*rf_symbolize)(const char *path, uint64_t offset);

/* What tells apart the sites at one address. */
struct rf_site_form {
    enum rf_site_kind kind;
    uint8_t atomic;
    bool is_volatile;
};

/* The site of the call that returns to this address; 0 if that is in no file, or if there is no more room. */
uint32_t rf_make_lazy_site(const char *return_address, struct rf_site_form form, const char *callee_symbol);
bool rf_lazy_sites_are_full(void);

/* A cache of site numbers, for any fact about an address of this process. A key that it lacks gets an entry of 0,
 * which holds until the next call of any function here. */
uint32_t *rf_remembered_site(const void *address, uint64_t fact);

static inline uint32_t rf_lazy_site(const char *return_address, struct rf_site_form form) {
    uint64_t fact = form.kind | form.atomic << 8 | form.is_volatile << 16;
    uint32_t site = *rf_remembered_site(return_address, fact);
    if (RF_LIKELY(site)) return site;
    site = rf_make_lazy_site(return_address, form, "");
    return *rf_remembered_site(return_address, fact) = site;
}

/* For sites.c. */
const char *rf_lazy_text(uint32_t offset);
void rf_find_source(uint32_t site);

#endif
