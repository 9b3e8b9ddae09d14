/* sample.h: a report made by hand: a race on `cargo`, published through a stale load of `gate`. */
#ifndef RF_TEST_REPORT_SAMPLE_H
#define RF_TEST_REPORT_SAMPLE_H

#include "protocol/finding.h"

enum { SAMPLE_STEPS = 8 };

/* `padding` steps that do not matter come first. All memory, strings included, is from `take`. */
struct rf_report sample_report(void *(*take)(size_t size), uint32_t padding);

#endif
