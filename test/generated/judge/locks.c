/* locks.c: mutexes, read-write locks and spin locks. Whoever tries first gets a free lock, however long others slept.
 */
#include "machine.h"

MEANING(mutex_type) { return step->object->type = (int8_t)step->s->number, DONE; }
MEANING(prefer_writers) { return step->object->prefers_writers = (int8_t)step->s->number, DONE; }

MEANING(lock) {
    struct object *mutex = step->object;
    if (mutex->owner == step->t + 1) {
        if (mutex->type == RECURSIVE) return mutex->locks++, result(step, 0);
        if (mutex->type == ERROR_CHECKING && step->s->verb != TRY_LOCK) return result(step, -EDEADLK);
    }
    bool abandoned = mutex->owner && mutex->type == ROBUST && has_ended(&step->state.threads[mutex->owner - 1]);
    if (mutex->owner && !abandoned) return BLOCKED;
    mutex->owner = (int8_t)(step->t + 1);
    mutex->locks = 1;
    return result(step, abandoned);
}

enum progress release_mutex(struct step *step, int object) {
    struct object *mutex = &step->state.objects[object];
    if (mutex->owner != step->t + 1) return mutex->type == NORMAL ? fail(step, MISUSE) : DONE;
    if (!--mutex->locks) mutex->owner = 0;
    return DONE;
}

MEANING(unlock) { return release_mutex(step, step->s->object); }

MEANING(read_lock) {
    struct object *lock = step->object;
    if (lock->writer) return lock->writer == step->t + 1 ? undefined(step) : BLOCKED;
    for (int t = 0; t < MOST_THREADS; t++)
        if (lock->prefers_writers && lock->readers && sleeps_in(step, t, do_write_lock, step->s->object))
            return BLOCKED;
    lock->readers++;
    return result(step, 0);
}

MEANING(write_lock) {
    struct object *lock = step->object;
    if (lock->writer == step->t + 1) return undefined(step);
    if (lock->writer || lock->readers) return BLOCKED;
    lock->writer = (int8_t)(step->t + 1);
    return result(step, 0);
}

MEANING(rw_unlock) {
    step->object->readers -= !step->object->writer;
    step->object->writer = 0;
    return DONE;
}

MEANING(spin_lock) {
    struct object *lock = step->object;
    if (lock->spinner) return lock->spinner == step->t + 1 ? undefined(step) : BLOCKED;
    lock->spinner = (int8_t)(step->t + 1);
    return result(step, 0);
}

MEANING(spin_unlock) { return step->object->spinner = 0, DONE; }
