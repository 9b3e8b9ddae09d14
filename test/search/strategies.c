/* What every strategy must do, and what each is there for. */
#include "toy.h"

#include "search/single.h"
#include "search/strategies/retrace.h"

#include <stdio.h>
#include <string.h>

#define EACH_AUTOMATIC(kind) for (enum rf_strategy_kind kind = 0; kind < RF_STRATEGY_INTERACTIVE; kind++)

static const struct toy_program lost_update = {
    .code = {{{LOAD, 0, 0}, {PUT, 0, 1}}, {{LOAD, 0, 0}, {PUT, 0, 1}}}, .fails_unless_final = true, .final = 2};
static const struct toy_program message_passing = {
    .code = {{{STORE, 0, 1}, {STORE, 1, 1}}, {{LOAD, 1, 0}, {NEED, 0, 1}, {LOAD, 0, 0}, {NEED, 0, 0}, {FAIL, 0, 0}}},
    .weak = true};
static const struct toy_program data_choice = {.code = {{{CHOOSE, 0, 9}, {NEED, 0, 7}, {FAIL, 0, 0}}}};
static const struct toy_program lock_order = {.code = {{{LOCK, 0, 0}, {LOCK, 1, 0}, {UNLOCK, 1, 0}, {UNLOCK, 0, 0}},
                                                       {{LOCK, 1, 0}, {LOCK, 0, 0}, {UNLOCK, 0, 0}, {UNLOCK, 1, 0}}}};
static const struct toy_program busy = {.code = {{{LOAD, 0, 0}, {PUT, 1, 1}, {LOAD, 2, 0}, {PUT, 0, 2}},
                                                 {{LOAD, 1, 0}, {PUT, 2, 3}, {LOAD, 0, 0}, {PUT, 1, 5}},
                                                 {{LOAD, 2, 0}, {PUT, 0, 7}, {LOAD, 1, 0}, {PUT, 2, 9}}},
                                        .weak = true};

static uint64_t hunt(const struct toy_program *program, enum rf_strategy_kind kind, uint64_t seed, uint64_t runs) {
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, kind, seed);
    return toy_hunt(program, toy_search(&campaign), runs, &result);
}

static void each_searches_every_kind_of_choice(void **state) {
    (void)state;
    const struct toy_program *programs[] = {&lost_update, &message_passing, &data_choice, &lock_order};
    EACH_AUTOMATIC(kind) {
        for (size_t i = 0; i < RF_COUNT(programs); i++)
            if (!hunt(programs[i], kind, i, 2000)) fail_msg("strategy %d misses program %d", kind, (int)i);
    }
}

static uint64_t fingerprint(enum rf_strategy_kind kind, uint64_t seed) {
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, kind, seed);
    campaign.settings.traversal = RF_TRAVERSE_RANDOM;
    struct rf_chooser chooser = toy_search(&campaign);
    uint64_t hash = 0;
    for (int run = 0; run < 300 && toy_run(&busy, chooser, &result); run++) hash = rf_combine(hash, result.behaviour);
    assert_true(campaign.coverage.pairs > 10 && campaign.coverage.classes > 10 && campaign.coverage.call_pairs > 2);
    return hash;
}

static void a_seed_is_a_campaign(void **state) {
    (void)state;
    EACH_AUTOMATIC(kind) {
        assert_int_equal(fingerprint(kind, 1), fingerprint(kind, 1));
        assert_int_not_equal(fingerprint(kind, 1), fingerprint(kind, 2));
    }
}

static void no_choice_is_complete_once_nothing_is_learned(void **state) {
    (void)state;
    static struct toy_program program = {.code = {{{STORE, 0, 1}, {LOAD, 0, 0}}}};
    EACH_AUTOMATIC(kind) {
        for (program.learns = 0; program.learns < 2; program.learns++) {
            struct toy_campaign campaign;
            struct toy_result result;
            toy_campaign(&campaign, kind, 1);
            struct rf_chooser chooser = toy_search(&campaign);
            uint64_t runs = 0;
            while (runs < 10 && toy_run(&program, chooser, &result)) runs++;
            assert_int_equal(runs, 1 + program.learns);
            assert_true(campaign.coverage.complete);
        }
    }
}

