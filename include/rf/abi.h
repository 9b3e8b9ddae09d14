/* abi.h: the one contract between the pass and the runtime.
 *
 * Invariant: instrumented code stays a complete program. Hooks surround the original instructions and never replace
 * them, so a program whose runtime is idle, or a shared library that finds no runtime, behaves like a normal build.
 * Any change here raises RF_ABI_VERSION.
 */
#ifndef RF_ABI_H
#define RF_ABI_H

#include <stddef.h>
#include <stdint.h>

#define RF_ABI_VERSION 11

enum rf_site_kind {
    RF_SITE_ACCESS,   /* a load, store, atomic operation, fence or spin hint */
    RF_SITE_FUNCTION, /* a function's entry */
    RF_SITE_INLINED,  /* a call that was inlined; only `inlined_at` refers to it */
    RF_SITE_CALL,
    RF_SITE_CALL_FREE,   /* of free, realloc or operator delete */
    RF_SITE_CALL_OUTPUT, /* of a stdio or iostream function that prints */
    RF_SITE_CALL_SYNC,   /* of a C++ library function that synchronizes by atomics of its own */
    RF_SITE_LOCAL,       /* a local variable; `callee` is its name, which takes debug information */
    RF_SITE_LOCAL_END,   /* where the life of one ends */
    RF_SITE_CALL_UNMAP,  /* of munmap */
    RF_SITE_INSTRUCTION, /* see __rf_instruction */
    /* Side accesses, which only the hooks for ranges, strings and objects announce. They leave the checks of other
     * accesses as they would be without them. */
    RF_SITE_LIBRARY_ACCESS, /* what a library function does to an argument */
    RF_SITE_EXEMPT,         /* in a function whose races are not reported */
    RF_SITE_SPECULATIVE,    /* a load there that the optimizer may have made up, and so may find its block freed */
};

/* Strings are offsets into the module's `strings`, where offset 0 is the empty string.
 *
 * A layout is a string that describes a type, and takes debug information. It starts with the size, 0 if that is open.
 * For an array, "[LAYOUT" follows, with the element's layout; for a structure, " OFFSET:LAYOUT:NAME" for each member,
 * where the name may be empty. Numbers are decimal, and an element's size is never 0. */
struct rf_site {
    uint64_t id;          /* never 0; the same for the same source and flags, in any folder */
    uint32_t file;        /* a full path with debug information; the module's source name without */
    uint32_t function;    /* demangled; the innermost function where code was inlined */
    uint32_t line : 22;   /* 0 without debug information */
    uint32_t column : 10; /* in bytes, from 1; 0 if it is unknown or does not fit */
    uint32_t inlined_at;  /* 1 + the index of the enclosing RF_SITE_INLINED in this module, or 0 */
    uint32_t callee : 30; /* demangled name of a direct call's target */
    uint32_t is_volatile : 1;
    uint32_t is_unsanitized : 1; /* an RF_SITE_ACCESS under no_sanitize("thread"), which counts as RF_SITE_EXEMPT */
    uint32_t kind : 5;
    uint32_t atomic : 3;  /* 1 + enum rf_atomic_kind, if the source has an atomic operation or a fence here */
    uint32_t layout : 24; /* of a local, or of what a call allocates */
};

/* A writable global variable, so that reports can name it. */
struct rf_global {
    const void *address;
    uint32_t size; /* saturates */
    uint32_t name, layout;
};

/* Hooks take a site as `base` + its index in `sites`. Code can run before its module's constructor, as a program's own
 * malloc does, and `base` is then still this. */
#define RF_UNREGISTERED 0x80000000U

struct rf_module {
    uint32_t abi;  /* first in every version */
    uint32_t base; /* written by the runtime */
    uint64_t id;   /* changes when the module's code does */
    uint32_t site_count, edge_count, function_count, global_count;
    const struct rf_site *sites;
    const char *strings;
    uint8_t *edges;               /* the code stores 1 when it takes an edge */
    const void *const *functions; /* those defined here that another module or a pointer can reach */
    const struct rf_global *globals;
    uint32_t strings_size, comparison_count;
    uint64_t *nearness; /* of each comparison: the complement of the least distance between its sides */
};

/* The values of the __ATOMIC_ constants, which is how libatomic's callers pass them. */
enum rf_order { RF_RELAXED, RF_CONSUME, RF_ACQUIRE, RF_RELEASE, RF_ACQ_REL, RF_SEQ_CST };

enum rf_atomic_kind {
    RF_ATOMIC_LOAD,
    RF_ATOMIC_STORE,
    RF_ATOMIC_RMW,
    RF_ATOMIC_CAS,
    RF_ATOMIC_WEAK_CAS,
    RF_ATOMIC_FENCE
};
#define RF_ATOMIC_HOW(kind, order, failure_order) ((kind) | (order) << 8 | (failure_order) << 16)

