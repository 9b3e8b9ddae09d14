/* roles.h: what a call means, judged by the symbol of its callee.
 *
 * The runtime tells libraries apart by address, which fails for a C++ library that is linked statically; and it cannot
 * see the atomics inside one. So the C++ libraries are judged here.
 *
 * Invariant: ROLE_SYNC is kept for functions that order memory out of rf's sight, since it hides races around them.
 */
#ifndef RF_COMMON_ROLES_H
#define RF_COMMON_ROLES_H

#include "rf/abi.h"

#include <stdbool.h>

/* What an instruction is to rf. */
enum role {
    ROLE_NONE,
    ROLE_ACCESS, /* a load or store */
    ROLE_MEMORY, /* memcpy and its kin */
    ROLE_MASKED, /* a vector access of some lanes */
    ROLE_STRING,
    ROLE_INSTRUCTION, /* rdtsc and its kin */
    ROLE_ATOMIC,
    ROLE_FENCE,
    ROLE_SPIN,
    ROLE_QUIET_CALL, /* of code that is instrumented, or that neither blocks nor synchronizes */
    ROLE_CALL,
    ROLE_FREE,
    ROLE_UNMAP,
    ROLE_OUTPUT,
    ROLE_SYNC,
    ROLE_ASSEMBLY,       /* that may synchronize */
    ROLE_QUIET_ASSEMBLY, /* that may too, though it is not locked and clobbers no memory */
    ROLE_SET_JUMP,       /* __builtin_setjmp */
    ROLE_LANDING,
    ROLE_EXIT,
};

/* Code that names one of these puts facets of its own into locales. */
#define FACET_SYMBOLS                                                                                                  \
    "_ZTINSt6locale5facetE", "_ZTINSt3__16locale5facetE",                                                              \
        "_ZNSt6locale5_Impl16_M_install_facetEPKNS_2idEPKNS_5facetE",                                                  \
        "_ZNSt3__16locale14__install_ctorERKS0_PNS0_5facetEl"

enum role role_of_symbol(const char *name, bool has_facets);
enum rf_site_kind site_kind_of_call(enum role role);
bool synchronizes_in_std(const char *name);

/* Which arguments an allocator's size is the product of, a bit each; 0 for any other function. */
unsigned size_arguments_of(const char *name);

enum string_use { STRING_UNUSED, STRING_READ, STRING_WRITTEN };
enum string_use use_of_std_string(const char *name);

/* The bytes that stand for it. A short string of libc++'s has its characters right after the first, and a reader of its
 * length leaves them alone. */
static inline unsigned bytes_of_std_string(enum string_use use, bool of_llvm) {
    return use == STRING_READ && of_llvm ? 1 : 16;
}
int stream_argument(const char *name); /* which is the ostream that a C++ library function prints to, or -1 */

#endif
