/* buffers.c: see buffers.h.
 *
 * Invariant: a row covers only bytes that the call is certain to touch, which may be fewer than it does. A function's
 * rows are hooked in the order that they have here, which the ids of their sites depend on: so `main_buffers` stays as
 * it is, and a new row goes at the end of its function's in `side_buffers`.
 */
#include "common/buffers.h"

enum { TIME = 8, TIMESPEC = 16, TM = 36, SEED = 4, LINK = 8, LINKS = 16 };
enum { INT = 4, WIDE = 4, PAIR = 8, SEED48 = 6, STAT = 144, USAGE = 144, SIGNALS = 8 };
enum { TREE_LINKS = 24, AFTER_COLOUR = 8 }; /* in a node of libstdc++'s tree, and in its header */
enum { PREVIOUS = 8 };                      /* in a node of libstdc++'s list, after the link to the next */

#define COPIES "memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk"
#define NUMBER_SCANNERS                                                                                                \
    "strtol strtoll strtoul strtoull strtoimax strtoumax strtof strtod strtold __isoc23_strtol __isoc23_strtoll "      \
    "__isoc23_strtoul __isoc23_strtoull __isoc23_strtoimax __isoc23_strtoumax"
#define NUMBER_PARSERS "atoi atol atoll atof " NUMBER_SCANNERS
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
    {"fread fread_unlocked", 0, true, .extent = RETURNED},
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
    {"strtok_r", 2, true, .size = LINK},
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
#define TWO_PATHS "rename symlink"
#define TREE_INSERT "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_"
#define TREE_STEPS                                                                                                     \
    "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base "                \
    "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base"

