/* analysis.h: what a function's instructions mean to rf.
 *
 * Invariant: nothing in this folder changes the IR.
 */
#ifndef RF_PASS_ANALYSIS_H
#define RF_PASS_ANALYSIS_H

#include "ir/ir.h"
#include "rf/abi.h"

#define EXEMPT "rf_no_race_check" /* the annotation, and the attribute that it becomes */

/* A plain access: `size` bytes at `pointer` + `offset`, or `length` bytes if that is set. */
struct access {
    LLVMValueRef instruction, pointer, length;
    LLVMValueRef position; /* the hook goes before it; NULL once another hook covers this access */
    int64_t offset, size;
    uint32_t stretch; /* equal for accesses in one block with no synchronization between them */
    bool write, is_volatile, vptr;
};

/* What an instruction is to rf. */
enum role {
    ROLE_NONE,
    ROLE_ACCESS, /* a load or store */
    ROLE_MEMORY, /* memcpy and its kin */
    ROLE_MASKED, /* a vector access of some lanes */
    ROLE_STRING,
    ROLE_ATOMIC,
    ROLE_FENCE,
    ROLE_SPIN,
    ROLE_QUIET_CALL, /* of code that is instrumented, or that neither blocks nor synchronizes */
    ROLE_CALL,
    ROLE_FREE,
    ROLE_UNMAP,
    ROLE_OUTPUT,
    ROLE_SYNC,
    ROLE_ASSEMBLY, /* that may synchronize */
    ROLE_SET_JUMP, /* __builtin_setjmp */
    ROLE_LANDING,
    ROLE_EXIT,
};

struct operation {
    LLVMValueRef instruction;
    enum role role;
};

struct local {
    LLVMValueRef alloca;
    LLVMValueRef birth; /* the hook goes after it; NULL for the function's entry */
};

struct local_end {
    LLVMValueRef alloca, position; /* the hook goes before it */
};

/* What is known of the functions that one module calls. */
struct callees {
    bool has_facets;          /* the module puts facets of its own into locales */
    struct map roles;         /* 1 + enum role */
    struct map first_buffers; /* 1 + the index of a row in library.c */
};

/* What one function does. */
struct survey {
    LLVMValueRef ir;
    LLVMTargetDataRef layout;
    unsigned nosanitize; /* the metadata kind */
    struct callees *callees;
    struct flow *flow; /* NULL once hooks go in */
    bool checks_races;
    ARRAY(struct access) accesses;
    ARRAY(struct operation) operations;
    ARRAY(struct local) locals;
    ARRAY(struct local_end) local_ends;
    struct map escapes;    /* by local object: 1 if it is private, 2 if not */
    struct map loop_flags; /* enum loop_flag, by loop */
};

/* survey.c */
bool is_exempt_from_race_checks(LLVMValueRef function);
void survey_function(struct survey *survey);
void free_survey(struct survey *survey);

/* callees.c */
bool has_facets(LLVMModuleRef ir);
enum role role_of_call(struct callees *callees, LLVMValueRef call);
enum string_use { STRING_UNUSED, STRING_READ, STRING_WRITTEN };
enum string_use use_of_std_string(const char *name);
int stream_argument(const char *name); /* which is the ostream that a C++ library function prints to, or -1 */

/* library.c */
enum extent {
    FIXED,    /* `size` bytes */
    STRING,   /* up to its terminator */
    ITEMS,    /* argument 1 times argument 2 */
    RETURNED, /* argument 1 times the result */
    COPIED,   /* argument `count`; the function does nothing else, so this is a plain access */
    MEASURED, /* as the runtime finds by `how`, with arguments `other` and `count`; the function does nothing else */
    TEXT,     /* a string that is printed or printed into, of at most argument `count` */
    FORMAT,   /* a TEXT, and those that it prints of the arguments that follow */
};
enum condition { ALWAYS, IF_RESULT, IF_NO_RESULT, IF_SEVERAL, IF_MOVING };

/* Memory that the functions in `names` reach through one of their arguments. */
struct buffer {
    const char *names;
    int argument;
    bool write;
    enum extent extent;
    unsigned size;
    enum condition condition;
    bool follows; /* the pointer at `offset` leads to the buffer */
    unsigned offset;
    enum rf_string_call how;
    int other, count; /* further arguments; 0 for none */
};

#define FOR_EACH_BUFFER(row, callees, callee)                                                                          \
    for (const struct buffer *row = first_buffer(callees, callee); row; row = next_buffer(callee, row))
const struct buffer *first_buffer(struct callees *callees, LLVMValueRef callee);
const struct buffer *next_buffer(LLVMValueRef callee, const struct buffer *row);

/* atomics.c */
/* A function of libatomic, or a __sync one. */
struct atomic_call {
    enum rf_atomic_kind kind;
    unsigned size; /* 0: the first argument */
    bool ordered;  /* its last arguments are orders */
};

bool is_atomic_instruction(LLVMValueRef instruction);
bool parse_atomic_call(const char *name, struct atomic_call *call);
bool is_atomic_call(const char *name, unsigned arguments);

/* escapes.c */
bool is_instrumentation_data(LLVMValueRef pointer);
bool escapes(struct survey *survey, LLVMValueRef alloca);
bool is_shared(struct survey *survey, LLVMValueRef pointer, bool write);

/* accesses.c */
void survey_accesses(struct survey *survey, struct operation operation, uint32_t stretch);
void survey_std_string(struct survey *survey, LLVMValueRef call, uint32_t stretch);
void drop_repeated_accesses(struct survey *survey);

/* locals.c */
void survey_locals(struct survey *survey);

/* loops.c. A flag holds for the loops around too. */
enum loop_flag { SYNCHRONIZES = 1, HAS_HOOK = 2, HAS_HOOKED_WRITE = 4 };
void flag_loops(struct survey *survey, LLVMBasicBlockRef block, uint32_t flags);
bool loop_has(struct survey *survey, struct loop *loop, uint32_t flags);
void note_synchronization(struct survey *survey, LLVMBasicBlockRef block);
bool is_movable(const struct access *access);
struct loop *long_loop(struct survey *survey, const struct access *access);
void merge_neighbours(struct survey *survey);
void find_silent_loops(struct survey *survey);

/* fingerprint.c */
uint64_t fingerprint(LLVMModuleRef ir);

#endif
