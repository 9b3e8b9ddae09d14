/* filter.c: rf-gcc-filter -o OUTPUT [INPUT], which stands between GCC's compiler and the assembler. It marks the code
 * that a pointer can lead to, and adds hooks for the instructions that -fsanitize=thread passes over.
 *
 * Invariant: GCC keeps nothing below the stack pointer (-mno-red-zone), and a hook keeps every register and flag. A
 * statement of inline assembly that could tell the difference all the same is left as it is.
 */
#include "rf/gcc_abi.h"
#include "text/x86.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_UNORDERED_ACCESSES = 2 }; /* a statement with more, and no lock or fence, only computes */

static _Noreturn void fail(const char *deed, const char *path) {
    fprintf(stderr, "%s: cannot %s %s: %s\n", program_invocation_short_name, deed, path, strerror(errno));
    exit(1);
}

static bool mentions(const struct x86_instruction *instruction, const char *text) {
    return memmem(instruction->start, instruction->end - instruction->start, text, strlen(text));
}

struct hook {
    enum rf_x86_operation operation;
    const struct x86_operand *memory;
};

static struct hook hook_of(const struct x86_instruction *instruction) {
    if (instruction->effect == X86_ORDERS) return (struct hook){instruction->ordering, NULL};
    for (unsigned i = 0; i < instruction->count && instruction->effect != X86_UNKNOWN; i++) {
        const struct x86_operand *operand = &instruction->operands[i];
        if (operand->form != X86_MEMORY || !instruction->size || mentions(instruction, "@")) continue;
        /* GCC's own locals lie above the stack pointer, and a fence adds or ors zero. */
        bool is_fence = instruction->locked && operand->number == X86_SP &&
                        (operand->displacement < 0 || mentions(instruction, "$0,") || mentions(instruction, "$0x0,"));
        return is_fence ? (struct hook){RF_X86_FULL_FENCE, NULL}
                        : (struct hook){x86_operation(instruction, i), operand};
    }
    return (struct hook){RF_X86_NOTHING, NULL};
}

/* A directive may spell a prefix or open a macro, and the kernel restarts a sequence only if it has made no call. */
static bool can_have_hooks(const char *statement) {
    unsigned accesses = 0;
    bool orders = false;
    struct x86_instruction instruction;
    for (const char *at = statement; x86_next(&at, &instruction);) {
        struct hook hook = hook_of(&instruction);
        if (*instruction.start == '.' || starts_with_any(instruction.start, "xacquire xrelease rex data16 addr32"))
            return false;
        if (hook.memory && hook.memory->number == X86_SP && hook.memory->displacement < 0) return false;
        accesses += hook.memory && hook.operation != RF_X86_NOTHING;
        orders |= instruction.locked || instruction.effect == X86_EXCHANGES || instruction.effect == X86_ORDERS;
    }
    return !strstr(statement, "rseq") && (orders || accesses <= MOST_UNORDERED_ACCESSES);
}

static void put_hook(FILE *output, const struct x86_operand *memory, uint32_t what) {
    fputs("movq %rdi, -16(%rsp); ", output);
    if (memory) fprintf(output, "leaq %.*s, %%rdi; ", memory->length, memory->text);
    fprintf(output, "call __rf_gcc_assembly; .byte 0x0f, 0x1f, 0x80; .long %u; ", what);
}

/* It adds no line, so that the assembler's messages name the right one. */
static void put_with_hooks(FILE *output, const char *text) {
    struct x86_instruction instruction;
    for (const char *at = text; x86_next(&at, &instruction); text = instruction.end) {
        struct hook hook = hook_of(&instruction);
        const struct x86_operand *bit = instruction.operands;
        bool has_bit = instruction.indexes_bits && bit->form == X86_REGISTER;
        fwrite(text, 1, instruction.start - text, output);
        if (hook.operation != RF_X86_NOTHING)
            put_hook(output, hook.memory,
                     RF_GCC_ASSEMBLY(hook.operation, hook.memory ? instruction.size : 0, has_bit ? 1 + bit->number : 0,
                                     instruction.has_pair));
        fwrite(instruction.start, 1, instruction.end - instruction.start, output);
        if (hook.operation < RF_X86_LOAD) continue;
        fputs("; ", output);
        put_hook(output, NULL, RF_X86_NOTHING);
    }
    fputs(text, output);
}

static void put_statement(FILE *output, const char *text) {
    char *hooked = NULL;
    size_t size;
    FILE *draft = open_memstream(&hooked, &size);
    if (!draft) fail("hold", "a statement");
    const char *copied = text;
    for (const char *end = text, *start; (start = x86_next_reading(text, &end)); copied = start)
        fprintf(draft, "%.*scall __rf_gcc_instruction; ", (int)(start - copied), copied);
    fputs(copied, draft);
    if (fclose(draft)) fail("hold", "a statement");
    if (can_have_hooks(hooked))
        put_with_hooks(output, hooked);
    else
        fputs(hooked, output);
    free(hooked);
}

/* GCC puts all inline assembly between #APP and #NO_APP, and each statement of a function between the lines
 * `# LINE "FILE" 1` and `# 0 "" 2`. */
static void filter(char *text, FILE *output) {
    bool is_intel = false, is_users = false, begins_statement = false;
    bool may_cancel = strstr(text, "pthread_cancel");
    for (char *end; *text; text = end) {
        char *last = begins_statement ? strstr(text, "\n# 0 \"\" 2\n") : NULL;
        end = last ? last : strchrnul(text, '\n');
        end += *end != 0;
        char next = *end;
        *end = 0;
        begins_statement = is_users && !last && starts_with(text, "# ") && strstr(text, "\" 1\n");
        is_intel |= starts_with(text, "\t.intel_syntax");
        is_users = !strcmp(text, "#APP\n") || (is_users && strcmp(text, "#NO_APP\n") != 0);
        bool is_intrinsic = !is_users && *text == '\t' &&
                            starts_with_any(text + 1, "pause rep mfence lfence sfence rdtsc rdrand rdseed rdpid");
        if (!is_users && starts_with(text, "\tendbr64"))
            fprintf(output, "\t.long %u\n", RF_GCC_MARK);
        else if (!is_intel && (last || is_intrinsic))
            put_statement(output, text);
        else
            fputs(text, output);
        *end = next;
    }
    if (may_cancel) fputs("\n.bss\n.weak __rf_may_cancel\n.hidden __rf_may_cancel\n__rf_may_cancel: .zero 1\n", output);
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4 || strcmp(argv[1], "-o") != 0) {
        fputs("Usage: rf-gcc-filter -o OUTPUT [INPUT]\nrf-gcc runs it by itself.\n", stderr);
        return 2;
    }
    const char *from = argc > 3 ? argv[3] : "-", *to = argv[2];
    FILE *input = strcmp(from, "-") != 0 ? fopen(from, "r") : stdin;
    char *text = NULL;
    size_t capacity = 0;
    if (!input) fail("read", from);
    bool is_empty = getdelim(&text, &capacity, 0, input) < 0;
    if (is_empty && !feof(input)) fail("read", from);
    fclose(input);
    FILE *output = strcmp(to, "-") != 0 ? fopen(to, "w") : stdout;
    if (!output) fail("write", to);
    if (!is_empty) filter(text, output);
    free(text);
    if (ferror(output) || fclose(output)) fail("write", to);
    return 0;
}
