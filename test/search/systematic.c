/* The systematic strategy against a brute-force enumeration of random programs. */
#include "toy.h"

#include "search/counter_map.h"

#include <stdlib.h>
#include <string.h>

enum { DEPTH = 128 };

/* Counts through every sequence of choices, as an odometer does. */
static struct {
    uint32_t choices[DEPTH], counts[DEPTH], length, at;
    bool begun;
} brute;

static const struct rf_plan *brute_begin(void *state) {
    static const struct rf_plan plan;
    (void)state;
    while (brute.length && ++brute.choices[brute.length - 1] == brute.counts[brute.length - 1]) brute.length--;
    if (brute.begun && !brute.length) return NULL;
    brute.begun = true;
    brute.at = 0;
    return &plan;
}

static uint32_t brute_choose(uint32_t count) {
    if (brute.at == brute.length) brute.choices[brute.length++] = 0;
    brute.counts[brute.at] = count;
    return brute.choices[brute.at++];
}

static size_t brute_pick(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    (void)state, (void)ready, (void)running;
    return brute_choose(n);
}

static uint32_t brute_answer(void *state, const struct rf_question *question) {
    (void)state;
    return brute_choose(question->count);
}

static struct rf_chooser brute_force(void) {
    static const struct rf_chooser hooks = {.begin = brute_begin, .pick_thread = brute_pick, .answer = brute_answer};
    memset(&brute, 0, sizeof brute);
    return rf_chooser_with(hooks, NULL);
}

static void generate(struct toy_program *program, uint64_t rng) {
    *program = (struct toy_program){.weak = rf_random_below(&rng, 3) == 0};
    uint64_t threads = 2 + rf_random_below(&rng, 3);
    for (uint64_t thread = 0; thread < threads; thread++) {
        struct toy_instruction *code = program->code[thread];
        bool held[2] = {0};
        for (uint64_t steps = (threads == 2 ? 5 : threads == 3 ? 3 : 2) - (rf_random_below(&rng, 3) == 0); steps--;) {
            int variable = (int)rf_random_below(&rng, 3), lock = (int)rf_random_below(&rng, 2);
            int value = 1 + (int)rf_random_below(&rng, 3);
            uint64_t roll = rf_random_below(&rng, 16);
            if (roll < 5 && !held[lock]) {
                *code++ = (struct toy_instruction){LOCK, 4 + lock, 0};
                held[lock] = true;
                continue;
            }
            if (roll == 5 && code > program->code[thread]) *code++ = (struct toy_instruction){SKIP_IF, 0, value - 1};
            *code++ = roll == 6 ? (struct toy_instruction){CHOOSE, 0, 2}
                                : (struct toy_instruction){roll % 2 ? PUT : LOAD, variable, value};
            if (held[lock] && rf_random_below(&rng, 2)) {
                *code++ = (struct toy_instruction){UNLOCK, 4 + lock, 0};
                held[lock] = false;
            }
        }
        for (int lock = 0; lock < 2; lock++)
            if (held[lock]) *code++ = (struct toy_instruction){UNLOCK, 4 + lock, 0};
    }
}

static uint64_t identify(const struct rf_schedule *schedule) {
    return rf_combine(schedule->digest,
                      rf_hash_bytes(schedule->answers, schedule->answer_count * sizeof *schedule->answers));
}

static int compare(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Runs a chooser dry, collects the behaviours within a preemption bound, and returns the number of executions. */
static uint64_t enumerate(const struct toy_program *program, struct rf_chooser chooser, uint64_t bound,
                          struct rf_counter_map *behaviours) {
    static uint64_t schedules[1 << 21];
    struct toy_result result;
    uint64_t runs = 0;
    rf_counter_map_init(behaviours, 1 << 20);
    while (toy_run(program, chooser, &result)) {
        assert_true(runs < RF_COUNT(schedules));
        schedules[runs++] = identify(&result.schedule);
        if (result.ending != RF_ENDED_ABANDONED && result.preemptions <= bound)
            rf_counter_map_count(behaviours, result.behaviour);
    }
    qsort(schedules, runs, sizeof *schedules, compare);
    for (uint64_t i = 1; i < runs; i++) assert_int_not_equal(schedules[i - 1], schedules[i]);
    return runs;
}

static void reaches_every_behaviour_in_fewer_executions(void **state) {
    (void)state;
    static struct toy_program program;
    uint64_t reduced_runs = 0, all_runs = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct toy_campaign campaign;
        struct rf_counter_map found, expected;
        generate(&program, rf_mix(seed));
        toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, seed);
        campaign.settings.traversal = seed % 2 ? RF_TRAVERSE_RANDOM : RF_TRAVERSE_FIRST;
        reduced_runs += enumerate(&program, toy_search(&campaign), RF_UNLIMITED, &found);
        all_runs += enumerate(&program, brute_force(), RF_UNLIMITED, &expected);
        if (found.count != expected.count) fail_msg("seed %d: %u of %u", (int)seed, found.count, expected.count);
        assert_true(campaign.coverage.complete && campaign.coverage.exhausted);
    }
    assert_true(10 * reduced_runs < all_runs);
}

