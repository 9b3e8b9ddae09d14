/* stdio.c: the functions that take a stream's lock. libc does the work.
 *
 * They are defined under other names in C, since the headers rename some and define others inline.
 */
#include "hooks/interpose.h"
#include "os/io/streams.h"
#include "sched/library.h"

#include <stdarg.h>
#include <wchar.h>

#define UNPACK(...) __VA_ARGS__

/* clang-format off */
/*    use     result     function        parameters and arguments, among them the stream `f` */
#define FUNCTIONS(X) \
    X(TAKES,  int,       fgetc,          (FILE *f), (f)) \
    X(TAKES,  int,       getc,           (FILE *f), (f)) \
    X(TAKES,  int,       ungetc,         (int c, FILE *f), (c, f)) \
    X(TAKES,  wint_t,    fgetwc,         (FILE *f), (f)) \
    X(TAKES,  wint_t,    getwc,          (FILE *f), (f)) \
    X(TAKES,  char *,    fgets,          (char *s, int n, FILE *f), (s, n, f)) \
    X(TAKES,  char *,    __fgets_chk,    (char *s, size_t room, int n, FILE *f), (s, room, n, f)) \
    X(TAKES,  wchar_t *, fgetws,         (wchar_t *s, int n, FILE *f), (s, n, f)) \
    X(TAKES,  size_t,    fread,          (void *p, size_t size, size_t n, FILE *f), (p, size, n, f)) \
    X(TAKES,  size_t,    __fread_chk,    (void *p, size_t room, size_t size, size_t n, FILE *f), (p, room, size, n, f)) \
    X(TAKES,  ssize_t,   getline,        (char **s, size_t *n, FILE *f), (s, n, f)) \
    X(TAKES,  ssize_t,   getdelim,       (char **s, size_t *n, int end, FILE *f), (s, n, end, f)) \
    X(TAKES,  ssize_t,   __getdelim,     (char **s, size_t *n, int end, FILE *f), (s, n, end, f)) \
    X(TAKES,  int,       vfscanf,        (FILE *f, const char *s, va_list list), (f, s, list)) \
    X(TAKES,  int,       __isoc99_vfscanf, (FILE *f, const char *s, va_list list), (f, s, list)) \
    X(TAKES,  int,       fseek,          (FILE *f, long offset, int from), (f, offset, from)) \
    X(TAKES,  int,       fseeko,         (FILE *f, off_t offset, int from), (f, offset, from)) \
    X(TAKES,  int,       fseeko64,       (FILE *f, off_t offset, int from), (f, offset, from)) \
    X(TAKES,  long,      ftell,          (FILE *f), (f)) \
    X(TAKES,  off_t,     ftello,         (FILE *f), (f)) \
    X(TAKES,  off_t,     ftello64,       (FILE *f), (f)) \
    X(PUTS,   int,       fputc,          (int c, FILE *f), (c, f)) \
    X(PUTS,   int,       putc,           (int c, FILE *f), (c, f)) \
    X(PUTS,   int,       fputs,          (const char *s, FILE *f), (s, f)) \
    X(PUTS,   int,       fputws,         (const wchar_t *s, FILE *f), (s, f)) \
    X(PUTS,   size_t,    fwrite,         (const void *p, size_t size, size_t n, FILE *f), (p, size, n, f)) \
    X(PUTS,   int,       vfprintf,       (FILE *f, const char *s, va_list list), (f, s, list)) \
    X(PUTS,   int,       __vfprintf_chk, (FILE *f, int level, const char *s, va_list list), (f, level, s, list)) \
    X(PUTS,   int,       fflush,         (FILE *f), (f)) \
    X(CLOSES, int,       fclose,         (FILE *f), (f)) \
    SINCE_2_38(X(TAKES, int, __isoc23_vfscanf, (FILE *f, const char *s, va_list list), (f, s, list)))

/*    function         parameters, the last of them `s`      the function above that it is, and the arguments */
#define VARIADIC_FUNCTIONS(X) \
    X(fscanf,          (FILE *f, const char *s),             vfscanf, (f, s)) \
    X(__isoc99_fscanf, (FILE *f, const char *s),             __isoc99_vfscanf, (f, s)) \
    X(__isoc99_scanf,  (const char *s),                      __isoc99_vfscanf, (stdin, s)) \
    X(fprintf,         (FILE *f, const char *s),             vfprintf, (f, s)) \
    X(__fprintf_chk,   (FILE *f, int level, const char *s),  __vfprintf_chk, (f, level, s)) \
    SINCE_2_38(X(__isoc23_fscanf, (FILE *f, const char *s), __isoc23_vfscanf, (f, s))) \
    SINCE_2_38(X(__isoc23_scanf, (const char *s), __isoc23_vfscanf, (stdin, s)))
/* clang-format on */

#if __GLIBC_PREREQ(2, 38)
#define SINCE_2_38(row) row
#else
#define SINCE_2_38(row)
#endif

#define INTERPOSER(type, function, ...)                                                                                \
    RF_WEAK type interposed_##function(__VA_ARGS__) __asm__(#function);                                                \
    type interposed_##function(__VA_ARGS__)

/* The static function serves the variadic ones, even if the program has replaced this interposer. */
#define DEFINE(use, type, function, parameters, arguments)                                                             \
    static type call_##function parameters {                                                                           \
        struct rf_thread *self = rf_self();                                                                            \
        __typeof__(&call_##function) real = RF_REAL_SYMBOL(#function);                                                 \
        if (!self) return real arguments;                                                                              \
        rf_before_stream_call(self, f, RF_STREAM_##use);                                                               \
        type result = real arguments;                                                                                  \
        if (RF_STREAM_##use == RF_STREAM_TAKES) rf_after_taking(self, f);                                              \
        if (RF_STREAM_##use == RF_STREAM_PUTS) rf_after_putting(f);                                                    \
        return result;                                                                                                 \
    }                                                                                                                  \
    INTERPOSER(type, function, UNPACK parameters) { return call_##function arguments; }
FUNCTIONS(DEFINE)

#define DEFINE_VARIADIC(function, parameters, with_list, arguments)                                                    \
    INTERPOSER(int, function, UNPACK parameters, ...) {                                                                \
        va_list list;                                                                                                  \
        va_start(list, s);                                                                                             \
        int result = call_##with_list(UNPACK arguments, list);                                                         \
        va_end(list);                                                                                                  \
        return result;                                                                                                 \
    }
VARIADIC_FUNCTIONS(DEFINE_VARIADIC)

INTERPOSER(int, getchar, void) { return call_getc(stdin); }

INTERPOSER(void, rewind, FILE *stream) {
    struct rf_thread *self = rf_self();
    if (self) rf_before_stream_call(self, stream, RF_STREAM_TAKES);
    ((__typeof__(&interposed_rewind))RF_REAL_SYMBOL("rewind"))(stream);
    if (self) rf_after_taking(self, stream);
}

void rf_stdio_hooks_init(void) {
#define ADDRESS(use, type, function, ...) (const void *)interposed_##function,
#define VARIADIC_ADDRESS(function, ...) (const void *)interposed_##function,
    static const void *const functions[] = {(const void *)interposed_getchar, (const void *)interposed_rewind,
                                            FUNCTIONS(ADDRESS) VARIADIC_FUNCTIONS(VARIADIC_ADDRESS) NULL};
    rf_stream_functions = functions;
}