static void many_threads_count_as_one(void **state) {
    (void)state;
    static struct toy_program program = {
        .code = {{{LOAD, 0, 0}, {NEED, 0, 1}, {LOAD, 1, 0}, {NEED, 0, 0}, {FAIL, 0, 0}}}};
    for (int i = 1; i < 60; i++) {
        program.code[i][0] = (struct toy_instruction){STORE, 0, 1};
        program.code[i][1] = (struct toy_instruction){STORE, 1, 1};
    }
    for (uint64_t seed = 0; seed < 5; seed++) {
        assert_int_not_equal(hunt(&program, RF_STRATEGY_RF, seed, 300), 0);
        assert_int_not_equal(hunt(&program, RF_STRATEGY_SITES, seed, 100), 0);
        assert_int_not_equal(hunt(&program, RF_STRATEGY_AUTO, seed, 20), 0);
    }
}

static void the_frontier_climbs(void **state) {
    (void)state;
    static struct toy_program program;
    struct toy_instruction *watcher = program.code[1];
    for (int i = 0; i < 40; i++) program.code[0][i] = (struct toy_instruction){STORE, 0, i + 1};
    for (int rung = 1; rung <= 12; rung++) {
        *watcher++ = (struct toy_instruction){LOAD, 0, 0};
        *watcher++ = (struct toy_instruction){NEED, 0, 3 * rung};
    }
    watcher->opcode = FAIL;
    assert_int_equal(hunt(&program, RF_STRATEGY_RANDOM, 1, 20000), 0);
    assert_int_not_equal(hunt(&program, RF_STRATEGY_FRONTIER, 1, 20000), 0);
    assert_int_not_equal(hunt(&program, RF_STRATEGY_AUTO, 1, 40000), 0);
}

static void a_search_outlasts_its_memory(void **state) {
    (void)state;
    static struct toy_program program = {.weak = true};
    for (int i = 0; i < 4 * 24; i++)
        program.code[i / 24][i % 24] = (struct toy_instruction){i % 2 ? PUT : LOAD, i % 5, i};
    EACH_AUTOMATIC(kind) {
        struct toy_campaign campaign;
        struct toy_result result;
        toy_campaign(&campaign, kind, 1);
        campaign.settings.search_memory = 4 << 20;
        campaign.settings.traversal = RF_TRAVERSE_RANDOM;
        assert_int_equal(toy_hunt(&program, toy_search(&campaign), 5000, &result), 0);
        assert_false(campaign.coverage.exhausted);
    }
}

/* The given schedule passes; it fails only if the last store is stalled. */
static void retracing_returns_to_a_rare_place(void **state) {
    (void)state;
    static struct toy_program program;
    struct toy_instruction *watcher = program.code[1];
    for (int i = 0; i < 30; i++) program.code[0][i] = (struct toy_instruction){STORE, 0, i + 1};
    struct rf_turn turns[2 * 10];
    for (int rung = 0; rung < 10; rung++) {
        turns[2 * rung] = (struct rf_turn){1, 3};
        turns[2 * rung + 1] = (struct rf_turn){2, 1};
        *watcher++ = (struct toy_instruction){LOAD, 0, 0};
        *watcher++ = (struct toy_instruction){NEED, 0, rung < 9 ? 3 * rung + 3 : 29};
    }
    watcher->opcode = FAIL;
    uint64_t last_store = 30;
    struct rf_schedule passing = {.parents = (uint32_t[]){RF_NONE, 0, 0},
                                  .thread_count = 3,
                                  .turns = turns,
                                  .turn_count = RF_COUNT(turns),
                                  .points = &last_store,
                                  .point_count = 1};
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_AUTO, 1);
    struct rf_chooser chooser = toy_search(&campaign);
    assert_int_equal(toy_hunt(&program, chooser, 30, &result), 0);
    rf_retrace_offer(((struct rf_search *)chooser.state)->retrace, &passing, UINT64_MAX, &last_store, 1, 15);
    assert_int_not_equal(toy_hunt(&program, chooser, 30, &result), 0);
}

static struct rf_corpus_entry entries[256];
static size_t entry_count;

static void publish(const struct rf_corpus_entry *entry) {
    if (entry_count < RF_COUNT(entries)) entries[entry_count++] = *entry;
}

static bool receive(struct rf_corpus_entry *entry) {
    if (!entry_count) return false;
    *entry = entries[--entry_count];
    return true;
}

static void entries_carry_over(void **state) {
    (void)state;
    static struct toy_program program;
    program = busy;
    program.learns = 42;
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_AUTO, 1);
    campaign.link.publish = publish;
    toy_hunt(&program, toy_search(&campaign), 200, &result);
    uint64_t corpus = campaign.coverage.corpus;
    assert_true(corpus > 0);
    assert_int_equal(entry_count, corpus + 1);

    toy_campaign(&campaign, RF_STRATEGY_RF, 2);
    campaign.link.receive = receive;
    struct rf_chooser chooser = toy_search(&campaign);
    const struct rf_plan *plan = chooser.begin(chooser.state);
    assert_int_equal(plan->point_count, 1);
    assert_int_equal(plan->points[0], 42);
    toy_run(&program, chooser, &result);
    assert_true(campaign.coverage.corpus >= corpus);
}

