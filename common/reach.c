/* reach.c: see reach.h. */
#include "common/reach.h"

#include "common/roles.h"
#include "common/words.h"

/* clang-format off */
#define OWN_FUNCTIONS "rf_ __rf_ __tsan_ __lsan_ __cxa_ __wrap_ Annotate WTFAnnotate operator"
#define LOCKS \
    "pthread_mutex_ pthread_rwlock_ pthread_spin_ pthread_cond_ pthread_barrier_ mtx_ cnd_ sem_init sem_destroy " \
    "sem_post sem_wait sem_trywait sem_timedwait sem_clockwait sem_getvalue"
#define CONDITION_WAITS "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait"
#define TRANSFERS "read write pread pread64 pwrite pwrite64 recv recvfrom send sendto __read_chk __pread_chk __pread64_chk __recv_chk __recvfrom_chk"

/* These take pointers, and leave the memory alone or to the runtime and buffers.c. */
#define UNTOUCHING \
    "free cfree free_sized free_aligned_sized realloc reallocarray malloc_usable_size mmap mmap64 munmap mremap mprotect " \
    "madvise posix_madvise msync mlock munlock pthread_once call_once pthread_exit pthread_setspecific tss_set atexit " \
    "at_quick_exit on_exit pthread_atfork __register_atfork signal __sysv_signal __assert_fail dladdr dl_iterate_phdr setjmp _setjmp __sigsetjmp " \
    "longjmp _longjmp siglongjmp __longjmp_chk __pthread_register_cancel __pthread_unregister_cancel " \
    "__pthread_unwind_next qsort qsort_r"

#define TEXT_READERS \
    "atoi atol atoll atof strtol strtoll strtoul strtoull strtoimax strtoumax strtof strtod strtold __isoc23_strtol " \
    "__isoc23_strtoll __isoc23_strtoul __isoc23_strtoull __isoc23_strtoimax __isoc23_strtoumax strcasecmp strncasecmp " \
    "strcoll strverscmp strstr strcasestr strpbrk strspn strcspn basename fnmatch setenv setlocale gettext dgettext " \
    "dcgettext fopen fopen64 fdopen freopen freopen64 popen open open64 openat openat64 __open_2 __open64_2 __openat_2 " \
    "__openat64_2 creat creat64 stat stat64 lstat lstat64 fstatat fstatat64 access faccessat unlink unlinkat remove rename " \
    "renameat renameat2 link linkat symlink symlinkat mkdir mkdirat rmdir chdir chmod chown truncate mkfifo opendir readlink " \
    "realpath shm_open shm_unlink sem_open sem_unlink memfd_create getpwnam getgrnam"
#define OBJECT_READERS \
    "pthread_create pthread_mutex_init pthread_rwlock_init pthread_cond_init pthread_barrier_init pthread_mutex_timedlock " \
    "pthread_mutex_clocklock mtx_timedlock pthread_timedjoin_np pthread_clockjoin_np pthread_setschedparam " \
    "pthread_setaffinity_np sched_setaffinity sched_setscheduler __sched_cpucount setrlimit setrlimit64 readv writev preadv " \
    "preadv64 pwritev pwritev64 bind connect sendto setsockopt epoll_ctl ppoll epoll_pwait epoll_pwait2 inet_ntop utimes " \
    "utimensat futimens wcslen wcsnlen wcscmp wcsncmp wcschr wcsrchr wcsstr wcsdup wmemcmp wmemchr bsearch"

#define KEEPERS "setbuf setbuffer setvbuf fmemopen open_memstream open_wmemstream putenv initstate setstate"

/* Prefixes. None of these follows a pointer that it finds. */
#define OBJECT_WRITERS \
    "pthread_ sched_ sig timer getrlimit getitimer setitimer clock_ nanosleep thrd_sleep gettimeofday select pselect " \
    "accept getsock getpeername recvfrom __recvfrom_chk inet_ eventfd_ wait fcntl times sysinfo stat fstat tcgetattr " \
    "tcsetattr strerror_r strlc __strlc strxfrm strptime wcsc wcsnc mbrtowc mbtowc mbstowcs wcrtomb wctomb wcstombs " \
    "sscanf fscanf scanf __isoc99_sscanf __isoc99_fscanf __isoc99_scanf __isoc23_sscanf __isoc23_fscanf __isoc23_scanf " \
    "printf fprintf dprintf sprintf snprintf asprintf __printf_chk __fprintf_chk __sprintf_chk __snprintf_chk syslog " \
    "modf sincos remquo dirname __xpg_basename getcontext makecontext setcontext swapcontext"

