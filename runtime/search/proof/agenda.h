/* agenda.h: the graphs that a proof has yet to run, as a stack of frames. A frame is a graph and some of its branches.
 *
 * Invariant: a frame needs nothing outside itself, so it can go to another process or into a file. Taken from the top,
 * the stack holds one for each choice on the way to the present graph, however many graphs there are.
 */
#ifndef RF_SEARCH_PROOF_AGENDA_H
#define RF_SEARCH_PROOF_AGENDA_H

#include "base/arena.h"
#include "search/proof/graph.h"

/* Its vertices follow, and then its branches, of which the last goes first. */
struct rf_agenda_frame {
    uint32_t below; /* how far before it the previous frame lies; 0 for the first */
    uint32_t count, waiting, reuse;
    uint32_t branch_count;
};

struct rf_agenda {
    char *start, *end;
    struct rf_agenda_frame *top; /* or null; others may have no branch left */
    uint64_t branch_count;
};

static inline struct rf_proof_branch *rf_branches_in(const struct rf_agenda_frame *frame) {
    return (struct rf_proof_branch *)((struct rf_vertex *)(frame + 1) + frame->count + frame->waiting);
}
static inline struct rf_proof_branch *rf_first_branch(const struct rf_agenda_frame *frame) {
    return &rf_branches_in(frame)[frame->branch_count - 1];
}
static inline struct rf_agenda_frame *rf_frame_below(const struct rf_agenda_frame *frame) {
    return frame->below ? (struct rf_agenda_frame *)((char *)frame - frame->below) : NULL;
}

void rf_agenda_init(struct rf_agenda *agenda, size_t bytes);
void rf_agenda_clear(struct rf_agenda *agenda);
size_t rf_agenda_size(const struct rf_agenda *agenda); /* in bytes */

/* Adds a frame, unless there is no branch; false if there is no room. */
bool rf_agenda_push(struct rf_agenda *agenda, const struct rf_execution_graph *graph, uint32_t waiting,
                    const struct rf_proof_branch *branches, size_t count);

/* Adds the empty graph, from which all others come. */
void rf_agenda_push_root(struct rf_agenda *agenda, uint32_t reuse);

/* Makes the graph of a frame's first branch, and removes that branch. */
void rf_derive_first(struct rf_execution_graph *child, const struct rf_agenda_frame *frame, struct rf_graph_room *room);
void rf_agenda_pop(struct rf_agenda *agenda, struct rf_agenda_frame *frame);

/* These write a part, and return its size. The first copies all branches; the second takes every other one away. */
size_t rf_agenda_copy(const struct rf_agenda *agenda, char *to);
size_t rf_agenda_halve(struct rf_agenda *agenda, char *to);

/* False if there is no room. */
bool rf_agenda_add_part(struct rf_agenda *agenda, const char *part, size_t size);

#endif
