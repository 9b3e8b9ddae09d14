/* conditions.c: see conditions.h. */
#include "search/probe/conditions.h"
#include "base/source_paths.h"

enum { LONGEST_WAIT = 64 };

void rf_keeper_begin(struct rf_keeper *keeper, struct rf_sampler *sampler, const struct rf_condition *conditions,
                     uint32_t count) {
    memset(keeper, 0, offsetof(struct rf_keeper, next));
    keeper->conditions = conditions;
    keeper->count = count;
    keeper->ranking = rf_one_in(sampler, 3) ? 0 : rf_random(&sampler->rng);
}

/* Not before the execution has begun, which may be in another process. */
static void make_index(struct rf_keeper *keeper) {
    if (keeper->is_indexed) return;
    keeper->is_indexed = true;
    for (uint32_t i = 0; i < keeper->count; i++) {
        const struct rf_condition *condition = &keeper->conditions[i];
        keeper->next[i] = (uint32_t)rf_table_put(&keeper->heads, condition->first, i + 1);
        if (condition->then)
            rf_table_put(&keeper->waiting, condition->then, rf_table_get(&keeper->waiting, condition->then) + 1);
    }
}

/* Without optimization each memory order has an instruction of its own inside std::atomic, so the call names it. */
static uint64_t name_of_site(struct rf_keeper *keeper, uint32_t site) {
    if (!rf_site(site)->atomic) return rf_site(site)->id;
    uint64_t name = rf_table_get(&keeper->names, site);
    if (name) return name;
    uint32_t outer = site;
    while (outer && rf_is_toolchain_path(rf_site_place(outer).file)) outer = rf_site_inlined_at(outer);
    rf_table_put(&keeper->names, site, rf_site(outer)->id);
    return rf_site(outer)->id;
}

static uint64_t visit_of(struct rf_keeper *keeper, const struct rf_actor *actor) {
    return rf_combine(rf_combine(actor->name, actor->context), name_of_site(keeper, actor->op.site) + actor->op.kind) |
           1;
}

uint64_t rf_keeper_key(struct rf_keeper *keeper, const struct rf_actor *actor) {
    uint64_t visit = visit_of(keeper, actor);
    return rf_combine(visit, rf_table_get(&keeper->visits, visit)) | 1;
}

/* Higher goes first. A timer fires only for want of a thread that gets anywhere. */
enum standing { HELD_SLEEPER, HELD, SLEEPER, SPINNING, DUE, FREE, LET_GO };

static enum standing standing_of(struct rf_keeper *keeper, struct rf_sampler *sampler, const struct rf_actor *actor,
                                 size_t n) {
    if (rf_table_get(&keeper->waiting, rf_keeper_key(keeper, actor)))
        return keeper->idle >= LONGEST_WAIT ? LET_GO : actor->by_timer ? HELD_SLEEPER : HELD;
    if (actor->by_timer) return keeper->idle < RF_USUAL_PATIENCE * n ? SLEEPER : DUE;
    /* A spinner may be about to see a change. */
    return actor->spins < RF_USUAL_PATIENCE || rf_one_in(sampler, 8) ? FREE : SPINNING;
}

size_t rf_keeper_pick(struct rf_keeper *keeper, struct rf_sampler *sampler, struct rf_actor *const *ready, size_t n) {
    make_index(keeper);
    size_t best = 0;
    uint64_t top = 0;
    for (size_t i = 0; i < n; i++) {
        enum standing standing = standing_of(keeper, sampler, ready[i], n);
        bool is_ranked = keeper->ranking && standing == FREE && !rf_gives_way(ready[i]);
        uint64_t draw = is_ranked ? rf_mix(keeper->ranking + ready[i]->name) : rf_random(&sampler->rng);
        uint64_t score = (uint64_t)standing << RF_PRIORITY_BITS | draw >> (64 - RF_PRIORITY_BITS);
        if (score >= top) top = score, best = i;
    }
    if (keeper->ranking && rf_one_in(sampler, 32)) keeper->ranking = rf_random(&sampler->rng);
    bool is_idle = ready[best]->spins >= RF_USUAL_PATIENCE || rf_gives_way(ready[best]);
    keeper->idle = is_idle && top >> RF_PRIORITY_BITS != LET_GO ? keeper->idle + 1 : 0;
    return best;
}

/* The same store, if it is on offer; and else one as far back. */
static uint32_t answer_for(const struct rf_condition *condition, const struct rf_question *question) {
    for (uint32_t i = 0; question->offers && i < question->count; i++)
        if (question->offers[i].event == condition->store && question->offers[i].value == condition->value) return i;
    return RF_MIN(condition->answer, question->count - 1);
}

uint32_t rf_keeper_answer(struct rf_keeper *keeper, const struct rf_question *question) {
    make_index(keeper);
    uint32_t at = (uint32_t)rf_table_get(&keeper->heads, rf_keeper_key(keeper, question->actor));
    for (; at; at = keeper->next[at - 1]) {
        const struct rf_condition *condition = &keeper->conditions[at - 1];
        if (!condition->answer || condition->question != question->kind) continue;
        uint32_t answer = answer_for(condition, question);
        if (!answer || !rf_is_legal(question, answer)) return 0;
        keeper->kept++;
        return answer;
    }
    return 0;
}

void rf_keeper_step(struct rf_keeper *keeper, const struct rf_actor *actor) {
    make_index(keeper);
    uint64_t key = rf_keeper_key(keeper, actor), visit = visit_of(keeper, actor);
    rf_table_put(&keeper->visits, visit, rf_table_get(&keeper->visits, visit) + 1);
    if (keeper->count) rf_table_put(&keeper->done, key, keeper->done.count + 1);
    for (uint32_t at = (uint32_t)rf_table_get(&keeper->heads, key); at; at = keeper->next[at - 1]) {
        uint64_t then = keeper->conditions[at - 1].then;
        if (then) rf_table_put(&keeper->waiting, then, rf_table_get(&keeper->waiting, then) - 1);
    }
}

bool rf_keeper_has_kept(const struct rf_keeper *keeper, bool strictly) {
    uint32_t answers = 0;
    for (const struct rf_condition *at = keeper->conditions; at < keeper->conditions + keeper->count; at++) {
        uint64_t first = rf_table_get(&keeper->done, at->first), then = rf_table_get(&keeper->done, at->then);
        answers += at->answer != 0;
        if (!at->answer && !first) return false;
        if (at->then && (then ? then < first : strictly)) return false;
    }
    return keeper->kept == answers;
}

bool rf_keeper_has_met(const struct rf_keeper *keeper) {
    for (const struct rf_condition *at = keeper->conditions; at < keeper->conditions + keeper->count; at++) {
        bool is_step = !at->answer || rf_is_about_memory(at->question);
        if (is_step && !rf_table_get(&keeper->done, at->first)) return false;
        if (at->then && !rf_table_get(&keeper->done, at->then)) return false;
    }
    return true;
}