#define ENVIRONMENT_READERS \
    "getenv secure_getenv tzset gmtime gmtime_r localtime localtime_r ctime ctime_r mktime strftime newlocale gettext dgettext " \
    "dcgettext getaddrinfo gethostbyname tmpfile system popen execl execlp execv execvp posix_spawnp"

/* Mangled, after the namespace. */
#define UNSYNCHRONIZED_RESOURCES \
    "3pmr25monotonic_buffer_resource11do_allocate 3pmr28unsynchronized_pool_resource11do_allocate " \
    "3pmr28unsynchronized_pool_resource13do_deallocate"
#define BUFFERS "15basic_streambufI 15basic_stringbufI 7__cxx1115basic_stringbufI 13basic_filebufI"
/* clang-format on */

enum reach reach_of(const char *name) {
    if (starts_with_any(name, OWN_FUNCTIONS) || strstr(name, "::") || is_any(name, UNTOUCHING)) return REACHES_NOTHING;
    if (is_any(name, KEEPERS)) return KEEPS_OBJECT;
    if (is_any(name, TEXT_READERS)) return READS_TEXT;
    if (is_any(name, OBJECT_READERS)) return READS_OBJECT;
    return starts_with_any(name, OBJECT_WRITERS) || is_any(name, "strtok") ? WRITES_OBJECT : WRITES_ONWARD;
}

/* std::stoi and its kin call strtol so. */
enum reach reach_of_indirect(const char *name) {
    if (starts_with_any(name, "strto __isoc23_strto") && !starts_with(name, "strtok")) return PARSES_TEXT;
    if (needs_no_check(name, 0)) return REACHES_NOTHING;
    enum reach reach = reach_of(name);
    return reach == READS_TEXT || reach == READS_OBJECT ? WRITES_OBJECT : reach;
}

/* Those without a name are of the library's own variables, such as error categories, and may return a string. */
enum reach reach_of_virtual(const char *symbol) {
    if (!*symbol) return WRITES_FIRST;
    if (synchronizes_in_std(symbol)) return REACHES_NOTHING;
    if (strstr(symbol, "12basic_stringI")) return WRITES_ONWARD;
    if (starts_with(symbol, "_ZNK")) return READS_IF_ALONE;
    bool of_llvm = starts_with(symbol, "_ZNSt3__1");
    const char *name = starts_with(symbol, "_ZNSt") ? symbol + strlen(of_llvm ? "_ZNSt3__1" : "_ZNSt") : "";
    if (starts_with_any(name, UNSYNCHRONIZED_RESOURCES)) return ALLOCATES_UNSYNCHRONIZED;
    if (starts_with(name, "3pmr26synchronized_pool_resource")) return REACHES_NOTHING;
    if (!starts_with_any(name, BUFFERS) || strstr(name, "6xsgetn") || strstr(name, "6setbuf")) return WRITES_OBJECT;
    return of_llvm ? USES_LLVM_BUFFER : USES_BUFFER;
}

const char *unguarded_state_of(const char *name, bool *changes) {
    static const struct {
        const char *symbol, *changers, *readers;
    } states[] = {
        {"environ", "setenv unsetenv putenv clearenv", ENVIRONMENT_READERS},
        {"optind", "getopt getopt_long getopt_long_only __posix_getopt", ""},
        {"signgam", "lgamma lgammaf lgammal gamma", ""},
        {"strtok", "strtok", ""},
        {"drand48", "drand48 lrand48 mrand48 srand48 seed48 lcong48", ""},
        {"hsearch", "hcreate hsearch hdestroy", ""},
        {"l64a", "l64a", ""},
        {"pthread_key_delete", "pthread_key_delete tss_delete",
         "pthread_getspecific pthread_setspecific tss_get tss_set"},
        {"", "setlocale", ""},
        {"mblen", "mblen mbtowc wctomb", ""},
    };
    if ((*changes = strstr(name, "_unlocked"))) return "fflush_unlocked";
    if ((*changes = starts_with(name, "std::") && strstr(name, "locale::global"))) return "";
    for (size_t i = 0; i < sizeof states / sizeof *states; i++)
        if ((*changes = is_any(name, states[i].changers)) || is_any(name, states[i].readers)) return states[i].symbol;
    return NULL;
}

bool needs_no_check(const char *name, int argument) {
    switch (argument) {
    case 0: return starts_with_any(name, LOCKS);
    case 1: return is_any(name, CONDITION_WAITS " " TRANSFERS " pthread_key_create tss_create thrd_create");
    case 2: return is_any(name, "pthread_create thrd_create");
    case 3: return is_any(name, "pthread_create");
    default: return false;
    }
}
