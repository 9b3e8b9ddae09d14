/* buffers.c: see buffers.h.
 *
 * Invariant: a row covers only bytes that the call is certain to touch, which may be fewer than it does; the row
 * then says so, and common/reach.c bounds the rest. A function's
 * rows are hooked in the order that they have here, which the ids of their sites depend on: so `main_buffers` stays as
 * it is, and a new row goes at the end of its function's in `side_buffers`.
 */
#include "common/buffers.h"

enum { TIME = 8, TIMESPEC = 16, TM = 36, SEED = 4, LINK = 8, LINKS = 16 };
enum { INT = 4, WIDE = 4, PAIR = 8, SEED48 = 6, STAT = 144, USAGE = 144, SIGNALS = 8 };
enum { HANDLE = 8, DOUBLE = 8, LIMITS = 16, EVENT = 12, NAMES = 390 };
enum { GET_POSITION = 8, PUT_POSITION = 40 };  /* in a FILE */
enum { JUMP_BUFFER = 64 };                     /* its registers */
enum { ZONED_TM = 56, USER = 48, ENTRY = 20 }; /* the last two: a struct passwd, and the least of its kin */
enum { TREE_LINKS = 24, AFTER_COLOUR = 8 };    /* in a node of libstdc++'s tree, and in its header */
enum { PREVIOUS = 8 };                         /* in a node of libstdc++'s list, after the link to the next */

#define COPIES "memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk"
#define NUMBER_SCANNERS                                                                                                \
    "strtol strtoll strtoul strtoull strtoimax strtoumax strtof strtod strtold __isoc23_strtol __isoc23_strtoll "      \
    "__isoc23_strtoul __isoc23_strtoull __isoc23_strtoimax __isoc23_strtoumax"
#define NUMBER_PARSERS "atoi atol atoll atof " NUMBER_SCANNERS
#define DATABASE_READERS                                                                                               \
    "getgrnam getgrgid getgrent fgetgrent gethostbyname gethostbyname2 gethostbyaddr gethostent getservbyname "        \
    "getservbyport getservent getprotobyname getprotobynumber getprotoent getnetbyname getnetbyaddr getnetent "        \
    "getspnam getspent"
#define NODE "_ZNSt8__detail15_List_node_base"
#define LINK_IN NODE "7_M_hookEPS0_"
#define LINK_OUT NODE "9_M_unhookEv"
#define SPLICE NODE "11_M_transferEPS0_S1_"

