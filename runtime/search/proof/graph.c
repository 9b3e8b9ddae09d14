/* graph.c: see graph.h. */
#include "search/proof/graph.h"

#include <string.h>

uint32_t rf_new_mark(struct rf_graph_room *room) {
    if (room->mark == UINT32_MAX) {
        memset(room->marks, 0, sizeof room->marks);
        room->mark = 0;
    }
    return ++room->mark;
}

void rf_rank_writes(const struct rf_execution_graph *graph, uint16_t *ranks) {
    const struct rf_vertex *at = graph->at;
    ranks[0] = 0;
    for (uint32_t location = 1; location < graph->count; location++)
        if (at[location].flags & RF_VERTEX_INITIAL)
            for (uint32_t write = location, rank = 2; write; write = at[write].later, rank += 2) ranks[write] = rank;
}

static void keep_prefix(struct rf_execution_graph *child, const struct rf_vertex *from, uint32_t end) {
    memcpy(child->at, from, end * sizeof *from);
    child->count = end;
    for (struct rf_vertex *v = child->at; v < child->at + end; v++)
        while (v->later >= end) v->later = from[v->later].later;
}

static struct rf_vertex renumbered(struct rf_vertex v, const uint16_t *numbers) {
    v.previous = numbers[v.previous];
    v.enabler = numbers[v.enabler];
    v.twin = numbers[v.twin];
    v.location = numbers[v.location];
    v.source = numbers[v.source];
    v.floor = numbers[v.floor];
    return v;
}

/* Keeps what came before the revisited read, and what the write depends on. An evicted operation counts as lying just
 * after the one that took its place, so it goes too, and may then come anywhere. */
static void keep_causes(struct rf_execution_graph *child, const struct rf_vertex *from, uint32_t end,
                        const struct rf_vertex *write, uint32_t read, struct rf_graph_room *room) {
    uint16_t *numbers = room->numbers[0];
    uint32_t mark = rf_new_mark(room), count = 0;
    rf_mark_causes(write, room->marks, mark);
    for (uint32_t v = end - 1; v > read; v--)
        if (room->marks[v] == mark) rf_mark_causes(&from[v], room->marks, mark);
    for (uint32_t v = 0; v < end; v++) numbers[v] = v < read || room->marks[v] == mark ? count++ : 0;
    for (uint32_t v = 1; v < end; v++) {
        if (!numbers[v]) continue;
        uint32_t later = from[v].later;
        while (later && (later >= end || !numbers[later])) later = from[later].later;
        child->at[numbers[v]] = v < read ? from[v] : renumbered(from[v], numbers);
        child->at[numbers[v]].later = numbers[later];
        if (v > read) child->at[numbers[v]].evicted = 0;
    }
    child->count = count;
}

/* An operation on an object may now have to wait, so it is left to be added again. */
static void revisit(struct rf_execution_graph *child, struct rf_vertex read) {
    struct rf_vertex *write = &child->at[child->count - 1];
    if (!(read.flags & RF_VERTEX_ATOMIC)) {
        write->evicted = read.thread;
        return;
    }
    read.flags &= ~(RF_VERTEX_WRITES | RF_VERTEX_CHANGES);
    read.flags |= RF_VERTEX_REVISITED | RF_VERTEX_OPEN | (write->later ? RF_VERTEX_PINNED : 0);
    read.source = child->count - 1;
    read.later = read.idle_steps = 0;
    child->at[child->count++] = read;
}

void rf_derive_graph(struct rf_execution_graph *child, const struct rf_execution_graph *parent,
                     const struct rf_proof_branch *branch, struct rf_graph_room *room) {
    const struct rf_vertex *from = parent->at;
    struct rf_vertex added = from[branch->vertex];
    uint32_t end = RF_MIN((uint32_t)branch->vertex, parent->count), after = branch->after;
    child->reuse = parent->reuse;
    added.flags |= RF_VERTEX_PINNED;
    added.later = added.idle_steps = 0;
    if (branch->kind == RF_BRANCH_NEXT_ANSWER) {
        added.answer++;
        after = added.source;
    } else {
        added.flags &=
            ~(RF_VERTEX_WRITES | RF_VERTEX_SPURIOUS | (added.flags & RF_VERTEX_READS ? RF_VERTEX_CHANGES : 0));
        added.flags |= branch->kind == RF_BRANCH_WRITES ? RF_VERTEX_WRITES : 0;
        added.flags |= branch->kind == RF_BRANCH_FAILS_SPURIOUSLY ? RF_VERTEX_SPURIOUS : 0;
        added.source = added.flags & RF_VERTEX_READS ? after : 0;
        added.enabler = branch->enabler;
    }
    if (branch->revisited) {
        keep_causes(child, from, end, &added, branch->revisited, room);
        added = renumbered(added, room->numbers[0]);
        after = room->numbers[0][after];
    } else {
        keep_prefix(child, from, end);
    }
    if (added.flags & RF_VERTEX_WRITES) {
        added.later = child->at[after].later;
        child->at[after].later = child->count;
    }
    child->at[child->count++] = added;
    if (branch->revisited) revisit(child, from[branch->revisited]);
}
