/* source_code.h: what the text of the source says around a position.
 *
 * Invariant: it reads words and brackets, not C++, so it says "no" whenever the text is not plainly of the usual form.
 */
#ifndef RF_SUPERVISOR_REPORT_SOURCE_CODE_H
#define RF_SUPERVISOR_REPORT_SOURCE_CODE_H

#include "supervisor/report/report_view.h"

/* Whether the call there hands on a memory order that its own function was given. */
bool rf_passes_order_on(struct rf_report_view *view, const char *file, uint32_t line, uint32_t column, unsigned order);

/* The frame that called the thin wrappers that this one is in; null if it is in none. */
const struct rf_frame *rf_caller_of_wrapper(struct rf_report_view *view, const struct rf_frame *frame);

/* Columns count UTF-16 units from 1, as SARIF's do. The end is not replaced. */
struct rf_edit {
    const char *file, *text;
    uint32_t line, column, end_column;
};

/* The edits that make a repair, or none unless each change has one. Returns how many. */
uint32_t rf_edits_of(struct rf_report_view *view, const struct rf_repair *repair, struct rf_edit **edits);

#endif
