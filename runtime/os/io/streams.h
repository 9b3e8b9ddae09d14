/* streams.h: stdio streams that threads share.
 *
 * Invariant: data that passes through a stream's buffer orders its writer before its reader, whichever threads make the
 * system calls. Only a call that takes something from a stream acquires, so that logging hides no race.
 */
#ifndef RF_OS_IO_STREAMS_H
#define RF_OS_IO_STREAMS_H

#include "sched/world.h"

#include <stdio.h>

enum rf_stream_use { RF_STREAM_TAKES, RF_STREAM_PUTS, RF_STREAM_CLOSES };

/* A step, at a site where threads have been seen to use a stream in no set order. */
void rf_before_stream_call(struct rf_thread *self, FILE *stream, enum rf_stream_use use);

void rf_after_taking(struct rf_thread *self, FILE *stream);
void rf_after_putting(FILE *stream);

#endif
