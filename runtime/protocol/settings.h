/* settings.h: what the options ask of a worker, and the figures that it gives back. Plain data, with no pointers. */
#ifndef RF_PROTOCOL_SETTINGS_H
#define RF_PROTOCOL_SETTINGS_H

#include "base/util.h"

enum rf_model { RF_MODEL_C11, RF_MODEL_SC };
enum rf_races { RF_RACES_ALL, RF_RACES_WITNESSED, RF_RACES_OFF };
enum rf_isolation { RF_ISOLATION_AUTO, RF_ISOLATION_REWIND, RF_ISOLATION_FORK, RF_ISOLATION_FRESH };
enum rf_carrier { RF_CARRIER_AUTO, RF_CARRIER_FIBERS, RF_CARRIER_THREADS };
enum rf_files { RF_FILES_UNDO, RF_FILES_KEEP };
enum rf_volatiles { RF_VOLATILE_PLAIN, RF_VOLATILE_ATOMIC };
enum rf_long_search { RF_LONG_IN_WINDOWS, RF_LONG_WHOLE };
enum rf_traversal { RF_TRAVERSE_FIRST, RF_TRAVERSE_RANDOM };

/*    enumerator, name for --strategy */
#define RF_STRATEGIES(X)                                                                                               \
    X(RF_STRATEGY_AUTO, "auto")                                                                                        \
    X(RF_STRATEGY_RF, "rf")                                                                                            \
    X(RF_STRATEGY_POS, "pos")                                                                                          \
    X(RF_STRATEGY_PCT, "pct")                                                                                          \
    X(RF_STRATEGY_RANDOM, "random")                                                                                    \
    X(RF_STRATEGY_QLEARN, "qlearn")                                                                                    \
    X(RF_STRATEGY_DIGEST, "digest")                                                                                    \
    X(RF_STRATEGY_SPEED, "speed")                                                                                      \
    X(RF_STRATEGY_CALLPAIR, "callpair")                                                                                \
    X(RF_STRATEGY_SYSTEMATIC, "systematic")                                                                            \
    X(RF_STRATEGY_SITES, "sites")                                                                                      \
    X(RF_STRATEGY_FRONTIER, "frontier")                                                                                \
    X(RF_STRATEGY_STALL, "stall")                                                                                      \
    X(RF_STRATEGY_REVERSE, "reverse")                                                                                  \
    X(RF_STRATEGY_CONVERGE, "converge")                                                                                \
    X(RF_STRATEGY_SOLVE, "solve")                                                                                      \
    X(RF_STRATEGY_INTERACTIVE, "interactive")

#define RF_STRATEGY_ENUMERATOR(name, text) name,
enum rf_strategy_kind { RF_STRATEGIES(RF_STRATEGY_ENUMERATOR) RF_STRATEGY_COUNT };

/*    enumerator, name for --faults */
#define RF_INJECTIONS(X)                                                                                               \
    X(RF_INJECT_ALLOC, "alloc")                                                                                        \
    X(RF_INJECT_THREAD, "thread")                                                                                      \
    X(RF_INJECT_EINTR, "eintr")                                                                                        \
    X(RF_INJECT_SHORT_IO, "short-io")                                                                                  \
    X(RF_INJECT_KILL, "kill")
enum rf_injection_kind { RF_INJECTIONS(RF_STRATEGY_ENUMERATOR) RF_INJECTION_KIND_COUNT };
enum { RF_MOST_INJECTIONS = 16 };

#define RF_UNLIMITED UINT64_MAX
#define RF_FIXED_PORT "the program uses a fixed port"

struct rf_settings {
    /* These shape an execution, so a schedule file stores them. */
    enum rf_model model;
    enum rf_races races;
    enum rf_files files;
    enum rf_volatiles volatiles;
    bool spurious_wakeups;
    bool outcomes;      /* printing is a scheduling point, and each distinct output is reported */
    uint64_t max_delay; /* virtual nanoseconds, or RF_UNLIMITED */
    uint64_t max_steps, max_threads;
    uint64_t date;   /* at which the program begins, in seconds since 1970 */
    uint32_t faults; /* a bit for each enum rf_injection_kind */
    uint64_t max_faults;
    bool leaks;
    bool uninstrumented;
    uint64_t malloc_limit, rss_limit; /* bytes, or 0 */
    char scene[1024];                 /* a folder (files.h), or empty */
    uint64_t exit_status;             /* passes, as 0 does */
    uint64_t timeout;                 /* nanoseconds of processor time that an execution may go without progress */

    enum rf_isolation isolation; /* a worker is never given auto */
    enum rf_carrier carrier;
    bool shares_ports; /* other programs run beside this one, so a fixed port is refused with RF_FIXED_PORT */
    uint64_t runs;     /* this worker's share, or RF_UNLIMITED */
    uint64_t time;     /* of the campaign, in nanoseconds, or RF_UNLIMITED */
    uint64_t seed;
    uint32_t framework;     /* 1 + the row of base/frameworks.h of which one case runs, or 0 */
    uint64_t search_memory; /* bytes that rf_keep can give */

    enum rf_strategy_kind strategy;
    bool proof;
    enum rf_long_search long_search;
    bool ends_first;                        /* a long program gets no window before an execution has ended */
    enum rf_traversal traversal;            /* of `systematic` */
    uint64_t delay_bound, preemption_bound; /* of `systematic`, or RF_UNLIMITED */
    char stop_at[1024];                     /* comma-separated glob patterns of function names, or empty */
};

/* Whether execution graphs are explored; see search/proof/. */
static inline bool rf_wants_proof(const struct rf_settings *settings) {
    return settings->proof &&
           (settings->strategy == RF_STRATEGY_SYSTEMATIC || settings->strategy == RF_STRATEGY_AUTO) &&
           settings->delay_bound == RF_UNLIMITED && settings->preemption_bound == RF_UNLIMITED && !*settings->stop_at;
}

/* What a search has seen so far. */
struct rf_coverage {
    uint64_t pairs, classes, call_pairs, edges, corpus;
    uint64_t last_new;             /* the execution that last added to any of them */
    struct rf_length {             /* of a long program; else 0 */
        uint64_t steps;            /* of the longest pass */
        uint64_t searched, places; /* the most steps of one pass that lay in windows, and the most windows */
        uint64_t wholes;           /* executions that were searched from start to end */
        bool expects_failure;      /* the running execution has complained, and is on its way to the end */
        bool is_short;             /* executions are far shorter than the first cut */
    } length;
    bool exhausted; /* the strategy has nothing left to try */
    bool complete;  /* ... and it covered every choice, under no bound */
    char bound[96]; /* what limited an exhausted search that is not complete, as "preemption bound 2" */
};

static inline uint64_t rf_steps_searched(const struct rf_length *length) {
    return length->wholes ? length->steps : RF_MIN(length->searched, length->steps);
}

#endif
