/* order.c: an order in which a graph's steps can run, if the memory model allows the graph.
 *
 * Invariant: a graph is refused only if it is inconsistent. Coherence and atomicity hold by construction. What is left
 * is that objects keep no history, and RC11's seq_cst rule, of which the commonest cycles are looked for here.
 */
#include "rf/abi.h"
#include "search/proof/graph.h"

#include <string.h>

/* The weakest that it may turn out to have. */
static bool has_order(const struct rf_vertex *v, bool (*is)(enum rf_order)) {
    if (!(v->flags & RF_VERTEX_ATOMIC)) return false;
    if (v->flags & RF_VERTEX_OPEN) return is(v->order) && is(v->failure_order);
    return is(v->flags & RF_VERTEX_WRITES ? v->order : v->failure_order);
}

static bool is_seq_cst(enum rf_order order) { return order == RF_SEQ_CST; }
static bool acquires(enum rf_order order) { return order != RF_RELAXED && order != RF_RELEASE; }
static bool releases(enum rf_order order) { return order >= RF_RELEASE; }

/* A vertex is a *suspect*, as an access or for its fence, while psc leads to it from another. The other bits say how a
 * suspect leads to it. */
enum {
    ACCESS = 1,
    FENCE = 2,
    SYNCHRONIZES = 4,  /* with its source */
    AFTER_SUSPECT = 8, /* in program order */
    AFTER_FENCE = 16,  /* in happens-before */
    BEFORE_FENCE = 32, /* by coherence, and then happens-before */
    OVERWRITES = 64,   /* what a suspect, or something after its fence, has read or written */
    OVERWRITES_FENCED = 128,
};

static void follow_coherence(const struct rf_execution_graph *graph, uint8_t *bits, uint8_t *seen) {
    const struct rf_vertex *at = graph->at;
    memset(seen, 0, graph->count);
    for (uint32_t v = 1; v < graph->count; v++) {
        uint8_t before = bits[at[v].previous] | (bits[v] & SYNCHRONIZES ? bits[at[v].source] : 0) |
                         (at[v].flags & RF_VERTEX_ACQUIRES ? bits[at[v].enabler] : 0);
        bits[v] = (bits[v] & (ACCESS | FENCE | SYNCHRONIZES)) | (bits[v] & FENCE ? AFTER_FENCE : before & AFTER_FENCE);
        if (at[v].flags & RF_VERTEX_ATOMIC)
            seen[rf_position_of(at, v)] |= bits[v] & AFTER_FENCE ? OVERWRITES | OVERWRITES_FENCED
                                           : bits[v] & ACCESS    ? OVERWRITES
                                                                 : 0;
    }
    for (uint32_t location = 1; location < graph->count; location++)
        if (at[location].flags & RF_VERTEX_INITIAL)
            for (uint32_t write = location, carried = 0; write; carried |= seen[write], write = at[write].later)
                bits[write] |= carried;
}

/* Returns whether any suspect was cleared. */
static bool clear_suspects(const struct rf_execution_graph *graph, uint8_t *bits, bool *any_left) {
    bool cleared = false;
    *any_left = false;
    for (uint32_t v = 1; v < graph->count; v++) {
        const struct rf_vertex *vertex = &graph->at[v];
        uint8_t own = bits[v], before = bits[vertex->previous];
        uint8_t source = vertex->flags & RF_VERTEX_ATOMIC ? bits[vertex->source] : 0;
        if (!(before & (AFTER_SUSPECT | BEFORE_FENCE))) own &= ~FENCE;
        if (!(before & AFTER_SUSPECT || own & (FENCE | OVERWRITES) || source & ACCESS)) own &= ~ACCESS;
        cleared |= own != bits[v];
        *any_left |= !!(own & (ACCESS | FENCE));
        if (vertex->flags & RF_VERTEX_ACQUIRES) before |= bits[vertex->enabler];
        own |= before & (AFTER_SUSPECT | BEFORE_FENCE);
        if (own & (ACCESS | FENCE)) own |= AFTER_SUSPECT;
        if (own & OVERWRITES || source & (OVERWRITES_FENCED | AFTER_FENCE) ||
            (own & SYNCHRONIZES && source & BEFORE_FENCE))
            own |= BEFORE_FENCE;
        bits[v] = own;
    }
    return cleared;
}

