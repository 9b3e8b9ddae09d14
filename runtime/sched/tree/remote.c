/* remote.c: the chooser of a space that runs another program than the root. Each hook is a visit to the real one. */
#include "model/history.h"
#include "sched/tree/tree.h"

struct picking {
    struct rf_actor *const *ready;
    size_t count, picked;
    const struct rf_actor *running;
};

static void pick_in_root(void *data) {
    struct picking *picking = data;
    picking->picked =
        rf_world.chooser.pick_thread(rf_world.chooser.state, picking->ready, picking->count, picking->running);
}

static size_t pick_thread(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    (void)state;
    struct picking picking = {ready, n, 0, running};
    rf_visit(rf_family.root, pick_in_root, &picking, sizeof picking);
    return picking.picked;
}

/* Only a choice among stores has offers, and only that and a fault have answers that are not legal. */
struct asking {
    struct rf_question question; /* first */
    struct rf_offer offers[RF_HISTORY_DEPTH];
    bool legal[RF_HISTORY_DEPTH];
    uint32_t answer;
};

static bool was_legal(const struct rf_question *question, uint32_t answer) {
    return ((const struct asking *)question)->legal[answer];
}

static void answer_in_root(void *data) {
    struct asking *asking = data;
    if (asking->question.offers) asking->question.offers = asking->offers;
    if (asking->question.legal) asking->question.legal = was_legal;
    asking->answer = rf_world.chooser.answer(rf_world.chooser.state, &asking->question);
}

static uint32_t answer(void *state, const struct rf_question *question) {
    (void)state;
    struct asking asking = {.question = *question};
    for (uint32_t i = 0; question->legal && i < question->count; i++) {
        if (question->offers) asking.offers[i] = question->offers[i];
        asking.legal[i] = rf_is_legal(question, i);
    }
    rf_visit(rf_family.root, answer_in_root, &asking, sizeof asking);
    return asking.answer;
}

static void observe_in_root(void *event) { rf_world.chooser.observe(rf_world.chooser.state, event); }

static void observe(void *state, const struct rf_event *event) {
    (void)state;
    if (rf_world.chooser.observe) rf_visit(rf_family.root, observe_in_root, (void *)event, 0);
}

static void learn_in_root(void *point) { rf_world.chooser.learn(rf_world.chooser.state, *(uint64_t *)point); }

static void learn(void *state, uint64_t point) {
    (void)state;
    if (rf_world.chooser.learn) rf_visit(rf_family.root, learn_in_root, &point, sizeof point);
}

static void suspect_in_root(void *pair) { rf_world.chooser.suspect(rf_world.chooser.state, pair); }

static void suspect(void *state, const struct rf_access_pair *pair) {
    (void)state;
    struct rf_access_pair copy = *pair;
    if (rf_world.chooser.suspect) rf_visit(rf_family.root, suspect_in_root, &copy, sizeof copy);
}

static void pause_in_root(void *pause) { rf_world.chooser.pause(rf_world.chooser.state, pause); }

static void pause(void *state, const struct rf_pause *pause) {
    (void)state;
    struct rf_pause copy = *pause;
    rf_visit(rf_family.root, pause_in_root, &copy, sizeof copy);
}

const struct rf_chooser rf_remote_chooser = {.pick_thread = pick_thread,
                                             .answer = answer,
                                             .observe = observe,
                                             .learn = learn,
                                             .suspect = suspect,
                                             .pause = pause};
