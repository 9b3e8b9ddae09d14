/* memory.c: variables, the addresses that malloc gives, and the protection of a page. */
#include "machine.h"

#include <sys/mman.h>

static int16_t operand(const struct step *step) { return (int16_t)(step->frame->r + step->s->number); }

MEANING(load) { return result(step, step->object->atomic); }
MEANING(store) { return step->object->atomic = operand(step), DONE; }
MEANING(add) { return result(step, (step->object->atomic += step->s->number) - step->s->number); }
MEANING(claim) { return result(step, !step->object->atomic && (step->object->atomic = step->s->number)); }
MEANING(read) { return result(step, step->object->plain); }
MEANING(write) { return step->object->plain = operand(step), DONE; }
MEANING(read_flag) { return result(step, step->self->flag); }
MEANING(write_flag) { return step->self->flag = operand(step), DONE; }
MEANING(peek) { return result(step, step->object->element); }
MEANING(poke) { return step->object->element = step->frame->r, DONE; }

/* C allows a new block or any freed one. glibc gives a thread the last that it freed itself, or else a new one. */
MEANING(new_block) {
    struct state *state = &step->state;
    struct thread *self = step->self;
    int8_t candidates[MOST_BLOCKS] = {(int8_t)(state->block_count + 1)}, count = 1;
    if (candidates[0] == MOST_BLOCKS) return undefined(step);
    for (int8_t block = 1; block < candidates[0]; block++)
        if (state->free_blocks >> block & 1) candidates[count++] = block;
    self->block = candidates[choose(step, count)];
    state->unusual |= self->block != (self->last_freed ? self->last_freed : candidates[0]);
    state->block_count += self->block == candidates[0];
    state->free_blocks &= ~(1 << self->block);
    self->last_freed = 0;
    return add_note(step, ADDRESS, self->block);
}

MEANING(trade_block) {
    int8_t given = step->self->block;
    step->self->block = step->state.traded;
    step->state.traded = given;
    return DONE;
}

MEANING(delete_block) {
    struct thread *self = step->self;
    if (!self->block) return DONE;
    step->state.free_blocks |= 1 << self->block;
    self->last_freed = self->block;
    self->block = 0;
    return DONE;
}

MEANING(map) { return step->state.protection = PROT_READ | PROT_WRITE, DONE; }
MEANING(protect) { return step->state.protection = (int8_t)step->s->number, DONE; }

MEANING(touch_page) {
    return step->state.protection & (step->s->verb == READ_PAGE ? PROT_READ : PROT_WRITE) ? DONE : fail(step, CRASH);
}

/* The kernel reads an empty path there. */
MEANING(probe_page) { return result(step, step->state.protection ? -ENOENT : -EFAULT); }
