/* step.c: one step of one thread, with what all calls share: sleeping, timeouts and cancellation. Also control flow.
 *
 * Time has no measure here. Any thread may be held back, so a timeout may expire as soon as its call sleeps, or never.
 * One that is longer than --max-delay expires only when nothing else can happen.
 */
#include "machine.h"

#define VERB_FUNCTION(name, meaning, traits, text) do_##meaning,
static enum progress (*const meanings[])(struct step *) = {VERBS(VERB_FUNCTION)};

bool sleeps_in(const struct step *step, int t, enum progress (*meaning)(struct step *), int object) {
    const struct frame *frame = &step->state.threads[t].frames[0];
    const struct statement *s = statement_at(step->program, frame);
    return frame->phase == ASLEEP && meanings[s->verb] == meaning && (object == ANY || s->object == object);
}

static unsigned look_at_next(struct step *step) {
    step->frame = &step->self->frames[step->self->depth - 1];
    step->s = statement_at(step->program, step->frame);
    step->object = &step->state.objects[step->s->object];
    return verbs[step->s->verb].traits;
}

bool would_block(const struct step *step) {
    struct step trial = *step;
    trial.self = &trial.state.threads[step->t];
    look_at_next(&trial);
    return meanings[trial.s->verb](&trial) == BLOCKED;
}

enum progress call(struct step *step, int routine) {
    if (step->self->depth == MOST_FRAMES) return undefined(step);
    step->self->frames[step->self->depth++] = (struct frame){.code = (int8_t)routine};
    return PARTLY;
}

enum progress add_note(struct step *step, enum sort sort, int value) {
    struct thread *self = step->self;
    if (self->note_count == MOST_NOTES) return undefined(step);
    self->notes[self->note_count].sort = sort;
    self->notes[self->note_count++].value = (int16_t)value;
    return DONE;
}

/* Goes forwards or backwards to the statement that matches this one, for the caller to pass. */
static enum progress skip(struct step *step, int direction) {
    bool loops = step->s->verb == BREAK_UNLESS || step->s->verb == END_LOOP;
    for (int depth = direction; depth;) {
        step->frame->at += direction;
        enum verb verb = statement_at(step->program, step->frame)->verb;
        depth += loops ? (verb == LOOP) - (verb == END_LOOP) : (verb == IF || verb == IF_OK) - (verb == END_IF);
    }
    return DONE;
}

MEANING(nothing) { return (void)step, DONE; }
MEANING(wait_for_ever) { return (void)step, BLOCKED; }
MEANING(set) { return result(step, step->s->number); }
MEANING(note) { return add_note(step, NUMBER, step->frame->r); }
MEANING(read_clock) { return add_note(step, ORDERED_TIME, step->state.clock++); }
MEANING(check) { return step->frame->r == step->s->number ? DONE : fail(step, ASSERTION); }
MEANING(leave_loop) { return step->frame->r == step->s->number ? DONE : skip(step, 1); }
MEANING(repeat) { return skip(step, -1); }

MEANING(branch) {
    bool holds = step->s->verb == IF ? step->frame->r == step->s->number : step->frame->r >= 0;
    return holds ? DONE : skip(step, 1);
}

static enum progress run_call(struct step *step, unsigned traits) {
    struct frame *frame = step->frame;
    /* A request that comes during the call may lose to what the call waits for. */
    if (traits & CANCELS && is_cancelled(step->self) && (frame->phase == AWAKE || !unusually(step)))
        return unwind(step, true);
    if (frame->phase == WOKEN && !(traits & RELOCKS)) return DONE;
    enum progress progress = meanings[step->s->verb](step);
    if (progress != BLOCKED) return progress;
    if (traits & TRIES) return result(step, -EBUSY);
    if (frame->phase == AWAKE) return frame->phase = ASLEEP, PARTLY;
    if (frame->phase == WOKEN || !(traits & TIMED)) return BLOCKED;
    if (step->s->number > MAX_DELAY_MS && !step->last_resort) return BLOCKED;
    return wake(frame, -ETIMEDOUT), PARTLY;
}

static bool run_statement(struct step *step, unsigned traits) {
    struct frame *frame = step->frame;
    enum progress progress = run_call(step, traits);
    if (progress == DONE) *frame = (struct frame){frame->code, frame->at + 1, .r = frame->r};
    return progress != BLOCKED;
}

static bool is_over(const struct step *step) {
    return step->fault || step->undefined || step->exits || !step->self->depth;
}

bool take_step(struct step *step) {
    struct thread *self = step->self = &step->state.threads[step->t];
    unsigned traits = look_at_next(step);
    enum delivery delivery = deliver_signal(step);
    if (delivery == IMPOSSIBLE) return false;
    if (delivery == NO_DELIVERY) {
        self->must_deliver = false;
        if (self->cancel_at_once && is_cancelled(self) && !unusually(step))
            unwind(step, true);
        else if (!run_statement(step, traits))
            return false;
    }
    while (!is_over(step) && look_at_next(step) & LOCAL) run_statement(step, LOCAL);
    return true;
}