/* The fortified forms mostly take the same arguments, and more. */
const struct buffer main_buffers[] = {
    {COPIES, 1, false, COPIED, .count = 2},
    {COPIES " memset __memset_chk", 0, true, COPIED, .count = 2},
    {"bzero explicit_bzero __explicit_bzero_chk", 0, true, COPIED, .count = 1},
    {"bcopy", 0, false, COPIED, .count = 2},
    {"bcopy", 1, true, COPIED, .count = 2},

    {"strlen strdup __strdup strrchr", .extent = MEASURED, .how = RF_STRING_LENGTH},
    {"strnlen strndup __strndup", .extent = MEASURED, .how = RF_STRING_LENGTH, .count = 1},
    {"strcpy stpcpy __strcpy_chk __stpcpy_chk", .extent = MEASURED, .how = RF_STRING_COPY, .other = 1},
    {"strncpy stpncpy __strncpy_chk __stpncpy_chk", .extent = MEASURED, .how = RF_STRING_PAD, .other = 1, .count = 2},
    {"strcat __strcat_chk", .extent = MEASURED, .how = RF_STRING_APPEND, .other = 1},
    {"strncat __strncat_chk", .extent = MEASURED, .how = RF_STRING_APPEND, .other = 1, .count = 2},
    {"strcmp", .extent = MEASURED, .how = RF_STRING_COMPARE, .other = 1},
    {"strncmp", .extent = MEASURED, .how = RF_STRING_COMPARE, .other = 1, .count = 2},
    {"strchr strchrnul", .extent = MEASURED, .how = RF_STRING_FIND, .other = 1},
    {"memcmp bcmp", .extent = MEASURED, .how = RF_BYTES_COMPARE, .other = 1, .count = 2},
    {"memchr", .extent = MEASURED, .how = RF_BYTES_FIND, .other = 1, .count = 2},

    {"puts fputs fputs_unlocked", 0, .extent = TEXT},
    {"printf", 0, .extent = FORMAT},
    {"fprintf dprintf __printf_chk sprintf", 1, .extent = FORMAT},
    {"__fprintf_chk __dprintf_chk snprintf", 2, .extent = FORMAT},
    {"__sprintf_chk", 3, .extent = FORMAT},
    {"__snprintf_chk", 4, .extent = FORMAT},
    {"sprintf __sprintf_chk vsprintf __vsprintf_chk", 0, true, .extent = TEXT},
    {"snprintf __snprintf_chk vsnprintf __vsnprintf_chk", 0, true, TEXT, .count = 1},

    {NUMBER_PARSERS " strtok strtok_r", 0, .size = 1},
    {"strcasecmp strcoll", 0, .size = 1},
    {"strcasecmp strcoll", 1, .size = 1},
    {"sscanf vsscanf __isoc99_sscanf __isoc99_vsscanf __isoc23_sscanf __isoc23_vsscanf", 0, .extent = STRING},
    {"fopen fopen64 getenv", 0, .extent = STRING},
    {"fwrite fwrite_unlocked", 0, .extent = ITEMS},
    {"fread fread_unlocked", 0, true, RETURNED, .count = 1},
    {"fgets fgets_unlocked __fgets_chk getcwd strftime", 0, true, STRING, .condition = IF_RESULT},
    {"asctime_r ctime_r realpath", 1, true, STRING, .condition = IF_RESULT},
    {"inet_ntop", 2, true, STRING, .condition = IF_RESULT},
    {"localtime_r gmtime_r ctime_r", 0, .size = TIME},
    {"localtime_r gmtime_r", 1, true, .size = TM, .condition = IF_RESULT},
    {"mktime timegm", 0, true, .size = TM},
    {"strftime", 3, .size = TM},
    {"time", 0, true, .size = TIME},
    {"gettimeofday", 0, true, .size = TIMESPEC, .condition = IF_NO_RESULT},
    {"clock_gettime", 1, true, .size = TIMESPEC, .condition = IF_NO_RESULT},
    {"rand_r", 0, true, .size = SEED},
    {"strtok_r", 2, true, .size = LINK, .is_partial = true},
    {"qsort qsort_r", 0, true, ITEMS, .condition = IF_SEVERAL},

    {LINK_IN " " NODE "10_M_reverseEv", 0, true, .size = LINKS},
    {LINK_IN, 1, true, .size = LINK, .offset = PREVIOUS},
    {LINK_IN, 1, true, .size = LINK, .follows = true, .offset = PREVIOUS},
    {LINK_OUT, 0, true, .size = LINK, .follows = true, .offset = PREVIOUS},
    {SPLICE, 0, true, FIXED, LINK, IF_MOVING, .offset = PREVIOUS},
    {SPLICE, 1, true, FIXED, LINK, IF_MOVING, .offset = PREVIOUS},
    {SPLICE, 2, true, FIXED, LINK, IF_MOVING, .offset = PREVIOUS},
    {SPLICE, 0, true, FIXED, LINK, IF_MOVING, true, .offset = PREVIOUS},
    {SPLICE, 1, true, FIXED, LINK, IF_MOVING, true, .offset = PREVIOUS},
    {SPLICE, 2, true, FIXED, LINK, IF_MOVING, true, .offset = PREVIOUS},
    {0},
};

#define STATS "stat stat64 lstat lstat64"
#define POLLS "poll ppoll __poll_chk __ppoll_chk"
#define TWO_PATHS "rename symlink"
#define TREE_INSERT "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_"
#define TREE_STEPS                                                                                                     \
    "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base "                \
    "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base"

