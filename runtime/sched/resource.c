/* resource.c: see resource.h. A use's cell holds its bare site, since no report shows it. */
#include "sched/resource.h"

#include "memory/sharing.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

enum { IN_A_STEP = (1 << RF_SITE_BITS) - 1 }; /* no site has this number */

static uint64_t point_of(uintptr_t resource, uint32_t site) {
    uint64_t kind = (resource - rf_resource(0, 0)) / (rf_resource(1, 0) - rf_resource(0, 0));
    return rf_combine(rf_mix(kind + 1), rf_site(site)->id) | 1;
}

static void record(struct rf_thread *self, uintptr_t resource, enum rf_usage usage, uint32_t site) {
    rf_record_access(&self->view, resource, 1, (enum rf_access_class)usage, site);
}

void rf_use_at(struct rf_thread *self, uintptr_t resource, enum rf_usage usage, uint32_t site) {
    if (RF_LIKELY(!rf_is_point(point_of(resource, site)))) {
        /* It may die between two system calls. */
        if (rf_injects(RF_INJECT_KILL) && self->member->number && rf_is_resource_of(resource, RF_KERNEL))
            rf_learn_for_later(point_of(resource, site));
        record(self, resource, usage, site);
        return;
    }
    rf_prepare(self, RF_OP_CALL, site, resource, 1, usage == RF_CHANGES ? RF_UPDATES : RF_READS);
    rf_step(self);
    record(self, resource, usage, site);
    rf_done(self);
}

/* To the side, or it would cover the thread's next use, which would then never become a step. */
void rf_note_use(struct rf_thread *self, uintptr_t resource, enum rf_usage usage) {
    if (rf_world.threaded) rf_record_side_access(&self->view, resource, 1, usage == RF_CHANGES, IN_A_STEP, true);
}

bool rf_learn_from_uses(const struct rf_race *race) {
    if (!rf_in_zone(race->address, RF_ZONE_RESOURCES) || rf_descriptor_at(race->address) >= 0) return false;
    const uint32_t sites[] = {rf_cell_where(race->earlier), rf_cell_where(race->later)};
    bool changes_memory = rf_is_resource_of(race->address, RF_LIBC) || rf_is_resource_of(race->address, RF_PROTECTION);
    for (size_t i = 0; i < RF_COUNT(sites); i++) {
        if (sites[i] == IN_A_STEP) continue;
        rf_learn_for_later(point_of(race->address, sites[i]));
        /* The thread's next access to that word is seen only if this one is a step of its own. */
        if (changes_memory && rf_site(sites[i])->kind == RF_SITE_ACCESS) rf_learn_for_later(rf_site(sites[i])->id);
    }
    return true;
}

void rf_share_resources(void) {
    static const enum rf_resource_kind common[] = {RF_KERNEL, RF_CLOCK};
    for (size_t i = 0; i < RF_COUNT(common); i++) {
        uintptr_t page = rf_align_down(rf_resource(common[i], 0), RF_PAGE);
        uintptr_t world = rf_shared_object(page, (struct rf_shared_object){0});
        if (rf_is_root()) rf_shadow_share(page, world);
        rf_mark_shared((struct rf_shared_range){page, page + RF_PAGE, world, .writable = true});
    }
}
