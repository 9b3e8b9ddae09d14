/* function.c: surveys one function, thins out what it found, and then puts the hooks in.
 *
 * Invariant: a function that has any hook has a frame, which it opens before its first hook and leaves at every exit.
 */
#include "drivers.h"
#include "emit/emit.h"

static bool needs_frame(const struct survey *survey) {
    for (size_t i = 0; i < survey->operations.count; i++)
        if (survey->operations.items[i].role != ROLE_EXIT) return true;
    return survey->accesses.count;
}

static void hook_operation(struct function *function, struct operation operation) {
    LLVMValueRef instruction = operation.instruction;
    if (is_call(instruction) && shim_is_musttail(instruction)) operation.role = ROLE_EXIT;
    switch (operation.role) {
    case ROLE_MASKED: hook_masked_access(function, instruction); break;
    case ROLE_INSTRUCTION: hook_instructions(function, instruction, operation.role); break;
    case ROLE_ASSEMBLY:
    case ROLE_QUIET_ASSEMBLY: hook_assembly(function, instruction, operation.role); break;
    case ROLE_ATOMIC: hook_atomic(function, instruction); break;
    case ROLE_FENCE: hook_fence(function, instruction); break;
    case ROLE_SPIN:
        place_before(function->module, instruction);
        CALL_HOOK(function->module, HOOK_SPIN, access_site(function, instruction));
        break;
    case ROLE_SET_JUMP:
    case ROLE_LANDING: resume_frame(function, instruction); break;
    case ROLE_EXIT: leave_frame(function, instruction); break;
    default:
        if (function->survey.sees_accesses) {
            if (operation.role == ROLE_OUTPUT) hook_stream(function, instruction);
            hook_buffers(function, instruction);
            hook_arguments_in_memory(function, instruction);
        }
        bool quiet = operation.role == ROLE_MEMORY || operation.role == ROLE_STRING;
        hook_call(function, instruction, quiet ? ROLE_QUIET_CALL : operation.role);
    }
}

/* The runtime says on the way in whether the loop is to be left at its first test. */
static void hook_delay(struct module *module, struct delay delay) {
    LLVMBuilderRef builder = module->builder;
    place_before(module, delay.entry);
    LLVMValueRef skips = CALL_HOOK(module, HOOK_DELAY, word_constant(module, delay.has_steps));
    skips = LLVMBuildIsNotNull(builder, skips, "");
    place_before(module, delay.exit);
    LLVMValueRef leaves = LLVMConstInt(LLVMTypeOf(skips), delay.leaves_if, false);
    LLVMSetCondition(delay.exit, LLVMBuildSelect(builder, skips, leaves, LLVMGetCondition(delay.exit), ""));
}

/* Link-time optimization would go on believing what was inferred before the hooks went in. */
static void forget_purity(LLVMValueRef function) {
    static const char *const claims[] = {
        "memory", "readnone", "readonly",     "writeonly",           "argmemonly",
        "nosync", "nofree",   "speculatable", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"};
    for (size_t i = 0; i < COUNT(claims); i++) remove_attribute(function, claims[i]);
}

void instrument_function(struct module *module, struct callees *callees, LLVMValueRef ir) {
    struct function function = {
        .module = module,
        .survey = {.ir = ir,
                   .layout = module->layout,
                   .nosanitize = module->nosanitize,
                   .callees = callees,
                   .flow = shim_open_flow(module->analyses, ir),
                   .sees_accesses = !has_attribute(ir, UNSEEN),
                   .checks_races = !is_exempt_from_race_checks(ir)},
        .key = function_key(module, ir),
        .optimized = module->optimizing && !has_attribute(ir, "optnone"),
    };
    struct survey *survey = &function.survey;
    survey_function(survey);
    if (function.optimized) {
        drop_repeated_accesses(survey);
        merge_neighbours(survey);
        hoist_sweeps(&function);
    }
    find_silent_loops(survey);
    find_delays(survey);
    bool framed = needs_frame(survey);
    if (framed) {
        survey_locals(survey);
        find_turns(survey);
        flag_edges(&function);
        measure_comparisons(&function);
    }
    shim_close_flow(survey->flow);
    survey->flow = NULL;

    if (framed) {
        forget_purity(ir);
        for (size_t i = 0; i < survey->turns.count; i++) hook_turn(&function, &survey->turns.items[i], i);
        open_frame(&function);
        for (size_t i = 0; i < survey->local_ends.count; i++) hook_local_end(&function, survey->local_ends.items[i]);
        hook_accesses(&function);
        for (size_t i = 0; i < survey->operations.count; i++) hook_operation(&function, survey->operations.items[i]);
        for (size_t i = 0; i < survey->locals.count; i++) hook_local(&function, survey->locals.items[i]);
    }
    for (size_t i = 0; i < survey->delays.count; i++) hook_delay(module, survey->delays.items[i]);
    hook_siteless(&function);
    skip_settled_writes(&function);
    free_survey(survey);
}
