/* signals.c: two standard signals, which share a handler that blocks both. Sets have a bit for each.
 *
 * A signal is delivered before its thread's next step. It may also take longer, as on another processor, except where
 * POSIX says that a call delivers it before it returns.
 */
#include "machine.h"

static int blocked_in(const struct step *step, int t) {
    const struct thread *thread = &step->state.threads[t];
    const struct statement *s = statement_at(step->program, &thread->frames[0]);
    if (has_ended(thread) || s->verb == START || thread->frames[thread->depth - 1].code == HANDLER) return ~0;
    return s->verb == SUSPEND && thread->frames[0].phase == ASLEEP ? 0 : thread->blocked;
}

static enum action action_of(const struct step *step, int t, int which) {
    enum action action = (uint8_t)process_of(step, t)->actions[which];
    return step->program->forks && which == CHILD_SIGNAL && action == BY_DEFAULT ? IGNORED : action;
}

/* Any thread that does not block a signal to the process may get it. Linux asks main first. */
static bool is_first_choice(const struct step *step, int which) {
    for (int t = 0; t < step->t; t++)
        if (!(blocked_in(step, t) >> which & 1) || sleeps_in(step, t, do_accept_signal, which)) return false;
    return true;
}

static void take_pending(struct step *step, int which) {
    int8_t *from = step->self->pending >> which & 1 ? &step->self->pending : &step->state.pending;
    step->state.unusual |= from == &step->state.pending && !is_first_choice(step, which);
    *from &= ~(1 << which);
}

/* Nearly all calls look at what they wait for first, and at signals second. */
static void interrupt(struct step *step, enum action action) {
    unsigned traits = verbs[step->s->verb].traits;
    if (step->frame->phase != ASLEEP) return;
    step->state.unusual |= traits & (RESTARTS | INTERRUPTS) && !would_block(step);
    if (traits & RESTARTS && action == HANDLED_WITH_RESTART)
        step->frame->phase = AWAKE, step->frame->on = 0;
    else if (traits & (RESTARTS | INTERRUPTS))
        wake(step->frame, -EINTR);
    else if (step->s->verb == SIGWAIT)
        step->frame->phase = AWAKE;
}

enum delivery deliver_signal(struct step *step) {
    struct thread *self = step->self;
    if (self->is_doomed && !unusually(step)) return end_process(step, KILLED + DOOM), DELIVERED;
    int ready = (self->pending | step->state.pending) & ~blocked_in(step, step->t);
    if (!ready) return NO_DELIVERY;
    int which = ready & 1 ? 0 : 1;
    if (choose(step, 2)) {
        if (self->must_deliver && ready & self->pending) return IMPOSSIBLE;
        step->state.unusual |= ready & self->pending || is_first_choice(step, which);
        return NO_DELIVERY;
    }
    if (ready == 3 && unusually(step)) which = 1;
    take_pending(step, which);
    enum action action = action_of(step, step->t, which);
    if (action == BY_DEFAULT)
        step->program->forks && step->t != MAIN ? end_process(step, KILLED + which) : fail(step, CRASH);
    if (action >= HANDLED) interrupt(step, action), call(step, HANDLER);
    return DELIVERED;
}

/* Linux keeps an ignored signal if it is blocked, since the action may change. */
static enum progress generate(struct step *step, int8_t *pending, int t, int which) {
    if (action_of(step, t, which) != IGNORED || blocked_in(step, t) >> which & 1) *pending |= 1 << which;
    step->self->must_deliver = t == step->t;
    return DONE;
}

void send_signal(struct step *step, int t, int which) {
    if (!has_ended(&step->state.threads[t])) generate(step, &step->state.threads[t].pending, t, which);
}

MEANING(kill_thread) {
    struct thread *target = &step->state.threads[step->s->object];
    if (!can_name(step, step->s->object)) return undefined(step);
    return target->depth ? generate(step, &target->pending, step->s->object, step->s->number) : DONE;
}

MEANING(kill_process) { return generate(step, &step->state.pending, MAIN, step->s->object); }

MEANING(action) {
    int which = step->s->object;
    process_of(step, step->t)->actions[which] = (int8_t)step->s->number;
    if (step->s->number != IGNORED) return DONE;
    step->state.pending &= ~(1 << which);
    for (int t = 0; t < MOST_THREADS; t++)
        if (process_of(step, t) == process_of(step, step->t)) step->state.threads[t].pending &= ~(1 << which);
    return DONE;
}

MEANING(mask) {
    struct thread *self = step->self;
    self->blocked = (self->blocked & ~(1 << step->s->object)) | step->s->number << step->s->object;
    self->must_deliver = true;
    return DONE;
}

MEANING(pending) {
    return result(step, ((step->self->pending | step->state.pending) & step->self->blocked) >> step->s->object & 1);
}

MEANING(accept_signal) {
    int which = step->s->object;
    if (!(step->self->blocked >> which & 1)) return undefined(step);
    if (!((step->self->pending | step->state.pending) >> which & 1)) return BLOCKED;
    take_pending(step, which);
    return result(step, 0);
}
