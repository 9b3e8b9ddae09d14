/* branch.h: the calls of code that the plugin has not seen, caught on their way. See __rf_branch in rf/gcc_abi.h. */
#ifndef RF_ARCH_BRANCH_H
#define RF_ARCH_BRANCH_H

#include "rf/gcc_abi.h"

#include <stdbool.h>

enum { RF_REGISTER_ARGUMENTS = 6 };

struct rf_branch {
    uintptr_t arguments[RF_REGISTER_ARGUMENTS]; /* those that are integers or pointers */
    uintptr_t kept[2];
    const void *target; /* the handler may change it */
    const char *return_address;
};

/* Until this is called, a call goes straight on. */
void rf_catch_branches(void (*handler)(struct rf_branch *branch));

/* A stub calls __rf_branch on the way to its target, and can stand for that in a linkage table. */
struct rf_stubs {
    const char *code;
    const void **targets;
};
bool rf_make_stubs(struct rf_stubs *stubs, size_t count); /* false if the kernel refuses */
const void *rf_aim_stub(struct rf_stubs *stubs, size_t number, const void *target);
const void *rf_stub_target(const struct rf_stubs *stubs, const void *function); /* itself, if it is no stub */

#endif
