/* emit.h: puts the hooks in, and describes their sites.
 *
 * Invariant: hooks surround the original instructions and never replace them.
 */
#ifndef RF_PASS_EMIT_H
#define RF_PASS_EMIT_H

#include "analysis/analysis.h"

/* The name, then the result and the parameters: v void, p pointer, w 32 bits, z size_t. */
#define HOOKS(X)                                                                                                       \
    X(REGISTER, register, "vp")                                                                                        \
    X(UNREGISTER, unregister, "vp")                                                                                    \
    X(READ1, read1, "vpw")                                                                                             \
    X(READ2, read2, "vpw")                                                                                             \
    X(READ4, read4, "vpw")                                                                                             \
    X(READ8, read8, "vpw")                                                                                             \
    X(WRITE1, write1, "vpw")                                                                                           \
    X(WRITE2, write2, "vpw")                                                                                           \
    X(WRITE4, write4, "vpw")                                                                                           \
    X(WRITE8, write8, "vpw")                                                                                           \
    X(UPDATE1, update1, "wpw")                                                                                         \
    X(UPDATE2, update2, "wpw")                                                                                         \
    X(UPDATE4, update4, "wpw")                                                                                         \
    X(UPDATE8, update8, "wpw")                                                                                         \
    X(READ_RANGE, read_range, "vpzw")                                                                                  \
    X(WRITE_RANGE, write_range, "vpzw")                                                                                \
    X(WRITE_VPTR, write_vptr, "vppw")                                                                                  \
    X(STRING, string, "vppzww")                                                                                        \
    X(GUESS, guess, "vpzw")                                                                                            \
    X(OBJECT, object, "vpzzww")                                                                                        \
    X(ALLOCATED, allocated, "vpz")                                                                                     \
    X(ATOMIC_BEGIN, atomic_begin, "wpzpww")                                                                            \
    X(ATOMIC_END, atomic_end, "v")                                                                                     \
    X(FENCE, fence, "vww")                                                                                             \
    X(X86_BEGIN, x86_begin, "vpzpww")                                                                                  \
    X(X86_END, x86_end, "v")                                                                                           \
    X(VOLATILE, volatile, "vpzww")                                                                                     \
    X(SPIN, spin, "vw")                                                                                                \
    X(TURN, turn, "vww")                                                                                               \
    X(DELAY, delay, "ww")                                                                                              \
    X(ENTER, enter, "pw")                                                                                              \
    X(LEAVE, leave, "vp")                                                                                              \
    X(RESUME, resume, "vp")                                                                                            \
    X(LOCAL, local, "vpzw")                                                                                            \
    X(LOCAL_END, local_end, "vpzw")                                                                                    \
    X(THREAD_LOCAL, thread_local, "vppzww")                                                                            \
    X(CALL, call, "vpwppp")                                                                                            \
    X(RETURN, return, "v")

#define HOOK_CONSTANT(constant, name, signature) HOOK_##constant,
enum hook { HOOKS(HOOK_CONSTANT) HOOK_COUNT };

struct module {
    LLVMModuleRef ir;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    struct analyses *analyses;
    bool optimizing;
    bool weak; /* it may be loaded where there is no runtime */
    LLVMTypeRef byte, word, size, pointer;
    unsigned nosanitize; /* the metadata kind */
    LLVMValueRef hooks[HOOK_COUNT];

    LLVMValueRef descriptor; /* its struct rf_module */
    LLVMValueRef edges;      /* stands for the flags until their number is known */
    LLVMValueRef nearness;   /* the same for the words of comparisons */
    uint32_t edge_count, comparison_count;
    ARRAY(struct rf_site) sites;
    ARRAY(char) strings;
    struct map string_offsets; /* by hash */
    struct map cached;         /* by address: a name's, file's or layout's offset, an inlined call's site */
    struct map occurrences;    /* how many sites each function has of each sort */
};

/* The two hooks of `x++` or the like; see __rf_update1. */
struct update {
    LLVMValueRef read, write;
};

struct function {
    struct module *module;
    struct survey survey;
    uint64_t key; /* from which its sites' ids are made */
    bool optimized;
    ARRAY(struct update) updates;
    LLVMValueRef base, frame;
    uint32_t name, entry_site;
};

/* turns.c */
void hook_turn(struct function *function, const struct turn *turn, size_t number);

