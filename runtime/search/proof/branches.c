/* branches.c: see branches.h. Each vertex sees the graph as it was when the vertex was added. */
#include "search/proof/branches.h"

void rf_survey_graph(struct rf_brancher *brancher) {
    const struct rf_execution_graph *graph = brancher->graph;
    rf_rank_writes(graph, brancher->own->ranks);
    for (uint32_t v = 1; v < graph->count; v++) {
        const struct rf_vertex *vertex = &graph->at[v];
        if (vertex->flags & RF_VERTEX_INITIAL) {
            brancher->own->uses[v] = (struct rf_location_use){.thread = RF_NONE - 1};
            continue;
        }
        struct rf_location_use *use = &brancher->own->uses[vertex->location];
        use->thread = use->thread == RF_NONE - 1 || use->thread == vertex->thread ? vertex->thread : 0;
        if (!use->first_read && vertex->source) use->first_read = v;
    }
    uint16_t *shared_from = brancher->own->shared_from;
    shared_from[graph->count] = 0;
    for (uint32_t v = graph->count - 1; v; v--) {
        uint32_t location = graph->at[v].location;
        shared_from[v] = shared_from[v + 1] + (location && !brancher->own->uses[location].thread);
    }
}

static void add(struct rf_brancher *brancher, struct rf_proof_branch branch) {
    branch.open_steps += brancher->own->shared_from[RF_MIN((uint32_t)branch.vertex, brancher->graph->count)];
    if (brancher->count < brancher->capacity) brancher->branches[brancher->count] = branch;
    brancher->count++;
}

static uint32_t floor_of(const struct rf_vertex *v) { return v->floor ? v->floor : v->location; }

/* The next write among those before `end`. */
static uint32_t later_than(const struct rf_vertex *at, uint32_t write, uint32_t end) {
    do write = at[write].later;
    while (write >= end);
    return write;
}

/* A write that is about to revisit a read. Its causes have the mark. */
struct revisit {
    struct rf_proof_branch branch;
    uint32_t end, mark;
};

static uint32_t next_kept(const struct rf_brancher *brancher, const struct revisit *revisit, uint32_t write) {
    do write = later_than(brancher->graph->at, write, revisit->end);
    while (write >= revisit->branch.revisited && brancher->room->marks[write] != revisit->mark);
    return write;
}

/* The write may go wherever both it and the read may be, except between an update and its source. */
static void place_revisit(struct rf_brancher *brancher, struct revisit *revisit) {
    const struct rf_vertex *at = brancher->graph->at, *write = &at[revisit->branch.vertex];
    const uint16_t *ranks = brancher->own->ranks;
    uint32_t floor = floor_of(&at[revisit->branch.revisited]);
    if (write->flags & RF_VERTEX_READS) {
        uint32_t source = revisit->branch.after;
        if (ranks[source] >= ranks[floor] && !rf_is_update(&at[next_kept(brancher, revisit, source)]))
            add(brancher, revisit->branch);
        return;
    }
    if (ranks[floor_of(write)] > ranks[floor]) floor = floor_of(write);
    for (uint32_t after = floor, next; after; after = next) {
        next = next_kept(brancher, revisit, after);
        revisit->branch.after = after;
        if (!rf_is_update(&at[next])) add(brancher, revisit->branch);
    }
}

/* Goes back through the graph for as long as the write may remove what it does not depend on. */
static void add_revisits(struct rf_brancher *brancher, struct rf_proof_branch branch) {
    const struct rf_vertex *at = brancher->graph->at;
    struct rf_vertex write = at[branch.vertex];
    struct rf_location_use *uses = brancher->own->uses;
    const uint16_t *ranks = brancher->own->ranks;
    uint32_t *marks = brancher->room->marks, first_read = uses[write.location].first_read;
    if (!first_read || uses[write.location].thread == write.thread) return;
    uint32_t mark = rf_new_mark(brancher->room);
    struct revisit revisit = {branch, RF_MIN((uint32_t)branch.vertex, brancher->graph->count), mark};
    write.source = write.flags & RF_VERTEX_READS ? branch.after : 0;
    write.enabler = branch.enabler;
    rf_mark_causes(&write, marks, mark);
    for (uint32_t v = revisit.end - 1; v >= first_read; v--) {
        const struct rf_vertex *other = &at[v];
        if (other->flags & RF_VERTEX_INITIAL) continue;
        struct rf_location_use *use = &uses[other->location];
        uint32_t top = use->mark == mark ? use->top : 0;
        if (marks[v] == mark) {
            rf_mark_causes(other, marks, mark);
            if (!(other->flags & RF_VERTEX_WRITES)) continue;
            use->top = RF_MAX(top, (uint32_t)ranks[v]);
            use->mark = mark;
            continue;
        }
        if (other->flags & RF_VERTEX_PINNED || top > ranks[rf_position_of(at, v)] ||
            (other->flags & RF_VERTEX_REVISITED && marks[other->source] != mark))
            return;
        revisit.branch.revisited = v;
        if (other->location == write.location && other->source) place_revisit(brancher, &revisit);
        revisit.branch.open_steps += other->location && !use->thread;
    }
}

