/* names.h: what a report calls the memory at an address.
 *
 * Invariant: within one execution a name stands for one object, and is short. What else there is to say about the
 * object is in the report's note of that name.
 */
#ifndef RF_DIAGNOSE_NAMES_H
#define RF_DIAGNOSE_NAMES_H

#include "sched/world.h"

/*  A local keeps its name until the thread puts another in its place. */
void rf_name_local(const struct rf_thread *self, uintptr_t address, size_t size, uint32_t site);
void rf_name_thread_local(const struct rf_thread *self, uintptr_t address, size_t size, const char *name,
                          struct rf_layout layout);

/* An address is that of a structure and of its first member. An extent tells which is meant: it is the size of an
 * access, or one of these. */
enum { RF_OUTERMOST, RF_INNERMOST };

/* "counter", "queue.slots[2]", "node#2", "heap#1.next"; without debug information, "queue+64". */
const char *rf_name_of(uintptr_t address, size_t extent);
const char *rf_name_of_location(struct rf_location *location, uint32_t extent);

/* For a sentence that must stand alone: "queue.tail (a local of main)", "heap#1 (allocated at queue.c:12)". */
const char *rf_full_name_of(uintptr_t address, size_t extent);

/* The name of what a value points into; null if it does not look like a pointer. */
const char *rf_name_of_target(uint64_t value);

const char *rf_name_of_process(const struct rf_member *member);
const char *rf_name_of_signal(int number);

void rf_copy_notes(struct rf_report *report, struct rf_arena *arena);

#endif
