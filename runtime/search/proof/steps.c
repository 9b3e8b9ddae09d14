/* steps.c: turns the operations of a run into vertices, and holds those of a given graph to it; see run.h. */
#include "search/proof/run.h"

#include "sched/resource.h"

/* How an object has been used. A graph has no place for an operation that is no step, so no step may be able to tell
 * when that came, except by waiting for it. */
enum { TRIED = 1, UNLOCKED_BETWEEN_STEPS = 2, WAITED_ON = 4, NOTIFIED_BETWEEN_STEPS = 8 };

#define OUTSIDE "a timer, a signal, I/O or a library, while other threads run"

static bool is_covered_resource(uintptr_t address) {
    static const enum rf_resource_kind kinds[] = {RF_OUTPUT, RF_LIBC, RF_FREE_BLOCKS, RF_LIFE, RF_ANNOTATED};
    for (size_t i = 0; i < RF_COUNT(kinds); i++)
        if (rf_is_resource_of(address, kinds[i])) return true;
    return false;
}

/* Then every step so far comes before its next one, which may so depend on any. */
static bool is_alone(const struct rf_run *run) { return run->joined + 1 == rf_actor_count(); }

const char *rf_obstacle_in(const struct rf_run *run, const struct rf_op *op) {
    if (op->kind == RF_OP_EXIT) return NULL;
    if (op->global) return is_alone(run) ? NULL : OUTSIDE;
    switch (op->kind) {
    case RF_OP_LOAD ... RF_OP_CAS:
    case RF_OP_LOCK ... RF_OP_NOTIFY:
    case RF_OP_JOIN:
    case RF_OP_YIELD:
    case RF_OP_CHOOSE: return NULL;
    case RF_OP_CALL: return is_covered_resource(op->address) || is_alone(run) ? NULL : OUTSIDE;
    case RF_OP_READ:
    case RF_OP_WRITE:
    case RF_OP_FREE:
    case RF_OP_DESTROY: return "a data race";
    default: return OUTSIDE;
    }
}

static uint16_t check_of(const struct rf_op *op) { return (uint16_t)(op->place >> 32) + op->kind; }
static bool has_location(const struct rf_op *op) {
    return op->address && !op->global && op->kind != RF_OP_JOIN && op->kind != RF_OP_WAKE;
}

static struct rf_run_object *object_of(struct rf_run *run, const struct rf_actor *actor) {
    uint32_t number = actor->facts.object;
    if (number >= RF_MOST_NUMBERS) rf_run_cannot_cover(run, "so many objects"), number = 0;
    run->object_count = RF_MAX(run->object_count, number + 1);
    return &run->objects[number];
}

static void note_use(struct rf_run *run, struct rf_run_object *object, uint8_t use) {
    object->uses |= use;
    if (object->uses >> 1 & object->uses & (TRIED | WAITED_ON))
        rf_run_cannot_cover(run, "a mutex that is both tried and waited with");
}

static uint32_t vertex_of(const struct rf_run *run, uint32_t operation, uint32_t location) {
    return operation ? run->of_operation[operation] : location;
}

static struct rf_vertex_values values_of(const struct rf_actor *actor) {
    const struct rf_facts *facts = &actor->facts;
    return (struct rf_vertex_values){.written = facts->written,
                                     .expected = facts->expected,
                                     .barred_by = facts->barred_by,
                                     .may_write = actor->op.writes,
                                     .compares = actor->op.kind == RF_OP_CAS,
                                     .tries = actor->op.kind == RF_OP_TRYLOCK,
                                     .is_weak = facts->is_weak};
}

