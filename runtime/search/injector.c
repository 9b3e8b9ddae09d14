/* injector.c: see injector.h. */
#include "search/injector.h"

enum { ASSUMED_PLACES = 8, SCALES = 8 };

/* A place is counted apart for each number of faults before it, since what a first leads to often matters most. The
 * map holds 1 + the answers that have been tried. */
static uint32_t *tries_at(struct rf_injector *injector, uint64_t place, uint32_t count) {
    uint32_t *tries = rf_counter_map_at(injector->tries, rf_combine(place, injector->injected));
    if (*tries) return tries;
    *tries = 1;
    injector->places += !injector->injected;
    injector->untried += injector->injected ? 0 : count - 1;
    return tries;
}

/* A drawn place fails at its first visit, or at one in a few, or in very many. */
static uint32_t draw(struct rf_injector *injector, uint64_t place, uint32_t count) {
    static const uint16_t rarities[SCALES] = {1, 1, 2, 2, 4, 8, 64, 512};
    uint64_t of_place = rf_combine(injector->seed, place), of_visit = rf_combine(of_place, injector->asked++);
    if (of_place % (injector->tries ? injector->places + 1 : ASSUMED_PLACES)) return 0;
    return of_visit % rarities[(of_place >> 32) % SCALES] ? 0 : 1 + (uint32_t)(of_visit >> 32) % (count - 1);
}

static uint32_t choose(struct rf_injector *injector, uint64_t place, uint32_t count) {
    if (!injector->tries) return draw(injector, place, count);
    uint32_t *tries = tries_at(injector, place, count);
    if (injector->executions == 1) return 0;
    if (injector->executions % 2) return draw(injector, place, count);
    if (*tries < count) {
        injector->untried -= injector->untried && !injector->injected;
        return (*tries)++;
    }
    return injector->untried ? 0 : draw(injector, place, count);
}

uint32_t rf_injector_answer(struct rf_injector *injector, const struct rf_question *question) {
    if (!rf_is_legal(question, 1)) return 0;
    uint32_t answer = choose(injector, rf_combine(question->actor->op.place, question->kind), question->count);
    injector->injected += answer != 0;
    return answer;
}
