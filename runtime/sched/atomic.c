/* atomic.c: atomic operations as steps. The memory model lists what may be read, and the chooser picks. */
#include "memory/race.h"
#include "memory/sharing.h"
#include "model/history.h"
#include "sched/access.h"
#include "sched/choice.h"
#include "sched/exact/exact.h"
#include "sched/long/coast.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"
#include "sched/storage.h"
#include "sched/tree/tree.h"

#include <string.h>

/* A load that has returned one value so many times more reads the newest store, so that spin loops end. */
enum { STALE_REPEATS = 2 };

/* The running thread's operation, between its step and its end. */
static RF_WORLD struct request {
    struct rf_atomic atomic;
    enum rf_atomic_kind kind;
    enum rf_order order, failure_order;
    const void *expected;
    bool spurious;
    uint64_t checked_step; /* the latest answer that was found legal, since asking is slow */
    uint32_t checked_answer;
} request;

static bool holds_expected(uint32_t at) {
    return !memcmp(request.atomic.history->stores[at]->value, request.expected, request.atomic.history->size);
}

/* Settles what the operation is, given the store that it reads or follows. */
static const struct rf_atomic *resolve_at(uint32_t at) {
    struct rf_atomic *atomic = &request.atomic;
    bool fails = request.kind >= RF_ATOMIC_CAS && (request.spurious || !holds_expected(at));
    atomic->at = at;
    atomic->reads = request.kind != RF_ATOMIC_STORE;
    atomic->writes = request.kind != RF_ATOMIC_LOAD && !fails;
    atomic->order = fails ? request.failure_order : request.order;
    return atomic;
}

static bool is_consistent_at(uint32_t at) { return rf_atomic_is_consistent(resolve_at(at)); }

static bool may_fail_spuriously(uint32_t at) {
    if (request.kind != RF_ATOMIC_WEAK_CAS || !holds_expected(at) || !rf_may_be_spurious(rf_world.running))
        return false;
    request.spurious = true;
    bool consistent = is_consistent_at(at);
    request.spurious = false;
    return consistent;
}

static bool is_legal(const struct rf_question *question, uint32_t answer) {
    (void)question;
    if (request.checked_step == rf_world.steps && request.checked_answer == answer) return true;
    if (!is_consistent_at(answer) && !may_fail_spuriously(answer)) return false;
    request.checked_step = rf_world.steps;
    request.checked_answer = answer;
    return true;
}

/* A stale value lies in memory while it is read. */
static const char *bound_on_memory(uintptr_t world) {
    const struct rf_shared_range *range = world & RF_SHARED_MEMORY ? rf_range_of(rf_local_address(world)) : NULL;
    if (range && range->exposed) return "stale reads of memory that processes outside may share";
    return range && !range->writable ? "stale reads through a read-only mapping" : NULL;
}

/* An update cannot come between another and the store which that one read. */
static uint32_t span_for_request(uint32_t span) {
    while (request.kind == RF_ATOMIC_RMW && span > 1 && request.atomic.history->stores[span - 2]->is_update) span--;
    return span;
}

static uint32_t ask_for_store(struct rf_thread *self, struct rf_offer *offers, uint32_t span) {
    const struct rf_history *history = request.atomic.history;
    for (uint32_t i = 0; i < span; i++) {
        const struct rf_store *store = history->stores[i];
        offers[i] =
            (struct rf_offer){store->event, rf_peek(store->value, history->size), store->seq_cst, store->operation};
    }
    return rf_ask(self, &(struct rf_question){.kind = request.kind == RF_ATOMIC_STORE ? RF_ASK_PLACE : RF_ASK_READ,
                                              .count = span,
                                              .offers = offers,
                                              .legal = is_legal});
}

static uint32_t choose_store(struct rf_thread *self) {
    const struct rf_history *history = request.atomic.history;
    if (history->count == 1 || (!rf_weak_order_seen() && request.order == RF_SEQ_CST &&
                                (request.kind < RF_ATOMIC_CAS || request.failure_order == RF_SEQ_CST)))
        return 0;
    uint64_t max_delay = rf_settings()->max_delay;
    /* No hardware keeps a store from other threads for long. */
    uint64_t visible_since = rf_time.now - RF_MIN(rf_time.now, RF_MAX(max_delay, RF_MILLISECOND));
    uint32_t span =
        span_for_request(rf_history_span(history, &self->view, RF_MAX(visible_since, rf_time.visible_before)));
    if (rf_time.visible_before > visible_since) rf_approximate("stale reads after a race");
    if (span == 1) return 0;
    const char *bound = bound_on_memory(history->address);
    if (!bound && (rf_has_settled() || rf_repeats_of(self) >= STALE_REPEATS)) bound = "stale reads in a loop";
    if (bound) {
        rf_approximate(bound);
        return 0;
    }
    struct rf_offer offers[RF_HISTORY_DEPTH];
    return ask_for_store(self, offers, RF_MIN(span, RF_HISTORY_DEPTH));
}

