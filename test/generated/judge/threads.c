/* threads.c: the life of a thread, its cancellation, its key, and pthread_once. */
#include "machine.h"

enum { NOT_RUN, RUNNING, HAS_RUN };

bool is_cancelled(const struct thread *thread) { return thread->cancel_requested && !thread->cancel_disabled; }

bool can_name(const struct step *step, int t) {
    return step->state.threads[t].created && !step->state.threads[t].released;
}

MEANING(create) {
    struct thread *child = &step->state.threads[step->s->object];
    child->frames[0].code = (int8_t)step->s->object;
    child->depth = 1;
    child->created = true;
    child->blocked = step->self->blocked;
    return DONE;
}

/* Goes to the thread's last statement, which cleans up. */
enum progress unwind(struct step *step, bool cancelled) {
    struct thread *self = step->self;
    if (step->t == MAIN || self->depth > 1) return undefined(step);
    self->frames[0] = (struct frame){(int8_t)step->t, (int8_t)(step->program->codes[step->t].count - 1), .r = 0};
    self->cancelled = cancelled;
    self->cancel_disabled = true;
    return PARTLY;
}

MEANING(exit_thread) { return unwind(step, false); }

MEANING(push_unlock) {
    if (step->self->cleanup_count == MOST_CLEANUPS) return undefined(step);
    step->self->cleanups[step->self->cleanup_count++] = (int8_t)step->s->object;
    return DONE;
}

MEANING(pop_unlock) { return release_mutex(step, step->self->cleanups[--step->self->cleanup_count]); }

MEANING(end) {
    struct thread *self = step->self;
    if (step->program->forks) return self->is_ending ? become_zombie(step) : end_process(step, 0);
    if (self->cleanup_count) return do_pop_unlock(step), PARTLY;
    if (self->key_value && step->state.has_key) return self->key_value = 0, call(step, DESTRUCTOR);
    self->frames[0] = (struct frame){0};
    self->depth = self->pending = 0;
    return PARTLY;
}

MEANING(leave_routine) {
    struct thread *self = step->self;
    if (step->frame->code == INITIALIZER) step->state.once = HAS_RUN;
    self->must_deliver = step->frame->code == HANDLER;
    self->frames[--self->depth] = (struct frame){0};
    return PARTLY;
}

/* Main reads the notes of the threads that it shows, so it must know that they have ended. */
MEANING(report) {
    for (int t = 1; t < step->program->thread_count; t++)
        if (step->s->number >> t & 1 && !step->state.threads[t].released) return undefined(step);
    step->exits = true;
    return DONE;
}

/* POSIX makes a join a cancellation point, and glibc only one that has to wait. */
MEANING(join) {
    struct thread *other = &step->state.threads[step->s->object];
    if (!other->created) return undefined(step);
    if (other->released) return result(step, -ESRCH);
    if (step->s->verb != TRY_JOIN && is_cancelled(step->self) && (other->depth || unusually(step)))
        return unwind(step, true);
    if (other->depth) return BLOCKED;
    other->released = true;
    return result(step, other->cancelled);
}

MEANING(detach) {
    struct thread *other = &step->state.threads[step->s->object];
    other->released = true;
    return other->created ? DONE : undefined(step);
}

MEANING(cancel) {
    if (step->s->object == MAIN || !can_name(step, step->s->object)) return undefined(step);
    step->state.threads[step->s->object].cancel_requested = true;
    return DONE;
}

MEANING(cancel_state) { return step->self->cancel_disabled = !step->s->number, DONE; }
MEANING(cancel_type) { return step->self->cancel_at_once = step->s->number, DONE; }

MEANING(once) {
    if (step->state.once != NOT_RUN) return step->state.once == HAS_RUN ? DONE : BLOCKED;
    step->state.once = RUNNING;
    return call(step, INITIALIZER);
}

MEANING(create_key) { return step->state.has_key = true, DONE; }
MEANING(delete_key) { return step->state.has_key-- ? DONE : undefined(step); }
MEANING(get_key) { return step->state.has_key ? result(step, step->self->key_value) : undefined(step); }

MEANING(set_key) {
    step->self->key_value = (int8_t)step->s->number;
    return step->state.has_key ? DONE : undefined(step);
}
