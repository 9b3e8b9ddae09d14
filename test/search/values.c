/* Rules guessed from examples, and recipes made of them. */
#include "toy.h"

#include "search/values/recipe.h"

static const struct rf_rule doubles = {2, 0, 0, UINT32_MAX}, flips = {1, 0, 0x31, UINT32_MAX},
                            adds = {1, 0x9e3779b9, 0, UINT32_MAX}, takes = {1, -0x1234567, 0, UINT32_MAX},
                            hashes = {31, 7, 0, UINT32_MAX}, shifts = {256, 3, 0, UINT64_MAX}, resets = {0, 5, 0, 0xff};

static struct rf_examples examples_of(const struct rf_rule *rule, uint64_t count) {
    struct rf_examples examples = {0};
    for (uint64_t i = 1; i <= count; i++) rf_add_example(&examples, rf_mix(i) & rule->mask, rf_apply(rule, rf_mix(i)));
    return examples;
}

static void a_rule_is_guessed_despite_an_exception(void **state) {
    (void)state;
    const struct rf_rule rules[] = {doubles, flips, adds, hashes, shifts, resets};
    for (const struct rf_rule *rule = rules; rule < rules + RF_COUNT(rules); rule++) {
        struct rf_examples examples = examples_of(rule, 7);
        rf_add_example(&examples, 0, 99);
        struct rf_rule guess;
        assert_true(rf_guess_rule(&examples, rule->mask, &guess));
        for (uint64_t i = 100; i < 200; i++) assert_int_equal(rf_apply(&guess, rf_mix(i)), rf_apply(rule, rf_mix(i)));
    }
}

static void noise_and_two_examples_give_no_rule(void **state) {
    (void)state;
    struct rf_rule guess;
    struct rf_examples examples = examples_of(&adds, 2);
    assert_false(rf_guess_rule(&examples, UINT32_MAX, &guess));
    for (uint64_t i = 0; i < RF_EXAMPLES; i++) rf_add_example(&examples, i, (uint32_t)rf_mix(i));
    assert_false(rf_guess_rule(&examples, UINT32_MAX, &guess));
}

static struct rf_recipe *recipe_with(struct rf_rule first, struct rf_rule second) {
    struct rf_recipe *recipe = rf_keep(sizeof *recipe);
    *recipe = (struct rf_recipe){.rules = {first, second}, .usable = 3};
    rf_recipe_init(recipe, 4 << 20);
    return recipe;
}

/* It takes the second rule whenever that may come next. */
static void assert_leads_to(struct rf_rule first, struct rf_rule second, uint64_t target) {
    struct rf_recipe *recipe = recipe_with(first, second);
    assert_true(rf_find_recipe(recipe, 1, target));
    for (uint32_t next; (next = rf_next_rules(recipe));) rf_take_rule(recipe, next >> 1);
    assert_int_equal(recipe->done, recipe->length);
    assert_int_equal(recipe->value, target);
}

static void a_recipe_leads_to_its_target(void **state) {
    (void)state;
    assert_leads_to(doubles, flips, 0x5eed1e55);
    assert_leads_to(hashes, adds, 0xdeadbeef);
    assert_leads_to(shifts, (struct rf_rule){256, 9, 0, UINT64_MAX}, 0x0309090303030909);
}

/* The flips make many values of each depth, and the sum comes no nearer on the way. */
static void a_recipe_may_be_a_thousand_updates_deep(void **state) {
    (void)state;
    uint64_t target = 1, rng = 1;
    for (int i = 0; i < 1500; i++) target = rf_apply(rf_random(&rng) % 2 ? &adds : &flips, target);
    assert_leads_to(adds, flips, target);
}

static void updates_that_commute_come_in_any_order(void **state) {
    (void)state;
    uint32_t target = (uint32_t)(1 + 500 * adds.term + 400 * takes.term);
    assert_leads_to(adds, takes, target);
    struct rf_recipe *recipe = recipe_with(adds, takes);
    assert_true(rf_find_recipe(recipe, 1, target));
    assert_int_equal(rf_next_rules(recipe), 3);
}

static void no_recipe_makes_an_odd_value_of_even_ones(void **state) {
    (void)state;
    assert_false(rf_find_recipe(recipe_with(doubles, (struct rf_rule){1, 6, 0, UINT32_MAX}), 2, 7));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_is_guessed_despite_an_exception),
        cmocka_unit_test(noise_and_two_examples_give_no_rule),
        cmocka_unit_test(a_recipe_leads_to_its_target),
        cmocka_unit_test(a_recipe_may_be_a_thousand_updates_deep),
        cmocka_unit_test(updates_that_commute_come_in_any_order),
        cmocka_unit_test(no_recipe_makes_an_odd_value_of_even_ones),
    };
    return cmocka_run_group_tests(tests, NULL, toy_free_all);
}
