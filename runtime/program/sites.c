/* sites.c: see sites.h. */
#include "program/sites.h"
#include "base/arena.h"

#include <string.h>

RF_PROCESS struct rf_site_table rf_sites;

static const struct rf_site unknown_site = {.id = 1, .kind = RF_SITE_CALL};

void rf_sites_init(void) {
    RF_RESERVE(rf_sites.sites, 0, rf_sites.site_capacity);
    rf_sites.sites[rf_sites.site_count++] = &unknown_site;
}

bool rf_sites_add(struct rf_module *module) {
    if (module->site_count >= (1U << RF_SITE_BITS) - rf_sites.site_count) return false;
    module->base = rf_sites.site_count;
    rf_sites.site_count += module->site_count;
    RF_RESERVE(rf_sites.sites, rf_sites.site_count, rf_sites.site_capacity);
    for (uint32_t i = 0; i < module->site_count; i++) rf_sites.sites[module->base + i] = &module->sites[i];
    for (uint32_t i = 0; i < module->function_count; i++)
        if (module->functions[i]) rf_table_put(&rf_sites.instrumented, (uintptr_t)module->functions[i], true);
    RF_RESERVE(rf_sites.modules, rf_sites.module_count, rf_sites.module_capacity);
    rf_sites.modules[rf_sites.module_count++] = module;
    rf_sites.program += rf_mix(module->id);
    return true;
}

/* The shadow may still name these sites, so they stay, without their text. */
void rf_sites_remove(const struct rf_module *module) {
    uint32_t at = 0;
    while (at < rf_sites.module_count && rf_sites.modules[at] != module) at++;
    if (at == rf_sites.module_count) return;
    for (rf_sites.module_count--; at < rf_sites.module_count; at++) rf_sites.modules[at] = rf_sites.modules[at + 1];
    struct rf_site *remains = rf_alloc(module->site_count * sizeof *remains);
    for (uint32_t i = 0; i < module->site_count; i++) {
        remains[i].id = module->sites[i].id;
        if (rf_is_side(&module->sites[i])) remains[i].kind = module->sites[i].kind;
        rf_sites.sites[module->base + i] = &remains[i];
    }
    for (uint32_t i = 0; i < module->function_count; i++)
        if (module->functions[i]) rf_table_put(&rf_sites.instrumented, (uintptr_t)module->functions[i], false);
}

static const struct rf_module *module_of(uint32_t site) {
    uint32_t low = 0, high = rf_sites.module_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(rf_sites.modules[middle]->base <= site ? &low : &high) = middle;
    }
    return rf_sites.modules[low];
}

const char *rf_site_text(uint32_t site, uint32_t offset) { return offset ? module_of(site)->strings + offset : ""; }

struct rf_layout rf_site_layout(uint32_t site) {
    uint32_t at = rf_site(site)->layout;
    return (struct rf_layout){at ? module_of(site)->strings : NULL, at};
}

uint32_t rf_site_inlined_at(uint32_t site) {
    uint32_t index = rf_site(site)->inlined_at;
    return index ? module_of(site)->base + index - 1 : 0;
}

bool rf_is_instrumented(const void *function) {
    return function && rf_table_get(&rf_sites.instrumented, (uintptr_t)function);
}

const char *rf_global_name(uintptr_t address, size_t *offset, size_t *size, struct rf_layout *layout) {
    for (uint32_t m = 0; m < rf_sites.module_count; m++) {
        const struct rf_module *module = rf_sites.modules[m];
        for (const struct rf_global *global = module->globals; global < module->globals + module->global_count;
             global++) {
            if (address - (uintptr_t)global->address >= global->size) continue;
            *offset = address - (uintptr_t)global->address;
            *size = global->size;
            if (layout) *layout = (struct rf_layout){module->strings, global->layout};
            return module->strings + global->name;
        }
    }
    return NULL;
}
