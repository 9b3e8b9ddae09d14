/* finding.h: a finding and the execution that led to it, as data.
 *
 * Invariant: a report stands alone. Its strings and arrays lie in one block that the traced execution fills and the
 * supervisor reads, and nothing in it needs the program's memory. No string is null, unless it says so.
 */
#ifndef RF_PROTOCOL_FINDING_H
#define RF_PROTOCOL_FINDING_H

#include "base/util.h"

#define RF_FINDING_KINDS(X)                                                                                            \
    X(RF_NO_FINDING, "none")                                                                                           \
    X(RF_DATA_RACE, "data-race")                                                                                       \
    X(RF_DEADLOCK, "deadlock")                                                                                         \
    X(RF_LIVELOCK, "livelock")                                                                                         \
    X(RF_ASSERTION, "assertion")                                                                                       \
    X(RF_CRASH, "crash")                                                                                               \
    X(RF_USE_AFTER_FREE, "use-after-free")                                                                             \
    X(RF_DOUBLE_FREE, "double-free")                                                                                   \
    X(RF_HEAP_OVERFLOW, "heap-overflow")                                                                               \
    X(RF_SYNC_MISUSE, "sync-misuse")                                                                                   \
    X(RF_EXIT_STATUS, "exit-status")                                                                                   \
    X(RF_TIMEOUT, "timeout")                                                                                           \
    X(RF_SIGNAL_RACE, "signal-race")                                                                                   \
    X(RF_LEAK, "leak")                                                                                                 \
    X(RF_OUT_OF_MEMORY, "out-of-memory")                                                                               \
    X(RF_NOT_LINEARIZABLE, "not-linearizable")                                                                         \
    X(RF_NOT_LOCK_FREE, "not-lock-free")

#define RF_OP_KINDS(X)                                                                                                 \
    X(RF_OP_READ, "read")                                                                                              \
    X(RF_OP_WRITE, "write")                                                                                            \
    X(RF_OP_LOAD, "load")                                                                                              \
    X(RF_OP_STORE, "store")                                                                                            \
    X(RF_OP_RMW, "update")                                                                                             \
    X(RF_OP_CAS, "compare-and-swap")                                                                                   \
    X(RF_OP_FENCE, "fence")                                                                                            \
    X(RF_OP_LOCK, "lock")                                                                                              \
    X(RF_OP_READ_LOCK, "read-lock")                                                                                    \
    X(RF_OP_TRYLOCK, "try-lock")                                                                                       \
    X(RF_OP_UNLOCK, "unlock")                                                                                          \
    X(RF_OP_WAIT, "wait on")                                                                                           \
    X(RF_OP_WAKE, "wake from")                                                                                         \
    X(RF_OP_NOTIFY, "notify")                                                                                          \
    X(RF_OP_DESTROY, "destroy")                                                                                        \
    X(RF_OP_CREATE, "create")                                                                                          \
    X(RF_OP_JOIN, "join")                                                                                              \
    X(RF_OP_END, "thread ends")                                                                                        \
    X(RF_OP_EXIT, "process exits")                                                                                     \
    X(RF_OP_YIELD, "yield")                                                                                            \
    X(RF_OP_SLEEP, "sleep")                                                                                            \
    X(RF_OP_FREE, "free")                                                                                              \
    X(RF_OP_IO, "I/O")                                                                                                 \
    X(RF_OP_SIGNAL, "signal")                                                                                          \
    X(RF_OP_CALL, "call")                                                                                              \
    X(RF_OP_CHOOSE, "choose")                                                                                          \
    X(RF_OP_RETURN, "return")

#define RF_ENUMERATOR(name, text) name,
enum rf_finding_kind { RF_FINDING_KINDS(RF_ENUMERATOR) RF_FINDING_KIND_COUNT };
enum rf_op_kind { RF_OP_KINDS(RF_ENUMERATOR) RF_OP_KIND_COUNT };

/* The program's own judgement of itself. */
static inline bool rf_is_failed_check(enum rf_finding_kind kind) {
    return kind == RF_ASSERTION || kind == RF_EXIT_STATUS;
}

/* What identifies a finding across executions and processes. */
struct rf_verdict {
    enum rf_finding_kind kind;
    bool witnessed;     /* a race whose two accesses were both the next step of their threads */
    uint64_t signature; /* one fault has one signature; never 0 for a finding */
    uint64_t sites[2];  /* the ids of a race's two sites */
    uint64_t context;   /* the calls that led to it, or a race's later access and global; or 0. No file stores this */
};