static void state_facts(struct rf_thread *self, const struct rf_history *history, enum rf_order order) {
    struct rf_facts *facts = &self->actor.facts;
    *facts = (struct rf_facts){.object = history->number,
                               .is_atomic = true,
                               .is_irregular = history->overlapped || history->changed_unseen,
                               .order = order,
                               .failure_order = order,
                               .floor = rf_latest_known(history, &self->view)->operation,
                               .source = history->stores[0]->operation,
                               .initial = rf_value_name(history->stores[history->count - 1]->value, history->size)};
}

static RF_NOINLINE uint32_t choose_exactly(struct rf_thread *self) {
    static RF_WORLD struct rf_offer *offers;
    static RF_WORLD uint32_t capacity;
    const struct rf_history *history = request.atomic.history;
    struct rf_facts *facts = &self->actor.facts;
    state_facts(self, history, request.order);
    if (request.kind >= RF_ATOMIC_CAS) {
        facts->failure_order = request.failure_order;
        facts->expected = rf_value_name(request.expected, history->size);
        facts->is_weak = request.kind == RF_ATOMIC_WEAK_CAS && !rf_world.sequential && rf_may_be_spurious(self);
    }
    if (rf_world.sequential || rf_coasting.on) return 0;
    uint32_t span = span_for_request(rf_history_span(history, &self->view, 0)), at = 0;
    if (rf_time.visible_before || rf_has_tree() || bound_on_memory(history->address)) {
        at = choose_store(self);
    } else if (span > 1) {
        RF_RESERVE(offers, span, capacity);
        at = ask_for_store(self, offers, span);
    }
    facts->source = history->stores[at]->operation;
    return at;
}

/* There is no choice at a store that it may read but not follow. */
static bool fails_spuriously(struct rf_thread *self, uint32_t at) {
    if (request.kind != RF_ATOMIC_WEAK_CAS || !holds_expected(at)) return false;
    request.spurious = may_fail_spuriously(at) && (!is_consistent_at(at) || rf_ask_among(self, RF_ASK_WEAK_CAS, 2));
    return rf_note_spurious(self, request.spurious);
}

static void describe(struct rf_thread *self) {
    const struct rf_atomic *atomic = &request.atomic;
    const struct rf_store *store = atomic->history->stores[atomic->at], *newest = atomic->history->stores[0];
    struct rf_event *event = &self->step.event;
    self->actor.op.order = (uint8_t)atomic->order;
    event->overwritten = rf_peek(newest->value, atomic->history->size);
    if (atomic->reads) {
        event->flags |= RF_STEP_READS;
        event->read = rf_peek(store->value, atomic->history->size);
        event->source = store->event;
        self->step.source = store->operation;
        self->step.own_source = true;
    }
    if (atomic->at) {
        event->flags |= RF_STEP_STALE;
        self->step.missed = newest->operation;
        if (atomic->history->stores[atomic->at - 1]->time + RF_MILLISECOND < rf_time.now) rf_note_late_store();
        if (rf_is_observed() && !atomic->is_tso && !rf_atomic_suits_cxx20(atomic)) event->flags |= RF_STEP_RC11_ONLY;
    }
    if (request.kind >= RF_ATOMIC_CAS && !atomic->writes) event->flags |= RF_STEP_FAILED;
    if (atomic->is_tso) event->flags |= RF_STEP_X86;
    if (request.spurious) event->flags |= RF_STEP_SPURIOUS;
}

