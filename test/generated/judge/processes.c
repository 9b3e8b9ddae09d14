/* processes.c: forks, the ends of processes, waits for them, and locks on a file. Each process has one thread.
 *
 * As in Linux, a process first gives up what it holds, and only then can be waited for.
 */
#include "machine.h"

#include <string.h>

MEANING(fork) {
    int t = step->s->object;
    struct thread *child = &step->state.threads[t];
    do_create(step);
    child->parent = (int8_t)step->t;
    child->flag = step->self->flag;
    child->known = step->self->known |= 1 << t;
    *process_of(step, t) = *process_of(step, step->t);
    return DONE;
}

/* glibc's other objects do not recover from a waiter's death. */
enum progress end_process(struct step *step, int status) {
    struct thread *self = step->self;
    const struct statement *s = statement_at(step->program, &self->frames[0]);
    bool leaves_a_mark =
        verbs[s->verb].traits & RELOCKS || s->verb == BARRIER || sleeps_in(step, step->t, do_write_lock, ANY);
    if (step->t == MAIN || (self->frames[0].phase != AWAKE && leaves_a_mark)) return undefined(step);
    memset(self->frames, 0, sizeof self->frames);
    self->frames[0] = (struct frame){(int8_t)step->t, (int8_t)(step->program->codes[step->t].count - 1), .r = 0};
    self->depth = 1;
    self->is_ending = true;
    self->status = (int8_t)status;
    self->pending = self->blocked = 0;
    self->is_doomed = self->must_deliver = false;
    *process_of(step, step->t) = (struct process){0};
    if (step->state.file_locker == step->t + 1) step->state.file_locker = 0;
    return PARTLY;
}

MEANING(quit) { return end_process(step, step->s->number); }

enum progress become_zombie(struct step *step) {
    struct thread *self = step->self;
    self->frames[0] = (struct frame){0};
    self->depth = 0;
    self->is_gone = has_ended(&step->state.threads[self->parent]) ||
                    process_of(step, self->parent)->actions[CHILD_SIGNAL] == IGNORED;
    if (!self->is_gone) send_signal(step, self->parent, CHILD_SIGNAL);
    for (struct thread *child = step->state.threads + 1; child < step->state.threads + MOST_THREADS; child++)
        child->is_gone |= child->created && child->parent == step->t && !child->depth;
    return PARTLY;
}

static bool is_child(const struct step *step, int t) {
    return t != MAIN && step->state.threads[t].created && step->state.threads[t].parent == step->t;
}

/* One that was killed may have been about to take a note, so its parent drops them all. */
static int take_status(struct thread *child) {
    child->is_gone = child->released = true;
    if (child->status < KILLED) return child->status;
    child->note_count = 0;
    memset(child->notes, 0, sizeof child->notes);
    return child->status;
}

MEANING(reap) {
    struct thread *child = &step->state.threads[step->s->object];
    if (!is_child(step, step->s->object)) return undefined(step);
    if (child->depth) return BLOCKED;
    child->released = true;
    return result(step, child->is_gone ? -ECHILD : take_status(child));
}

/* Linux takes the eldest. */
MEANING(reap_any) {
    int zombies[MOST_THREADS], count = 0;
    bool has_children = false;
    for (int t = 0; t < MOST_THREADS; t++) {
        if (!is_child(step, t) || step->state.threads[t].is_gone) continue;
        has_children = true;
        if (!step->state.threads[t].depth) zombies[count++] = t;
    }
    if (!count) return has_children ? BLOCKED : result(step, -ECHILD);
    int t = zombies[choose(step, count)];
    for (int i = 0; i < count; i++) step->state.unusual |= !(step->state.threads[zombies[i]].known >> t & 1);
    take_status(&step->state.threads[t]);
    return result(step, t);
}

/* The number is one of the two signals, PROBE or DOOM. An orphan is reaped at some time. */
MEANING(kill) {
    int t = step->s->object;
    struct thread *target = &step->state.threads[t];
    if (t != MAIN && !(step->self->known >> t & 1)) return undefined(step);
    if (t != MAIN && has_ended(&step->state.threads[target->parent])) return undefined(step);
    if (target->is_gone) return result(step, -ESRCH);
    if (step->s->number == DOOM && t == MAIN) return undefined(step);
    if (step->s->number == DOOM && t == step->t) return end_process(step, KILLED + DOOM);
    if (step->s->number == DOOM) target->is_doomed = !has_ended(target);
    if (step->s->number < SIGNALS) send_signal(step, t, step->s->number);
    return result(step, 0);
}

MEANING(lock_file) {
    if (step->state.file_locker && step->state.file_locker != step->t + 1) return BLOCKED;
    step->state.file_locker = (int8_t)(step->t + 1);
    return result(step, 0);
}

MEANING(unlock_file) {
    if (step->state.file_locker == step->t + 1) step->state.file_locker = 0;
    return DONE;
}