static void covers_all_within_a_preemption_bound(void **state) {
    (void)state;
    static struct toy_program program;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct toy_campaign campaign;
        struct rf_counter_map found, expected;
        generate(&program, rf_mix(seed));
        toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, seed);
        campaign.settings.traversal = seed % 2 ? RF_TRAVERSE_RANDOM : RF_TRAVERSE_FIRST;
        campaign.settings.preemption_bound = seed % 3;
        enumerate(&program, toy_search(&campaign), RF_UNLIMITED, &found);
        enumerate(&program, brute_force(), seed % 3, &expected);
        assert_int_equal(found.count, expected.count);
    }
}

static const struct toy_program independent = {.code = {{{STORE, 0, 1}, {STORE, 0, 2}, {LOAD, 0, 0}},
                                                        {{STORE, 1, 1}, {STORE, 1, 2}, {LOAD, 1, 0}},
                                                        {{STORE, 2, 1}, {STORE, 2, 2}, {LOAD, 2, 0}}}};
static const struct toy_program lost_update = {
    .code = {{{LOAD, 0, 0}, {PUT, 0, 1}}, {{LOAD, 0, 0}, {PUT, 0, 1}}}, .fails_unless_final = true, .final = 2};

static void independent_threads_take_one_execution(void **state) {
    (void)state;
    struct toy_campaign campaign;
    struct rf_counter_map found;
    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    assert_int_equal(enumerate(&independent, toy_search(&campaign), RF_UNLIMITED, &found), 1);
    assert_true(campaign.coverage.complete);
}

static void a_bound_is_named(void **state) {
    (void)state;
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    campaign.settings.preemption_bound = 0;
    assert_int_equal(toy_hunt(&lost_update, toy_search(&campaign), 1000, &result), 0);
    assert_true(campaign.coverage.exhausted && !campaign.coverage.complete);
    assert_string_equal(campaign.coverage.bound, "preemption bound 0");

    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    campaign.settings.delay_bound = 0;
    assert_int_equal(toy_hunt(&lost_update, toy_search(&campaign), 1000, &result), 0);
    assert_string_equal(campaign.coverage.bound, "delay bound 0");

    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    campaign.settings.delay_bound = 1;
    assert_int_not_equal(toy_hunt(&lost_update, toy_search(&campaign), 1000, &result), 0);
}

static void stop_points_limit_preemption(void **state) {
    (void)state;
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    strcpy(campaign.settings.stop_at, "tail");
    assert_int_equal(toy_hunt(&lost_update, toy_search(&campaign), 1000, &result), 0);
    assert_string_equal(campaign.coverage.bound, "stop points");

    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    strcpy(campaign.settings.stop_at, "other,he*");
    assert_int_not_equal(toy_hunt(&lost_update, toy_search(&campaign), 1000, &result), 0);
}

static void more_threads_than_a_mask_holds(void **state) {
    (void)state;
    static struct toy_program program = {.code = {{{LOAD, 0, 0}, {NEED, 0, 1}, {FAIL, 0, 0}}}};
    for (int i = 1; i < TOY_THREADS; i++) program.code[i][0] = (struct toy_instruction){STORE, 0, i < 70 ? 2 : 1};
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_SYSTEMATIC, 1);
    campaign.settings.traversal = RF_TRAVERSE_RANDOM;
    assert_int_not_equal(toy_hunt(&program, toy_search(&campaign), 1000, &result), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reaches_every_behaviour_in_fewer_executions),
        cmocka_unit_test(covers_all_within_a_preemption_bound),
        cmocka_unit_test(independent_threads_take_one_execution),
        cmocka_unit_test(a_bound_is_named),
        cmocka_unit_test(stop_points_limit_preemption),
        cmocka_unit_test(more_threads_than_a_mask_holds),
    };
    return cmocka_run_group_tests(tests, NULL, toy_free_all);
}
