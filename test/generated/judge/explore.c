/* explore.c: visits every state, and collects what the executions print and how they fail. */
#include "machine.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STATES = 1 << 19, SLOTS = 2 * MOST_STATES };

static const struct program *program;
static struct verdict *verdict;
static uint64_t visited[SLOTS]; /* hashes */
static uint32_t used_slots[MOST_STATES];
static size_t state_count, state_limit;
static bool gave_up;

unsigned fault_of(const char *kind) {
    static const struct {
        const char *kind;
        enum fault fault;
    } kinds[] = {{"deadlock", DEADLOCK},
                 {"crash", CRASH},
                 {"assertion", ASSERTION},
                 {"sync-misuse", MISUSE},
                 {"data-race", RACE}};
    for (size_t i = 0; i < RF_COUNT(kinds); i++)
        if (!strcmp(kind, kinds[i].kind)) return kinds[i].fault;
    return 0;
}

static void add_fault(unsigned fault, bool unusual) {
    verdict->allowed.faults |= fault;
    if (!unusual) verdict->required.faults |= fault;
}

static void add_output(const struct state *state, unsigned shown) {
    struct notes notes[MOST_THREADS];
    char line[LINE_SIZE];
    for (int t = 0; t < MOST_THREADS; t++) {
        const struct thread *thread = &state->threads[t];
        notes[t].count = (uint8_t)thread->note_count;
        for (int i = 0; i < thread->note_count; i++)
            notes[t].at[i] = (struct note){thread->notes[i].sort, thread->notes[i].value};
    }
    format_notes(line, notes, shown);
    if (!strcmp(line, program->forbidden)) {
        add_fault(ASSERTION, state->unusual);
        return;
    }
    outputs_add(&verdict->allowed.outputs, line);
    if (!state->unusual) outputs_add(&verdict->required.outputs, line);
    gave_up |= verdict->allowed.outputs.count == MOST_OUTPUTS;
}

/* The traits of a thread's next statement, and which variable or descriptor it is about to use. */
static unsigned next_use(const struct state *state, int t, int *which) {
    const struct thread *thread = &state->threads[t];
    if (!thread->depth || thread->frames[thread->depth - 1].phase != AWAKE) return 0;
    const struct statement *s = statement_at(program, &thread->frames[thread->depth - 1]);
    unsigned traits = verbs[s->verb].traits;
    int variable = s->verb == DUP ? s->number : s->object;
    *which = traits & DESCRIPTOR ? state->processes[MAIN].variables[variable] : traits & PAGE ? 0 : s->object;
    return traits & CANCELS && is_cancelled(thread) ? 0 : traits;
}

/* No standard calls it a race to change a page's protection, or to use a descriptor that is closed already. */
static void look_for_races(const struct state *state) {
    for (int t = 0; t < program->thread_count; t++)
        for (int u = 0; u < t; u++) {
            int mine = 0, theirs = 0;
            unsigned a = next_use(state, t, &mine), b = next_use(state, u, &theirs);
            unsigned shared = a & b & shared_sorts(program);
            if (!shared || !((a | b) & CHANGES) || mine != theirs) continue;
            add_fault(RACE, state->unusual || shared == PAGE ||
                                (shared == DESCRIPTOR && !state->processes[MAIN].descriptors[mine]));
        }
}

static uint64_t hash_of(const struct state *state) {
    uint64_t hash = 0, word;
    for (size_t at = 0; at < sizeof *state; at += sizeof word) {
        memcpy(&word, (const char *)state + at, sizeof word);
        hash = rf_mix(hash + word + at);
    }
    return hash;
}

static bool is_new(const struct state *state) {
    uint64_t hash = hash_of(state) | 1;
    size_t slot = hash / 2 % SLOTS;
    while (visited[slot] && visited[slot] != hash) slot = (slot + 1) % SLOTS;
    if (visited[slot]) return false;
    visited[slot] = hash;
    used_slots[state_count++] = (uint32_t)slot;
    gave_up |= state_count == state_limit;
    return true;
}

int choose(struct step *step, int bound) {
    struct choices *choices = &step->choices;
    if (choices->count == MOST_CHOICES) abort();
    choices->bounds[choices->count] = (int8_t)bound;
    return choices->picks[choices->count++];
}

/* Counts like an odometer. */
static bool next_choices(struct choices *choices) {
    while (choices->count--) {
        if (++choices->picks[choices->count] < choices->bounds[choices->count]) return choices->count = 0, true;
        choices->picks[choices->count] = 0;
    }
    return false;
}

static void visit(const struct state *state);

/* Takes every step that there is. Returns whether one of them is sure to be possible. */
static bool go_on(const struct state *state, bool last_resort) {
    bool moved = false;
    for (int t = 0; t < program->thread_count; t++) {
        if (!state->threads[t].depth) continue;
        struct step step;
        step.choices = (struct choices){0};
        do {
            step = (struct step){program, .t = t, .last_resort = last_resort, .choices = step.choices};
            memcpy(&step.state, state, sizeof *state);
            if (!take_step(&step)) continue;
            moved |= !step.by_chance;
            gave_up |= step.undefined;
            if (step.fault)
                add_fault(step.fault, step.state.unusual);
            else if (step.exits)
                add_output(&step.state, (unsigned)step.s->number);
            else
                visit(&step.state);
        } while (!gave_up && next_choices(&step.choices));
    }
    return moved;
}

static void visit(const struct state *state) {
    if (gave_up || !is_new(state)) return;
    look_for_races(state);
    if (!go_on(state, false) && !go_on(state, true)) add_fault(DEADLOCK, state->unusual);
}

bool judge(const struct program *judged, size_t most_states, struct verdict *found) {
    static const struct state start = {.threads[MAIN] = {.depth = 1, .created = true}};
    program = judged;
    verdict = found;
    outputs_clear(&found->allowed.outputs);
    outputs_clear(&found->required.outputs);
    found->allowed.faults = found->required.faults = 0;
    while (state_count) visited[used_slots[--state_count]] = 0;
    state_limit = most_states < MOST_STATES ? most_states : MOST_STATES;
    gave_up = false;
    visit(&start);
    return !gave_up;
}