/* Of a graph that is not sequentially consistent. */
static bool breaks_seq_cst(const struct rf_execution_graph *graph, struct rf_graph_room *room) {
    uint8_t *bits = room->bits[1];
    bool any_weak = false, any_left = false;
    bits[0] = 0;
    for (uint32_t v = 1; v < graph->count; v++) {
        const struct rf_vertex *vertex = &graph->at[v];
        bits[v] = (has_order(vertex, is_seq_cst) ? ACCESS : 0) | (vertex->flags & RF_VERTEX_FENCED ? FENCE : 0);
        any_left |= bits[v];
        any_weak |= vertex->flags & RF_VERTEX_ATOMIC && !(bits[v] & ACCESS);
        if (has_order(vertex, acquires) && has_order(&graph->at[vertex->source], releases)) bits[v] |= SYNCHRONIZES;
    }
    if (!any_weak) return true;
    while (any_left) {
        follow_coherence(graph, bits, room->bits[2]);
        if (!clear_suspects(graph, bits, &any_left)) break;
    }
    return any_left;
}

struct ordering {
    const struct rf_vertex *at;
    uint8_t *done;
    uint16_t *earlier, *unread; /* of a write: the one before it, and how many reads of it are left */
    uint16_t *left;
    uint32_t left_count;
    bool any_newest;
};

static bool has_its_causes(const struct ordering *o, const struct rf_vertex *v) {
    return o->done[v->previous] && o->done[v->source] && o->done[v->enabler] && o->done[v->twin] &&
           (!(v->flags & RF_VERTEX_EXITS) || o->left_count == 1);
}

static bool is_in_turn(const struct ordering *o, uint32_t v) {
    return !(o->at[v].flags & RF_VERTEX_WRITES) || (o->done[o->earlier[v]] && !o->unread[o->earlier[v]]);
}

static bool may_run_early(const struct ordering *o, uint32_t write) {
    if (!(o->at[write].flags & RF_VERTEX_ATOMIC) || !has_its_causes(o, &o->at[write])) return false;
    for (uint32_t i = 0; o->any_newest && i < o->left_count; i++) {
        const struct rf_vertex *read = &o->at[o->left[i]];
        if (!(read->flags & RF_VERTEX_NEWEST) || read->location != o->at[write].location) continue;
        for (uint32_t later = o->at[read->source].later; later; later = o->at[later].later)
            if (later == write) return false;
    }
    return true;
}

uint32_t rf_order_graph(const struct rf_execution_graph *graph, bool sequential, uint16_t *order,
                        struct rf_graph_room *room) {
    const struct rf_vertex *at = graph->at;
    struct ordering o = {at, room->bits[0], room->numbers[0], room->numbers[1], room->numbers[2], 0, false};
    o.done[0] = true;
    for (uint32_t v = 1; v < graph->count; v++) {
        o.done[v] = at[v].flags & RF_VERTEX_INITIAL;
        if (!o.done[v]) o.left[o.left_count++] = v;
        o.unread[v] = 0;
        o.earlier[at[v].later] = v;
        if (!(at[v].flags & RF_VERTEX_WRITES)) o.unread[at[v].source]++;
        o.any_newest |= !!(at[v].flags & RF_VERTEX_NEWEST);
    }
    uint32_t count = 0, early = 0;
    for (bool is_weak = false; o.left_count;) {
        uint32_t before = o.left_count, kept = 0;
        for (uint32_t i = 0; i < before; i++) {
            uint32_t v = o.left[i];
            if (v != early && !(has_its_causes(&o, &at[v]) && is_in_turn(&o, v))) {
                o.left[kept++] = v;
                continue;
            }
            o.done[order[count++] = v] = true;
            o.left_count--;
            if (!(at[v].flags & RF_VERTEX_WRITES)) o.unread[at[v].source]--;
        }
        if (kept < before) continue;
        if (sequential || (!is_weak && breaks_seq_cst(graph, room))) return RF_NONE;
        is_weak = true;
        uint32_t i = 0;
        while (i < kept && !may_run_early(&o, o.left[i])) i++;
        if (i == kept) return RF_NONE;
        early = o.left[i];
    }
    return count;
}