static void a_findings_abstract_schedule_leads_back_to_it(void **state) {
    (void)state;
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_RANDOM, 1);
    assert_int_not_equal(toy_hunt(&message_passing, toy_search(&campaign), 1000, &result), 0);
    struct rf_single *single = rf_single_create(1 << 20);
    single->trial.abstract = result.schedule.abstract;
    assert_int_equal(single->trial.abstract.count, 2);
    for (single->trial.seed = 0; single->trial.seed < 50; single->trial.seed++)
        assert_int_equal(toy_hunt(&message_passing, single->chooser, 1, &result), 1);

    /* Negated, the constraints keep every execution away from it. */
    for (int i = 0; i < 2; i++) single->trial.abstract.constraints[i].negative = true;
    for (single->trial.seed = 0; single->trial.seed < 50; single->trial.seed++)
        assert_int_equal(toy_hunt(&message_passing, single->chooser, 1, &result), 0);
}

static void a_trial_does_not_depend_on_earlier_ones(void **state) {
    (void)state;
    uint8_t counters[64] = {0};
    uint64_t rng = 1, total = 0;
    struct toy_result first, second;
    struct rf_single *veteran = rf_single_create(1 << 20);
    veteran->counters = counters;
    veteran->counter_count = sizeof counters;
    for (int run = 0; run < 20; run++) {
        struct rf_single *novice = rf_single_create(1 << 16);
        rf_abstract_mutate(&veteran->trial.abstract, &veteran->catalog, &rng);
        veteran->trial.seed = rf_random(&rng);
        novice->trial = veteran->trial;
        toy_run(&busy, veteran->chooser, &first);
        toy_run(&busy, novice->chooser, &second);
        assert_int_equal(first.schedule.digest, second.schedule.digest);
        assert_int_equal(first.behaviour, second.behaviour);
    }
    for (size_t i = 0; i < sizeof counters; i++) total += counters[i];
    assert_int_equal(total, 20 * (6 + 3)); /* the loads and the joins */
}

static const char *const *typed;
static char first_prompt[512];
static int saves;

static bool prompt(const char *text, char *line, size_t size) {
    if (!*first_prompt) (void)snprintf(first_prompt, sizeof first_prompt, "%s", text);
    if (!*typed) return false;
    (void)snprintf(line, size, "%s\n", *typed++);
    return true;
}

static void save(void) { saves++; }

static void the_user_picks(void **state) {
    (void)state;
    struct toy_campaign campaign;
    struct toy_result result;
    toy_campaign(&campaign, RF_STRATEGY_INTERACTIVE, 1);
    campaign.link.prompt = prompt;
    campaign.link.save = save;
    struct rf_chooser chooser = toy_search(&campaign);
    typed = (const char *[]){"0", "99999999999", "what", "s", "1", "T2", "c", "y", "", NULL};
    assert_int_equal(toy_hunt(&lost_update, chooser, 1, &result), 1);
    assert_non_null(strstr(first_prompt, "T2  load variable at head:1 in head"));
    assert_int_equal(saves, 1);
    assert_true(toy_run(&lost_update, chooser, &result));
    assert_int_equal(result.ending, RF_ENDED_NORMALLY);
    assert_false(toy_run(&lost_update, chooser, &result));
    assert_true(campaign.coverage.exhausted && !campaign.coverage.complete);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_searches_every_kind_of_choice),
        cmocka_unit_test(a_seed_is_a_campaign),
        cmocka_unit_test(no_choice_is_complete_once_nothing_is_learned),
        cmocka_unit_test(many_threads_count_as_one),
        cmocka_unit_test(the_frontier_climbs),
        cmocka_unit_test(retracing_returns_to_a_rare_place),
        cmocka_unit_test(a_search_outlasts_its_memory),
        cmocka_unit_test(entries_carry_over),
        cmocka_unit_test(a_findings_abstract_schedule_leads_back_to_it),
        cmocka_unit_test(a_trial_does_not_depend_on_earlier_ones),
        cmocka_unit_test(the_user_picks),
    };
    return cmocka_run_group_tests(tests, NULL, toy_free_all);
}
