/* enumerate.c: every consistent execution of a small program, by brute force.
 *
 * Invariant: program order and reads-from have no cycle, so each graph can be grown an event at a time, with a read
 * taking any write already there and a write any place in `mo`. Only the axioms prune.
 */
#include "axioms.h"

#include <string.h>

enum { SLOTS = 1 << 20 };

static const struct litmus *litmus;
static enum model model;
static struct outputs *outputs;
static struct census census;

static struct graph graph;
static relation mo;
static int next[MOST_THREADS], results[MOST_OPERATIONS];

static struct {
    uint64_t hash, generation;
} visited[SLOTS];
static uint64_t generation, visited_count;

static uint64_t name_of(int e) { return (uint64_t)(graph.at[e].operation == NOWHERE ? ~e : graph.at[e].operation); }

/* The hash is the same in whatever order the graph was grown. */
static bool is_new(void) {
    uint64_t hash = rf_hash_bytes(next, sizeof next);
    for (int e = 0, later; e < graph.count; e++) {
        if (graph.at[e].reads) hash += rf_mix(rf_combine(name_of(e), name_of(graph.at[e].source)) + graph.at[e].writes);
        EACH(later, mo[e]) hash += rf_mix(~rf_combine(name_of(e), name_of(later)));
    }
    size_t slot = hash % SLOTS;
    for (; visited[slot].generation == generation; slot = (slot + 1) % SLOTS)
        if (visited[slot].hash == hash) return false;
    if (++visited_count > SLOTS / 2) reject("too many executions to enumerate");
    visited[slot].hash = hash;
    visited[slot].generation = generation;
    return true;
}

static void add_output(void) {
    char line[1024] = "";
    int length = 0;
    uint32_t folded[MOST_THREADS] = {0}, sum = 0;
    for (int i = 0; i < litmus->count; i++) {
        const struct operation *op = &litmus->operations[i];
        if (has_result(op) && op->thread < litmus->twins)
            folded[op->thread] = fold_result(folded[op->thread], results[i]);
        else if (has_result(op))
            length += sprintf(line + length, " %d", results[i]);
    }
    for (int thread = 0; thread < litmus->twins; thread++) sum += folded[thread];
    if (litmus->twins) length += sprintf(line + length, " %d", (int)sum);
    for (int location = 0; location < litmus->atomic_count; location++)
        for (int e = 0; e < graph.count; e++)
            if (graph.at[e].location == location && graph.at[e].writes && !mo[e])
                length += sprintf(line + length, " %d", graph.at[e].written);
    outputs_add(outputs, line + 1);
    census.executions++;
}

static bool is_skipped(const struct operation *op) {
    return op->guard != UNGUARDED && results[op->guard] != op->guard_value;
}
static bool waits_at(const struct operation *op, int value) {
    return op->form == UNTIL_EQUAL ? value != op->expected : op->form == UNTIL_DIFFERENT && value == op->expected;
}

static bool is_stuck(const struct operation *op) {
    for (int e = 0; e < graph.count; e++)
        if (graph.at[e].location == op->location && graph.at[e].writes && !mo[e])
            return !is_skipped(op) && waits_at(op, graph.at[e].written);
    return false;
}

static void advance(int thread);

static void visit(void) {
    static struct derived derived;
    static relation eco;
    if (census.racy || !is_new()) return;
    derive(&graph, &derived);
    if (!is_consistent(&graph, &derived, mo, model, eco)) return;
    census.racy = has_race(&graph, &derived);
    bool finished = true, stuck = true;
    for (int thread = 0; thread < litmus->thread_count; thread++) {
        if (next[thread] == litmus->count || litmus->operations[next[thread]].thread != thread) continue;
        finished = false;
        stuck &= is_stuck(&litmus->operations[next[thread]]);
        advance(thread);
    }
    if (finished) add_output();
    census.hangs |= stuck && !finished;
}

static void add_event(struct event event) {
    int e = graph.count++;
    graph.at[e] = event;
    mo[e] = 0;
    if (!event.writes) visit();
    for (int before = 0; before < e && event.writes; before++) {
        if (!graph.at[before].writes || graph.at[before].location != event.location) continue;
        mo[e] = mo[before];
        for (int other = 0; other < e; other++)
            if (other == before || has(mo[other], before)) mo[other] |= only(e);
        visit();
        for (int other = 0; other < e; other++) mo[other] &= ~only(e);
    }
    graph.count--;
}

static void add_read(const struct operation *op, struct event event) {
    int read = graph.at[event.source].written, *result = &results[event.operation];
    bool matches = op->verb < CAS || read == op->expected;
    if (waits_at(op, read)) return;
    event.written += op->verb == ADD ? read : 0;
    *result = read;
    if (matches) add_event(event);
    if (matches && (op->verb != WEAK_CAS || op->form || model == SC)) return;
    event.writes = false;
    event.order = op->failure_order;
    *result = op->verb == WEAK_CAS ? -1 - read : read;
    add_event(event);
}

static void advance(int thread) {
    int index = next[thread]++;
    const struct operation *op = &litmus->operations[index];
    struct event event = {.operation = index,
                          .thread = thread,
                          .location = op->verb == FENCE ? NOWHERE : op->location,
                          .order = op->order,
                          .reads = has_result(op),
                          .writes = op->verb != FENCE && op->verb != LOAD,
                          .written = op->value};
    results[index] = 0;
    if (is_skipped(op))
        visit();
    else if (!event.reads)
        add_event(event);
    else
        for (; event.source < graph.count; event.source++)
            if (graph.at[event.source].writes && graph.at[event.source].location == op->location) add_read(op, event);
    next[thread]--;
}

struct census enumerate(const struct litmus *program, enum model chosen, struct outputs *found) {
    litmus = program;
    model = chosen;
    outputs_clear(outputs = found);
    census = (struct census){0};
    generation++;
    visited_count = 0;
    start_graph(&graph, litmus);
    memset(mo, 0, sizeof mo);
    for (int i = litmus->count; i-- > 0;) next[litmus->operations[i].thread] = i;
    visit();
    return census;
}
