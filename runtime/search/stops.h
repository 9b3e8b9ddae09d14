/* stops.h: the stop points of --stop-at, after Kliber and Parizek, "Locating Concurrency Errors in Windows .NET
 * Applications by Fuzzing over Thread Schedules".
 *
 * Invariant: a step is a stop point if it lies in, or calls, a function whose name matches a pattern. A function
 * counts whether or not it was inlined. Calling such a function is a step of its own.
 */
#ifndef RF_SEARCH_STOPS_H
#define RF_SEARCH_STOPS_H

#include "base/util.h"

/* The patterns are separated by commas, may hold * and ?, and must outlive the result. */
struct rf_stops *rf_stops_create(const char *patterns);
bool rf_is_stop(struct rf_stops *stops, uint32_t site);
/* Goes once through the loaded sites, and gives the id of each that is such a call; 0 when there is no more. */
uint64_t rf_next_stop_point(struct rf_stops *stops);
bool rf_any_site_matches(const char *patterns); /* of those loaded */

/* A C++ name also matches without its parameters. */
bool rf_name_matches(const char *patterns, const char *name);

#endif