/* Of a path only the first byte counts, since the kernel answers a bad pointer with an error. */
const struct buffer side_buffers[] = {
    {NUMBER_PARSERS, .extent = MEASURED, .how = RF_STRING_NUMBER},
    {"__gnu_cxx::__stoa", 2, .extent = MEASURED, .how = RF_STRING_NUMBER},
    {NUMBER_SCANNERS, 1, true, .size = LINK},
    {"strcasecmp strcoll strverscmp", .extent = MEASURED, .how = RF_STRING_COMPARE, .other = 1},
    {"strncasecmp", .extent = MEASURED, .how = RF_STRING_COMPARE, .other = 1, .count = 2},
    {"rawmemchr", .extent = MEASURED, .how = RF_STRING_FIND, .other = 1},
    {"strstr strcasestr strpbrk", 0, .extent = PASSED, .condition = AFTERWARDS},
    {"strspn strcspn", 0, false, RESULT, 1, .condition = IF_POSITIVE},
    {"strstr strcasestr strpbrk strspn strcspn strlcpy strlcat strxfrm setenv fopen fopen64 inet_pton strptime", 1,
     .size = 1},
    {"perror setenv unsetenv secure_getenv system popen inet_addr inet_aton vprintf", 0, .extent = STRING},
    {"vfprintf vdprintf vsprintf vasprintf", 1, .extent = STRING},
    {"vsnprintf strftime", 2, .extent = STRING},
    {"asprintf syslog", 1, .extent = FORMAT},
    {"asprintf vasprintf strsep", 0, true, .size = LINK},
    {"__strlcpy_chk __strlcat_chk", 1, .size = 1},
    {"strlcpy __strlcpy_chk strlcat __strlcat_chk", 0, true, TEXT, .count = 2},
    {"__asprintf_chk __syslog_chk", 2, .extent = FORMAT},
    {"__asprintf_chk __vasprintf_chk", 0, true, .size = LINK},
    {"scanf __isoc99_scanf __isoc23_scanf", 0, true, .extent = SCANNED},
    {"sscanf fscanf __isoc99_sscanf __isoc99_fscanf __isoc23_sscanf __isoc23_fscanf", 1, true, .extent = SCANNED},
    {"getline getdelim __getdelim", 0, .size = LINK},
    {"getline getdelim __getdelim", 0, true, RESULT, 1, IF_POSITIVE, .follows = true},
    {"wmemcpy wmemmove wmempcpy", 1, false, COUNTED, WIDE, .count = 2},
    {"wmemcpy wmemmove wmempcpy wmemset wcsncpy", 0, true, COUNTED, WIDE, .count = 2},
    {"wcslen wcsnlen", 0, false, RESULT, WIDE, .condition = IF_POSITIVE},
    {"wcscpy wcscat wcscmp", 1, .size = WIDE},
    {"wcscat wcscmp wcschr wcsdup", 0, .size = WIDE},
    {"wcscpy", 0, true, .size = WIDE},
    {"asctime asctime_r", 0, .size = TM},
    {"localtime gmtime ctime", 0, .size = TIME},
    {"erand48 nrand48 jrand48", 0, true, .size = SEED48},
    {"drand48_r lrand48_r mrand48_r", 0, true, .size = SEED48},
    {"random_r", 0, true, .size = LINK},
    {"frexp frexpf frexpl", 1, true, .size = INT, .floats = 1},
    {"sigemptyset sigfillset", 0, true, .size = SIGNALS},
    {"gethostname", 0, true, STRING, .condition = IF_NO_RESULT},
    {"mkstemp mkostemp mkdtemp", 0, true, .extent = STRING},
    {STATS " " TWO_PATHS " open open64 creat access unlink remove mkdir rmdir chdir chmod truncate mkfifo opendir "
           "readlink realpath dlopen shm_open sem_open",
     0, .size = 1},
    {TWO_PATHS " openat openat64 unlinkat mkdirat faccessat fstatat fstatat64", 1, .size = 1},
    {STATS " fstat fstat64", 1, true, .size = STAT, .condition = IF_NO_RESULT},
    {"fstatat fstatat64", 2, true, .size = STAT, .condition = IF_NO_RESULT},
    {"getrusage", 1, true, .size = USAGE, .condition = IF_NO_RESULT},
    {"readlink", 1, true, RESULT, 1, .condition = IF_POSITIVE},
    {"getrandom", 0, true, RESULT, 1, .condition = IF_POSITIVE},
    {"timespec_get", 0, true, .size = TIMESPEC, .condition = IF_RESULT},
    {"pipe pipe2", 0, true, .size = PAIR, .condition = IF_NO_RESULT},
    {"socketpair", 3, true, .size = PAIR, .condition = IF_NO_RESULT},
    {"posix_memalign", 0, true, .size = LINK, .condition = IF_NO_RESULT},
    {"pthread_join", 1, true, .size = LINK, .condition = IF_NO_RESULT},
    {"waitpid", 1, true, .size = INT, .condition = IF_POSITIVE},
    {"nanosleep", 0, .size = TIMESPEC},
    {"getpwnam_r getpwuid_r getgrnam_r getgrgid_r", 2, true, .size = 1, .condition = IF_NO_RESULT},
    {"getpwnam_r getpwuid_r getgrnam_r getgrgid_r", 4, true, .size = LINK},
    {"__xpg_strerror_r", 1, true, TEXT, .count = 2},

    /* Any change to a tree counts as one to its header, which every search and every iterator reads. */
    {TREE_INSERT, 3, true, .size = TREE_LINKS, .offset = AFTER_COLOUR},
    {"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", 1, true, .size = TREE_LINKS,
     .offset = AFTER_COLOUR},
    {TREE_STEPS, .extent = OBJECT, .how = RF_OBJECT_TREE_NODE},
    {LINK_OUT, 0, .size = LINKS},
    {NODE "4swapERS0_S1_", 0, true, .size = LINKS},
    {NODE "4swapERS0_S1_", 1, true, .size = LINKS},
    {"_ZSt11_Hash_bytesPKvmm _ZSt15_Fnv_hash_bytesPKvmm", 0, false, COUNTED, 1, .count = 1},
    {0},
};
