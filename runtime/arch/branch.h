/* branch.h: the calls of code that the plugin has not seen, caught on their way. See __rf_branch in rf/gcc_abi.h. */
#ifndef RF_ARCH_BRANCH_H
#define RF_ARCH_BRANCH_H

#include "rf/gcc_abi.h"

enum { RF_REGISTER_ARGUMENTS = 6 };

struct rf_branch {
    uintptr_t arguments[RF_REGISTER_ARGUMENTS]; /* those that are integers or pointers */
    uintptr_t kept[2];
    const void *target; /* the handler may change it */
    const char *return_address;
};

/* Until this is called, a call goes straight on. */
void rf_catch_branches(void (*handler)(struct rf_branch *branch));

#endif
