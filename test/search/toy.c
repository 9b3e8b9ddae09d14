/* toy.c: see toy.h. An instruction's site is 1 + its position, so threads with the same code have the same events. */
#include "toy.h"

#include "base/arena.h"
#include "memory/sharing.h"
#include "program/sites.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 4096, MAX_BLOCKS = 256, VARIABLE_BASE = 0x1000, THREAD_BASE = 0x2000, SITES = TOY_CODE + 1 };

struct thread {
    struct rf_actor actor;
    const struct toy_instruction *code;
    int pc, value;
    bool ended;
    uint64_t history;
    uint32_t floors[TOY_VARIABLES];
    struct rf_held held[TOY_VARIABLES];
};

static struct toy {
    const struct toy_program *program;
    struct rf_chooser chooser;
    struct toy_result *result;
    uint32_t thread_count, joined;
    uint64_t steps, last_writes[TOY_VARIABLES];
    uint32_t newest[TOY_VARIABLES];
    bool locked[TOY_VARIABLES];
} toy;
static struct thread threads[TOY_THREADS + 1];
static struct rf_offer stores[TOY_VARIABLES][MAX_STEPS];
static struct rf_turn turns[MAX_STEPS];
static struct rf_answer answers[MAX_STEPS];
static uint32_t parents[TOY_THREADS + 1];
static jmp_buf ending;
static void *blocks[MAX_BLOCKS];
static size_t block_count, kept_bytes;

struct rf_site_table rf_sites;
struct rf_site_numbers rf_site_numbers;
struct rf_sharing rf_sharing;
uintptr_t rf_find_local(uintptr_t world) { return world; }

void *rf_keep(size_t size) {
    assert_true(block_count < MAX_BLOCKS);
    kept_bytes += size;
    return blocks[block_count++] = calloc(1, size + 1);
}

int toy_free_all(void **unused) {
    (void)unused;
    while (block_count) free(blocks[--block_count]);
    kept_bytes = 0;
    return 0;
}

struct rf_site_place rf_site_place(uint32_t site) {
    const char *name = !rf_site(site)->function ? "" : site <= 2 ? "head" : "tail";
    return (struct rf_site_place){name, name, rf_site(site)->line, 0};
}
const char *rf_site_callee(uint32_t site) {
    (void)site;
    return "";
}
uint32_t rf_site_inlined_at(uint32_t site) {
    (void)site;
    return 0;
}
const char *rf_global_name(uintptr_t address, size_t *offset, size_t *size, struct rf_layout *layout) {
    (void)layout;
    *offset = 0;
    *size = 4;
    return address < THREAD_BASE ? "variable" : NULL;
}
uint32_t rf_actor_count(void) { return toy.thread_count; }
const struct rf_actor *rf_actor_at(uint32_t id) { return &threads[id].actor; }
bool rf_actor_has_ended(const struct rf_actor *actor) { return threads[actor->id].ended; }

static _Noreturn void finish(enum rf_ending how, enum rf_finding_kind kind) {
    toy.result->ending = how;
    toy.result->schedule.verdict = (struct rf_verdict){.kind = kind, .signature = kind};
    longjmp(ending, 1);
}

void rf_abandon(void) { finish(RF_ENDED_ABANDONED, RF_NO_FINDING); }

/* The toy has no long executions, and never pauses. */
void rf_give_up(void) { abort(); }
void rf_cut(bool is_first) { (void)is_first, abort(); }
void rf_coast(const struct rf_stretch *stretch) { (void)stretch, abort(); }
void rf_take_over(struct rf_chooser chooser, const struct rf_plan *plan) { (void)chooser, (void)plan, abort(); }
enum rf_branching rf_branch(struct rf_chooser (*create)(void *), void *argument) {
    (void)create, (void)argument, abort();
}

static void announce(struct thread *thread, enum rf_op_kind kind, uintptr_t address) {
    static const uint64_t never = 0;
    uint32_t site = 1 + thread->pc;
    bool is_variable = address && address < THREAD_BASE;
    thread->actor.context = rf_mix(site / 2 + 1);
    thread->actor.op = (struct rf_op){
        .kind = kind,
        .reads = address && kind != RF_OP_STORE,
        .writes = address && kind != RF_OP_LOAD,
        .global = kind == RF_OP_EXIT,
        .site = site,
        .address = address,
        .size = 4,
        .place = rf_mix(site),
        .object = rf_mix(address),
        .event = rf_combine(rf_mix(site) + kind, address) | 1,
        .last_write = is_variable ? &toy.last_writes[(address - VARIABLE_BASE) / 4] : &never,
    };
}

static void observe(struct thread *thread, struct rf_event event) {
    event.actor = &thread->actor;
    event.op = &thread->actor.op;
    if (toy.chooser.observe) toy.chooser.observe(toy.chooser.state, &event);
}

static void release(struct thread *thread, int variable) {
    toy.locked[variable] = false;
    uint32_t at = 0;
    while (thread->held[at].address != thread->actor.op.address) at++;
    thread->held[at] = thread->held[--thread->actor.held_count];
    observe(thread, (struct rf_event){0});
}

