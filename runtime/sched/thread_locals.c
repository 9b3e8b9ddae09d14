/* thread_locals.c: the runtime's thread-local variables.
 *
 * Invariant: nothing here uses them. Where GCC sees a definition it takes the code for part of an executable, and this
 * code is also linked as a shared library.
 */
#include "sched/world.h"

__thread struct rf_thread *rf_me;
__thread uint32_t rf_unkept_site, rf_tick_skew;
