/* callees.c: what a call that was caught on its way goes to. It is judged by name, as the plugin would have. */
#include "arch/machine.h"
#include "common/roles.h"
#include "common/words.h"
#include "hooks/binary/binary.h"
#include "hooks/interpose.h"
#include "hooks/linkage.h"
#include "program/images.h"

_Static_assert(sizeof(struct rf_callee) <= sizeof((struct rf_lazy_site *)0)->note, "it is kept there");

enum { FIRST_SIDE_ROW = 1 + MOST_MAIN_ROWS };

const struct buffer *rf_row(uint8_t number, bool *is_side) {
    *is_side = number >= FIRST_SIDE_ROW;
    return *is_side ? &side_buffers[number - FIRST_SIDE_ROW] : &main_buffers[number - 1];
}

static void add_rows(struct rf_callee *callee, const char *name, const struct buffer *rows, unsigned first) {
    for (unsigned i = 0; rows[i].names; i++) {
        size_t count = strlen((const char *)callee->rows);
        if (count + 1 == sizeof callee->rows || !is_any(name, rows[i].names)) continue;
        callee->rows[count] = (uint8_t)(first + i);
        callee->has_late_rows |= is_checked_afterwards(&rows[i]);
    }
}

static struct rf_callee judge(const char *name, bool has_facets) {
    static const char *const of_libatomic[] = {[RF_LIBATOMIC_LOAD] = "__atomic_load",
                                               [RF_LIBATOMIC_STORE] = "__atomic_store",
                                               [RF_LIBATOMIC_EXCHANGE] = "__atomic_exchange",
                                               [RF_LIBATOMIC_CAS] = "__atomic_compare_exchange"};
    struct rf_callee callee = {.role = role_of_symbol(name, has_facets),
                               .size_arguments = size_arguments_of(name),
                               .string_use = use_of_std_string(name),
                               .stream_argument = 1 + stream_argument(name),
                               .is_llvms = starts_with_any(name, "_ZNSt3__1 _ZNKSt3__1")};
    for (unsigned i = RF_LIBATOMIC_LOAD; i < RF_COUNT(of_libatomic); i++)
        if (!strcmp(name, of_libatomic[i])) callee.libatomic = i;
    add_rows(&callee, name, main_buffers, 1);
    const struct buffer *first = *callee.rows ? &main_buffers[*callee.rows - 1] : NULL;
    if (starts_with(name, "__atomic_") || (first && (first->extent == COPIED || first->extent == MEASURED)))
        callee.role = ROLE_QUIET_CALL;
    add_rows(&callee, name, side_buffers, FIRST_SIDE_ROW);
    return callee;
}

struct lookup {
    const void *target;
    const char *name;
    bool has_facets;
};

static void consider(const struct rf_reference *reference, void *context) {
    static const char *const of_facets[] = {FACET_SYMBOLS};
    struct lookup *lookup = context;
    if (!lookup->name && rf_behind_stub(*reference->slot) == lookup->target) lookup->name = reference->name;
    for (size_t i = 0; i < RF_COUNT(of_facets); i++) lookup->has_facets |= !strcmp(reference->name, of_facets[i]);
}

/* The caller's name for it comes first: libc has several for one function, and none for those that it picks when it is
 * loaded. */
static struct lookup look_up(const void *target, const char *return_address) {
    struct lookup lookup = {target, rf_export_at(target), false};
    const struct link_map *caller = rf_file_of(return_address);
    if (caller) rf_visit_references(caller, consider, &lookup);
    const struct rf_image *image = lookup.name ? NULL : rf_image_of(target);
    if (!lookup.name) lookup.name = image ? rf_function_at(image, target).name : "";
    return lookup;
}

static RF_NOINLINE uint32_t make_site(const struct rf_branch *branch) {
    const void *target = branch->target;
    if (rf_file_of(target)) target = rf_behind_stub(rf_skip_linkage_stub(target));
    struct lookup lookup = look_up(target, branch->return_address);
    struct rf_callee callee = rf_is_instrumented(target) ? (struct rf_callee){.role = ROLE_QUIET_CALL}
                                                         : judge(lookup.name, lookup.has_facets);
    struct rf_site_form form = {.kind = site_kind_of_call(callee.role)};
    bool is_preloaded = rf_settings()->uninstrumented;
    if (is_preloaded) rf_judge_uninstrumented(&callee, lookup.name, target);
    /* After a tail call the caller is gone, and only the callee is left to name the place. */
    bool is_lost = is_preloaded && !rf_is_programs_code(branch->return_address);
    uint32_t site = rf_make_lazy_site(is_lost ? (const char *)target + 1 : branch->return_address, form, lookup.name);
    if (rf_require_room(site)) memcpy(rf_lazy_record(site)->note, &callee, sizeof callee);
    return site;
}

uint32_t rf_site_of_branch(const struct rf_branch *branch) {
    uint32_t site = *rf_remembered_site(branch->return_address, (uintptr_t)branch->target);
    if (RF_LIKELY(site)) return site;
    site = make_site(branch);
    return *rf_remembered_site(branch->return_address, (uintptr_t)branch->target) = site;
}
