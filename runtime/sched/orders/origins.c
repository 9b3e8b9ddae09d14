/* origins.c: which line of the user's an atomic operation stands for.
 *
 * Invariant: an operation is the user's only if its order is. One inside std::atomic is; one inside std::shared_ptr,
 * or in the loop that adds to an atomic float, is not.
 */
#include "base/source_paths.h"
#include "base/table.h"
#include "program/calls.h"
#include "sched/orders/overrides.h"

static const char *file_of(uint32_t site) { return rf_site_place(site).file; }

static bool is_in_atomic_header(uint32_t site, bool is_innermost) {
    const char *name = basename(file_of(site));
    if (rf_name_is_among(name, "atomic_wait.h atomic_sync.h poll_with_backoff.h")) return !is_innermost;
    return rf_name_is_among(name, "atomic atomic_base.h stdatomic.h") || strstr(file_of(site), "/__atomic/");
}

/* 1 + enum rf_atomic_kind for a function of the standard library that is an atomic operation; else 0. */
static uint32_t kind_of_function(const char *demangled) {
    static const struct {
        const char *word;
        enum rf_atomic_kind kind;
    } words[] = {{"compare_exchange", RF_ATOMIC_CAS}, {"exchange", RF_ATOMIC_RMW}, {"fetch_", RF_ATOMIC_RMW},
                 {"test_and_set", RF_ATOMIC_RMW},     {"store", RF_ATOMIC_STORE},  {"clear", RF_ATOMIC_STORE},
                 {"operator=", RF_ATOMIC_STORE},      {"load", RF_ATOMIC_LOAD},    {"test", RF_ATOMIC_LOAD},
                 {"operator ", RF_ATOMIC_LOAD},       {"wait", RF_ATOMIC_LOAD},    {"operator", RF_ATOMIC_RMW},
                 {"thread_fence", RF_ATOMIC_FENCE}};
    if (!strstr(demangled, "atomic")) return 0;
    char name[128]; /* without template arguments and parameters */
    size_t length = 0;
    for (int depth = 0; *demangled && (depth || *demangled != '(') && length + 1 < sizeof name; demangled++) {
        depth += *demangled == '<';
        if (!depth) name[length++] = *demangled;
        depth -= *demangled == '>';
    }
    name[length] = 0;
    if (!strstr(name, "std::") || !strstr(name, "atomic")) return 0;
    for (size_t i = 0; i < RF_COUNT(words); i++)
        if (strstr(name, words[i].word)) return 1 + words[i].kind;
    return 0;
}

/* The number of the first frame outside the toolchain, if only its atomics lie before that; else `count`. */
static uint32_t first_of_user(const uint32_t *sites, uint32_t count) {
    uint32_t at = 0;
    for (; at < count && rf_is_toolchain_path(file_of(sites[at])); at++)
        if (!is_in_atomic_header(sites[at], !at)) return count;
    return at;
}

uint32_t rf_origin_of_atomic(const uint32_t *sites, uint32_t count, uint32_t origin[RF_ORDER_FRAMES]) {
    uint32_t at = first_of_user(sites, count), depth = 0;
    if (at == count || !rf_site(sites[0])->atomic) return 0;
    rf_order_table->lacks_lines |= !rf_site_place(sites[at]).line;
    if (at && rf_site(sites[0])->atomic == 1 + RF_ATOMIC_LOAD) {
        uint32_t called = kind_of_function(rf_site_place(sites[at - 1]).function);
        if (called == 1 + RF_ATOMIC_RMW) return 0;
    }
    for (; at < count && depth < RF_ORDER_FRAMES && rf_site_place(sites[at]).line; at++) origin[depth++] = sites[at];
    return depth;
}

struct rf_position rf_position_of(struct rf_file_names *files, uint32_t site) {
    return (struct rf_position){rf_name_file(files, file_of(site)), rf_site_place(site).line,
                                rf_site_place(site).column};
}

void rf_list_compiled_orders(void) {
    enum { DEEPEST_INLINING = 16 };
    struct rf_order_table *table = rf_order_table;
    struct rf_table listed = {0};
    if (!table->wants_compiled) return;
    table->wants_compiled = false;
    for (uint32_t site = 1; site < rf_site_numbers.count; site++) {
        uint32_t kind = rf_site(site)->atomic, sites[DEEPEST_INLINING];
        if (!kind && rf_site(site)->kind == RF_SITE_CALL) kind = kind_of_function(rf_site_callee(site));
        if (!kind) continue;
        uint32_t count = rf_sites_of_stack(NULL, site, sites, DEEPEST_INLINING), at = first_of_user(sites, count);
        if (at == count || !rf_site_place(sites[at]).line || rf_is_system_path(file_of(sites[at]))) continue;
        struct rf_site_place own = rf_site_place(sites[at]);
        if (rf_table_put(&listed, rf_position_key(own.file, own.line, own.column) | 1, true)) continue;
        if (table->compiled_count == RF_MAX_COMPILED_ORDERS) {
            table->has_overflowed = true;
            return;
        }
        table->compiled[table->compiled_count++] =
            (struct rf_compiled_order){rf_position_of(&table->files, sites[at]), kind - 1};
    }
}
