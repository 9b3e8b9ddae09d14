/* choice.h: every choice of an execution goes through here, to the chooser and into the schedule. */
#ifndef RF_SCHED_CHOICE_H
#define RF_SCHED_CHOICE_H

#include "sched/world.h"

/* At the start of a window. It takes in the plan's points. */
void rf_choices_begin(void);

/* Fills in the rest of a pause, and gives it to the chooser. */
void rf_pause_for_chooser(struct rf_pause *pause);

/* Adds a stretch to the schedule, and returns where it lies until the next is added. */
struct rf_stretch *rf_record_stretch(const struct rf_stretch *stretch);

/* Some thread is ready. Picks one, or a sleeper whose deadline may come early, and charges it a step. */
struct rf_thread *rf_choose_thread(void);

/* Whether the clock may pass over threads that could run to reach this timer, which may be null. */
bool rf_may_come_early(const struct rf_timer *timer);

/* The thread has been picked, and the next timer ends no wait. It may be held until that expires. */
void rf_offer_timer(struct rf_thread *self);

/* An operation has missed a store that --max-delay=0 would have shown it. */
void rf_note_late_store(void);

/* Answers a question for the running thread; 0 before the execution has started. */
uint32_t rf_ask(struct rf_thread *self, struct rf_question *question);
uint32_t rf_ask_among(struct rf_thread *self, enum rf_question_kind kind, uint32_t count);

/* Adds a finished step to the schedule's digest. */
void rf_record_step(const struct rf_thread *self);
void rf_record_thread(const struct rf_thread *thread);

/* Counts a step in which no thread ran. */
void rf_count_idle_step(void);

/* Between these two, choices go into a schedule that is thrown away. */
void rf_choices_set_aside(void);
void rf_choices_take_back(void);

uint32_t rf_answers_given(void); /* other than 0 */

struct rf_outcome rf_choices_end(enum rf_ending ending, const struct rf_verdict *verdict);

#endif