/* hooks.c. Values are converted to the hook's parameter types. */
#define CALL_HOOK(module, hook, ...) call_hook(module, hook, (LLVMValueRef[]){__VA_ARGS__})
LLVMValueRef call_hook(struct module *module, enum hook hook, const LLVMValueRef *arguments);
LLVMValueRef add_helper(struct module *module, const char *name, LLVMTypeRef type);
void share_within_binary(struct module *module, LLVMValueRef global);
void call_binder(struct module *module); /* leaves the builder in a new block */
LLVMValueRef convert(struct module *module, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef offset_by(struct module *module, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef own(struct module *module, LLVMValueRef access); /* hides it from sanitizers */
LLVMValueRef store_own(struct module *module, LLVMValueRef value, LLVMValueRef pointer);
void place_before(struct module *module, LLVMValueRef instruction);
void place_after(struct module *module, LLVMValueRef instruction);
static inline LLVMValueRef word_constant(struct module *module, uint32_t n) { return LLVMConstInt(module->word, n, 0); }
static inline LLVMValueRef size_constant(struct module *module, uint64_t n) { return LLVMConstInt(module->size, n, 0); }

/* sites.c. A new site's number is computed where the builder stands. */
uint32_t intern(struct module *module, const char *text, size_t length);
uint32_t intern_name(struct module *module, LLVMValueRef global);
uint64_t function_key(struct module *module, LLVMValueRef function);
LLVMValueRef function_site(struct function *function);
LLVMValueRef access_site(struct function *function, LLVMValueRef instruction);
LLVMValueRef atomic_site(struct function *function, LLVMValueRef instruction, enum rf_atomic_kind kind);
LLVMValueRef assembly_site(struct function *function, LLVMValueRef call, bool is_call);
LLVMValueRef site_of_kind(struct function *function, LLVMValueRef instruction, enum rf_site_kind kind);
/* For a plain access, which is a side access in an exempt function. */
LLVMValueRef plain_site(struct function *function, LLVMValueRef instruction);
LLVMValueRef side_site(struct function *function, LLVMValueRef instruction); /* it changes no plain site's id */
LLVMValueRef local_site(struct function *function, LLVMValueRef alloca);
LLVMValueRef local_end_site(struct function *function, LLVMValueRef instruction);
LLVMValueRef call_site(struct function *function, LLVMValueRef call, enum rf_site_kind kind, uint32_t layout);

/* layouts.c. Each gives 0 where debug information does not tell. */
uint32_t layout_of(struct module *module, LLVMMetadataRef type);
uint32_t layout_of_block(struct module *module, LLVMValueRef call); /* that the call allocates */

/* accesses.c */
void hook_accesses(struct function *function);
void skip_settled_writes(struct function *function); /* last, since it splits blocks */
void hook_arguments_in_memory(struct function *function, LLVMValueRef call);
void hook_masked_access(struct function *function, LLVMValueRef call);

/* instructions.c */
void hook_instructions(struct function *function, LLVMValueRef call, enum role role);

/* assembly.c */
void hook_assembly(struct function *function, LLVMValueRef call, enum role role);
void hook_siteless(struct function *function); /* compiler barriers, and x86's intrinsics that rf does not know */

/* sweeps.c */
void hoist_sweeps(struct function *function);

/* buffers.c */
void hook_buffers(struct function *function, LLVMValueRef call);
void hook_guess(struct function *function, LLVMValueRef call, const struct buffer *row); /* it takes no site */
bool is_checked_in_full(struct function *function, LLVMValueRef call, int argument); /* by those, or by the runtime */
void hook_stream(struct function *function, LLVMValueRef call);

/* locals.c */
LLVMValueRef build_local_size(struct module *module, LLVMValueRef alloca); /* NULL if it has no fixed one */
void hook_local(struct function *function, struct local local);
void hook_local_end(struct function *function, struct local_end end);
void hook_thread_locals(struct module *module);

/* atomics.c */
void hook_atomic(struct function *function, LLVMValueRef instruction);
void hook_fence(struct function *function, LLVMValueRef instruction);

/* calls.c */
void open_frame(struct function *function);
void hook_call(struct function *function, LLVMValueRef call, enum role role);
void resume_frame(struct function *function, LLVMValueRef after);
void leave_frame(struct function *function, LLVMValueRef before);

/* edges.c */
void flag_edges(struct function *function);
bool is_dead_end(LLVMBasicBlockRef block);

/* distances.c */
void measure_comparisons(struct function *function);

#endif
