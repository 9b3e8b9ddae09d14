/* analysis.h: what a function's instructions mean to rf.
 *
 * Invariant: nothing in this folder changes the IR.
 */
#ifndef RF_PASS_ANALYSIS_H
#define RF_PASS_ANALYSIS_H

#include "common/buffers.h"
#include "common/roles.h"
#include "ir/ir.h"
#include "rf/abi.h"

#define EXEMPT "rf_no_race_check"        /* the annotation, and the attribute that it becomes */
#define UNSEEN "rf.unseen"               /* of an exempt function whose races are known to change nothing */
#define UNSANITIZED "no_sanitize_thread" /* clang's attribute; see prepare/unsanitized.c */
#define ACCESS_GROUP "llvm.access.group"
/* Names two access groups: that of the other accesses, and then that of unsanitized ones. */
#define SANITIZING_GROUPS "rf.sanitizing"
#define SANITIZER_BUILD "rf.sanitizer" /* rf-cc gives every function this attribute under -fsanitize=thread */

/* A plain access: `size` bytes at `pointer` + `offset`, or `length` bytes if that is set. */
struct access {
    LLVMValueRef instruction, pointer, length;
    LLVMValueRef position; /* the hook goes before it; NULL once another hook covers this access */
    int64_t offset, size;
    uint32_t stretch; /* equal for accesses in one block with no synchronization between them */
    uint32_t phase;   /* ... nor a volatile or unsanitized access, nor quiet assembly, which format 1 passed over */
    bool write, is_volatile, vptr;
    bool may_be_atomic, is_unsanitized;
    bool is_side; /* it repeats or adjoins one of an earlier phase, and must leave the others' sites as they were */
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

/* A loop that only passes time. */
struct delay {
    LLVMValueRef entry, exit; /* the branches into it and out of it */
    bool leaves_if;           /* the value of the latter's condition */
    bool has_steps;           /* by its pauses, or the hooks of its counter */
};

/* A loop that may wait. */
enum { MOST_CARRIED = 12 };
struct turn {
    LLVMBasicBlockRef header;
    LLVMValueRef carried[MOST_CARRIED]; /* phis and allocas */
    size_t count, first_edge, edge_count;
    LLVMValueRef tests[2]; /* of a rotated loop, whose turns begin there and carry nothing; else null */
};
struct edge_to_turn {
    LLVMBasicBlockRef from;
    bool goes_back;
};

/* What is known of the functions that one module calls. */
struct callees {
    bool has_facets;              /* the module puts facets of its own into locales */
    struct map roles;             /* 1 + enum role */
    ARRAY(struct buffer) buffers; /* for each callee a list, which ends in one without names */
    struct map first_buffers;     /* 1 + where its list starts */
};

/* What one function does. */
struct survey {
    LLVMValueRef ir;
    LLVMTargetDataRef layout;
    unsigned nosanitize; /* the metadata kind */
    uint32_t phase;
    struct callees *callees;
    struct flow *flow;                /* NULL once hooks go in */
    bool sees_accesses, checks_races; /* the second implies the first */
    ARRAY(struct access) accesses;
    ARRAY(struct operation) operations;
    ARRAY(struct delay) delays;
    ARRAY(struct turn) turns;
    ARRAY(struct edge_to_turn) edges_to_turns;
    ARRAY(struct local) locals;
    ARRAY(struct local_end) local_ends;
    struct map escapes;    /* by local object: 1 if it is private, 2 if not */
    struct map loop_flags; /* enum loop_flag, by loop */
};

/* survey.c */
bool is_exempt_from_race_checks(LLVMValueRef function);
bool is_unsanitized(LLVMValueRef instruction);
void survey_function(struct survey *survey);
void free_survey(struct survey *survey);

/* callees.c */
bool has_facets(LLVMModuleRef ir);
void free_callees(struct callees *callees);
enum role role_of_call(struct callees *callees, LLVMValueRef call);

/* library.c. The rows stay in place until another callee is asked about. */
#define FOR_EACH_BUFFER(row, callees, callee)                                                                          \
    for (const struct buffer *row = buffers_of(callees, callee); row->names; row++)
const struct buffer *buffers_of(struct callees *callees, LLVMValueRef callee);

/* instructions.c */
struct instruction_form {
    const char *intrinsic, *text, *constraints;
};
const struct instruction_form *form_of_intrinsic(const char *name); /* as assembly; NULL if it is none of them */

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
bool only_marks_lifetime(LLVMValueRef user);
bool is_only_loaded_and_stored(LLVMValueRef alloca);
bool is_shared(struct survey *survey, LLVMValueRef pointer, bool write);

/* accesses.c */
void survey_accesses(struct survey *survey, struct operation operation, uint32_t stretch);
void survey_std_string(struct survey *survey, LLVMValueRef call, uint32_t stretch);
void drop_repeated_accesses(struct survey *survey);

/* locals.c */
void survey_locals(struct survey *survey);

/* loops.c. A flag holds for the loops around too. */
enum loop_flag { SYNCHRONIZES = 1, HAS_HOOK = 2, HAS_HOOKED_WRITE = 4, HAS_VOLATILE = 8, HAS_QUIET_ASSEMBLY = 16 };
enum { MAY_SYNCHRONIZE = SYNCHRONIZES | HAS_VOLATILE | HAS_QUIET_ASSEMBLY };
void flag_loops(struct survey *survey, LLVMBasicBlockRef block, uint32_t flags);
bool loop_has(struct survey *survey, struct loop *loop, uint32_t flags);
bool is_movable(const struct access *access);
struct loop *long_loop(struct survey *survey, const struct access *access);
void merge_neighbours(struct survey *survey);
void find_silent_loops(struct survey *survey);

/* delays.c */
void find_delays(struct survey *survey);

/* rotation.c. Gives the first instruction of the test before the loop, and of that in its only latch. */
bool find_rotated_tests(LLVMBasicBlockRef header, LLVMBasicBlockRef latch, LLVMValueRef tests[2]);

/* turns.c */
void find_turns(struct survey *survey);

/* fingerprint.c */
uint64_t fingerprint(LLVMModuleRef ir);

#endif