/* What a piece of inline assembly does. Those from RF_X86_LOAD on are accesses. */
enum rf_x86_operation {
    RF_X86_UNKNOWN,
    RF_X86_NOTHING,
    RF_X86_BARRIER, /* for the compiler alone; it has no site */
    RF_X86_PAUSE,
    RF_X86_LOAD_FENCE,
    RF_X86_STORE_FENCE,
    RF_X86_FULL_FENCE,
    RF_X86_LOAD,
    RF_X86_STORE,
    RF_X86_UPDATE, /* without a lock */
    RF_X86_LOCKED_LOAD,
    RF_X86_LOCKED_UPDATE,
    RF_X86_LOCKED_CAS,
    RF_X86_WAS_CALL = 1 << 8, /* added to one of them: a schedule of format 1 has the step of a call here */
};

/* What a library function does to its arguments `a`, `b` and `n`, where the ranges depend on the bytes. */
enum rf_string_call {
    RF_STRING_LENGTH,   /* strlen, strnlen, strdup, strrchr: reads string a, at most n bytes */
    RF_STRING_COPY,     /* strcpy, stpcpy: reads string b, writes as much at a */
    RF_STRING_PAD,      /* strncpy, stpncpy: reads string b up to n, writes n bytes at a */
    RF_STRING_APPEND,   /* strcat, strncat: reads string a and string b up to n, writes after a */
    RF_STRING_COMPARE,  /* strcmp, strncmp: reads both up to the first difference, terminator or n */
    RF_STRING_FIND,     /* strchr: reads string a up to the byte (uintptr_t)b */
    RF_BYTES_COMPARE,   /* memcmp, bcmp: reads both up to the first difference or n */
    RF_BYTES_FIND,      /* memchr: reads a up to the byte (uintptr_t)b or n */
    RF_STRING_PRINTED,  /* after sprintf, fgets and the like: string a has been written, at most n bytes */
    RF_STREAM_GNU,      /* output to the ostream a, of libstdc++: writes its buffer's position */
    RF_STREAM_LLVM,     /* the same, of libc++ */
    RF_STRING_NUMBER,   /* strtol and the like: reads string a up to the end of its first digits */
    RF_BYTES_FIND_LAST, /* memrchr: reads the n bytes at a backwards, down to the byte (uintptr_t)b */
    RF_STRING_LISTED,   /* vprintf and the like: reads the format a, and the strings that it prints of the va_list b */
};

/* What a library function does to an object of its own kind, where the bytes depend on the object's state or layout. */
enum rf_object_use {
    RF_OBJECT_STRING_READ, /* a basic_string's length and place */
    RF_OBJECT_STRING_WRITTEN,
    RF_OBJECT_TEXT_READ, /* its characters, `count` of them at most, from number `from` on */
    RF_OBJECT_TEXT_WRITTEN,
    RF_OBJECT_INPUT,           /* an istream's buffer moves on */
    RF_OBJECT_OUTPUT,          /* an ostream's */
    RF_OBJECT_BUFFER,          /* a streambuf of any class does */
    RF_OBJECT_OWN_BUFFER_READ, /* a stringbuf or filebuf, which need not be alive */
    RF_OBJECT_OWN_BUFFER_WRITTEN,
    RF_OBJECT_EXTRACTED,        /* an istream has stored the characters that it counted at the address `from` */
    RF_OBJECT_TREE_NODE,        /* an iterator of a map or set leaves this node */
    RF_OBJECT_HANDLE,           /* pthread_create is about to store one */
    RF_OBJECT_POLL_ASKED,       /* poll reads the questions in `count` entries */
    RF_OBJECT_POLL_ANSWERED,    /* and has written the answers */
    RF_OBJECT_STATIC_RESULT,    /* `count` bytes have been written, if the buffer is libc's own */
    RF_OBJECT_STATIC_TEXT,      /* a string likewise */
    RF_OBJECT_USE = 0xff,       /* the bits that hold the above */
    RF_OBJECT_OF_LLVM = 1 << 8, /* libc++ laid it out, not libstdc++ */
    RF_OBJECT_WIDE = 1 << 9,    /* its characters are wchar_t */
};

/* All that a compiled function of the C++ library may use by way of a pointer. RF_OBJECT_OF_LLVM and RF_OBJECT_WIDE may
 * be added. */
enum rf_guessed_use {
    RF_GUESS_BYTES,      /* up to the end of the variable or block */
    RF_GUESS_C_STRING,   /* up to a terminator */
    RF_GUESS_STRING,     /* a basic_string's characters */
    RF_GUESS_OLD_STRING, /* those of libstdc++'s before C++11 */
    RF_GUESS_STREAM, /* an istream or ostream, with its state and its buffer; all but the standard ones are written */
    RF_GUESS_BUFFER, /* a streambuf, with its areas */
    RF_GUESS_LIST,   /* the links of every node in libstdc++'s list */
    RF_GUESS_WRITES = 1 << 10,
};

/* Link flags can hide the hooks, and a library in another namespace never sees them. So before it registers, a module
 * that may be in a shared library asks getauxval for this entry, AT_FLAGS. The kernel puts a few low bits there; a
 * runtime at work puts an rf_binder, which binds the references of the library that holds the module. */
enum { RF_BINDER_ENTRY = 8, RF_LEAST_BINDER = 4096 };
typedef void rf_binder(const struct rf_module *module);

