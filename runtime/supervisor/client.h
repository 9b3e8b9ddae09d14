/* client.h: for one that runs many campaigns, as `rf test` does, and tells the user itself what came of them.
 *
 * Invariant: such a campaign goes on after a finding, and no file of the program's is the worse for it.
 */
#ifndef RF_SUPERVISOR_CLIENT_H
#define RF_SUPERVISOR_CLIENT_H

#include "supervisor/report/summary.h"

struct rf_client {
    struct rf_bytes input;
    const struct rf_sighting {
        struct rf_verdict verdict;
        bool needs_delay;
    } *sightings; /* of earlier campaigns over this test, which need not be sent again */
    size_t sighting_count;
    uint64_t grace, patience; /* after --time: for a first execution to end, and for one under an honest clock */

    bool has_findings, honest;
    _Atomic uint64_t *executions; /* is kept up to date */

    /* Whether another test has shown this fault, so that it needs no report. `report` is null before a replay. */
    bool (*knows)(const struct rf_verdict *verdict, const struct rf_report *report, bool delayed);
    void (*found)(const struct rf_summary *summary, struct rf_report_view *view); /* its last finding */
    void (*ended)(const struct rf_summary *summary);
};

#endif
