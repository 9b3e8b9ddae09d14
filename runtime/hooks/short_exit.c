/* short_exit.c: see short_exit.h. */
#include "hooks/short_exit.h"
#include "arch/glibc.h"
#include "base/real.h"
#include "os/io/descriptors.h"
#include "os/io/streams.h"
#include "sched/library.h"

#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>

extern rf_finalizer *const __fini_array_start[] __attribute__((weak, visibility("hidden")));
extern rf_finalizer *const __fini_array_end[] __attribute__((weak, visibility("hidden")));

static RF_PROCESS rf_finalizer *finalize_all;
static RF_PROCESS const struct link_map *last_loaded;

static void finalize(void) {
    if (last_loaded->l_next) {
        finalize_all();
        return;
    }
    for (rf_finalizer *const *entry = __fini_array_end; entry-- != __fini_array_start;) (*entry)();
}

/* The C and C++ libraries have no destructors but those that exit has already run. */
rf_finalizer *rf_short_finalizer(rf_finalizer *loader_finalizer) {
    last_loaded = _r_debug.r_map;
    while (last_loaded->l_next) {
        last_loaded = last_loaded->l_next;
        bool is_kernels = last_loaded->l_addr == getauxval(AT_SYSINFO_EHDR);
        if (!is_kernels && rf_file_kind(last_loaded->l_ld) != RF_CODE_QUIET) return loader_finalizer;
    }
    finalize_all = loader_finalizer;
    return finalize;
}

void rf_flush_at_exit(void) {
    rf_after_putting(stdout); /* what printf has left there may tell of a failed check */
    /* By lookup: a reference would have the linker copy the variable, and leave libc with its own. */
    for (const FILE *stream = *(FILE **)RF_REAL_SYMBOL(RF_FIRST_STREAM_SYMBOL); stream;
         stream = rf_next_stream(stream)) {
        size_t unflushed;
        rf_stream_unflushed(stream, &unflushed);
        bool has_output = rf_stream_is_wide(stream) || unflushed;
        if (has_output && (rf_os.keep_output || rf_descriptor(rf_stream_descriptor(stream)).kind != RF_FD_OUTPUT)) {
            fcloseall(); /* glibc's flush at exit, which waits for no thread's lock */
            return;
        }
    }
}
