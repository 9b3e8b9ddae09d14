/* trace.h: the report of a traced execution.
 *
 * Invariant: the search does none of this work, since it has no such observer. The layers below say what happened as
 * data, and every word of a report that the worker writes is chosen in this folder.
 */
#ifndef RF_DIAGNOSE_TRACE_H
#define RF_DIAGNOSE_TRACE_H

#include "sched/fault.h"

/* Before the program runs. All that the report points to will come from the arena. */
void rf_trace_begin(struct rf_report *report, struct rf_arena *arena);
const struct rf_observer *rf_trace_observer(void); /* for each process */

/* step_words.c: the step has been filled with the facts of the thread's operation, which is at this address. */
void rf_word_step(struct rf_thread *self, struct rf_traced_step *step, uintptr_t address);

/* wording.c */
void rf_word_fault(const struct rf_fault *fault);
void rf_word_death(const struct rf_fault *fault);
const char *rf_what_it_awaits(const struct rf_thread *thread);

/* heap_words.c */
void rf_note_allocation(uintptr_t address);
void rf_word_leak(const struct rf_leak_fault *leak);
void rf_word_memory(const struct rf_memory_fault *memory);

/* injection_words.c. The first is a clause, as "out of memory"; the second adds to a finished report. */
const char *rf_effect_of_injection(uint32_t index);
void rf_word_injections(struct rf_report *report);

/* history_words.c. The first two are a step's object, and the fault; the third adds the calls to a finished report. */
const char *rf_text_of_object_step(const struct rf_thread *self);
void rf_word_history(void);
void rf_word_calls(struct rf_report *report, struct rf_arena *arena);

/* failures.c */
void rf_note_call(const struct rf_thread *self, uint32_t site);
void rf_note_failure(struct rf_failure *failure, const struct rf_fault *caught, bool is_sought);
void rf_word_failure(const struct rf_failure *failure);

/* trace.c. The number of steps so far; no later ones are wanted; the report is to have only so many. */
uint32_t rf_trace_length(void);
void rf_trace_enough(void);
void rf_trace_cut(uint32_t length);

/* Adds a plain access that was no step to the steps, as faulty; false if it is not remembered. */
bool rf_trace_passed_fault(uint32_t epoch, enum rf_op_kind kind, uint32_t where, uintptr_t address);

/* Whether a plain access there, even the one under way, has touched more than any scalar holds. */
bool rf_has_been_wide(uint32_t where);

/* The object of the thread's latest step that had one, or an empty text. */
const char *rf_last_object_of(uint32_t thread);

/* Marks as faulty the access that the thread is making, and the latest one that a thread made to an address. */
void rf_trace_fault(struct rf_thread *self, enum rf_op_kind kind, uint32_t where, uintptr_t address, size_t size);
void rf_trace_earlier_fault(uint32_t thread, uint32_t where, uintptr_t address);

void rf_trace_faulty_operation(uint32_t operation);

/* report.c */
void rf_report_begin(struct rf_report *report, struct rf_arena *arena);
void rf_report_threads(void);

RF_PRINTF(1) const char *rf_text(const char *format, ...);
const char *rf_empty_text(void);

/* Puts the message and the parties so far away, under a member's number or a signature, and brings them back; the
 * second returns the message. */
void rf_set_words_aside(uint64_t key);
const char *rf_take_words_back(uint64_t key);

/* "queue.c:12": the innermost frame outside the system's headers. */
const char *rf_line_of(uint32_t where);

/* The thread's stack now: inside its call or operation, or else in its function. */
uint32_t rf_where_now(const struct rf_thread *thread);

const struct rf_frame *rf_stack_of(uint32_t where);

struct rf_party *rf_add_party(uint32_t thread, uint32_t where, const char *role);
void rf_add_party_at(uint32_t thread, struct rf_frame frame, const char *role);

/* The first party was stopped at this address, in code that may have no site. */
void rf_add_interrupted_party(const struct rf_thread *thread, uintptr_t pc, const char *role);

void rf_blame_volatile(void);
void rf_set_message(const char *message, const char *object);
void rf_set_suppressions(const char *text);

/* A frame for code without a site, or null if the address is in no shared library. */
const struct rf_frame *rf_frame_in_library(uintptr_t pc, const struct rf_frame *caller);

#endif
