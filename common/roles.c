/* roles.c: see roles.h. */
#include "common/roles.h"
#include "common/words.h"

#define FREES "free cfree free_sized free_aligned_sized realloc reallocarray"
#define OUTPUTS                                                                                                        \
    "printf fprintf vprintf vfprintf __printf_chk __fprintf_chk __vprintf_chk __vfprintf_chk wprintf fwprintf puts "   \
    "fputs fwrite putc _IO_putc fputc putchar fflush perror fputs_unlocked fwrite_unlocked putc_unlocked "             \
    "fputc_unlocked putchar_unlocked fflush_unlocked"
#define QUIET_PREFIXES                                                                                                 \
    "__cxa_ _Unwind_ __dynamic_cast _Znw _Zna _ZN9__gnu_cxx _ZNK9__gnu_cxx _ZN10__cxxabiv1 _ZN7testing _ZNK7testing "  \
    "__asan_ __lsan_ __ubsan_ __sanitizer_ __llvm_ llvm_gcda_ llvm_gcov_"

/* The lists below are of mangled names within std, for libstdc++ and libc++ alike. */

/* These count references, or publish a state, and may then run a destructor or free memory. */
#define STD_SYNCHRONIZING                                                                                              \
    "15__exception_ptr 13exception_ptr 17current_exception 17rethrow_exception 16nested_exception 13__future_base "    \
    "14__shared_count1 19__shared_weak_count1 19__shared_weak_count4lock 11__call_once 17__assoc_sub_state 7promise "  \
    "6future 13shared_future 31__arrive_barrier_algorithm_base 15__thread_structD "                                    \
    "11logic_errorD 12domain_errorD 16invalid_argumentD 12length_errorD 12out_of_rangeD 13runtime_errorD "             \
    "11range_errorD 14overflow_errorD 15underflow_errorD 12system_errorD"
#define STD_BLOCKING                                                                                                   \
    "11this_thread 6thread 18condition_variable 25notify_all_at_thread_exit 5mutex 11timed_mutex 15recursive_mutex "   \
    "21recursive_timed_mutex 19__shared_mutex_base 18shared_timed_mutex 28__atomic_futex_unsigned_base 10_Sp_locker "  \
    "8__sp_mut 20__libcpp_atomic_wait 23__libcpp_atomic_monitor 23__cxx_atomic_notify 20__atomic_wait_native "         \
    "26__atomic_notify_ 26__atomic_wait_global_table 32__atomic_notify_"
#define STD_OUTPUT "16__ostream_insert 4endl 5flush ls"
#define OSTREAM_OUTPUT "ls 9_M_insert 3put 5write 5flush 6sentryC"

/* Members of std::string whose first argument is the string: none returns an object. */
#define STRING_WRITERS                                                                                                 \
    "aS pL 6append 9push_back 6assign 6insert 5erase 7replace 6resize 5clear 8pop_back 7reserve 4swap 9_M_append "     \
    "9_M_assign 10_M_replace 14_M_replace_aux 8_M_erase 17__assign_external"
#define STRING_READERS "ix 2at 4size 6length 5empty 5c_str 4data 4find 5rfind 7compare 5front 4back 5begin 3end"

static bool skip(const char **text, const char *prefix) {
    if (!starts_with(*text, prefix)) return false;
    *text += strlen(prefix);
    return true;
}

static void skip_inline_namespace(const char **name) {
    (void)(skip(name, "3__1") || skip(name, "7__cxx11") || skip(name, "3_V2"));
}

static enum role role_in_std(const char *name, bool has_facets) {
    skip_inline_namespace(&name);
    if (starts_with_any(name, STD_SYNCHRONIZING)) return ROLE_SYNC;
    if (starts_with_any(name, STD_BLOCKING " 6locale6global")) return ROLE_CALL;
    if (starts_with_any(name, STD_OUTPUT)) return ROLE_OUTPUT;
    if (skip(&name, "13basic_ostreamIcNS_11char_traitsIcEEE") || skip(&name, "13basic_ostreamIwSt11char_traitsIwEE"))
        return starts_with_any(name, OSTREAM_OUTPUT) ? ROLE_OUTPUT : ROLE_QUIET_CALL;
    /* Every stream destroys a locale, which matters only if that can destroy a facet of the program's. */
    if (has_facets && starts_with_any(name, "6localeD 6localeaS 8ios_baseD")) return ROLE_SYNC;
    return ROLE_QUIET_CALL;
}