/* Of a path only the first byte counts, since the kernel answers a bad pointer with an error. */
const struct buffer side_buffers[] = {
    {NUMBER_PARSERS, .extent = MEASURED, .how = RF_STRING_NUMBER, .is_partial = true},
    {"__gnu_cxx::__stoa", 2, .extent = MEASURED, .how = RF_STRING_NUMBER},
    {NUMBER_SCANNERS, 1, true, .size = LINK},
    {"strcasecmp strcoll strverscmp", .extent = MEASURED, .how = RF_STRING_COMPARE, .other = 1, .is_partial = true},
    {"strncasecmp", .extent = MEASURED, .how = RF_STRING_COMPARE, .other = 1, .count = 2, .is_partial = true},
    {"rawmemchr", .extent = MEASURED, .how = RF_STRING_FIND, .other = 1},
    {"strstr strcasestr strpbrk", 0, .extent = PASSED, .condition = AFTERWARDS, .is_partial = true},
    {"strspn strcspn", 0, false, RESULT, 1, .condition = IF_POSITIVE, .is_partial = true},
    {"strstr strcasestr strpbrk strspn strcspn strlcpy strlcat strxfrm setenv fopen fopen64 inet_pton strptime", 1,
     .size = 1},
    {"perror setenv unsetenv secure_getenv system popen inet_addr inet_aton", 0, .extent = STRING},
    {"strftime", 2, .extent = STRING},
    {"asprintf syslog", 1, .extent = FORMAT},
    {"asprintf vasprintf", 0, true, .size = LINK},
    {"strsep", 0, true, .size = LINK, .is_partial = true},
    {"__strlcpy_chk __strlcat_chk", 1, .size = 1},
    {"strlcpy __strlcpy_chk strlcat __strlcat_chk", 0, true, TEXT, .count = 2, .is_partial = true},
    {"__asprintf_chk __syslog_chk", 2, .extent = FORMAT},
    {"__asprintf_chk __vasprintf_chk", 0, true, .size = LINK},
    {"__fread_chk __fread_unlocked_chk", 0, true, RETURNED, .count = 2},
    {"__fgets_unlocked_chk __getcwd_chk", 0, true, STRING, .condition = IF_RESULT},
    {"__realpath_chk", 1, true, STRING, .condition = IF_RESULT},
    {"scanf __isoc99_scanf __isoc23_scanf", 0, true, .extent = SCANNED},
    {"sscanf fscanf __isoc99_sscanf __isoc99_fscanf __isoc23_sscanf __isoc23_fscanf", 1, true, .extent = SCANNED},
    {"getline getdelim __getdelim", 0, .size = LINK, .is_partial = true},
    {"getline getdelim __getdelim", 0, true, RESULT, 1, IF_POSITIVE, .follows = true, .is_partial = true},
    {"wmemcpy wmemmove wmempcpy", 1, false, COUNTED, WIDE, .count = 2},
    {"wmemcpy wmemmove wmempcpy wmemset wcsncpy", 0, true, COUNTED, WIDE, .count = 2},
    {"wcslen wcsnlen", 0, false, RESULT, WIDE, .condition = IF_POSITIVE, .is_partial = true},
    {"wcscpy wcscat wcscmp", 1, .size = WIDE, .is_partial = true},
    {"wcscat wcscmp wcschr wcsdup", 0, .size = WIDE, .is_partial = true},
    {"wcscpy", 0, true, .size = WIDE, .is_partial = true},
    {"asctime asctime_r", 0, .size = TM},
    {"localtime gmtime ctime", 0, .size = TIME},
    {"erand48 nrand48 jrand48", 0, true, .size = SEED48},
    {"drand48_r lrand48_r mrand48_r", 0, true, .size = SEED48, .is_partial = true},
    {"random_r", 0, true, .size = LINK, .is_partial = true},
    {"frexp frexpf frexpl", 1, true, .size = INT, .floats = 1},
    {"sigemptyset sigfillset", 0, true, .size = SIGNALS},
    {"gethostname __gethostname_chk", 0, true, STRING, .condition = IF_NO_RESULT},
    {"mkstemp mkostemp mkdtemp", 0, true, .extent = STRING},
    {STATS " " TWO_PATHS " open open64 creat access unlink remove mkdir rmdir chdir chmod truncate mkfifo opendir "
           "readlink realpath dlopen shm_open sem_open",
     0, .size = 1},
    {TWO_PATHS " openat openat64 unlinkat mkdirat faccessat fstatat fstatat64", 1, .size = 1},
    {STATS " fstat fstat64", 1, true, .size = STAT, .condition = IF_NO_RESULT},
    {"fstatat fstatat64", 2, true, .size = STAT, .condition = IF_NO_RESULT},
    {"getrusage", 1, true, .size = USAGE, .condition = IF_NO_RESULT},
    {"readlink __readlink_chk", 1, true, RESULT, 1, .condition = IF_POSITIVE},
    {"getrandom", 0, true, RESULT, 1, .condition = IF_POSITIVE},
    {"timespec_get", 0, true, .size = TIMESPEC, .condition = IF_RESULT},
    {"pipe pipe2", 0, true, .size = PAIR, .condition = IF_NO_RESULT},
    {"socketpair", 3, true, .size = PAIR, .condition = IF_NO_RESULT},
    {"posix_memalign", 0, true, .size = LINK, .condition = IF_NO_RESULT},
    {"pthread_join pthread_tryjoin_np pthread_timedjoin_np pthread_clockjoin_np", 1, true, .size = LINK,
     .condition = IF_NO_RESULT},
    {"waitpid wait4", 1, true, .size = INT, .condition = IF_POSITIVE},
    {"nanosleep thrd_sleep", 0, .size = TIMESPEC},
    {"getpwnam_r getpwuid_r getgrnam_r getgrgid_r", 2, true, .size = 1, .condition = IF_NO_RESULT},
    {"getpwnam_r getpwuid_r getgrnam_r getgrgid_r", 4, true, .size = LINK},
    {"__xpg_strerror_r", 1, true, TEXT, .count = 2},

    {"memrchr", .extent = MEASURED, .how = RF_BYTES_FIND_LAST, .other = 1, .count = 2},
    {"memmem", 0, false, REACHED, .condition = AFTERWARDS, .other = 3, .count = 1},
    {"memmem", 2, false, COUNTED, 1, .count = 3},
    {"memccpy", 1, false, REACHED, .condition = AFTERWARDS, .count = 3},
    {"memccpy", 0, true, REACHED, .condition = AFTERWARDS, .count = 3},
    {"vprintf", 0, .extent = MEASURED, .how = RF_STRING_LISTED, .other = 1},
    {"vfprintf vdprintf vsprintf vasprintf vsyslog __vprintf_chk", 1, .extent = MEASURED, .how = RF_STRING_LISTED,
     .other = 2},
    {"vsnprintf __vfprintf_chk __vdprintf_chk __vasprintf_chk", 2, .extent = MEASURED, .how = RF_STRING_LISTED,
     .other = 3},
    {"__vsprintf_chk", 3, .extent = MEASURED, .how = RF_STRING_LISTED, .other = 4},
    {"__vsnprintf_chk", 4, .extent = MEASURED, .how = RF_STRING_LISTED, .other = 5},
    {"modf", 1, true, .size = DOUBLE, .floats = 1},
    {"sincos", 1, true, .size = DOUBLE, .floats = 1},
    {"sincos", 2, true, .size = DOUBLE, .floats = 1},
    {"arc4random_buf", 0, true, COUNTED, 1, .count = 1},
    {"getentropy", 0, true, COUNTED, 1, IF_NO_RESULT, .count = 1},

    /* glibc stores the handle before the thread starts, so the thread may read it. */
    {"pthread_create thrd_create", .extent = OBJECT, .how = RF_OBJECT_HANDLE},
    {"thrd_join sem_getvalue pthread_setcancelstate pthread_setcanceltype sigwait", 1, true, .size = INT,
     .condition = IF_NO_RESULT},
    {"pthread_key_create tss_create", 0, true, .size = INT, .condition = IF_NO_RESULT},
    {"pthread_getname_np", 1, true, STRING, .condition = IF_NO_RESULT},
    {"pthread_setname_np", 1, .extent = STRING},
    {"pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock sem_timedwait", 1, .size = TIMESPEC},
    {"pthread_cond_timedwait cnd_timedwait pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock sem_clockwait "
     "clock_nanosleep",
     2, .size = TIMESPEC},
    {"pthread_cond_clockwait", 3, .size = TIMESPEC},

    {"sigaddset sigdelset", 0, true, .size = SIGNALS, .condition = IF_NO_RESULT},
    {"sigismember sigwait sigwaitinfo sigtimedwait sigsuspend", 0, .size = SIGNALS},
    {"sigprocmask pthread_sigmask signalfd", 1, .size = SIGNALS},
    {"sigprocmask pthread_sigmask", 2, true, .size = SIGNALS, .condition = IF_NO_RESULT},
    {"sigpending", 0, true, .size = SIGNALS, .condition = IF_NO_RESULT},

    {POLLS, .extent = OBJECT, .how = RF_OBJECT_POLL_ASKED, .count = 1},
    {POLLS, 0, true, OBJECT, .condition = IF_NOT_NEGATIVE, .how = RF_OBJECT_POLL_ANSWERED, .count = 1},
    {"epoll_wait epoll_pwait epoll_pwait2", 1, true, RESULT, EVENT, .condition = IF_POSITIVE},
    {"getrlimit getrlimit64", 1, true, .size = LIMITS, .condition = IF_NO_RESULT},
    {"clock_getres", 1, true, .size = TIMESPEC, .condition = IF_NO_RESULT},
    {"uname", 0, true, .size = NAMES, .condition = IF_NO_RESULT},

    /* Any change to a tree counts as one to its header, which every search and every iterator reads. */
    {TREE_INSERT, 3, true, .size = TREE_LINKS, .offset = AFTER_COLOUR},
    {"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", 1, true, .size = TREE_LINKS,
     .offset = AFTER_COLOUR},
    {TREE_STEPS, .extent = OBJECT, .how = RF_OBJECT_TREE_NODE},
    {LINK_OUT, 0, .size = LINKS},
    {NODE "10_M_reverseEv", 0, true, GUESSED, .how = RF_GUESS_LIST},
    {NODE "4swapERS0_S1_", 0, true, .size = LINKS},
    {NODE "4swapERS0_S1_", 1, true, .size = LINKS},
    {"fputs_unlocked fputc_unlocked putc_unlocked", 1, true, .size = LINK, .offset = PUT_POSITION},
    {"fwrite_unlocked", 3, true, .size = LINK, .condition = IF_RESULT, .offset = PUT_POSITION},
    {"fgetc_unlocked getc_unlocked", 0, true, .size = LINK, .offset = GET_POSITION},
    {"fgets_unlocked", 2, true, .size = LINK, .offset = GET_POSITION},
    {"fread_unlocked", 3, true, .size = LINK, .condition = IF_RESULT, .offset = GET_POSITION},
    {"setjmp _setjmp __sigsetjmp", 0, true, .size = JUMP_BUFFER},
    {"longjmp _longjmp siglongjmp __longjmp_chk", 0, .size = JUMP_BUFFER},
    {"pthread_once call_once", 0, .size = INT},
    /* These return a buffer that all threads share. */
    {"localtime gmtime getdate", THE_RESULT, true, OBJECT, ZONED_TM, IF_RESULT, .how = RF_OBJECT_STATIC_RESULT},
    {"ctime asctime ecvt fcvt qecvt qfcvt tmpnam ttyname ptsname getlogin ether_ntoa", THE_RESULT, true, OBJECT,
     .condition = IF_RESULT, .how = RF_OBJECT_STATIC_TEXT},
    {"getpwnam getpwuid getpwent fgetpwent", THE_RESULT, true, OBJECT, USER, IF_RESULT, .how = RF_OBJECT_STATIC_RESULT},
    {DATABASE_READERS, THE_RESULT, true, OBJECT, ENTRY, IF_RESULT, .how = RF_OBJECT_STATIC_RESULT},
    {"__cxa_demangle", THE_RESULT, true, STRING, .condition = IF_RESULT},
    {"__cxa_demangle", 0, .extent = STRING},
    {"__cxa_demangle", 2, .size = LINK},
    {"__cxa_demangle", 3, true, .size = INT},
    {"__dynamic_cast", 0, false, .size = sizeof(void *)},
    {"_ZSt11_Hash_bytesPKvmm _ZSt15_Fnv_hash_bytesPKvmm", 0, false, COUNTED, 1, .count = 1},
    {0},
};

_Static_assert(sizeof main_buffers <= MOST_MAIN_ROWS * sizeof *main_buffers &&
                   sizeof side_buffers <= MOST_SIDE_ROWS * sizeof *side_buffers,
               "the runtime numbers the rows of both in one byte");
