/* sites.h: the instrumented modules that are loaded, and their sites.
 *
 * Invariant: a site's number is valid in all processes of this execution, and its id everywhere. Site 0 stands for code
 * that was not instrumented.
 */
#ifndef RF_PROGRAM_SITES_H
#define RF_PROGRAM_SITES_H

#include "base/table.h"
#include "program/layout.h"
#include "rf/abi.h"

enum { RF_SITE_BITS = 22 };

/* The highest numbers, but for the very last, are those of lazy_sites.h. */
enum { RF_LAZY_SITES = (1 << 19) - 1, RF_FIRST_LAZY_SITE = (1 << RF_SITE_BITS) - 1 - RF_LAZY_SITES };
struct rf_lazy_site {
    struct rf_site site; /* its `inlined_at` is a site's number */
    uint64_t identity;
    uint32_t next;
    uint32_t path, offset; /* in an ELF file; the first is 0 once the source has been looked for */
    uint8_t note[12];      /* for whoever has made it */
};

/* The code of this process. */
struct rf_site_table {
    struct rf_module **modules; /* in order of loading */
    uint32_t module_count, module_capacity;
    struct rf_table instrumented; /* functions, by address */
    uint64_t program;             /* identifies the code loaded so far */
    uint64_t layout;              /* ... and where it lies, if some of it has lazy sites; else 0 */
};
extern struct rf_site_table rf_sites;

/* The sites of every process. */
struct rf_site_numbers {
    const struct rf_site **sites;
    struct rf_site_run {
        uint32_t base, count, strings_size;
        uint64_t module; /* its id, once it is published */
        const char *strings;
        uint32_t original; /* unless 0, the run is one site, which is a copy of this */
    } *runs;               /* one for each module and each copy, in order of numbers */
    struct rf_table copies;
    struct rf_lazy_site *lazy;
    struct rf_lazy_store *lazy_store;
    uint32_t count, capacity, run_count, run_capacity;
    bool published;
    bool checks_unsanitized; /* as a schedule of format 1 needs */
};
extern struct rf_site_numbers rf_site_numbers;

static inline bool rf_is_lazy(uint32_t site) { return site >= RF_FIRST_LAZY_SITE; }
static inline struct rf_lazy_site *rf_lazy_record(uint32_t site) {
    return &rf_site_numbers.lazy[site - RF_FIRST_LAZY_SITE];
}

/* Its file, function and lines may be yet to come: see rf_site_place. */
static inline const struct rf_site *rf_site(uint32_t site) {
    return RF_UNLIKELY(rf_is_lazy(site)) ? &rf_lazy_record(site)->site : rf_site_numbers.sites[site];
}

/* See "side accesses" in rf/abi.h. */
static inline bool rf_is_exempt(const struct rf_site *site) {
    return site->kind == RF_SITE_EXEMPT || site->kind == RF_SITE_SPECULATIVE ||
           (site->is_unsanitized && !rf_site_numbers.checks_unsanitized);
}
static inline bool rf_is_side(const struct rf_site *site) {
    return site->kind == RF_SITE_LIBRARY_ACCESS || rf_is_exempt(site);
}

const char *rf_site_callee(uint32_t site);

struct rf_site_place {
    const char *function, *file;
    uint32_t line, column;
};
struct rf_site_place rf_site_place(uint32_t site);

struct rf_layout rf_site_layout(uint32_t site);

/* The site of the inlined call that encloses this one, or 0. */
uint32_t rf_site_inlined_at(uint32_t site);

/* A site of the same id and place, for side accesses of this kind. The races of an exempt one are not reported. */
uint32_t rf_side_copy(uint32_t site, enum rf_site_kind kind);
static inline uint32_t rf_exempt_copy(uint32_t site) { return rf_side_copy(site, RF_SITE_EXEMPT); }

void rf_sites_init(void);
bool rf_sites_add(struct rf_module *module);                /* false if there are too many */
void rf_note_layout(uint64_t version, const void *address); /* of a file that has come, whose sites are lazy */
void rf_sites_remove(const struct rf_module *module);

/* Until this is called, the sites lie in the modules' own memory, where only a process with the same code can read
 * them. From then on they are copied to the world. */
void rf_sites_publish(void);

/* What comparisons have seen so far is the same for every execution that starts here, and would hide their own. */
void rf_sites_forget_nearness(void);

bool rf_is_instrumented(const void *function);

/* The global variable that holds an address, or null. `layout` may be null. */
const char *rf_global_name(uintptr_t address, size_t *offset, size_t *size, struct rf_layout *layout);

#endif
