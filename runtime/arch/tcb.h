/* tcb.h: glibc's thread control blocks, which are what a pthread_t and the thread pointer point at.
 *
 * A fiber gets a block and thread-local storage of its own without a kernel thread, so thread_local, errno,
 * exceptions and pthread_self work as ever. This rests on what glibc 2.34 and later export for debuggers and
 * sanitizers; where that is missing, rf runs on kernel threads.
 */
#ifndef RF_ARCH_TCB_H
#define RF_ARCH_TCB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Called on the main thread, before the program has run. False if fibers cannot be had. */
bool rf_tcb_init(void);

/* The bytes below and above the thread pointer that belong to a thread. */
extern size_t rf_tls_size, rf_tcb_size;

/* Makes a block where glibc would put it in a stack that ends at `top`; null if memory ran out. */
void *rf_tcb_make(uintptr_t top, int tid);

/* The id under which glibc knows the calling thread. */
int rf_tcb_tid(void);
int rf_tcb_tid_of(const void *tcb);      /* or another; 0 if that cannot be told */
void rf_tcb_set_tid(void *tcb, int tid); /* with 0, libc answers ESRCH for the thread, as after a join */

/* Takes a robust mutex that libc has locked off a thread's list, and returns its futex word, or null. */
uint32_t *rf_tcb_pop_robust_word(void *tcb);

/* Takes the calling kernel thread off glibc's list, for it to exit without glibc; false if that cannot be done. */
bool rf_tcb_unlist(void *tcb);

#endif