/* Any other operation on an object depends on the one before it, so it reads. */
static struct rf_vertex outline(const struct rf_run *run, const struct rf_actor *actor) {
    const struct rf_op *op = &actor->op;
    const struct rf_facts *facts = &actor->facts;
    const struct rf_run_thread *thread = &run->threads[actor->id];
    bool reads = facts->is_atomic ? op->reads : has_location(op);
    bool acquires = op->kind == RF_OP_LOCK || op->kind == RF_OP_JOIN || op->kind == RF_OP_WAKE;
    return (struct rf_vertex){
        .thread = rf_thread_key(actor->name),
        .check = check_of(op),
        .flags = (reads ? RF_VERTEX_READS : 0) | (facts->is_atomic ? RF_VERTEX_ATOMIC : 0) |
                 (reads && facts->reads_newest ? RF_VERTEX_NEWEST | RF_VERTEX_FENCED : 0) |
                 (thread->fenced ? RF_VERTEX_FENCED : 0) | (acquires ? RF_VERTEX_ACQUIRES : 0) |
                 (op->kind == RF_OP_EXIT ? RF_VERTEX_EXITS : 0),
        .previous = thread->last,
        .twin = rf_twin_step(run, actor),
        .order = facts->order,
        .failure_order = facts->failure_order,
    };
}

void rf_add_waiting_step(struct rf_run *run, const struct rf_actor *actor) {
    const char *obstacle = rf_obstacle_in(run, &actor->op);
    if (obstacle) return rf_run_cannot_cover(run, obstacle);
    uint32_t location = has_location(&actor->op) ? object_of(run, actor)->location : 0;
    if (!location) return;
    uint32_t v = run->graph.count + run->waiting++;
    run->graph.at[v] = outline(run, actor);
    run->graph.at[v].location = location;
    run->values[v] = values_of(actor);
}

static bool has_written(const struct rf_event *event) {
    return event->op->writes && !(event->flags & RF_STEP_FAILED) && !event->actor->facts.only_looked;
}

static void link_after(struct rf_vertex *at, uint32_t write, uint32_t after) {
    at[write].flags |= RF_VERTEX_WRITES;
    at[write].later = at[after].later;
    at[after].later = write;
}

static uint32_t enabler_of(struct rf_run *run, const struct rf_event *event, const struct rf_run_object *object) {
    if (event->op->global) return 0;
    if (event->op->kind == RF_OP_JOIN) return run->threads[event->written].last;
    if (event->op->kind == RF_OP_WAKE) {
        uint64_t step = event->actor->ready_since - 1;
        if (step + 1 < run->steps) return run->order[step];
        rf_run_cannot_cover(run, "a wait that ends by itself");
    }
    return object && !event->actor->facts.is_atomic ? object->released_in : 0;
}

static void add_vertex(struct rf_run *run, const struct rf_event *event, struct rf_run_object *object) {
    struct rf_execution_graph *graph = &run->graph;
    const struct rf_facts *facts = &event->actor->facts;
    if (object && !object->location) {
        graph->at[graph->count] = (struct rf_vertex){.flags = RF_VERTEX_INITIAL};
        run->values[graph->count].written = facts->initial;
        object->location = object->last_write = graph->count++;
    }
    uint32_t v = run->current = run->order[run->steps - 1] = graph->count++;
    struct rf_vertex *vertex = &graph->at[v];
    *vertex = outline(run, event->actor);
    if (!object) return;
    uint32_t last = facts->is_atomic ? vertex_of(run, facts->source, object->location) : object->last_write;
    if (graph->at[last].later || event->flags & RF_STEP_STALE) rf_run_cannot_cover(run, RF_UNREPEATABLE);
    vertex->location = object->location;
    vertex->source = vertex->flags & RF_VERTEX_READS ? last : 0;
    if (has_written(event)) link_after(graph->at, v, last);
}

/* Whether it writes follows from the value that it reads, even if the model then refuses it. */
static void settle_revisited(struct rf_run *run, const struct rf_actor *actor) {
    struct rf_vertex *vertex = &run->graph.at[run->current];
    if (!(vertex->flags & RF_VERTEX_OPEN)) return;
    vertex->flags &= ~RF_VERTEX_OPEN;
    const struct rf_vertex_values *seen = &run->values[run->current];
    run->values[run->current] = values_of(actor);
    if (!seen->may_write || (seen->compares && seen->expected != run->values[vertex->source].written)) return;
    link_after(run->graph.at, run->current, vertex->source);
    run->ranks[run->current] = run->ranks[vertex->source] + 1;
}

