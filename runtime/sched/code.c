/* code.c: see code.h. */
#include "sched/code.h"

#include "arch/machine.h"
#include "base/real.h"
#include "sched/storage.h"

#include <dlfcn.h>
#include <link.h>

extern const char rf_text_begin[] __attribute__((weak)), rf_text_end[] __attribute__((weak));
extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) __attribute__((weak));

/* Files whose hidden synchronization, if any, is no promise to their callers. */
#define CXX_FILES "libstdc++.so* libc++.so* libc++abi.so* libgcc_s.so* libunwind.so*"
#define QUIET_FILES                                                                                                    \
    "libc.so* libm.so* libmvec.so* ld-linux* libpthread.so* libdl.so* librt.so* libz.so* libcmocka.so* " CXX_FILES

/* libc's functions that run the program's code under the loader's lock. */
#define LOADING "dlopen dlmopen dlclose dlsym dlvsym"

/* clang-format off */
/* libc's functions that touch only their arguments and the calling thread, or that go straight to the kernel, where the
 * table of system calls judges them. */
#define STATELESS \
    "str* __str* stp* __stp* mem* __mem* wcs* wmem* is* tolower toupper tow* ato* abs labs llabs div ldiv lldiv ffs* " \
    "hton* ntoh* inet_pton inet_ntop inet_addr basename __xpg_basename dirname qsort* bsearch rand_r difftime " \
    "sprintf snprintf vsprintf vsnprintf asprintf vasprintf __sprintf* __snprintf* __vsprintf* __vsnprintf* " \
    "sscanf vsscanf __isoc* __errno_location __ctype_* __stack_chk_fail __assert* abort __fdelt_chk __sched_cpu* " \
    "setjmp _setjmp __sigsetjmp longjmp _longjmp siglongjmp __longjmp_chk getcontext makecontext setcontext swapcontext " \
    "sigemptyset sigfillset sigaddset sigdelset sigismember pthread_self pthread_equal pthread_attr_* " \
    "pthread_mutexattr_* pthread_condattr_* pthread_rwlockattr_* pthread_barrierattr_* pthread_getspecific " \
    "pthread_setspecific __pthread_* thrd_current thrd_equal tss_get tss_set mtx_init cnd_init sysconf getpagesize " \
    "getpid getppid gettid getuid geteuid getgid getegid mmap mmap64 munmap mprotect madvise fcntl fcntl64 ioctl " \
    "fstat fstat64 dup dup3 bind listen getsock* setsockopt getpeername sendto recvfrom ppoll pselect epoll_*"

/* Those that are not async-signal-safe in practice as well as in POSIX, apart from stdio and the allocator. */
#define SIGNAL_UNSAFE \
    "exit atexit gmtime* localtime* mktime timegm ctime* asctime strftime tzset syslog vsyslog __syslog_chk openlog " \
    "closelog setlocale setenv unsetenv putenv rand srand random srandom getpw* getgr* gethostby* getaddrinfo " \
    "getnameinfo fopen* fdopen freopen* tmpfile* popen pclose opendir closedir readdir* asprintf vasprintf regcomp " \
    "regexec iconv* " LOADING
/* clang-format on */

RF_WORKER const void *const *rf_stream_functions;

/* libc's functions whose results depend on the order in which threads call them, through state of its own or through
 * the file system. They are steps from the first execution on, as released schedules have them, and are known by
 * address, since programs call them through tables too. */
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

/* Functions that are exported only by way of their class's table, whose first four words are the offset, the type and
 * two destructors. */
static const struct {
    const char *table, *name;
    int slot;
} hidden_virtuals[] = {
    {"_ZTVNSt3pmr25monotonic_buffer_resourceE", "_ZNSt3pmr25monotonic_buffer_resource11do_allocateEmm", 4},
    {"_ZTVNSt3__13pmr26synchronized_pool_resourceE", "_ZNSt3__13pmr26synchronized_pool_resource11do_allocateEmm", 4},
    {"_ZTVNSt3__13pmr26synchronized_pool_resourceE", "_ZNSt3__13pmr26synchronized_pool_resource13do_deallocateEPvmm",
     5},
};
static RF_WORKER const void *virtual_addresses[RF_COUNT(hidden_virtuals)];

enum { CACHED = 1024 };

/* Survives a rewind. Loading a library does not, and moves the campaign off that path. */
static RF_WORKER struct known_code {
    const void *callee;
    bool is_named;
    struct rf_code code;
} *cache;

void rf_code_init(void) {
    cache = rf_worker_alloc(CACHED * sizeof *cache);
    stateful_addresses = rf_worker_alloc(sizeof stateful_functions);
    for (size_t i = 0; i < RF_COUNT(stateful_functions); i++)
        stateful_addresses[i] = rf_resolve(&(struct rf_real){.name = stateful_functions[i]});
    for (size_t i = 0; i < RF_COUNT(hidden_virtuals); i++) {
        const void *const *table = rf_resolve(&(struct rf_real){.name = hidden_virtuals[i].table});
        virtual_addresses[i] = table ? table[hidden_virtuals[i].slot] : NULL;
    }
    dlerror(); /* the program must not find an error of ours */
}

