/* library.c: see library.h. */
#include "sched/library.h"
#include "base/real.h"
#include "model/history.h"
#include "sched/scheduler.h"
#include "sched/spin.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

extern const char rf_text_begin[] __attribute__((weak)), rf_text_end[] __attribute__((weak));
extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) __attribute__((weak));

/* Files whose hidden synchronization, if any, is no promise to their callers. */
static const char *const quiet_files[] = {
    "libc.so",      "libm.so",   "libmvec.so",   "ld-linux",    "libpthread.so", "libdl.so", "librt.so",
    "libstdc++.so", "libc++.so", "libc++abi.so", "libgcc_s.so", "libunwind.so",  "libz.so",  "libcmocka.so",
};

/* libc's functions that run the program's code under the loader's lock. */
static const char *const loading_functions[] = {"dlopen", "dlmopen", "dlclose", "dlsym", "dlvsym"};

RF_WORKER const void *const *rf_stream_functions;

/* libc's functions whose results depend on the order in which threads call them, through state of its own or through
 * the file system. They are known by address, since programs call them through tables too. */
/* clang-format off */
static const char *const stateful_functions[] = {
    "strtok", "rand", "srand", "random", "srandom", "drand48", "lrand48", "mrand48", "srand48", "seed48",
    "localtime", "gmtime", "ctime", "asctime", "tzset", "setlocale", "localeconv", "ecvt", "fcvt", "l64a", "tmpnam",
    "getenv", "secure_getenv", "setenv", "unsetenv", "putenv", "clearenv", "getopt", "getopt_long",
    "hcreate", "hsearch", "hdestroy", "getpwnam", "getpwuid", "getgrnam", "getgrgid", "gethostbyname", "readdir",
    "open", "open64", "openat", "openat64", "__open_2", "__open64_2", "__openat_2", "__openat64_2", "creat",
    "fopen", "fopen64", "freopen", "freopen64", "opendir", "mkstemp", "mkostemp", "mkdtemp", "shm_open", "shm_unlink",
    "stat", "stat64", "lstat", "lstat64", "fstatat", "fstatat64", "statx", "access", "faccessat", "readlink", "realpath",
    "unlink", "unlinkat", "remove", "rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat",
    "mkdir", "mkdirat", "rmdir", "mkfifo", "chmod", "truncate", "ftruncate", "ftruncate64", "chdir", "fchdir", "getcwd",
    "umask", "lseek", "lseek64", "pread", "pread64", "pwrite", "pwrite64", "dup2",
};
/* clang-format on */
static RF_WORKER const void **stateful_addresses;

enum { CACHED = 1024 };

/* Survives a rewind. Loading a library does not, and moves the campaign off that path. */
static RF_WORKER struct known_code {
    const void *callee;
    enum rf_code_kind kind;
} *cache;

void rf_libraries_init(void) {
    cache = rf_worker_alloc(CACHED * sizeof *cache);
    stateful_addresses = rf_worker_alloc(sizeof stateful_functions);
    for (size_t i = 0; i < RF_COUNT(stateful_functions); i++)
        stateful_addresses[i] = rf_resolve(&(struct rf_real){.name = stateful_functions[i]});
    dlerror(); /* the program must not find an error of ours */
}

void rf_forget_code_kinds(void) { memset(cache, 0, CACHED * sizeof *cache); }

static bool is_listed(const char *name, const char *const *list, size_t count, bool by_prefix) {
    for (size_t i = 0; i < count; i++)
        if (!strncmp(name, list[i], strlen(list[i]) + !by_prefix)) return true;
    return false;
}

enum rf_code_kind rf_file_kind(const void *address) {
    struct dl_find_object object;
    if (rf_text_begin <= (const char *)address && (const char *)address < rf_text_end) return RF_CODE_VISIBLE;
    if (_dl_find_object((void *)address, &object)) return RF_CODE_LIBRARY;
    const char *path = object.dlfo_link_map->l_name, *slash = strrchr(path, '/');
    return is_listed(slash ? slash + 1 : path, quiet_files, RF_COUNT(quiet_files), true) ? RF_CODE_QUIET
                                                                                         : RF_CODE_LIBRARY;
}

/* A sanitizer, or libFuzzer, is linked into the executable, and stands in for libc there. */
static bool stands_in_for_libc(const char *name) {
    if ((!rf_under_sanitizer() && !LLVMFuzzerMutate) || !*name) return false;
    if (rf_begins_with(name, "operator ")) return true;
    rf_bypass(true);
    const void *hidden = dlsym(RTLD_NEXT, name);
    if (!hidden) dlerror();
    rf_bypass(false);
    return hidden && rf_file_kind(hidden) == RF_CODE_QUIET;
}