static enum role role_of_mangled(const char *name, bool has_facets) {
    skip(&name, "N");
    bool is_const = skip(&name, "K");
    if (skip(&name, "St")) return role_in_std(name, has_facets);
    if (skip(&name, "So")) return starts_with_any(name, OSTREAM_OUTPUT) ? ROLE_OUTPUT : ROLE_QUIET_CALL;
    /* Any change to a copy-on-write string may drop the last reference to its old bytes. */
    if (starts_with_any(name, "Ss Sb")) return is_const || starts_with(name, "SsC") ? ROLE_QUIET_CALL : ROLE_SYNC;
    return starts_with_any(name, "Sa Si Sd") ? ROLE_QUIET_CALL : ROLE_CALL;
}

enum role role_of_symbol(const char *name, bool has_facets) {
    if (is_any(name, FREES) || starts_with_any(name, "_ZdlPv _ZdaPv")) return ROLE_FREE;
    if (is_any(name, "munmap")) return ROLE_UNMAP;
    if (is_any(name, OUTPUTS)) return ROLE_OUTPUT;
    if (is_any(name, "__cxa_end_catch __cxa_decrement_exception_refcount")) return ROLE_SYNC;
    if (is_any(name, "__sync_synchronize")) return ROLE_FENCE;
    if (starts_with(name, "__cxa_guard_")) return ROLE_CALL;
    if (starts_with_any(name, QUIET_PREFIXES)) return ROLE_QUIET_CALL;
    return skip(&name, "_Z") ? role_of_mangled(name, has_facets) : ROLE_CALL;
}

bool synchronizes_in_std(const char *name) {
    if (!skip(&name, "_ZNKSt") && !skip(&name, "_ZNSt") && !skip(&name, "_ZSt")) return false;
    skip_inline_namespace(&name);
    return starts_with_any(name, STD_SYNCHRONIZING " " STD_BLOCKING);
}

enum string_use use_of_std_string(const char *name) {
    if (!skip(&name, "_ZN")) return STRING_UNUSED;
    skip(&name, "K");
    if (!skip(&name, "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE") &&
        !skip(&name, "St3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE"))
        return STRING_UNUSED;
    return starts_with_any(name, STRING_WRITERS)   ? STRING_WRITTEN
           : starts_with_any(name, STRING_READERS) ? STRING_READ
                                                   : STRING_UNUSED;
}

int stream_argument(const char *name) {
    if (starts_with_any(name, "_ZSt16__ostream_insertI _ZSt4endlI _ZStlsISt11char_traitsIcEERSt13basic_ostream "
                              "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostream"))
        return 0;
    if (!skip(&name, "_ZNSo") && !skip(&name, "_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEE")) return -1;
    if (starts_with_any(name, "lsEPF lsB")) return -1; /* a manipulator may do anything */
    return starts_with(name, "6sentryC") ? 1 : starts_with_any(name, "ls 9_M_insert 3put 5write") ? 0 : -1;
}

enum rf_site_kind site_kind_of_call(enum role role) {
    switch (role) {
    case ROLE_FREE: return RF_SITE_CALL_FREE;
    case ROLE_UNMAP: return RF_SITE_CALL_UNMAP;
    case ROLE_OUTPUT: return RF_SITE_CALL_OUTPUT;
    case ROLE_SYNC: return RF_SITE_CALL_SYNC;
    default: return RF_SITE_CALL;
    }
}

unsigned size_arguments_of(const char *name) {
    return is_any(name, "malloc valloc") || starts_with_any(name, "_Znwm _Znam") ? 1
           : is_any(name, "realloc aligned_alloc memalign")                      ? 2
           : is_any(name, "calloc")                                              ? 3
                                                                                 : 0;
}
