/* sanitizer.c: the rest of ThreadSanitizer's interface, and of the dynamic annotations that it answers.
 *
 * Invariant: an annotation takes reports away or adds order, as it does there. It never takes a step away.
 */
#include "hooks/interpose.h"
#include "sched/access.h"

/* From sanitizer/tsan_interface.h. */
enum { READ_LOCK = 1 << 3, TRY_LOCK_FAILED = 1 << 5 };

static struct rf_thread *listener(void) { return rf_is_as_format_1() ? NULL : rf_self(); }

static void ignore(void) {
    if (listener()) rf_me->ignoring++;
}

static void heed(void) {
    if (listener() && rf_me->ignoring) rf_me->ignoring--;
}

#define IGNORES(begin, end)                                                                                            \
    RF_WEAK void begin(void) { ignore(); }                                                                             \
    RF_WEAK void end(void) { heed(); }
/* ThreadSanitizer does not tell reads from writes here either. */
IGNORES(AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd)
IGNORES(AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd)
IGNORES(__tsan_ignore_thread_begin, __tsan_ignore_thread_end)
IGNORES(__tsan_mutex_pre_signal, __tsan_mutex_post_signal)
IGNORES(__tsan_mutex_post_divert, __tsan_mutex_pre_divert)

static void lock(const void *mutex, bool reads) {
    if (listener() && mutex) rf_annotate_acquire(rf_me, mutex, reads);
}

static void unlock(const void *mutex, bool reads) {
    if (listener() && mutex) rf_annotate_release(rf_me, mutex, reads);
}

RF_WEAK void __tsan_mutex_pre_lock(void) { ignore(); }
RF_WEAK void __tsan_mutex_post_unlock(void) { heed(); }

RF_WEAK void __tsan_mutex_post_lock(void *mutex, unsigned flags) {
    heed();
    if (!(flags & TRY_LOCK_FAILED)) lock(mutex, flags & READ_LOCK);
}

/* The result is a depth of recursion, which only comes back to __tsan_mutex_post_lock. */
RF_WEAK int __tsan_mutex_pre_unlock(void *mutex, unsigned flags) {
    unlock(mutex, flags & READ_LOCK);
    ignore();
    return 1;
}

RF_WEAK void AnnotateRWLockAcquired(const char *file, int line, void *mutex, long writes) {
    (void)file, (void)line;
    lock(mutex, !writes);
}

RF_WEAK void AnnotateRWLockReleased(const char *file, int line, void *mutex, long writes) {
    (void)file, (void)line;
    unlock(mutex, !writes);
}

/* A fiber is part of the thread that runs it, so a handle need only not be null. */
RF_WEAK void *__tsan_get_current_fiber(void) { return (void *)&rf_me; }
RF_WEAK void *__tsan_create_fiber(void) { return (void *)&rf_me; }

RF_WEAK int RunningOnValgrind(void) { return 0; }
RF_WEAK double ValgrindSlowdown(void) { return 1; }

/* These do nothing in ThreadSanitizer, only name things there, or take order away. */
#define IDLE(name)                                                                                                     \
    RF_WEAK void name(void) {}
/* clang-format off */
IDLE(AnnotateCondVarSignal) IDLE(AnnotateCondVarSignalAll) IDLE(AnnotateCondVarWait)
IDLE(AnnotateMutexIsNotPHB) IDLE(AnnotateMutexIsUsedAsCondVar)
IDLE(AnnotateRWLockCreate) IDLE(AnnotateRWLockCreateStatic) IDLE(AnnotateRWLockDestroy)
IDLE(AnnotatePCQCreate) IDLE(AnnotatePCQDestroy) IDLE(AnnotatePCQGet) IDLE(AnnotatePCQPut)
IDLE(AnnotateIgnoreSyncBegin) IDLE(AnnotateIgnoreSyncEnd) IDLE(AnnotateEnableRaceDetection)
IDLE(AnnotateExpectRace) IDLE(AnnotateFlushExpectedRaces) IDLE(AnnotateFlushState) IDLE(AnnotateNoOp)
IDLE(AnnotateNewMemory) IDLE(AnnotateTraceMemory) IDLE(AnnotatePublishMemoryRange) IDLE(AnnotateUnpublishMemoryRange)
IDLE(AnnotateMemoryIsInitialized) IDLE(AnnotateMemoryIsUninitialized) IDLE(AnnotateThreadName)
IDLE(__tsan_mutex_create) IDLE(__tsan_mutex_destroy) IDLE(__tsan_flush_memory)
IDLE(__tsan_destroy_fiber) IDLE(__tsan_switch_to_fiber) IDLE(__tsan_set_fiber_name)
    /* clang-format on */
