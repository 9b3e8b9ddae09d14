/* races.c: see races.h. */
#include "sched/races.h"

#include "memory/heap.h"
#include "sched/exact/guess.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/resource.h"

static RF_WORLD struct {
    struct rf_table suspects; /* by signature and contexts */
    struct allowance {
        uintptr_t address;
        size_t size;
    } *allowances;
    uint32_t allowance_count, allowance_capacity;
} races;

void rf_allow_races(uintptr_t address, size_t size) {
    RF_RESERVE(races.allowances, races.allowance_count, races.allowance_capacity);
    races.allowances[races.allowance_count++] = (struct allowance){address, size};
}

static struct rf_verdict verdict_on(const struct rf_race *race) {
    const struct rf_step_state *step = &rf_world.running->step;
    uint64_t first = rf_site_of_cell(race->earlier)->id, second = rf_site_of_cell(race->later)->id;
    return (struct rf_verdict){
        .kind = RF_DATA_RACE,
        .witnessed = step->event.is_step && step->met && step->met == rf_cell_where(race->earlier),
        .signature = rf_signature(RF_DATA_RACE, rf_mix(first) + rf_mix(second)),
        .sites = {first, second},
    };
}

/* A suppression may name a caller, or the variable. */
static uint64_t context_of(const struct rf_race *race) {
    size_t offset, size;
    const char *name = rf_heap_owns(race->address) ? NULL : rf_global_name(race->address, &offset, &size, NULL);
    return rf_combine(rf_world.running->calls.top->context, name ? rf_hash_bytes(name, strlen(name)) : 0) | 1;
}

static bool is_suppressed(uint64_t cell) {
    return !rf_world.plan->only_race && rf_host.is_ignored(rf_racing_site_key(rf_site_of_cell(cell)->id));
}

/* If so, the verdict now has its context. */
static bool is_wanted(const struct rf_race *race, struct rf_verdict *verdict) {
    if (rf_is_exempt(rf_site_of_cell(race->earlier)) || rf_is_exempt(rf_site_of_cell(race->later))) return false;
    for (uint32_t i = 0; i < races.allowance_count; i++)
        if (race->address - races.allowances[i].address < races.allowances[i].size) return false;
    if (rf_is_passed(verdict->signature) || is_suppressed(race->earlier) || is_suppressed(race->later)) return false;
    verdict->context = context_of(race);
    return !rf_host.is_ignored(rf_context_key(verdict));
}

void rf_suspect(const struct rf_race *race, uint64_t earlier_context) {
    struct rf_verdict verdict = verdict_on(race);
    const struct rf_chooser *chooser = rf_process.chooser;
    struct rf_access_pair pair = {{verdict.sites[0], verdict.sites[1]},
                                  {earlier_context, rf_world.running->calls.top->context}};
    if (chooser->suspect && is_wanted(race, &verdict) &&
        !rf_table_put(&races.suspects, rf_combine(verdict.signature + pair.contexts[0], pair.contexts[1]), true))
        chooser->suspect(chooser->state, &pair);
}

static void learn_from(uint64_t cell, void (*learn)(uint64_t site_id)) {
    const struct rf_site *site = rf_site_of_cell(cell);
    if (rf_cell_class(cell) <= RF_PLAIN_WRITE)
        learn(site->id);
    else if (site->kind != RF_SITE_ACCESS)
        learn(RF_UNLOCK_POINT);
}

void rf_judge_race(const struct rf_race *race) {
    if (rf_settings()->races == RF_RACES_OFF || rf_world.plan->lockset) return;
    struct rf_verdict verdict = verdict_on(race);
    if (!verdict.witnessed && (rf_world.plan->only_witnessed || rf_settings()->races == RF_RACES_WITNESSED))
        rf_suspect(race, 0);
    else if (is_wanted(race, &verdict))
        rf_fail_as(&(struct rf_fault){RF_FAULT_RACE, .race = *race}, &verdict);
}

static bool on_race(const struct rf_race *race) {
    if (rf_learn_from_uses(race)) return true;
    if (rf_is_guess(race->earlier) || rf_is_guess(race->later)) {
        rf_approximate(RF_UNCHECKED_MEMORY);
        return false;
    }
    /* A race with a side access changes nothing in the rest of the execution. */
    bool counts = !rf_is_side(rf_site_of_cell(race->earlier)) && !rf_is_side(rf_site_of_cell(race->later));
    if (rf_process.observer && rf_process.observer->race) {
        rf_process.observer->race(rf_world.running, race);
        return false;
    }
    /* The model says nothing of a program that goes on past a race, and what hardware does is closest to this. */
    if (counts) rf_time.visible_before = rf_time.now + 1;
    learn_from(race->earlier, counts ? rf_learn_point : rf_learn_for_later);
    learn_from(race->later, counts ? rf_learn_point : rf_learn_for_later);
    rf_judge_race(race);
    return counts;
}

void rf_races_init(void) { rf_on_race = on_race; }
