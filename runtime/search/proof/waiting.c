/* waiting.c: what becomes of a graph in which a thread has gone idle.
 *
 * Such a thread takes no more steps. If it has missed a write, another graph has it see that write, so this one matters
 * only for the revisits that it leads to. If no thread has missed any, they wait for ever.
 */
#include "search/proof/graph.h"

/* Marks what no revisit can remove. */
static uint32_t mark_pinned(const struct rf_execution_graph *graph, struct rf_graph_room *room) {
    uint32_t mark = rf_new_mark(room);
    for (uint32_t v = graph->count - 1; v; v--) {
        if (graph->at[v].flags & RF_VERTEX_PINNED) room->marks[v] = mark;
        if (room->marks[v] == mark) rf_mark_causes(&graph->at[v], room->marks, mark);
    }
    return mark;
}

/* A turn stays idle unless its last read is revisited or removed, and a later write that stays prevents both. */
bool rf_is_futile(const struct rf_execution_graph *graph, struct rf_graph_room *room) {
    const struct rf_vertex *at = graph->at;
    uint32_t pinned = 0;
    for (uint32_t last = 1; last < graph->count; last++) {
        uint32_t read = last, steps = at[last].idle_steps;
        while (steps && !at[read].source) read = at[read].previous, steps--;
        if (!steps) continue;
        if (at[read].flags & RF_VERTEX_SPURIOUS) return true;
        bool only_reads = !(at[read].flags & RF_VERTEX_WRITES);
        if (!only_reads && !(at[read].flags & RF_VERTEX_ATOMIC)) continue;
        for (uint32_t write = at[rf_position_of(at, read)].later; write; write = at[write].later) {
            if (!only_reads && !(at[write].flags & RF_VERTEX_CHANGES)) continue;
            if (!pinned) pinned = mark_pinned(graph, room);
            if ((only_reads && write < read) || room->marks[write] == pinned) return true;
        }
    }
    return false;
}

bool rf_idle_threads_are_current(const struct rf_execution_graph *graph, struct rf_graph_room *room) {
    const struct rf_vertex *at = graph->at;
    uint32_t idle = rf_new_mark(room);
    for (uint32_t last = 1; last < graph->count; last++)
        for (uint32_t v = last, steps = at[last].idle_steps; steps--; v = at[v].previous) room->marks[v] = idle;
    for (uint32_t v = 1; v < graph->count; v++) {
        if (room->marks[v] != idle || !at[v].source) continue;
        if (at[v].flags & RF_VERTEX_SPURIOUS) return false;
        /* Idle threads may take a lock in turn, but one that has failed to take it will get in. */
        bool locks = at[v].flags & RF_VERTEX_WRITES;
        for (uint32_t write = at[rf_position_of(at, v)].later; write; write = at[write].later)
            if (at[write].flags & RF_VERTEX_CHANGES && !(locks && room->marks[write] == idle)) return false;
    }
    return true;
}