static void run_to_step(struct thread *thread) {
    static const uint8_t kinds[] = {
        [LOAD] = RF_OP_LOAD, [STORE] = RF_OP_STORE, [PUT] = RF_OP_STORE, [LOCK] = RF_OP_LOCK};
    for (;; thread->pc++) {
        struct toy_instruction next = thread->code[thread->pc];
        uintptr_t address = VARIABLE_BASE + 4 * next.variable;
        bool equal = thread->value == next.value;
        if (next.opcode == END || (next.opcode == STOP_IF && equal) || (next.opcode == NEED && !equal)) break;
        switch (next.opcode) {
        case STOP_IF:
        case NEED: continue;
        case SKIP_IF: thread->pc += equal; continue;
        case FAIL: finish(RF_ENDED_IN_FINDING, RF_ASSERTION);
        case UNLOCK:
            announce(thread, RF_OP_UNLOCK, address);
            release(thread, next.variable);
            continue;
        case CHOOSE: announce(thread, RF_OP_CHOOSE, 0); return;
        default: announce(thread, kinds[next.opcode], address); return;
        }
    }
    announce(thread, RF_OP_END, THREAD_BASE + 4 * thread->actor.id);
    observe(thread, (struct rf_event){0});
    thread->ended = true;
}

static uint32_t ask(struct thread *thread, enum rf_question_kind kind, uint32_t count, const struct rf_offer *offers) {
    if (count < 2) return 0;
    struct rf_question question = {kind, count, &thread->actor, .offers = offers};
    uint32_t answer = toy.chooser.answer(toy.chooser.state, &question);
    assert_in_range(answer, 0, count - 1);
    if (answer)
        answers[toy.result->schedule.answer_count++] =
            (struct rf_answer){thread->actor.id, thread->actor.steps, kind, answer};
    return answer;
}

static void load(struct thread *thread, int variable, bool weak, struct rf_event *event) {
    struct rf_offer offers[4];
    uint32_t newest = toy.newest[variable];
    uint32_t count = weak ? RF_MIN(newest - thread->floors[variable] + 1, (uint32_t)RF_COUNT(offers)) : 1;
    for (uint32_t i = 0; i < count; i++) offers[i] = stores[variable][newest - i];
    uint32_t age = ask(thread, RF_ASK_READ, count, offers);
    thread->floors[variable] = newest - age;
    thread->value = (int)offers[age].value;
    event->flags = RF_STEP_READS | (age ? RF_STEP_STALE : 0);
    event->source = offers[age].event;
    event->read = thread->actor.last_read = offers[age].value;
}

static void take_step(struct thread *thread, const struct rf_plan *plan) {
    struct toy_instruction next = thread->code[thread->pc];
    const struct rf_op *op = &thread->actor.op;
    struct rf_event event = {.is_step = true, .source = *op->last_write};
    if (next.opcode == LOAD) {
        load(thread, next.variable, toy.program->weak && !plan->sequential, &event);
    } else if (next.opcode == CHOOSE) {
        thread->value = (int)ask(thread, RF_ASK_DATA, next.value, NULL);
    } else if (next.opcode == LOCK) {
        toy.locked[next.variable] = true;
        thread->held[thread->actor.held_count++] = (struct rf_held){op->address, op->object, op->place};
    } else {
        event.flags = RF_STEP_WRITES;
        event.overwritten = stores[next.variable][toy.newest[next.variable]].value;
        event.written = next.value + (next.opcode == PUT ? thread->value : 0);
        thread->floors[next.variable] = ++toy.newest[next.variable];
        stores[next.variable][toy.newest[next.variable]] =
            (struct rf_offer){.event = op->event, .value = event.written};
    }
    thread->history = rf_combine(thread->history, thread->value);
    observe(thread, event);
    if (op->writes) toy.last_writes[next.variable] = op->event;
    thread->pc++;
    run_to_step(thread);
}

static void announce_main(void) {
    if (toy.joined + 1 < toy.thread_count)
        announce(threads, RF_OP_JOIN, THREAD_BASE + 4 * (toy.joined + 1));
    else if (toy.program->fails_unless_final && (int)stores[0][toy.newest[0]].value != toy.program->final)
        finish(RF_ENDED_IN_FINDING, RF_ASSERTION);
    else
        announce(threads, RF_OP_EXIT, 0);
}

static bool is_ready(const struct thread *thread) {
    if (thread->ended) return false;
    if (thread->actor.op.kind == RF_OP_JOIN) return threads[toy.joined + 1].ended;
    return thread->actor.op.kind != RF_OP_LOCK || !toy.locked[thread->code[thread->pc].variable];
}