void rf_forget_code_kinds(void) { memset(cache, 0, CACHED * sizeof *cache); }

/* Empty for the executable, and null for code in no file. */
static const char *file_of(const void *address) {
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) ? NULL : basename(object.dlfo_link_map->l_name);
}

enum rf_code_kind rf_file_kind(const void *address) {
    if (rf_text_begin <= (const char *)address && (const char *)address < rf_text_end) return RF_CODE_VISIBLE;
    const char *file = file_of(address);
    return file && rf_name_is_among(file, QUIET_FILES) ? RF_CODE_QUIET : RF_CODE_LIBRARY;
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
    if (rf_name_is_among(name, LOADING)) return RF_CODE_LIBRARY;
    if (!strcmp(name, "dl_iterate_phdr")) return RF_CODE_LOCKING;
    for (const void *const *function = rf_stream_functions; function && *function; function++)
        if (callee == *function) return kind_of_stream_function(callee, site);
    enum rf_code_kind kind = rf_file_kind(callee);
    bool is_standard = rf_begins_with(name, "std::") || rf_site(site)->kind > RF_SITE_CALL;
    bool is_linked_in = kind == RF_CODE_LIBRARY && !*object.dlfo_link_map->l_name;
    if (is_standard) return is_linked_in ? RF_CODE_QUIET : kind;
    const char *file = kind == RF_CODE_QUIET ? file_of(callee) : "";
    if (!rf_begins_with(file, "libc.so") && !(is_linked_in && stands_in_for_libc(name))) return kind;
    return rf_name_is_among(name, STATELESS) ? RF_CODE_QUIET : RF_CODE_OPAQUE;
}

/* Empty if it is not exported. */
static const char *symbol_of(const void *function) {
    for (size_t i = 0; i < RF_COUNT(hidden_virtuals); i++)
        if (function == virtual_addresses[i]) return hidden_virtuals[i].name;
    Dl_info symbol;
    bool bypassed = rf_bypass(true), is_exported = dladdr(function, &symbol) && symbol.dli_saddr == function;
    rf_bypass(bypassed);
    return is_exported ? symbol.dli_sname : "";
}

/* What the C++ libraries are called by name for is for the plugin to judge. */
static RF_NOINLINE enum reach reach_at(const void *callee, uint32_t site, enum rf_code_kind kind) {
    callee = kind == RF_CODE_LIBRARY || rf_is_instrumented(callee) ? NULL : rf_skip_linkage_stub(callee);
    const char *name = rf_site_callee(site), *file = callee ? file_of(callee) : NULL;
    if (!file || rf_is_instrumented(callee)) return REACHES_NOTHING;
    if (rf_name_is_among(file, CXX_FILES)) return *name ? REACHES_NOTHING : reach_of_virtual(symbol_of(callee));
    if (*name) return reach_of(name);
    const char *symbol = symbol_of(callee);
    if (*symbol) return reach_of_indirect(symbol);
    return rf_file_kind(callee) == RF_CODE_VISIBLE ? REACHES_NOTHING : WRITES_ONWARD;
}

static RF_NOINLINE void find_state(struct rf_code *code, const void *callee, uint32_t site) {
    if (code->kind == RF_CODE_LIBRARY || rf_is_instrumented(callee)) return;
    const char *name = *rf_site_callee(site) ? rf_site_callee(site) : symbol_of(rf_skip_linkage_stub(callee));
    const char *symbol = unguarded_state_of(name, &code->changes_state);
    if (!symbol || !*symbol) return;
    const void *variable = rf_libc_variable(symbol);
    code->state = variable ? variable : symbol;
}

struct rf_code rf_code_at(const void *callee, uint32_t site) {
    if (!callee) return (struct rf_code){.kind = RF_CODE_LIBRARY};
    struct known_code *known = &cache[((uintptr_t)callee * RF_GOLDEN >> 32) % CACHED];
    bool is_named = rf_site(site)->callee;
    if (RF_UNLIKELY(known->callee != callee || known->is_named != is_named)) {
        enum rf_code_kind kind = classify(callee, site);
        bool is_unsafe =
            kind != RF_CODE_VISIBLE && (kind == RF_CODE_LOCKING || rf_site(site)->kind == RF_SITE_CALL_OUTPUT ||
                                        rf_name_is_among(rf_site_callee(site), SIGNAL_UNSAFE));
        *known = (struct known_code){
            callee, is_named, {.kind = kind, .is_unsafe = is_unsafe, .reach = reach_at(callee, site, kind)}};
        find_state(&known->code, callee, site);
    }
    return known->code;
}