static bool is_as_given(struct rf_run *run, const struct rf_event *event, struct rf_run_object *object) {
    const struct rf_vertex *vertex = &run->graph.at[run->current];
    const struct rf_facts *facts = &event->actor->facts;
    if (vertex->check != check_of(event->op) || !object != !vertex->location ||
        vertex->twin != rf_twin_step(run, event->actor))
        return false;
    if (!object) return true;
    if (!object->location && !run->is_bound[vertex->location]) {
        run->is_bound[object->location = object->last_write = vertex->location] = true;
        run->values[vertex->location].written = facts->initial;
    }
    if (object->location != vertex->location) return false;
    settle_revisited(run, event->actor);
    if (facts->is_atomic && vertex->floor != vertex_of(run, facts->floor, vertex->location)) return false;
    uint32_t after = facts->is_atomic ? vertex_of(run, facts->source, object->location) : object->last_write;
    if (vertex->source ? after != vertex->source : run->ranks[after] > run->ranks[run->current]) return false;
    /* The model decides whether a compare-and-swap may fail, or may succeed, on a store that is not the newest. */
    if (facts->is_weak && !(event->flags & RF_STEP_SPURIOUS) != !(vertex->flags & RF_VERTEX_SPURIOUS)) {
        rf_run_stop(run, RF_RUN_REFUSED);
        return false;
    }
    return has_written(event) == !!(vertex->flags & RF_VERTEX_WRITES);
}

/* Twins stay alike while they only look, and see the same. */
static void advance_thread(struct rf_run *run, const struct rf_actor *actor) {
    struct rf_run_thread *thread = &run->threads[actor->id];
    const struct rf_vertex *own = &run->graph.at[run->current], *twin = &run->graph.at[own->twin];
    enum { TELLING = RF_VERTEX_WRITES | RF_VERTEX_SPURIOUS };
    if (own->twin && own->check != twin->check) rf_run_stop(run, RF_RUN_ASYMMETRIC);
    *(thread->first ? &run->next_in_thread[thread->last] : &thread->first) = run->current;
    run->next_in_thread[run->current] = 0;
    thread->is_like_twin = own->twin && !((own->flags | twin->flags) & TELLING) && own->source == twin->source &&
                           own->enabler == twin->enabler && own->answer == twin->answer;
    thread->mirror = own->twin;
    thread->last = run->current;
    thread->fenced = false;
}

static void observe_step(struct rf_run *run, const struct rf_event *event) {
    const struct rf_actor *actor = event->actor;
    const struct rf_facts *facts = &actor->facts;
    struct rf_run_object *object = has_location(event->op) ? object_of(run, actor) : NULL;
    if (!run->in_step || actor != run->actor || facts->operation >= RF_MOST_NUMBERS)
        return rf_run_cannot_cover(run, "so many operations");
    if (facts->is_irregular) return rf_run_cannot_cover(run, "atomics that overlap, or that unseen code changes");
    run->in_step = false;
    uint32_t enabler = enabler_of(run, event, object);
    if (!run->current)
        add_vertex(run, event, object);
    else if (!is_as_given(run, event, object) || run->graph.at[run->current].enabler != enabler)
        return rf_run_cannot_cover(run, RF_UNREPEATABLE);
    struct rf_vertex *vertex = &run->graph.at[run->current];
    run->of_operation[facts->operation] = run->current;
    run->values[run->current] = values_of(actor);
    run->values[run->current].answers = run->answers;
    vertex->enabler = enabler;
    advance_thread(run, actor);
    run->joined += event->op->kind == RF_OP_JOIN && !event->op->global;
    if (!object) return;
    vertex->bars = facts->bars;
    if (facts->is_atomic) vertex->floor = vertex_of(run, facts->floor, vertex->location);
    if (event->op->kind == RF_OP_TRYLOCK) note_use(run, object, TRIED);
    if (event->op->kind == RF_OP_WAIT) note_use(run, object, WAITED_ON);
    if (!(vertex->flags & RF_VERTEX_WRITES)) return;
    object->last_write = run->current;
    if (!facts->is_atomic || !vertex->source || facts->written != run->values[vertex->source].written)
        vertex->flags |= RF_VERTEX_CHANGES;
}

