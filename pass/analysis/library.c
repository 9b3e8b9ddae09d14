/* library.c: the program's memory that functions of the C and C++ libraries read or write on its behalf.
 *
 * Invariant: a row covers only bytes that the call is certain to touch, which may be fewer than it does. A function's
 * rows are hooked in the order that they have here, which the ids of their sites depend on.
 */
#include "analysis/analysis.h"

enum { TIME = 8, TIMESPEC = 16, TM = 36, SEED = 4, LINK = 8, LINKS = 16 };
enum { PREVIOUS = 8 }; /* in a node of libstdc++'s list, after the link to the next */

#define COPIES "memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk"
#define NUMBER_PARSERS                                                                                                 \
    "atoi atol atoll atof strtol strtoll strtoul strtoull strtoimax strtoumax strtof strtod strtold __isoc23_strtol "  \
    "__isoc23_strtoll __isoc23_strtoul __isoc23_strtoull __isoc23_strtoimax __isoc23_strtoumax"
#define NODE "_ZNSt8__detail15_List_node_base"
#define LINK_IN NODE "7_M_hookEPS0_"
#define LINK_OUT NODE "9_M_unhookEv"
#define SPLICE NODE "11_M_transferEPS0_S1_"

/* The fortified forms mostly take the same arguments, and more. */
static const struct buffer buffers[] = {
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
};

const struct buffer *next_buffer(LLVMValueRef callee, const struct buffer *row) {
    const char *name = name_of(callee);
    if (starts_with_any(name, "llvm.memcpy. llvm.memmove.")) name = "memcpy";
    if (starts_with(name, "llvm.memset.")) name = "memset";
    for (row = row ? row + 1 : buffers; row < buffers + COUNT(buffers); row++)
        if (is_any(name, row->names)) return row;
    return NULL;
}

const struct buffer *first_buffer(struct callees *callees, LLVMValueRef callee) {
    if (!LLVMIsAFunction(callee)) return NULL;
    uint32_t *number = map_at(&callees->first_buffers, (uintptr_t)callee);
    if (!*number) {
        const struct buffer *row = next_buffer(callee, NULL);
        *number = 1 + (row ? (size_t)(row - buffers) : COUNT(buffers));
    }
    return *number <= COUNT(buffers) ? &buffers[*number - 1] : NULL;
}