#pragma GCC visibility push(default)

/* Defined beside a main that returns nothing, whose status would be whatever the last hook left in a register. */
extern const char __rf_main_is_void __attribute__((weak));

/* Defined, weak and hidden, by each module that names pthread_cancel. An executable's symbols cannot tell, since the
 * runtime in it defines that function. */
extern const char __rf_may_cancel __attribute__((weak));

/* From a constructor and a destructor of priority 0. */
void __rf_register(struct rf_module *module);
void __rf_unregister(struct rf_module *module);

/* Before a plain access, of any alignment. */
void __rf_read1(const void *address, uint32_t site);
void __rf_read2(const void *address, uint32_t site);
void __rf_read4(const void *address, uint32_t site);
void __rf_read8(const void *address, uint32_t site);
void __rf_write1(const void *address, uint32_t site);
void __rf_write2(const void *address, uint32_t site);
void __rf_write4(const void *address, uint32_t site);
void __rf_write8(const void *address, uint32_t site);
void __rf_read_range(const void *address, size_t size, uint32_t site);
void __rf_write_range(const void *address, size_t size, uint32_t site);
void __rf_write_vptr(const void *address, const void *value, uint32_t site);
void __rf_string(const void *a, const void *b, size_t n, uint32_t call, uint32_t site); /* n: SIZE_MAX if none */
void __rf_object(const void *object, size_t from, size_t count, uint32_t use, uint32_t site);
void __rf_guess(const void *object, size_t most_bytes, uint32_t guess);

/* In place of the hook of a read, if that of a write of the same bytes is next. Unless it returns 0, it stands for
 * both. */
uint32_t __rf_update1(const void *address, uint32_t site);
uint32_t __rf_update2(const void *address, uint32_t site);
uint32_t __rf_update4(const void *address, uint32_t site);
uint32_t __rf_update8(const void *address, uint32_t site);

/* After a call of malloc, operator new or their like in another module, which may be one that rf cannot interpose. */
void __rf_allocated(const void *block, size_t size);

/* Around an atomic instruction or libatomic call. Between the two, memory holds the value that the operation is to
 * read. `expected` points at a compare-and-swap's expected value. A non-zero result asks a weak one to fail
 * spuriously: the instruction will fail, and the code must take the expected value as the value that it read. */
uint32_t __rf_atomic_begin(void *address, size_t size, const void *expected, uint32_t how, uint32_t site);
void __rf_atomic_end(void);
void __rf_fence(uint32_t order, uint32_t site);

/* Before an operation of inline assembly, and after it if it is an access. The rest is as for __rf_atomic_begin. */
void __rf_x86_begin(void *address, size_t size, const void *expected, uint32_t operation, uint32_t site);
void __rf_x86_end(void);

/* Before a volatile access of 1, 2, 4 or 8 bytes, which may be plain or atomic. __rf_atomic_end follows it. */
void __rf_volatile(void *address, size_t size, uint32_t writes, uint32_t site);

/* At a pause instruction, and in a loop that has no exit and no other hook. */
void __rf_spin(uint32_t site);

/* At the start of each turn of a loop that may wait. `loop` tells it from others. `repeats` is not 0 if the last turn
 * has left the function's own variables as it found them. */
void __rf_turn(uint32_t loop, uint32_t repeats);

/* Before a loop that only passes time, with or without steps of its own. Unless it returns 0, one trip will do. */
uint32_t __rf_delay(uint32_t has_steps);

/* From assembly, directly before an instruction whose result is no function of the program's state, such as rdtsc or
 * rdrand. It keeps every register, unless it does that instruction's work and returns past it. */
void __rf_instruction(void);

/* The call stack. A function enters with its RF_SITE_FUNCTION site, stores the site of each call through the result
 * before making it, leaves before it returns, and resumes at a landing pad or after a call that returns twice. */
uint32_t *__rf_enter(uint32_t site);
void __rf_leave(uint32_t *frame);
void __rf_resume(uint32_t *frame);

/* For names in reports, and for the extent of what a pointer leads to. A local whose address escapes begins its life;
 * and, after __rf_register, where the calling thread has each of an executable's thread-locals. */
void __rf_local(const void *address, size_t size, uint32_t site);
void __rf_thread_local(const struct rf_module *module, const void *address, size_t size, uint32_t name,
                       uint32_t layout);

/* Before such a local's life ends, except in main and where an exception or a jump leaves its function. */
void __rf_local_end(const void *address, size_t size, uint32_t site);

/* Around a call whose target may not be instrumented, in place of that store. Unknown assembly that may synchronize
 * is such a call, with a null callee. The call's first pointers to memory that is not constant follow, or nulls; the
 * last is RF_MORE_POINTERS if there are too many. A pointer is left out if the callee is libc's, and all that it does
 * with it is checked. */
enum { RF_LENT_ARGUMENTS = 3 };
#define RF_MORE_POINTERS UINTPTR_MAX
void __rf_call(const void *callee, uint32_t site, const void *a, const void *b, const void *c);
void __rf_return(void);

#pragma GCC visibility pop

#endif
