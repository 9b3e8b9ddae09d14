/* code.h: what kind of code a call goes to.
 *
 * Invariant: a function is taken to share state with all others of its library, unless a list here says why not. The
 * answer depends on the callee and the site's name for it alone, so every worker gets the same.
 */
#ifndef RF_SCHED_CODE_H
#define RF_SCHED_CODE_H

#include "common/reach.h"
#include "sched/world.h"

enum rf_code_kind {
    RF_CODE_VISIBLE,  /* instrumented, or the runtime's own */
    RF_CODE_QUIET,    /* it touches only its arguments, or rf sees the rest */
    RF_CODE_OPAQUE,   /* of libc, and may have state of its own */
    RF_CODE_STATEFUL, /* quiet, but a step, since the order of calls shows in their results */
    RF_CODE_LOCKING,  /* quiet, but for a lock that it holds while it calls back */
    RF_CODE_LIBRARY,
};

void rf_code_init(void);

/* The interposers of stdio, up to a null. They count as libc's code, which they only surround. */
extern const void *const *rf_stream_functions;

/* After the set of loaded files has changed. */
void rf_forget_code_kinds(void);

/* What kind of file an address that is not instrumented lies in. */
enum rf_code_kind rf_file_kind(const void *address);

struct rf_code {
    enum rf_code_kind kind;
    bool is_unsafe; /* it takes a lock or allocates, so a signal handler must not come inside it to call another such */
    uint8_t reach;  /* enum reach: what it may do with the pointers of __rf_call */
    bool changes_state;
    const void *state; /* stands for what it uses of libc's own without a lock; null for none, or for a change to all */
};

/* `callee` is null for inline assembly. */
struct rf_code rf_code_at(const void *callee, uint32_t site);

#endif
