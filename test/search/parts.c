/* The search's data structures, one by one. */
#include "toy.h"

#include "search/corpus.h"
#include "search/single.h"
#include "search/step_limit.h"
#include "search/stops.h"
#include "search/suspects.h"

static void a_counter_map_grows_and_then_levels_off(void **state) {
    (void)state;
    struct rf_counter_map map;
    rf_counter_map_init(&map, 1 << 16);
    uint64_t keys = 0;
    while (!rf_counter_map_is_full(&map)) assert_int_equal(rf_counter_map_count(&map, rf_mix(++keys)), 0);
    assert_int_equal(keys, 2048);
    for (uint64_t key = 1; key <= keys; key++) assert_int_equal(rf_counter_map_count(&map, rf_mix(key)), 1);
    assert_int_equal(rf_counter_map_count(&map, rf_mix(keys + 1)), RF_COUNTER_MAP_FULL);
    assert_int_equal(map.count, keys);
    rf_counter_map_clear(&map);
    assert_int_equal(rf_counter_map_get(&map, rf_mix(1)), 0);
}

static void patterns_match_function_names(void **state) {
    (void)state;
    assert_true(rf_name_matches("push", "push"));
    assert_true(rf_name_matches("pop,,Queue::*", "Queue::push(int)"));
    assert_true(rf_name_matches("*::p?sh", "ns::Queue::push(int) const"));
    assert_true(rf_name_matches("pop, push ,", "push"));
    assert_false(rf_name_matches("push", "push_back"));
    assert_false(rf_name_matches("push", "try_push"));
    assert_false(rf_name_matches("*", ""));
}

static void rare_entries_get_growing_energy(void **state) {
    (void)state;
    enum { COMMON = 1, RARE };
    struct rf_corpus *corpus = rf_corpus_create(1 << 20);
    struct rf_abstract_schedule common = {1, {{.read = COMMON}}}, rare = {1, {{.read = RARE}}};
    uint64_t rng = 1;
    for (int i = 0; i < 100; i++) rf_corpus_count(corpus, COMMON);
    assert_true(rf_corpus_add(corpus, &common, COMMON, 1, &rng));
    assert_true(rf_corpus_add(corpus, &rare, RARE, 1, &rng));
    assert_false(rf_corpus_add(corpus, &rare, RARE, 1, &rng));
    rf_corpus_next(corpus); /* the first round has no mean yet */
    for (int i = 0; i < 50; i++) assert_int_equal(rf_corpus_next(corpus)->constraints[0].read, RARE);
    for (int i = 0; i < 1000; i++) rf_corpus_count(corpus, RARE);
    int rare_picks = 0;
    for (int i = 0; i < 200; i++) rare_picks += rf_corpus_next(corpus)->constraints[0].read == RARE;
    assert_in_range(rare_picks, 0, 32);
}

static void an_entry_from_elsewhere_gets_its_frequency(void **state) {
    (void)state;
    enum { COMMON = 1, RARE };
    struct rf_corpus *corpus = rf_corpus_create(1 << 20);
    struct rf_abstract_schedule common = {1, {{.read = COMMON}}}, rare = {1, {{.read = RARE}}};
    uint64_t rng = 1;
    for (int i = 0; i < 100; i++) rf_corpus_count(corpus, COMMON);
    rf_corpus_count(corpus, RARE);
    assert_true(rf_corpus_add(corpus, &common, 0, 1, &rng));
    assert_true(rf_corpus_add(corpus, &rare, RARE, 1, &rng));
    assert_int_equal(rf_corpus_next(corpus)->constraints[0].read, COMMON);
    assert_true(rf_corpus_is_unmeasured(corpus));
    rf_corpus_measure(corpus, COMMON);
    for (int i = 0; i < 50; i++) assert_int_equal(rf_corpus_next(corpus)->constraints[0].read, RARE);
    assert_false(rf_corpus_is_unmeasured(corpus));
}

static void mutants_are_well_formed_and_varied(void **state) {
    (void)state;
    static const struct toy_program program = {.code = {{{LOAD, 0, 0}, {PUT, 1, 1}, {STORE, 0, 1}, {LOAD, 2, 0}},
                                                        {{STORE, 0, 2}, {LOAD, 1, 0}, {LOAD, 0, 0}}}};
    struct rf_single *single = rf_single_create(1 << 20);
    struct toy_result result;
    toy_run(&program, single->chooser, &result);
    struct rf_abstract_schedule abstract = {0}, other = {0};
    struct rf_counter_map constraints;
    rf_counter_map_init(&constraints, 1 << 16);
    uint64_t rng = 1;
    for (int round = 0; round < 5000; round++) {
        rf_abstract_mutate(round % 2 ? &abstract : &other, &single->catalog, &rng);
        if (round % 16 == 0) rf_abstract_cross(&abstract, &other, &rng);
        for (const struct rf_constraint *c = abstract.constraints; c < abstract.constraints + abstract.count; c++) {
            rf_counter_map_count(&constraints, rf_combine(c->write + c->negative, c->read));
            for (const struct rf_constraint *d = abstract.constraints; d < c; d++)
                assert_false(c->read == d->read && c->write == d->write);
        }
    }
    /* Two loads with three sources and one with two, each either way; variable 2 is not shared. */
    assert_int_equal(constraints.count, 2 * (2 * 3 + 2));
}