static void branch_at_store(struct rf_brancher *brancher, uint32_t v) {
    const struct rf_vertex *at = brancher->graph->at;
    for (uint32_t after = floor_of(&at[v]), next; (next = later_than(at, after, v)); after = next)
        if (!rf_is_update(&at[next])) add(brancher, (struct rf_proof_branch){v, after, .kind = RF_BRANCH_WRITES});
    add_revisits(brancher, (struct rf_proof_branch){v, .kind = RF_BRANCH_WRITES});
}

static void branch_at_atomic_read(struct rf_brancher *brancher, uint32_t v) {
    const struct rf_vertex *at = brancher->graph->at;
    const struct rf_vertex_values *seen = &brancher->values[v];
    for (uint32_t source = floor_of(&at[v]), next; source; source = next) {
        next = later_than(at, source, v);
        bool writes = seen->may_write && (!seen->compares || brancher->values[source].written == seen->expected);
        struct rf_proof_branch branch = {v, source, .kind = writes ? RF_BRANCH_WRITES : RF_BRANCH_READS};
        if (next && !(writes && rf_is_update(&at[next]))) add(brancher, branch);
        if (writes) add_revisits(brancher, branch);
        branch.kind = RF_BRANCH_FAILS_SPURIOUSLY;
        if (writes && seen->is_weak) add(brancher, branch);
    }
}

/* It may go in the place of an operation that found the object as it needs it. */
static void branch_at_object(struct rf_brancher *brancher, uint32_t v) {
    const struct rf_vertex *at = brancher->graph->at, *own = &at[v];
    const struct rf_vertex_values *seen = &brancher->values[v];
    uint32_t end = RF_MIN(v, brancher->graph->count), floor = own->location;
    if (brancher->own->uses[own->location].thread == own->thread) return;
    for (uint32_t write = floor; (write = later_than(at, write, end));)
        if (at[write].thread == own->thread || at[write].evicted == own->thread) floor = write;
    for (uint32_t source = floor, next; (next = later_than(at, source, end)); source = next) {
        bool barred = at[next].bars & seen->barred_by;
        if (seen->may_write && !barred)
            add_revisits(brancher, (struct rf_proof_branch){v, source, at[next].enabler, .kind = RF_BRANCH_WRITES});
        else if (!barred || seen->tries)
            add(brancher, (struct rf_proof_branch){v, source, at[next].enabler, .kind = RF_BRANCH_READS});
    }
    if (v == end && own->source && own->flags & RF_VERTEX_WRITES)
        add_revisits(brancher, (struct rf_proof_branch){v, own->source, own->enabler, .kind = RF_BRANCH_WRITES});
}

static void branch_at_question(struct rf_brancher *brancher, uint32_t v) {
    if (brancher->graph->at[v].answer + 1 < brancher->values[v].answers)
        add(brancher, (struct rf_proof_branch){v, .kind = RF_BRANCH_NEXT_ANSWER});
}

void rf_branch_at_new(struct rf_brancher *brancher, uint32_t v) {
    const struct rf_vertex *vertex = &brancher->graph->at[v];
    if (vertex->flags & RF_VERTEX_INITIAL) return;
    if (vertex->flags & RF_VERTEX_ATOMIC)
        (vertex->flags & RF_VERTEX_READS ? branch_at_atomic_read : branch_at_store)(brancher, v);
    else if (vertex->location)
        branch_at_object(brancher, v);
    branch_at_question(brancher, v);
}

void rf_branch_at_given(struct rf_brancher *brancher, uint32_t v) {
    const struct rf_vertex *vertex = &brancher->graph->at[v];
    if (vertex->flags & RF_VERTEX_REVISITED && vertex->flags & RF_VERTEX_WRITES) {
        add_revisits(brancher, (struct rf_proof_branch){v, vertex->source, .kind = RF_BRANCH_WRITES});
        if (brancher->values[v].is_weak)
            add(brancher, (struct rf_proof_branch){v, vertex->source, .kind = RF_BRANCH_FAILS_SPURIOUSLY});
    }
    branch_at_question(brancher, v);
}
