/* short_exit.h: the last work of exit, less what nobody could observe.
 *
 * Invariant: the program's own destructors run and its files are flushed as ever. What is left out would only write
 * to pages of libc and the loader, which every rewind would then have to copy back.
 */
#ifndef RF_HOOKS_SHORT_EXIT_H
#define RF_HOOKS_SHORT_EXIT_H

typedef void rf_finalizer(void);

/* Takes the function by which the loader runs every file's destructors, and returns one to use in its place. */
rf_finalizer *rf_short_finalizer(rf_finalizer *loader_finalizer);

void rf_flush_at_exit(void);

#endif
