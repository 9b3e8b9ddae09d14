/* shim.h: the way from the pass to LLVM's C++ interface.
 *
 * Invariant: the shim holds no policy. It answers what LLVM-C cannot, the same way on every supported version.
 */
#ifndef RF_PASS_SHIM_H
#define RF_PASS_SHIM_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

struct analyses; /* of a module's functions: LLVM's FunctionAnalysisManager */
struct flow;     /* one function's dominators, loops and scalar evolution */
struct loop;

void shim_set_option(const char *name, const char *value); /* as -mllvm does, if this LLVM has it */
void shim_error(LLVMModuleRef ir, const char *message);
LLVMValueRef shim_distinct_node(LLVMContextRef context);
char *shim_demangle(const char *name, size_t length); /* the caller frees it */
/* The parts of a C++ function's name, each for the caller to free; false if the name is none. */
struct signature {
    char *scope, *name, *parameters; /* "std::locale", "operator=", "(std::locale const&)" */
    bool makes_or_destroys;
};
bool shim_signature(const char *mangled, struct signature *signature);
/* The linkage name of the function that holds a debug scope, or else its plain name. */
const char *shim_scope_function(LLVMMetadataRef scope, size_t *length);
/* The source variable that an alloca holds, and its name; or NULL. Of several, the one in the outermost function. */
LLVMMetadataRef shim_variable_in(LLVMValueRef alloca, const char **name, size_t *length);

/* Types of the debug information. Each function takes or gives NULL where that does not tell. */
enum type_form { TYPE_OTHER, TYPE_RECORD, TYPE_ARRAY };
struct type_facts {
    LLVMMetadataRef type;  /* without typedefs and qualifiers */
    LLVMMetadataRef inner; /* an array's element, or a record's first template argument */
    const char *name;
    uint64_t size;
    enum type_form form;
    unsigned parts; /* members, or dimensions */
    bool is_trivial;
};
struct type_part {
    LLVMMetadataRef type; /* NULL for a bit field, and for what has no fixed place in the object */
    const char *name;
    size_t length;
    uint64_t offset, count; /* of a member; of a dimension, or 0 if that is open */
};
LLVMMetadataRef shim_type_of(LLVMValueRef variable);    /* an alloca or a global */
LLVMMetadataRef shim_type_allocated(LLVMValueRef call); /* what its result is taken to point at */
struct type_facts shim_type_facts(LLVMMetadataRef type);
struct type_part shim_type_part(LLVMMetadataRef type, unsigned index);

void shim_run_first_and_last(LLVMValueRef constructor, LLVMValueRef destructor);
void shim_keep_whole(LLVMValueRef *globals, size_t count); /* adds them to llvm.compiler.used */
/* Makes a declaration's address the real one, not that of an entry in the procedure linkage table. */
void shim_use_real_address(LLVMValueRef function);

const char *shim_constant_bytes(LLVMValueRef data, size_t *length);
LLVMValueRef shim_strip_casts(LLVMValueRef pointer);
LLVMValueRef shim_underlying_object(LLVMValueRef pointer);
LLVMTypeRef shim_type_at(LLVMValueRef pointer); /* of the variable, member or result that it points at; or NULL */
LLVMTypeRef *shim_struct_types(LLVMModuleRef ir, size_t *count); /* the named ones in use; the caller frees the list */
bool shim_may_be_captured(LLVMValueRef object);
bool shim_may_be_speculated(LLVMValueRef instruction);
bool shim_is_same_operation(LLVMValueRef first, LLVMValueRef second); /* instructions, but for their operands */
void shim_forget_facts(LLVMValueRef instruction);                     /* its metadata, but for the source location */
bool shim_is_vtable_access(LLVMValueRef instruction);
LLVMAtomicOrdering shim_fence_ordering(LLVMValueRef fence); /* NotAtomic for a signal fence */
const char *shim_asm_text(LLVMValueRef assembly, size_t *length);
const char *shim_asm_constraints(LLVMValueRef assembly);
bool shim_asm_is_intel(LLVMValueRef assembly);
LLVMTypeRef shim_element_type(LLVMValueRef call, unsigned argument); /* of an operand in memory */
bool shim_asm_clobbers_memory(LLVMValueRef assembly);
void shim_set_asm_text(LLVMValueRef call, const char *text, size_t length);
void shim_call_asm(LLVMValueRef call, const char *text, const char *constraints); /* in place of its callee */
bool shim_is_musttail(LLVMValueRef call);
void shim_set_musttail(LLVMValueRef call);
void shim_skip_if(LLVMValueRef instruction, LLVMValueRef condition);   /* which is likely; leaves the flow stale */
LLVMValueRef shim_case_value(LLVMValueRef branch, unsigned successor); /* of a switch; 0 is its default */
LLVMValueRef shim_first_position(LLVMBasicBlockRef block);
/* A block that runs only when the invoke has returned. May split an edge, which leaves the flow stale. */
LLVMBasicBlockRef shim_return_block(LLVMValueRef invoke);

struct flow *shim_open_flow(struct analyses *analyses, LLVMValueRef function);
void shim_close_flow(struct flow *flow);
bool shim_dominates(struct flow *flow, LLVMValueRef first, LLVMValueRef second); /* of instructions */
struct loop *shim_loop_of(struct flow *flow, LLVMBasicBlockRef block);           /* the innermost, or NULL */
struct loop *shim_outer_loop(struct loop *loop);
LLVMBasicBlockRef shim_loop_header(struct loop *loop);
bool shim_loop_has_exit(struct loop *loop);
/* Whether the number of trips is known on entry, and each of them runs the block. */
bool shim_runs_every_trip(struct flow *flow, struct loop *loop, LLVMBasicBlockRef block);
unsigned shim_most_trips(struct flow *flow, struct loop *loop); /* 0 if large or unknown */
/* Whether the pointer moves by a constant number of bytes a trip, which may be 0. */
bool shim_stride(struct flow *flow, struct loop *loop, LLVMValueRef pointer, int64_t *stride);
bool shim_distance(struct flow *flow, LLVMValueRef from, LLVMValueRef to, int64_t *bytes);
/* Whether a strided pointer's first value, and its loop's number of trips, are the same on each trip of `outer`. */
bool shim_sweep_repeats(struct flow *flow, struct loop *loop, LLVMValueRef pointer, struct loop *outer);
/* Computes those two ahead of `outer`, which may be `loop`; `repeats` is one less than the trips, in 64 bits.
 * Returns the instruction before which they are ready, or NULL. */
LLVMValueRef shim_expand_sweep(struct flow *flow, struct loop *loop, LLVMValueRef pointer, struct loop *outer,
                               LLVMValueRef *first, LLVMValueRef *repeats);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