void rf_run_observe(struct rf_run *run, const struct rf_event *event) {
    const struct rf_op *op = event->op;
    if (run->state != RF_RUN_GOING) return;
    if (event->is_step) return observe_step(run, event);
    if (op->global && !is_alone(run)) return rf_run_cannot_cover(run, OUTSIDE);
    if (op->global) return;
    switch (op->kind) {
    case RF_OP_FENCE: run->threads[event->actor->id].fenced |= op->order == RF_SEQ_CST; break;
    case RF_OP_CREATE:
        if (event->written >= RF_MOST_PROOF_THREADS) return rf_run_cannot_cover(run, "so many threads");
        run->threads[event->written] =
            (struct rf_run_thread){.last = run->current, .is_like_twin = rf_actor_at(event->written)->twin};
        run->has_twins |= run->threads[event->written].is_like_twin;
        break;
    case RF_OP_END:
        if (!event->actor->id) rf_run_cannot_cover(run, "a main thread that ends before the process");
        break;
    case RF_OP_UNLOCK:
    case RF_OP_NOTIFY:
    case RF_OP_WAIT: {
        struct rf_run_object *object = object_of(run, event->actor);
        object->released_in = run->current;
        if (op->kind != RF_OP_WAIT)
            note_use(run, object, op->kind == RF_OP_UNLOCK ? UNLOCKED_BETWEEN_STEPS : NOTIFIED_BETWEEN_STEPS);
        break;
    }
    case RF_OP_DESTROY: break; /* it would race with any use that is not ordered */
    default:
        if (!(event->flags & RF_STEP_CHANCE)) rf_run_cannot_cover(run, "an operation that is no step");
    }
}

static uint32_t find_store(struct rf_run *run, const struct rf_question *question) {
    const struct rf_vertex *vertex = &run->graph.at[run->current];
    if (vertex->check != check_of(&question->actor->op) || !run->is_bound[vertex->location]) return RF_NONE;
    settle_revisited(run, question->actor);
    for (uint32_t i = 0; i < question->count; i++) {
        uint32_t write = vertex_of(run, question->offers[i].operation, vertex->location);
        if (vertex->source ? write == vertex->source : run->ranks[write] < run->ranks[run->current]) return i;
    }
    return RF_NONE;
}

uint32_t rf_run_answer(struct rf_run *run, const struct rf_question *question) {
    const struct rf_vertex *vertex = &run->graph.at[run->current];
    if (question->kind == RF_ASK_REUSE) return run->graph.reuse;
    if (run->state != RF_RUN_GOING) return 0;
    if (question->kind == RF_ASK_SCENARIO) return rf_run_cannot_cover(run, "the scenarios of an object"), 0;
    if (!run->in_step || run->answers || question->kind == RF_ASK_PHASE || question->kind == RF_ASK_TIMER) {
        rf_run_cannot_cover(run, OUTSIDE);
        return 0;
    }
    if (question->kind == RF_ASK_WEAK_CAS) return !!(vertex->flags & RF_VERTEX_SPURIOUS);
    uint32_t answer = vertex->answer;
    if (!question->offers)
        run->answers = question->count;
    else if (run->current)
        answer = find_store(run, question);
    if (answer >= question->count)
        rf_run_cannot_cover(run, RF_UNREPEATABLE);
    else if (!rf_is_legal(question, answer))
        rf_run_stop(run, RF_RUN_REFUSED);
    return run->state == RF_RUN_GOING ? answer : 0;
}
