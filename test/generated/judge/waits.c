/* waits.c: condition variables, semaphores, barriers and futexes. Nothing promises which sleeper wakes. */
#include "machine.h"

static struct frame *any_sleeper(struct step *step, enum progress (*meaning)(struct step *)) {
    struct frame *sleepers[MOST_THREADS];
    int count = 0;
    for (int t = 0; t < MOST_THREADS; t++) {
        struct frame *frame = &step->state.threads[t].frames[0];
        bool on_word = meaning == do_futex_wait;
        if (sleeps_in(step, t, meaning, on_word ? ANY : step->s->object) && (!on_word || frame->on == step->s->object))
            sleepers[count++] = frame;
    }
    return count ? sleepers[choose(step, count)] : NULL;
}

static int wake_some(struct step *step, enum progress (*meaning)(struct step *), int most) {
    int count = 0;
    for (struct frame *frame; count < most && (frame = any_sleeper(step, meaning)); count++) wake(frame, 0);
    return count;
}

static bool wakes_spuriously(struct step *step) {
    if (!step->program->spurious_wakeups || !choose(step, 2)) return false;
    wake(step->frame, 0);
    return step->by_chance = true;
}

/* A waiter that is cancelled takes the mutex again, and passes on a signal that it had been given. */
MEANING(wait) {
    struct frame *frame = step->frame;
    if (frame->phase == AWAKE) {
        if (step->object->owner != step->t + 1 || step->object->locks > 1) return undefined(step);
        if (is_cancelled(step->self) && unusually(step)) return unwind(step, true);
        return release_mutex(step, step->s->object), BLOCKED;
    }
    if (is_cancelled(step->self) && frame->r != -ECANCELED) {
        if (frame->phase == ASLEEP ? !unusually(step) : choose(step, 2)) {
            if (frame->phase == WOKEN && !frame->r) wake_some(step, do_wait, 1);
            return wake(frame, -ECANCELED), PARTLY;
        }
    }
    if (frame->phase == ASLEEP) return wakes_spuriously(step) ? PARTLY : BLOCKED;
    int r = frame->r;
    if (do_lock(step) == BLOCKED) return BLOCKED;
    if (r == -ECANCELED) return frame->r ? undefined(step) : unwind(step, true);
    return frame->r ? DONE : result(step, r);
}

MEANING(notify) { return wake_some(step, do_wait, step->s->verb == SIGNAL ? 1 : MOST_THREADS), DONE; }

MEANING(post) { return step->object->tokens++, DONE; }
MEANING(take) { return step->object->tokens ? step->object->tokens--, result(step, 0) : BLOCKED; }
MEANING(count_tokens) { return result(step, step->object->tokens); }

/* Of two threads. glibc makes the later one the serial thread. */
MEANING(barrier) {
    struct frame *other = step->frame->phase == AWAKE ? any_sleeper(step, do_barrier) : NULL;
    if (!other) return BLOCKED;
    wake(other, unusually(step));
    return result(step, !other->r);
}

/* The manual tells callers to expect a spurious return, but the kernel makes none by itself. */
MEANING(futex_wait) {
    if (step->frame->phase == ASLEEP) return wakes_spuriously(step) ? step->state.unusual = true, PARTLY : BLOCKED;
    if (step->object->atomic) return result(step, -EAGAIN);
    step->frame->on = (int8_t)step->s->object;
    return BLOCKED;
}

MEANING(futex_wake) { return result(step, wake_some(step, do_futex_wait, step->s->number)); }

MEANING(futex_requeue) {
    if (step->object->atomic) return result(step, -EAGAIN);
    int woken = wake_some(step, do_futex_wait, step->s->number);
    struct frame *moved = any_sleeper(step, do_futex_wait);
    if (moved) moved->on = (int8_t)!step->s->object;
    return result(step, woken + !!moved);
}