static struct thread *pick(struct thread *running) {
    struct rf_actor *ready[TOY_THREADS + 1];
    size_t n = 0;
    for (uint32_t i = toy.thread_count; i--;)
        if (is_ready(&threads[i])) ready[n++] = &threads[i].actor;
    if (!n) finish(RF_ENDED_IN_FINDING, RF_DEADLOCK);
    size_t index = n > 1 ? toy.chooser.pick_thread(toy.chooser.state, ready, n, &running->actor) : 0;
    assert_in_range(index, 0, n - 1);
    struct thread *next = &threads[ready[index]->id];
    struct rf_schedule *schedule = &toy.result->schedule;
    toy.result->preemptions += next != running && is_ready(running);
    if (!schedule->turn_count || next != running) turns[schedule->turn_count++] = (struct rf_turn){next->actor.id, 0};
    turns[schedule->turn_count - 1].steps++;
    schedule->digest = rf_combine(schedule->digest, next->actor.name + next->actor.op.site);
    next->actor.steps++;
    toy.steps++;
    return next;
}

static _Noreturn void execute(const struct rf_plan *plan) {
    threads[0] = (struct thread){.actor.name = RF_MAIN_NAME};
    parents[toy.thread_count++] = RF_NONE;
    for (uint32_t i = 0; i < TOY_THREADS && toy.program->code[i][0].opcode; i++) {
        struct thread *thread = &threads[toy.thread_count++];
        *thread = (struct thread){.actor = {.id = i + 1, .name = rf_child_name(RF_MAIN_NAME, i), .held = thread->held},
                                  .code = toy.program->code[i]};
        announce(threads, RF_OP_CREATE, 0);
        observe(threads, (struct rf_event){.written = i + 1});
        run_to_step(thread);
    }
    if (toy.program->learns && !plan->point_count) toy.chooser.learn(toy.chooser.state, toy.program->learns);
    announce_main();
    for (struct thread *running = threads;;) {
        running = pick(running);
        if (running != threads) {
            take_step(running, plan);
            continue;
        }
        observe(threads, (struct rf_event){.is_step = true});
        if (threads->actor.op.kind == RF_OP_EXIT) finish(RF_ENDED_NORMALLY, RF_NO_FINDING);
        toy.joined++;
        announce_main();
    }
}

bool toy_run(const struct toy_program *program, struct rf_chooser chooser, struct toy_result *result) {
    static struct rf_site sites[SITES + 1];
    static const struct rf_site *site_list[SITES + 1];
    for (uint32_t i = 0; i <= SITES && !rf_site_numbers.sites; i++) {
        sites[i] = (struct rf_site){.id = i, .file = 1, .function = 1, .line = i};
        site_list[i] = &sites[i];
    }
    rf_site_numbers.sites = site_list;
    const struct rf_plan *plan = chooser.begin(chooser.state);
    if (!plan) return false;
    toy = (struct toy){.program = program, .chooser = chooser, .result = result};
    *result = (struct toy_result){.schedule = {.parents = parents, .turns = turns, .answers = answers}};
    if (!setjmp(ending)) execute(plan);

    struct toy_result *done = toy.result;
    done->schedule.thread_count = toy.thread_count;
    for (uint32_t i = 0; i < toy.thread_count; i++) done->behaviour = rf_combine(done->behaviour, threads[i].history);
    for (int i = 0; i < TOY_VARIABLES; i++)
        done->behaviour = rf_combine(done->behaviour, stores[i][toy.newest[i]].value);
    struct rf_outcome outcome = {.ending = done->ending, .steps = toy.steps, .schedule = &done->schedule};
    if (toy.chooser.end) toy.chooser.end(toy.chooser.state, &outcome);
    return true;
}

uint64_t toy_hunt(const struct toy_program *program, struct rf_chooser chooser, uint64_t runs,
                  struct toy_result *result) {
    for (uint64_t run = 1; run <= runs && toy_run(program, chooser, result); run++)
        if (result->ending == RF_ENDED_IN_FINDING) return run;
    return 0;
}

void toy_campaign(struct toy_campaign *campaign, enum rf_strategy_kind strategy, uint64_t seed) {
    *campaign = (struct toy_campaign){.settings = {.strategy = strategy,
                                                   .seed = seed,
                                                   .isolation = RF_ISOLATION_REWIND,
                                                   .search_memory = 16 << 20,
                                                   .delay_bound = RF_UNLIMITED,
                                                   .preemption_bound = RF_UNLIMITED},
                                      .link.coverage = &campaign->coverage};
}

struct rf_chooser toy_search(struct toy_campaign *campaign) {
    toy_free_all(NULL);
    struct rf_chooser chooser = rf_search_create(&campaign->settings, &campaign->link);
    assert_in_range(kept_bytes, 1, campaign->settings.search_memory);
    return chooser;
}

static void *duplicate(const void *from, size_t size) { return memcpy(rf_keep(size), from, size); }

struct rf_schedule toy_copy(const struct rf_schedule *schedule) {
    struct rf_schedule copy = *schedule;
    copy.parents = duplicate(copy.parents, copy.thread_count * sizeof *copy.parents);
    copy.turns = duplicate(copy.turns, copy.turn_count * sizeof *copy.turns);
    copy.answers = duplicate(copy.answers, copy.answer_count * sizeof *copy.answers);
    return copy;
}