static void take_lock(struct rf_suspects *suspects, uint64_t held, uint64_t wanted) {
    struct rf_actor actor = {.held = &(struct rf_held){held, held, 0}, .held_count = 1};
    struct rf_op op = {.address = wanted, .object = wanted, .place = 100 + wanted, .event = rf_mix(wanted)};
    rf_suspect_lock_order(suspects, &(struct rf_event){.actor = &actor, .op = &op});
}

static void only_a_cycle_of_locks_is_suspect(void **state) {
    (void)state;
    struct rf_suspects *suspects = rf_suspects_create(1 << 16);
    struct rf_suspect suspect;
    take_lock(suspects, 1, 2);
    take_lock(suspects, 2, 3);
    take_lock(suspects, 3, 4);
    take_lock(suspects, 1, 4);
    assert_false(rf_suspects_take(suspects, &suspect));
    take_lock(suspects, 3, 1);
    take_lock(suspects, 3, 1);
    int tries = 0;
    for (; rf_suspects_take(suspects, &suspect); tries++) {
        assert_true(suspect.is_cycle);
        assert_int_equal(suspect.key_count, 3);
        assert_int_equal(suspect.keys[0] + suspect.keys[1] + suspect.keys[2], 101 + 102 + 103);
    }
    assert_int_equal(tries, 4);
}

static void a_race_is_tried_in_its_contexts_first(void **state) {
    (void)state;
    struct rf_suspects *suspects = rf_suspects_create(1 << 16);
    struct rf_suspect suspect;
    for (uint64_t context = 100; context < 200; context++)
        rf_suspect_race(suspects, &(struct rf_access_pair){{1, 2}, {7, context}}, 3);
    assert_true(rf_suspects_take(suspects, &suspect));
    assert_true(suspect.contexts[0] == 7 && suspect.contexts[1] == 100);
    int in_context = 1, anywhere = 0;
    while (rf_suspects_take(suspects, &suspect)) ++*(suspect.contexts[1] ? &in_context : &anywhere);
    assert_int_equal(in_context, 4 * 2);
    assert_int_equal(anywhere, 3);
}

/* Runs an execution that needs so many steps; false if it was given up. */
static bool walk(struct rf_step_limit *limit, uint64_t steps) {
    struct rf_plan plan = {0};
    rf_step_limit_fit(limit, &plan);
    bool ends = !plan.max_steps || steps < plan.max_steps;
    rf_step_limit_update(limit, &plan,
                         &(struct rf_outcome){.ending = ends ? RF_ENDED_NORMALLY : RF_ENDED_ABANDONED,
                                              .steps = ends ? steps : plan.max_steps});
    return ends;
}

static void only_an_execution_that_passed_makes_a_long_one_a_hang(void **state) {
    (void)state;
    struct rf_step_limit limit = {0};
    struct rf_plan plan = {0};
    rf_step_limit_update(&limit, &plan, &(struct rf_outcome){.ending = RF_ENDED_IN_FINDING, .steps = 10});
    rf_step_limit_fit(&limit, &plan);
    assert_false(plan.overdue_is_hang);
    walk(&limit, 5000);
    rf_step_limit_fit(&limit, &plan);
    assert_true(plan.overdue_is_hang);
    assert_true(plan.overdue_after > 5000);
}

static void a_step_limit_stops_rare_runaways_but_not_long_programs(void **state) {
    (void)state;
    struct rf_step_limit limit = {0};
    for (int run = 0; run < 1000; run++) {
        assert_int_equal(walk(&limit, run % 10 == 9 ? 50000000 : 100), run % 10 != 9);
        struct rf_plan plan;
        rf_step_limit_fit(&limit, &plan);
        assert_in_range(plan.max_steps, 100, 1000000);
    }
    int given_up = 0;
    while (!walk(&limit, 50000000)) given_up++;
    assert_in_range(given_up, 1, 10);
    assert_true(walk(&limit, 50000000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_map_grows_and_then_levels_off),
        cmocka_unit_test(patterns_match_function_names),
        cmocka_unit_test(rare_entries_get_growing_energy),
        cmocka_unit_test(an_entry_from_elsewhere_gets_its_frequency),
        cmocka_unit_test(mutants_are_well_formed_and_varied),
        cmocka_unit_test(a_step_limit_stops_rare_runaways_but_not_long_programs),
        cmocka_unit_test(only_an_execution_that_passed_makes_a_long_one_a_hang),
        cmocka_unit_test(a_race_is_tried_in_its_contexts_first),
        cmocka_unit_test(only_a_cycle_of_locks_is_suspect),
    };
    return cmocka_run_group_tests(tests, NULL, toy_free_all);
}
