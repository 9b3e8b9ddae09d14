/* ledger.h: who has which part of a proof; see protocol/proof.h.
 *
 * Invariant: the ledger holds each worker's part as it was last reported, and the counts up to then, so what it holds
 * is a whole proof at every moment. The proof is done when it holds nothing.
 */
#ifndef RF_SUPERVISOR_PROOF_LEDGER_H
#define RF_SUPERVISOR_PROOF_LEDGER_H

#include "supervisor/formats/proof_file.h"
#include "supervisor/options/options.h"

struct rf_campaign;

struct rf_ledger {
    enum rf_proof_state state;
    uint32_t round;
    struct rf_proof_file book; /* its first parts are the workers', by seat; nobody has the rest */
    struct rf_proof_seat {
        uint32_t round; /* that the worker knows of; 0 until it reports */
        bool has_root;  /* in place of a part */
        bool is_waiting, fits;
    } seats[RF_MAX_JOBS];
    bool is_root_free, inputs_vary;
    const char *path;
    bool has_file; /* of this proof */
    uint64_t report_at, save_at;
};

/* Before the first worker; it takes up a saved proof. */
void rf_ledger_open(struct rf_campaign *campaign, const char *folder);

/* Forgets all that has been proved. */
void rf_ledger_begin_round(struct rf_campaign *campaign);

/* For RF_MESSAGE_PROOF. The worker is resumed, now or once there is work for it. False if the report is damaged. */
bool rf_ledger_take_report(struct rf_campaign *campaign, unsigned seat);

/* Moves work to those who have none, and brings the summary and the file up to date. */
void rf_ledger_tick(struct rf_campaign *campaign);

/* Once the workers are gone. */
void rf_ledger_close(struct rf_campaign *campaign);

/* resume.c. The first fills the book and returns true if there is a proof to go on with. The second removes the file
 * if there is none. */
bool rf_load_proof(struct rf_campaign *campaign);
void rf_save_proof(struct rf_campaign *campaign);

void rf_drop_parts(struct rf_proof_file *book);

#endif
