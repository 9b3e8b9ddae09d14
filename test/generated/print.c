/* print.c: a program as C, which knows nothing of rf. */
#include "program.h"

#include <inttypes.h>

const char program_prologue[] = "#include \"" SUPPORT_HEADER "\"\n";

static const char *const orders[] = {"seq_cst", "acquire", "release", "acq_rel", "relaxed"};

struct function {
    const char *head, *first, *last;
};
static const struct function thread = {"static void *thread_%_~(void *unused)", "", ""};
static const struct function others[CODES] = {
    [MAIN] = {"static void program_%(void)", "    set_up();\n", ""},
    [HANDLER] = {"static void handler_%(int unused)", "    int saved = errno;\n", "    errno = saved;\n"},
    [INITIALIZER] = {"static void initializer_%(void)", "", ""},
    [DESTRUCTOR] = {"static void destructor_%(void *unused)", "", ""},
};

#define PRINT(...) (void)fprintf(out, __VA_ARGS__)

static void expand(FILE *out, const char *text, struct statement s, int code, uint64_t seed) {
    for (; *text; text++) switch (*text) {
        case '@': PRINT("%d", s.object); break;
        case '#': PRINT("%d", s.number); break;
        case '$': PRINT("memory_order_%s", orders[s.order]); break;
        case '~': PRINT("%d", code); break;
        case '%': PRINT("%" PRIu64, seed); break;
        default: PRINT("%c", *text);
        }
}

static void print_function(FILE *out, const struct program *program, int index, uint64_t seed) {
    const struct function *function = others[index].head ? &others[index] : &thread;
    const struct code *code = &program->codes[index];
    expand(out, function->head, code->at[0], index, seed);
    if (code->at[0].verb == RETURN) {
        PRINT(" {}\n");
        return;
    }
    PRINT(" {\n    int r = 0;\n%s", function->first);
    int depth = 1;
    for (const struct statement *s = code->at; s < code->at + code->count; s++) {
        depth -= s->verb == END_IF || s->verb == END_LOOP;
        PRINT("%*s", 4 * depth, "");
        depth += s->verb == IF || s->verb == IF_OK || s->verb == LOOP;
        expand(out, verbs[s->verb].text, *s, index, seed);
        PRINT("\n");
    }
    PRINT("%s}\n", function->last);
}

/* Code uses only what has a higher number. */
void print_program(FILE *out, const struct program *program, uint64_t seed) {
    PRINT("\nstatic const char forbidden_%" PRIu64 "[] = \"%s\";\n", seed, program->forbidden);
    for (int index = CODES; index--;)
        if (program->codes[index].count) print_function(out, program, index, seed);
}
