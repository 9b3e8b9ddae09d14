/* channel.h: what passes between the supervisor and one worker.
 *
 * A worker is the program itself, started with RF_WORKER in its environment and these descriptors:
 *   0, 1, 2          its input, a regular file; its output, /dev/null or one regular file opened for appending
 *   RF_CHANNEL_FD    a memory file that holds struct rf_channel, then its two arenas
 *   RF_MESSAGE_FD       a stream socket to the supervisor
 * Both sides map the file at `address`, so pointers into it hold on both.
 *
 * Invariant: the worker sends a message, one enum rf_message byte, and then waits for one byte in return. The
 * supervisor touches the arenas only while the worker waits, or is gone. A worker that finds the socket closed exits.
 */
#ifndef RF_PROTOCOL_CHANNEL_H
#define RF_PROTOCOL_CHANNEL_H

#include "base/arena.h"
#include "base/markings.h"
#include "protocol/files.h"
#include "protocol/probe.h"
#include "protocol/proof.h"
#include "protocol/schedule.h"
#include "protocol/settings.h"

#include <stdatomic.h>

#define RF_WORKER_VARIABLE "RF_WORKER"
#define RF_CHANNEL_NAME "rf-channel" /* of the memory file */

enum { RF_CHANNEL_VERSION = 21 }; /* raised by any change to this file or to the structures that it uses */
enum { RF_CHANNEL_FD = 250, RF_MESSAGE_FD = 251 };

#define RF_CHANNEL_ADDRESS(slot) (RF_ZONE(RF_ZONE_CHANNELS) + ((uintptr_t)(slot) << 32))

enum rf_job {
    RF_JOB_SEARCH,
    RF_JOB_SHRINK,  /* of `given`; the best so far is in `found` at RF_MESSAGE_DONE */
    RF_JOB_UNHURRY, /* `given` under an honest clock; `found` has a finding at RF_MESSAGE_DONE, if there is one */
    RF_JOB_REPLAY,  /* of `given`, once, traced; `found` and `report` are set at RF_MESSAGE_DONE, finding or not */
    RF_JOB_TRIALS,  /* of the inputs that libFuzzer supplies through `exchange` */
    RF_JOB_PROBE,   /* one request after another; see probe.h */
};

enum rf_message {
    RF_MESSAGE_FINDING,   /* `found` has a finding whose signature is new; the worker will not send it again */
    RF_MESSAGE_UNENDED,   /* `found` was given up, and may never end; see `unended` */
    RF_MESSAGE_OUTCOME,   /* `found` printed `text`, a new output; it is entry outcome_count - 1 of `outcome_runs` */
    RF_MESSAGE_SAVE,      /* the user asked for `found` to be saved */
    RF_MESSAGE_PROMPT,    /* show `text`, and put the user's line in `message`; at the end of input set `stop` */
    RF_MESSAGE_INPUT,     /* the program is about to read descriptor 0: fill that file, and clear `input_pending` */
    RF_MESSAGE_NOTICE,    /* `message` is one line for the user, to be shown once a campaign */
    RF_MESSAGE_ATTACH,    /* the debugged space has begun as `debugged_pid`, and is not the first */
    RF_MESSAGE_TRIAL,     /* the worker has answered the last request in `exchange` or `probe`, and waits for another */
    RF_MESSAGE_PROOF,     /* `proof` has a report, and gets the answer */
    RF_MESSAGE_SYMBOLIZE, /* replace the path in `symbols` by what rf_symbolize returns for it and `symbol_offset` */
    /* After these three the worker exits. */
    RF_MESSAGE_DESCEND, /* this isolation cannot undo what `message` names, as "the program calls fork" */
    RF_MESSAGE_REFUSE,  /* rf cannot go on; `message` gives the cause and the next step */
    RF_MESSAGE_DONE,
};

enum { RF_BEAT_MS = 4 }; /* about what one beat of the heartbeat stands for */

enum { RF_RING_SIZE = 4096, RF_MAX_IGNORED = 4096, RF_MAX_OUTCOMES = 4096 };

/* One writer and one reader; a writer that finds it full tries later or drops the entry. */
struct rf_corpus_ring {
    _Atomic uint32_t written, taken;
    struct rf_corpus_entry entries[RF_RING_SIZE];
};

static inline bool rf_ring_put(struct rf_corpus_ring *ring, const struct rf_corpus_entry *entry) {
    uint32_t written = ring->written;
    if (written - ring->taken >= RF_RING_SIZE) return false;
    ring->entries[written % RF_RING_SIZE] = *entry;
    ring->written = written + 1;
    return true;
}