/* Where a sanitizer has replaced the interposer, the stream is unknown, and input orders as any library call does. */
static enum rf_code_kind kind_of_stream_function(const void *callee, uint32_t site) {
    bool interposed = rf_file_kind(callee) == RF_CODE_VISIBLE;
    return interposed || rf_site(site)->kind == RF_SITE_CALL_OUTPUT ? RF_CODE_LOCKING : RF_CODE_LIBRARY;
}

static RF_NOINLINE enum rf_code_kind classify(const void *callee, uint32_t site) {
    struct dl_find_object object;
    if (rf_is_instrumented(callee)) return RF_CODE_VISIBLE;
    if (_dl_find_object((void *)callee, &object)) return RF_CODE_LIBRARY;
    const char *name = rf_site_callee(site);
    callee = rf_skip_linkage_stub(callee);
    if (rf_is_instrumented(callee)) return RF_CODE_VISIBLE;
    for (size_t i = 0; i < RF_COUNT(stateful_functions); i++)
        if (callee == stateful_addresses[i]) return RF_CODE_STATEFUL;
    if (is_listed(name, loading_functions, RF_COUNT(loading_functions), false)) return RF_CODE_LIBRARY;
    if (!strcmp(name, "dl_iterate_phdr")) return RF_CODE_LOCKING;
    for (const void *const *function = rf_stream_functions; function && *function; function++)
        if (callee == *function) return kind_of_stream_function(callee, site);
    enum rf_code_kind kind = rf_file_kind(callee);
    bool is_standard = rf_begins_with(name, "std::") || rf_site(site)->kind > RF_SITE_CALL;
    return kind == RF_CODE_LIBRARY && !*object.dlfo_link_map->l_name && (is_standard || stands_in_for_libc(name))
               ? RF_CODE_QUIET
               : kind;
}

static enum rf_code_kind kind_of(const void *callee, uint32_t site) {
    if (!callee) return RF_CODE_LIBRARY;
    struct known_code *known = &cache[((uintptr_t)callee * RF_GOLDEN >> 32) % CACHED];
    if (RF_UNLIKELY(known->callee != callee)) *known = (struct known_code){callee, classify(callee, site)};
    return known->kind;
}

static void synchronize(struct rf_thread *self) {
    rf_library_acquire(&self->view);
    rf_library_release(&self->view);
    self->view.busy = true;
    rf_refresh(self);
}

void rf_charge_output(struct rf_thread *self, uint32_t site) {
    enum { PRINTS_A_STEP = 64, PRINT_TIME = 100 };
    if (!rf_world.threaded || (rf_fast.budget -= RF_ACCESS_BUDGET / PRINTS_A_STEP) > 0) return;
    rf_advance_to(rf_time.now + (uint64_t)PRINTS_A_STEP * PRINT_TIME);
    rf_note_effect(self);
    rf_yield(self, site);
}

void rf_enter_code(struct rf_thread *self, const void *callee, uint32_t site) {
    struct rf_call *frame = self->calls.top;
    enum rf_code_kind kind = kind_of(callee, site);
    if (kind == RF_CODE_VISIBLE) return;
    rf_hidden_state_used(self);
    enum rf_site_kind call = rf_site(site)->kind;
    bool hidden = kind == RF_CODE_LIBRARY || call == RF_SITE_CALL_SYNC, prints = call == RF_SITE_CALL_OUTPUT;
    if (site && rf_world.threaded && (hidden || kind == RF_CODE_STATEFUL || (prints && rf_settings()->outcomes))) {
        rf_simple_step(self, RF_OP_CALL, site);
        rf_hidden_state_used(self);
    } else if (prints) {
        rf_charge_output(self, site);
    }
    frame->in_library = hidden;
    frame->under_lock = hidden || prints || kind == RF_CODE_LOCKING;
    if (hidden) synchronize(self);
}

void rf_enter_destructor(struct rf_thread *self, const void *destructor) {
    if (rf_is_instrumented(destructor) || rf_file_kind(destructor) == RF_CODE_VISIBLE) return;
    self->calls.top->in_library = self->calls.top->under_lock = true;
    synchronize(self);
}

void rf_leave_library(struct rf_thread *self) {
    struct rf_call *frame = self->calls.top;
    if (frame->in_library) rf_library_acquire(&self->view);
    frame->in_library = frame->under_lock = false;
}

void rf_enter_callback(struct rf_thread *self) { rf_library_acquire(&self->view); }

void rf_leave_callback(struct rf_thread *self) { synchronize(self); }
