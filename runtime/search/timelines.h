/* timelines.h: the steps of executions that made progress, kept to be followed and varied.
 *
 * Invariant: a timeline is only a guide. Whoever follows it must bear with steps that it lacks, and steps that do not
 * come. Of a long execution it has the beginning.
 */
#ifndef RF_SEARCH_TIMELINES_H
#define RF_SEARCH_TIMELINES_H

#include "search/comparisons.h"
#include "search/sampling.h"

/* A step, or an operation that orders threads without being one. */
struct rf_moment {
    uint64_t address; /* for RF_OP_CREATE, the new thread */
    uint32_t place;
    uint16_t size, thread;
    uint16_t next; /* its thread's next step, or RF_NO_MOMENT; set when the timeline is followed */
    uint8_t kind;
    bool is_step, writes;
    uint8_t question, answer; /* its last answer other than 0 */
};

enum { RF_TIMELINE_THREADS = 1024, RF_MOST_TIMELINES = 256, RF_NO_MOMENT = UINT16_MAX, RF_FIRST_COMPARISON_LOOK = 128 };

/* Why a timeline was kept, in rising order of promise. */
enum rf_progress { RF_NO_PROGRESS, RF_NEW_POINT, RF_NEW_PAIR, RF_NEW_CODE, RF_CAME_NEARER };

struct rf_timeline {
    struct rf_moment *moments;
    struct rf_comparison *comparison; /* that it was kept for, or null */
    uint32_t length, threads;
    uint32_t reach;         /* of its moments, those that its progress is known to need; 0 if any may do */
    uint32_t focus;         /* the step that was new, or after which the comparison was at its best; or RF_NO_MOMENT */
    uint32_t energy, tries; /* its share of all tries, and how many it has had */
    uint32_t convergences;
    bool is_counted; /* by `reverse` */
    uint32_t patience;
    uint64_t seed;
};

struct rf_timelines {
    /* Of this execution: */
    struct rf_moment *moments;
    uint32_t length, capacity;
    uint32_t look_at; /* the length at which comparisons are next looked at; see rf_timelines_look */
    uint32_t focus, focus_count;
    enum rf_progress progress; /* at the focus */
    bool is_full;
    uint8_t question, answer; /* of the step that is being taken */

    /* Of following: */
    struct rf_timeline *guide; /* or null */
    uint64_t nearness;         /* of its comparison so far, which it has had since ... */
    uint32_t nearer_after, last_step;
    uint16_t cursors[RF_TIMELINE_THREADS]; /* each thread's next step in it */

    struct rf_comparisons comparisons;
    uint32_t count, slots;
    struct rf_timeline kept[RF_MOST_TIMELINES], *favourite;
};

struct rf_timelines *rf_timelines_create(size_t bytes);

/* Recording. */

static inline void rf_timelines_begin(struct rf_timelines *timelines) {
    timelines->length = timelines->focus_count = timelines->answer = 0;
    timelines->progress = RF_NO_PROGRESS;
    timelines->focus = RF_NO_MOMENT;
    timelines->guide = NULL;
    timelines->is_full = false;
    timelines->look_at = RF_FIRST_COMPARISON_LOOK;
}

static inline uint32_t rf_place_of_moment(const struct rf_op *op) { return (uint32_t)op->place + op->kind; }

/* False if the timeline is full. Otherwise the next look comes when it is twice as long. */
bool rf_timelines_look(struct rf_timelines *timelines);

static inline void rf_timelines_observe(struct rf_timelines *timelines, const struct rf_event *event) {
    const struct rf_op *op = event->op;
    if (RF_UNLIKELY((timelines->length == timelines->look_at && !rf_timelines_look(timelines)) ||
                    event->actor->id >= RF_TIMELINE_THREADS))
        return;
    struct rf_moment *moment = &timelines->moments[timelines->length++];
    moment->address = op->kind == RF_OP_CREATE ? event->written : op->address;
    moment->place = rf_place_of_moment(op);
    moment->size = op->address ? (uint16_t)op->size : 0;
    moment->thread = (uint16_t)event->actor->id;
    moment->kind = op->kind;
    moment->is_step = event->is_step;
    moment->writes = op->writes;
    moment->question = timelines->question;
    moment->answer = timelines->answer;
    timelines->answer = 0;
}

/* Whether such a question belongs to a step, so that a timeline holds its answer. */
static inline bool rf_is_part_of_step(const struct rf_question *question) { return question->kind <= RF_ASK_DATA; }

static inline void rf_timelines_note_answer(struct rf_timelines *timelines, const struct rf_question *question,
                                            uint32_t answer) {
    if (!answer || answer > UINT8_MAX || !rf_is_part_of_step(question)) return;
    timelines->question = (uint8_t)question->kind;
    timelines->answer = (uint8_t)answer;
}

/* The latest step has shown something new. */
void rf_timelines_note_progress(struct rf_timelines *timelines, enum rf_progress progress, uint64_t *rng);

/* Keeps this execution if it has made progress. Returns whether that was in a comparison. */
struct rf_search;
bool rf_timelines_end(struct rf_search *search);

/* Following. */

/* How much of it is worth running in a window. */
uint32_t rf_reach_of(const struct rf_search *search, const struct rf_timeline *timeline);

/* One that has had little of its share of tries, or null. */
struct rf_timeline *rf_timelines_next(struct rf_search *search);

/* For a strategy's `begin`: makes the timeline this execution's guide. The strategy then calls rf_follow_event. */
void rf_follow(struct rf_search *search, struct rf_timeline *timeline);
void rf_follow_event(struct rf_timelines *timelines, const struct rf_event *event);

static inline uint32_t rf_cursor_of(const struct rf_timelines *timelines, const struct rf_actor *actor) {
    return actor->id < timelines->guide->threads ? timelines->cursors[actor->id] : RF_NO_MOMENT;
}

/* The guide's step that the thread is about to take, or RF_NO_MOMENT. */
static inline uint32_t rf_moment_of(const struct rf_timelines *timelines, const struct rf_actor *actor) {
    enum { LOOKAHEAD = 8 };
    const struct rf_moment *moments = timelines->guide->moments;
    uint32_t at = rf_cursor_of(timelines, actor), place = rf_place_of_moment(&actor->op);
    for (int i = 0; i < LOOKAHEAD && at != RF_NO_MOMENT; i++, at = moments[at].next)
        if (moments[at].place == place) return at;
    return RF_NO_MOMENT;
}

/* Which of two threads that are due at once goes first: the running one, unless it gives way. */
static inline bool rf_wins_tie(struct rf_sampler *sampler, const struct rf_actor *actor, const struct rf_actor *other,
                               const struct rf_actor *running) {
    if (actor == running || other == running) return (actor == running) != rf_gives_way(running);
    return rf_one_in(sampler, 2);
}

/* The guide's answer, or a sampled one where it has none. */
uint32_t rf_follow_answer(struct rf_search *search, const struct rf_question *question);

#endif