static inline bool rf_ring_take(struct rf_corpus_ring *ring, struct rf_corpus_entry *entry) {
    uint32_t taken = ring->taken;
    if (taken == ring->written) return false;
    *entry = ring->entries[taken % RF_RING_SIZE];
    ring->taken = taken + 1;
    return true;
}

struct rf_channel {
    /* These four keep their place in every version. A worker of another version sets worker_version and exits. */
    uint32_t version;
    _Atomic uint32_t worker_version; /* 0 until a runtime has attached */
    uint64_t address, size;

    /* From the supervisor. */
    enum rf_job job;
    struct rf_settings settings;
    struct rf_schedule given;        /* its arrays come from given_arena */
    struct rf_arena given_arena;     /* the supervisor's */
    bool debugger;                   /* raise SIGTRAP at the finding, in the thread at fault */
    uint32_t debugged_space;         /* ... which is in this one */
    bool input_pending;              /* descriptor 0 is still empty */
    _Atomic bool stop;               /* finish this execution, send RF_MESSAGE_DONE and exit */
    _Atomic bool abandon;            /* ... without finishing it, unless it has stalled and may yet time out */
    _Atomic bool honest;             /* never run the clock fast */
    char file_folder[RF_STORE_PATH]; /* see files.h; empty if there is no store */
    /* Findings not to send, by signature or by a key of schedule.h. An execution runs on past such a race. The worker
     * adds its own. */
    uint32_t ignored_count;
    uint64_t ignored[RF_MAX_IGNORED];
    struct rf_corpus_ring inbox;
    struct rf_exchange *exchange; /* see exchange.h */

    /* From the worker. The supervisor may read the counters at any time. */
    _Alignas(64) _Atomic uint64_t executions; /* begun */
    _Atomic uint64_t finished;                /* ended normally or in a finding */
    _Atomic uint64_t passed, skipped;         /* ended normally; and of those, said that it skipped a case */
    _Atomic uint64_t cut_short;               /* given up at settings.max_steps */
    _Atomic uint64_t abandoned;               /* cut at a horizon */
    _Atomic uint64_t hurried;                 /* finished under a fast clock */
    _Atomic uint64_t steps;
    _Atomic uint64_t heartbeat; /* moves while one execution computes, or waits for the outside world */
    uint64_t first_beat;        /* of this execution */
    uint64_t longest_beats;     /* the most that it moved during an execution that ended */
    uint32_t most_threads;      /* 1 for a program that never started one */
    bool threads_in_child, second_program;
    bool instrumented_threads; /* a thread other than main has run instrumented code */
    bool stuck;                /* an execution that is far longer than the rest has yet to obey `abandon` */
    char last_place[256];      /* a clause on where an execution was last given up */
    struct rf_unended_facts {
        uint64_t steps, place;  /* see rf_place_of_threads */
        uint64_t site;          /* the id of the running thread's */
        uint64_t counted_steps; /* towards settings.max_steps */
        uint32_t is_first_cut;  /* it matters only if the program turns out short */
        uint32_t has_sleeper;   /* that the other threads may be waiting for */
    } unended;
    /* For the programs that an execution starts. The file goes on with the memory of rf_keep, and then the world's. */
    struct rf_tree *tree; /* of the latest execution that had several processes */
    int debugged_pid;
    bool read_input, used_scene;
    bool leaving; /* an execution has sent its last message, so the process that forked it exits too */
    struct rf_coverage coverage;
    struct rf_schedule found; /* thread_count is 0 if there is none */
    struct rf_report report;
    const char *text;
    size_t text_size;
    struct rf_arena found_arena; /* the worker's, which it resets */
    char message[1024];
    uint32_t outcome_count;
    uint64_t outcome_runs[RF_MAX_OUTCOMES];
    struct rf_corpus_ring outbox;
    struct rf_file_marks file_marks;
    struct rf_proof_desk proof;

    /* From both. */
    struct rf_probe_exchange probe;
    struct rf_order_table orders;
    uint64_t symbol_offset;
    char symbols[64 << 10];
};

/* Where the parts of a proof pass. It is the worker's arena, which holds nothing between two executions. */
static inline struct rf_arena rf_proof_room(struct rf_channel *channel, size_t size) {
    return (struct rf_arena){(char *)channel + rf_align_up(sizeof *channel, RF_PAGE), (char *)channel + size - RF_PAGE};
}

#endif
