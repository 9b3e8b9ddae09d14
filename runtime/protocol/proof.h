/* proof.h: how workers and the supervisor pass the parts of a proof between them.
 *
 * A *part* is some graphs that have yet to run, as bytes that only search/proof/ understands. A worker *reports* by
 * RF_MESSAGE_PROOF, with the part that it gives away and then the one that it keeps in the room behind the channel. A
 * part that it is granted comes back in the same place.
 *
 * Invariant: every graph that has not run comes of a part that the supervisor has a copy of, so a worker may be lost at
 * any time. A *round* has one set of scheduling points; a new point begins a new round, and older parts are dropped.
 */
#ifndef RF_PROTOCOL_PROOF_H
#define RF_PROTOCOL_PROOF_H

#include "base/util.h"

#include <stdatomic.h>

enum { RF_MOST_PROOF_POINTS = 256, RF_PROOF_REASON = 96 };

enum rf_proof_state {
    RF_PROOF_OFF, /* it was never wanted, or the program does what no graph covers */
    RF_PROOF_GOING,
    RF_PROOF_DONE,
};

enum rf_proof_call { RF_PROOF_NO_CALL, RF_PROOF_REPORT, RF_PROOF_SHARE };

struct rf_proof_points {
    uint32_t count;
    uint64_t ids[RF_MOST_PROOF_POINTS];
};

struct rf_proof_report {
    uint64_t kept_size, spare_size;
    uint64_t graphs, blocked; /* since its last report */
    uint64_t program;         /* a hash of the files that it was loaded from */
    uint64_t inputs;          /* of those; see rf_note_input. 0 if there were none */
    bool inputs_vary, has_twins;
    bool waits;                     /* for work, as it has nothing else to do */
    bool fits;                      /* the budget, as far as it can tell */
    struct rf_proof_points learned; /* that the round lacks */
    char obstacle[RF_PROOF_REASON]; /* what no graph covers */
    char bound[RF_PROOF_REASON];    /* see base/approximation.h */
};

struct rf_proof_desk {
    /* From the supervisor. It sets the first at any time, and the rest in its answer to a report. */
    _Atomic enum rf_proof_call call;
    enum rf_proof_state state;
    uint32_t round;
    struct rf_proof_points points;
    bool grants_root;
    uint64_t granted_size;
    char bound[RF_PROOF_REASON]; /* of a proof that is done */

    /* From the worker. The first two are kept current. */
    _Atomic uint64_t unreported; /* executions */
    _Atomic uint64_t remaining;  /* an estimate of those that its part needs, or 0 if it has none yet */
    struct rf_proof_report report;
};

#endif
