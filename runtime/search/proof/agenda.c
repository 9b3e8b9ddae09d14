/* agenda.c: see agenda.h. A part is frames, one after another. */
#include "search/proof/agenda.h"

#include <string.h>

static size_t size_without_branches(const struct rf_agenda_frame *frame) {
    return (size_t)((const char *)rf_branches_in(frame) - (const char *)frame);
}
static size_t size_of(const struct rf_agenda_frame *frame) {
    return size_without_branches(frame) + frame->branch_count * sizeof(struct rf_proof_branch);
}

void rf_agenda_init(struct rf_agenda *agenda, size_t bytes) {
    agenda->start = rf_keep(bytes);
    agenda->end = agenda->start + bytes;
}

void rf_agenda_clear(struct rf_agenda *agenda) {
    agenda->top = NULL;
    agenda->branch_count = 0;
}

size_t rf_agenda_size(const struct rf_agenda *agenda) {
    return agenda->top ? (size_t)((char *)agenda->top - agenda->start) + size_of(agenda->top) : 0;
}

/* The caller fills in its vertices and branches. */
static struct rf_agenda_frame *add_frame(struct rf_agenda *agenda, struct rf_agenda_frame header) {
    size_t used = rf_agenda_size(agenda);
    if (size_of(&header) > (size_t)(agenda->end - agenda->start) - used) return NULL;
    header.below = agenda->top ? (uint32_t)size_of(agenda->top) : 0;
    agenda->branch_count += header.branch_count;
    agenda->top = (struct rf_agenda_frame *)(agenda->start + used);
    *agenda->top = header;
    return agenda->top;
}

bool rf_agenda_push(struct rf_agenda *agenda, const struct rf_execution_graph *graph, uint32_t waiting,
                    const struct rf_proof_branch *branches, size_t count) {
    if (!count) return true;
    struct rf_agenda_frame *frame =
        add_frame(agenda, (struct rf_agenda_frame){0, graph->count, waiting, graph->reuse, (uint32_t)count});
    if (!frame) return false;
    memcpy(frame + 1, graph->at, (graph->count + waiting) * sizeof *graph->at);
    memcpy(rf_branches_in(frame), branches, count * sizeof *branches);
    return true;
}

void rf_agenda_push_root(struct rf_agenda *agenda, uint32_t reuse) {
    rf_agenda_push(agenda, &(struct rf_execution_graph){&(struct rf_vertex){0}, 1, reuse}, 0,
                   &(struct rf_proof_branch){.open_steps = RF_MOST_VERTICES}, 1);
}

void rf_derive_first(struct rf_execution_graph *child, const struct rf_agenda_frame *frame,
                     struct rf_graph_room *room) {
    struct rf_execution_graph parent = {(struct rf_vertex *)(frame + 1), frame->count, frame->reuse};
    const struct rf_proof_branch *branch = rf_first_branch(frame);
    if (branch->vertex) return rf_derive_graph(child, &parent, branch, room);
    child->count = 1;
    child->reuse = frame->reuse;
}

static void trim(struct rf_agenda *agenda) {
    while (agenda->top && !agenda->top->branch_count) agenda->top = rf_frame_below(agenda->top);
}

void rf_agenda_pop(struct rf_agenda *agenda, struct rf_agenda_frame *frame) {
    frame->branch_count--;
    agenda->branch_count--;
    trim(agenda);
}

size_t rf_agenda_copy(const struct rf_agenda *agenda, char *to) {
    size_t size = 0;
    for (const struct rf_agenda_frame *frame = agenda->top; frame; frame = rf_frame_below(frame)) {
        if (!frame->branch_count) continue;
        memcpy(to + size, frame, size_of(frame));
        size += size_of(frame);
    }
    return size;
}

size_t rf_agenda_halve(struct rf_agenda *agenda, char *to) {
    size_t size = 0;
    bool gives = true;
    for (struct rf_agenda_frame *frame = agenda->top; frame; frame = rf_frame_below(frame)) {
        uint32_t count = frame->branch_count;
        if (!count) continue;
        struct rf_agenda_frame *given = memcpy(to + size, frame, size_without_branches(frame));
        given->branch_count = frame->branch_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            struct rf_agenda_frame *owner = (gives = !gives) ? given : frame;
            rf_branches_in(owner)[owner->branch_count++] = rf_branches_in(frame)[i];
        }
        agenda->branch_count -= given->branch_count;
        if (given->branch_count) size += size_of(given);
    }
    trim(agenda);
    return size;
}

bool rf_agenda_add_part(struct rf_agenda *agenda, const char *part, size_t size) {
    for (const char *end = part + size; part < end;) {
        const struct rf_agenda_frame *from = (const struct rf_agenda_frame *)part;
        struct rf_agenda_frame *frame = add_frame(agenda, *from);
        if (!frame) return false;
        memcpy(frame + 1, from + 1, size_of(from) - sizeof *from);
        part += size_of(from);
    }
    return true;
}
