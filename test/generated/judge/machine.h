/* machine.h: the state of a program between two steps, and what the meaning of a verb is written with.
 *
 * Invariant: a state is compared as bytes, so a field that no longer matters goes back to zero.
 */
#ifndef RF_TEST_MACHINE_H
#define RF_TEST_MACHINE_H

#include "judge.h"

#include <errno.h>

enum { MOST_FRAMES = 3, MOST_CLEANUPS = 2, MOST_FILES = 12, MOST_MESSAGES = 6, MOST_BLOCKS = 8, MOST_CHOICES = 8 };
enum { SIGNALS = 2 };

/* Of the call that a frame is at. One that is woken has its result in `r` already. */
enum phase { AWAKE, ASLEEP, WOKEN };

struct frame {
    int8_t code, at, phase;
    int8_t on; /* the futex word or the open file that it sleeps on */
    int16_t r;
};

struct thread {
    struct frame frames[MOST_FRAMES]; /* routines lie above the first, and wait for locks at most */
    int8_t depth;                     /* 0 before its creation and after its end */
    bool created, released, cancel_requested, cancel_disabled, cancel_at_once, cancelled;
    bool must_deliver; /* its last call does not return while a signal could be delivered */
    int8_t cleanups[MOST_CLEANUPS], cleanup_count, key_value, blocked, pending, block, last_freed, note_count;
    int16_t flag;
    /* Of a process. It knows the ids of some others, by a bit for each. */
    int8_t parent, known, status;
    bool is_doomed, is_ending, is_gone;
    struct {
        int16_t sort, value;
    } notes[MOST_NOTES];
};

/* An owner is a thread's number plus 1. */
struct object {
    int8_t type, owner, locks, writer, readers, prefers_writers, spinner, tokens;
    int16_t atomic, plain, element; /* only one element of a block is used */
};

/* An open file description. File 0 is none. */
struct file {
    int8_t kind, peer, count, messages[MOST_MESSAGES]; /* those that wait to be read from it */
    bool nonblocking, shut_down;
};

/* What a fork copies. */
struct process {
    int8_t descriptors[MOST_FILES], variables[OBJECTS] /* that hold descriptors */, actions[SIGNALS];
};

struct state {
    _Alignas(uint64_t) struct thread threads[MOST_THREADS];
    struct object objects[OBJECTS];
    struct file files[MOST_FILES];
    struct process processes[MOST_THREADS];
    int8_t file_count, names, file_locker;
    uint8_t free_blocks; /* a bit for each; block 0 is none */
    int8_t block_count, traded, protection;
    int8_t pending, once, has_key, clock;
    bool unusual; /* it took a turn that is allowed but not required */
};

/* One try at a step, on a copy of the state. */
struct step {
    const struct program *program;
    struct state state;
    int t;
    struct thread *self;
    struct frame *frame;
    const struct statement *s;
    struct object *object;
    unsigned fault;
    bool undefined, exits;
    bool by_chance; /* it need never happen, so it saves nobody from a deadlock */
    bool last_resort;
    struct choices {
        int8_t count, picks[MOST_CHOICES], bounds[MOST_CHOICES];
    } choices;
};

/* A call that blocks while it is awake goes to sleep, and keeps what it changed. */
enum progress { DONE, PARTLY, BLOCKED };

#define VERB_MEANING(name, meaning, traits, text) enum progress do_##meaning(struct step *step);
VERBS(VERB_MEANING)
#define MEANING(name) enum progress do_##name(struct step *step)

/* The step is tried again for each answer below `bound`. */
int choose(struct step *step, int bound);

/* Likewise for a way that is allowed but not required. */
static inline bool unusually(struct step *step) { return choose(step, 2) && (step->state.unusual = true); }

static inline enum progress result(struct step *step, int r) { return step->frame->r = (int16_t)r, DONE; }
static inline enum progress fail(struct step *step, enum fault fault) { return step->fault = fault, DONE; }
static inline enum progress undefined(struct step *step) { return step->undefined = true, DONE; }
static inline void wake(struct frame *frame, int r) { frame->phase = WOKEN, frame->on = 0, frame->r = (int16_t)r; }

static inline const struct statement *statement_at(const struct program *program, const struct frame *frame) {
    return &program->codes[frame->code].at[frame->at];
}

static inline struct process *process_of(const struct step *step, int t) {
    return (struct process *)&step->state.processes[step->program->forks ? t : MAIN];
}

static inline bool has_ended(const struct thread *thread) { return !thread->depth || thread->is_ending; }

/* Whether a thread's own code sleeps in a call with that meaning; `object` may be ANY. */
enum { ANY = -1 };
bool sleeps_in(const struct step *step, int t, enum progress (*meaning)(struct step *), int object);

/* step.c */
bool take_step(struct step *step); /* false if there is none with these choices */
bool would_block(const struct step *step);
enum progress add_note(struct step *step, enum sort sort, int value);
enum progress call(struct step *step, int routine);

/* threads.c */
bool is_cancelled(const struct thread *thread); /* has a request, and is open to it */
enum progress unwind(struct step *step, bool cancelled);
bool can_name(const struct step *step, int t);

/* processes.c */
enum progress end_process(struct step *step, int status);
enum progress become_zombie(struct step *step);

/* locks.c */
enum progress release_mutex(struct step *step, int object);

/* signals.c */
enum delivery { NO_DELIVERY, DELIVERED, IMPOSSIBLE };
enum delivery deliver_signal(struct step *step);
void send_signal(struct step *step, int t, int which); /* to a process */

#endif
