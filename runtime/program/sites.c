/* sites.c: see sites.h. */
#include "program/sites.h"
#include "base/arena.h"
#include "program/lazy_sites.h"
#include "rf/gcc_abi.h"

#include <dlfcn.h>
#include <string.h>

RF_PROCESS struct rf_site_table rf_sites;
RF_WORLD struct rf_site_numbers rf_site_numbers;
static struct rf_site_numbers *const numbers = &rf_site_numbers;

void rf_sites_init(void) {
    struct rf_site *unknown = rf_alloc(sizeof *unknown);
    *unknown = (struct rf_site){.id = 1, .kind = RF_SITE_CALL};
    RF_RESERVE(numbers->sites, 0, numbers->capacity);
    numbers->sites[numbers->count++] = unknown;
}

static struct rf_site_run *run_of(uint32_t site) {
    uint32_t low = 0, high = numbers->run_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(numbers->runs[middle].base <= site ? &low : &high) = middle;
    }
    return &numbers->runs[low];
}

static uint32_t original_of(uint32_t site) {
    return site && !rf_is_lazy(site) && run_of(site)->original ? run_of(site)->original : site;
}

uint32_t rf_side_copy(uint32_t site, enum rf_site_kind kind) {
    if (!site || rf_is_exempt(rf_site(site))) return site;
    uint64_t key = (uint64_t)kind << 32 | site;
    uint32_t number = (uint32_t)rf_table_get(&numbers->copies, key);
    if (number || numbers->count >= RF_FIRST_LAZY_SITE) return number ? number : site;
    struct rf_site *copy = memcpy(rf_alloc(sizeof *copy), rf_site(site), sizeof *copy);
    copy->kind = kind;
    RF_RESERVE(numbers->sites, numbers->count, numbers->capacity);
    numbers->sites[number = numbers->count++] = copy;
    struct rf_site_run run = {.base = number, .count = 1, .original = original_of(site)};
    RF_RESERVE(numbers->runs, numbers->run_count, numbers->run_capacity);
    numbers->runs[numbers->run_count++] = run;
    rf_table_put(&numbers->copies, key, number);
    return number;
}

static void publish(const struct rf_module *module) {
    struct rf_site_run *run = module->site_count ? run_of(module->base) : NULL;
    if (!run || run->module) return;
    size_t size = module->site_count * sizeof *module->sites;
    const struct rf_site *sites = memcpy(rf_alloc(size), module->sites, size);
    for (uint32_t i = 0; i < module->site_count; i++) numbers->sites[module->base + i] = &sites[i];
    run->strings = memcpy(rf_alloc(module->strings_size), module->strings, module->strings_size);
    run->module = module->id;
}

void rf_sites_publish(void) {
    for (uint32_t i = 0; i < rf_sites.module_count; i++) publish(rf_sites.modules[i]);
    numbers->published = true;
}

/* A module that another process has published keeps its numbers. */
static bool number_sites(struct rf_module *module) {
    for (const struct rf_site_run *run = numbers->runs; numbers->published && run < numbers->runs + numbers->run_count;
         run++) {
        if (run->module != module->id || run->count != module->site_count ||
            run->strings_size != module->strings_size ||
            memcmp(run->strings, module->strings, run->strings_size) != 0 ||
            memcmp(numbers->sites[run->base], module->sites, run->count * sizeof *module->sites) != 0)
            continue;
        module->base = run->base;
        return true;
    }
    if (module->site_count >= RF_FIRST_LAZY_SITE - numbers->count) return false;
    module->base = numbers->count;
    if (!module->site_count) return true;
    numbers->count += module->site_count;
    RF_RESERVE(numbers->sites, numbers->count, numbers->capacity);
    for (uint32_t i = 0; i < module->site_count; i++) numbers->sites[module->base + i] = &module->sites[i];
    RF_RESERVE(numbers->runs, numbers->run_count, numbers->run_capacity);
    numbers->runs[numbers->run_count++] =
        (struct rf_site_run){module->base, module->site_count, module->strings_size, 0, module->strings, 0};
    if (numbers->published) publish(module);
    return true;
}

void rf_note_layout(uint64_t version, const void *address) {
    rf_sites.layout = rf_combine(rf_combine(rf_sites.layout, version), (uintptr_t)address) | 1;
}

bool rf_sites_add(struct rf_module *module) {
    if (!number_sites(module)) return false;
    for (uint32_t i = 0; i < module->function_count; i++)
        if (module->functions[i]) rf_table_put(&rf_sites.instrumented, (uintptr_t)module->functions[i], true);
    RF_RESERVE(rf_sites.modules, rf_sites.module_count, rf_sites.module_capacity);
    rf_sites.modules[rf_sites.module_count++] = module;
    rf_sites.program += rf_mix(module->id);
    if (rf_sites.layout) rf_note_layout(module->id, module);
    return true;
}

/* The shadow may still name these sites, so they stay. */
void rf_sites_remove(const struct rf_module *module) {
    uint32_t at = 0;
    while (at < rf_sites.module_count && rf_sites.modules[at] != module) at++;
    if (at == rf_sites.module_count) return;
    for (rf_sites.module_count--; at < rf_sites.module_count; at++) rf_sites.modules[at] = rf_sites.modules[at + 1];
    publish(module);
    for (uint32_t i = 0; i < module->function_count; i++)
        if (module->functions[i]) rf_table_put(&rf_sites.instrumented, (uintptr_t)module->functions[i], false);
}

static const char *text_of(uint32_t original, uint32_t offset) {
    return !offset ? "" : rf_is_lazy(original) ? rf_lazy_text(offset) : run_of(original)->strings + offset;
}

const char *rf_site_callee(uint32_t site) { return text_of(original_of(site), rf_site(site)->callee); }

static uint32_t with_source(uint32_t site) {
    site = original_of(site);
    if (rf_is_lazy(site)) rf_find_source(site);
    return site;
}

struct rf_site_place rf_site_place(uint32_t site) {
    const struct rf_site *record = rf_site(site = with_source(site));
    return (struct rf_site_place){text_of(site, record->function), text_of(site, record->file), record->line,
                                  record->column};
}

struct rf_layout rf_site_layout(uint32_t site) {
    uint32_t at = rf_site(site)->layout;
    return (struct rf_layout){at ? run_of(original_of(site))->strings : NULL, at};
}

uint32_t rf_site_inlined_at(uint32_t site) {
    uint32_t index = rf_site(site = with_source(site))->inlined_at;
    return index && !rf_is_lazy(site) ? run_of(site)->base + index - 1 : index;
}

void rf_sites_forget_nearness(void) {
    for (uint32_t i = 0; i < rf_sites.module_count; i++)
        for (uint32_t j = 0; rf_sites.modules[i] && j < rf_sites.modules[i]->comparison_count; j++)
            if (rf_sites.modules[i]->nearness[j]) rf_sites.modules[i]->nearness[j] = 0;
}

bool rf_is_instrumented(const void *function) {
    struct dl_find_object file;
    return function && (rf_table_get(&rf_sites.instrumented, (uintptr_t)function) ||
                        (rf_sites.layout && !_dl_find_object((void *)function, &file) &&
                         !memcmp(function, &(uint32_t){RF_GCC_MARK}, sizeof(uint32_t))));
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