/* A stack is a chain from the innermost frame; stacks share their tails. */
struct rf_frame {
    const char *function, *file; /* empty when unknown */
    uint32_t line;
    const char *object; /* for code without a site: the ELF file and the offset in it; else empty */
    uint64_t offset;
    const struct rf_frame *caller;
};

enum { RF_NONE = UINT32_MAX }; /* no step, no thread */

enum rf_step_flag {
    RF_STEP_READS = 1,        /* `read` holds a value */
    RF_STEP_WRITES = 2,       /* `written` holds a value */
    RF_STEP_STALE = 4,        /* read a store other than the newest, or went before one in modification order */
    RF_STEP_FAILED = 8,       /* a compare-and-swap or try-lock that failed */
    RF_STEP_SPURIOUS = 16,    /* a spurious failure or wake-up */
    RF_STEP_TIMED_OUT = 32,   /* ended by its deadline */
    RF_STEP_EARLY = 64,       /* ... while other threads could still run */
    RF_STEP_FAULTY = 128,     /* an access of the finding itself */
    RF_STEP_QUEUES = 256,     /* a wait that only joins the waiters; waking is another step */
    RF_STEP_UNHEARD = 512,    /* a notification that found no waiter */
    RF_STEP_CHANCE = 1024,    /* where the allocator or the clock did something rare */
    RF_STEP_RC11_ONLY = 2048, /* stale in a way that the seq_cst rule of C++20 forbids */
    RF_STEP_COASTED = 4096,   /* in a stretch that no chooser picked */
    RF_STEP_X86 = 8192,       /* of assembly or a volatile access, in total store order */
};

struct rf_traced_step {
    uint32_t thread;
    uint8_t kind;   /* enum rf_op_kind */
    uint8_t order;  /* enum rf_order, for atomics and fences */
    uint16_t flags; /* enum rf_step_flag */
    uint32_t size;
    uint32_t source;    /* the step whose write this one read, or that it synchronized with */
    uint32_t missed;    /* the newest store, for a stale step */
    uint32_t operation; /* its number among the execution's operations, or 0 if it is none */
    uint64_t read, written;
    const char *object; /* "counter", "locks+40", "heap#1+8", "T2"; empty if none */
    const struct rf_frame *stack;
    const char *read_target, *written_target; /* the objects that the values point into, or null */
};

/* What a name in the steps stands for: "heap#1", "24 bytes that T1 allocated at queue.c:12". */
struct rf_note {
    const char *name, *text;
};

/* A thread's part in the finding: T1, "wrote 4 bytes", and its stack. */
struct rf_party {
    uint32_t thread;
    const char *role;
    const struct rf_frame *stack;
    uint8_t is_wide; /* its access in a race is one of a whole structure, as a copy or a free is */
};

/* Threads are numbered by creation; main is T0. */
struct rf_traced_thread {
    const char *name; /* from pthread_setname_np */
    const struct rf_frame *created_at;
    uint32_t space;      /* the real process that it ran in, by creation */
    const char *process; /* "P1", or "P1 server" after an exec; empty if there is only one */
};

enum rf_phase { RF_BEFORE, RF_TOGETHER, RF_AFTER, RF_PHASE_COUNT };

/* A call to an object that is being checked. */
struct rf_traced_call {
    uint32_t thread;
    uint32_t began, returned; /* numbers of operations; the second is 0 if it never did */
    uint8_t phase;            /* enum rf_phase */
    uint8_t is_blamed;
    const char *text, *outcome; /* "push(1)"; and "= 0", "blocks" or empty */
};

enum { RF_MOST_CALLS = 64, RF_MOST_NEAREST = 3 };

struct rf_report {
    struct rf_verdict verdict;
    const char *message;      /* what happened, in one sentence without a full stop */
    const char *object;       /* the variable or allocation at fault, or empty */
    const char *suppressions; /* the program's own, for a leak; or empty */
    struct rf_party *parties; /* the first is where the finding is located */
    struct rf_traced_thread *threads;
    struct rf_traced_step *steps; /* the last ones, if `steps_dropped` came before them */
    struct rf_note *notes;
    uint32_t party_count, thread_count, step_count, note_count;
    uint64_t steps_dropped;
    bool is_on_volatile;          /* a race that --volatile=atomic would not have */
    struct rf_traced_call *calls; /* in the order in which they began */
    uint32_t call_count;
    const char *nearest[RF_MOST_NEAREST]; /* runs of one call at a time, in words; or empty */
};

#endif