bool rf_atomic_begin(struct rf_thread *self, uintptr_t address, size_t size, const void *expected, uint32_t how,
                     uint32_t site) {
    static const uint8_t kinds[] = {RF_OP_LOAD, RF_OP_STORE, RF_OP_RMW, RF_OP_CAS, RF_OP_CAS};
    static const uint8_t traits[] = {RF_READS, RF_WRITES, RF_UPDATES, RF_UPDATES, RF_UPDATES};
    enum rf_atomic_kind kind = how & 0xff;
    enum rf_order order = RF_MIN(how >> 8 & 0xff, RF_SEQ_CST), failure_order = RF_MIN(how >> 16 & 0xff, RF_SEQ_CST);
    rf_approach(self, address, site);
    rf_prepare(self, kinds[kind], site, address, size, traits[kind]);
    self->actor.op.order = (uint8_t)order;
    rf_step(self);
    rf_check_storage(self, address, size, kind != RF_ATOMIC_LOAD, site);
    (void)*(volatile const char *)address; /* faults now, if at all, while the model is whole */
    if (rf_world.plain_waiting && (self->step.location->word->racy_bytes || rf_world.plan->point_count))
        rf_meet_rivals(self);

    request.atomic.view = &self->view;
    request.atomic.history = rf_history(self->step.location, (uint32_t)size);
    request.atomic.is_tso = how & RF_HOW_TSO;
    request.atomic.is_barrier =
        kind >= RF_ATOMIC_RMW || (order == RF_SEQ_CST && (kind == RF_ATOMIC_STORE || request.atomic.is_tso));
    request.kind = kind;
    request.order = order;
    request.failure_order = failure_order;
    request.expected = expected;
    request.spurious = false;
    bool sequential = rf_world.sequential || rf_coasting.on;
    bool weak = !sequential && !rf_has_settled() && !rf_is_exposed((void *)address);
    uint32_t at = rf_is_exact() ? choose_exactly(self) : sequential ? 0 : choose_store(self);
    bool spurious = weak && fails_spuriously(self, at);
    resolve_at(at);
    describe(self);
    rf_atomic_acquire(&request.atomic);
    enum rf_access_class class = request.atomic.writes ? RF_ATOMIC_WRITE : RF_ATOMIC_READ;
    if (RF_LIKELY(address % 8 + size <= 8))
        rf_record_in_word(&self->view, self->step.location->word, address,
                          rf_cell(self->view.now.epoch, self->step.where, class) | rf_bytes_in_word(address, size));
    else
        rf_record_access(&self->view, address, size, class, self->step.where);
    if (at) memcpy((void *)rf_local_address(self->actor.op.address), request.atomic.history->stores[at]->value, size);
    if (spurious) *(uint8_t *)address ^= 0xff;
    rf_bypass(true); /* libatomic takes locks of its own */
    return spurious;
}

static void label(struct rf_store *store, struct rf_thread *self, uint32_t size) {
    if (rf_is_exact()) self->actor.facts.written = rf_value_name(store->value, size);
    store->event = self->actor.op.event;
    store->time = rf_time.now;
    store->operation = rf_world.operations + 1;
}

void rf_atomic_end(struct rf_thread *self) {
    rf_bypass(false);
    if (request.spurious) *(uint8_t *)rf_local_address(self->actor.op.address) ^= 0xff;
    struct rf_store *store = rf_atomic_commit(&request.atomic);
    if (store) {
        label(store, self, self->actor.op.size);
        self->step.event.flags |= RF_STEP_WRITES;
        self->step.event.written = rf_peek(store->value, self->actor.op.size);
    }
    rf_done(self);
}

void rf_thread_fence(struct rf_thread *self, enum rf_order order, uint32_t site) {
    rf_prepare(self, RF_OP_FENCE, site, 0, 0, 0);
    self->actor.op.order = (uint8_t)order;
    rf_fence(&self->view, order);
    rf_done(self);
}

void rf_model_load(struct rf_thread *self, struct rf_location *location, uint32_t size) {
    if (!rf_world.threaded) return;
    rf_kernel_barrier(&self->view);
    struct rf_atomic atomic = {&self->view, rf_history(location, size), RF_RELAXED, .reads = true};
    if (rf_is_exact()) {
        state_facts(self, atomic.history, RF_RELAXED);
        self->actor.facts.reads_newest = true;
    }
    rf_atomic_acquire(&atomic);
    rf_atomic_commit(&atomic);
}

void rf_model_release_store(struct rf_thread *self, struct rf_location *location, uint32_t size,
                            void (*store)(void *address)) {
    struct rf_atomic atomic = {&self->view, rf_history(location, size), RF_RELEASE, .writes = true};
    if (rf_is_exact()) {
        state_facts(self, atomic.history, RF_RELEASE);
        self->actor.facts.reads_newest = true;
    }
    rf_atomic_acquire(&atomic);
    store((void *)rf_local_address(location->address));
    label(rf_atomic_commit(&atomic), self, size);
}
