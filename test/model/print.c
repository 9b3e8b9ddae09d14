/* print.c: a litmus program as C. Results are locals until a thread ends, because any other access between two
 * operations would be an event of its own, which RC11's seq_cst rule can tell. */
#include "litmus.h"

#include <inttypes.h>

#define PRINT(...) (void)fprintf(out, __VA_ARGS__)

const char *const order_names[] = {"plain", "relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};

_Static_assert(MOST_LOCATIONS == 8 && MOST_OPERATIONS == 120, "the prologue's arrays");

const char litmus_prologue[] = "#include <pthread.h>\n"
                               "#include <sched.h>\n"
                               "#include <stdatomic.h>\n"
                               "#include <stdint.h>\n"
                               "#include <stdio.h>\n"
                               "#include <string.h>\n"
                               "\n"
                               "_Atomic int8_t atomic8[8];\n"
                               "_Atomic int16_t atomic16[8];\n"
                               "_Atomic int32_t atomic32[8];\n"
                               "_Atomic int64_t atomic64[8];\n"
                               "volatile int8_t plain8[8];\n"
                               "volatile int16_t plain16[8];\n"
                               "volatile int32_t plain32[8];\n"
                               "volatile int64_t plain64[8];\n"
                               "pthread_mutex_t mutexes[8];\n"
                               "int results[120 + 8];\n"
                               "_Atomic uint32_t sum;\n"
                               "#define FOLD(f, r) (f * f + 31 * f + (uint32_t)r + 1)\n"
                               "\n"
                               "static void show(int count) {\n"
                               "    char line[1024], *end = line;\n"
                               "    for (int i = 0; i < count; i++) end += sprintf(end, \" %d\", results[i]);\n"
                               "    puts(line + 1);\n"
                               "}\n"
                               "\n"
                               "static void expect(int count, const char *allowed) {\n"
                               "    char line[1024], *end = line;\n"
                               "    for (int i = 0; i < count; i++) end += sprintf(end, \" %d\", results[i]);\n"
                               "    *line = *end = '|', end[1] = 0;\n"
                               "    if (!strstr(allowed, line)) abort();\n"
                               "}\n";

static void print_loop(FILE *out, const struct operation *op, int r, const char *at) {
    const char *order = order_names[op->order], *strength = op->verb == CAS || op->value % 2 ? "strong" : "weak";
    if (op->form == RETRY_LOOP)
        PRINT("r%d = atomic_load_explicit(&%s, memory_order_relaxed); while (!atomic_compare_exchange_%s_explicit(&%s, "
              "&r%d, r%d + %d, memory_order_%s, memory_order_relaxed)) {}",
              r, at, strength, at, r, r, op->value, order);
    else if (op->verb == LOAD)
        PRINT("while ((r%d = atomic_load_explicit(&%s, memory_order_%s)) %s %d) {}", r, at, order,
              op->form == UNTIL_EQUAL ? "!=" : "==", op->expected);
    else if (op->verb == EXCHANGE)
        PRINT("while ((r%d = atomic_exchange_explicit(&%s, %d, memory_order_%s)) == %d) sched_yield();", r, at,
              op->value, order, op->expected);
    else
        PRINT("do r%d = %d; while (!atomic_compare_exchange_%s_explicit(&%s, &r%d, %d, memory_order_%s, "
              "memory_order_%s));",
              r, op->expected, strength, at, r, op->value, order, order_names[op->failure_order]);
}

static void print_operation(FILE *out, const struct operation *op, int r, int bits) {
    const char *order = order_names[op->order];
    char at[32];
    (void)snprintf(at, sizeof at, "%s%d[%d]", op->order == PLAIN ? "plain" : "atomic", bits, op->location);
    if (op->is_mutex) {
        PRINT("pthread_mutex_%slock(&mutexes[%d]);", op->verb == STORE ? "un" : "", op->location);
    } else if (op->form) {
        print_loop(out, op, r, at);
    } else if (op->verb == FENCE) {
        PRINT("atomic_thread_fence(memory_order_%s);", order);
    } else if (op->verb == STORE && op->order == PLAIN) {
        PRINT("%s = %d;", at, op->value);
    } else if (op->verb == STORE) {
        PRINT("atomic_store_explicit(&%s, %d, memory_order_%s);", at, op->value, order);
    } else if (op->order == PLAIN) {
        PRINT("r%d = %s;", r, at);
    } else if (op->verb == LOAD) {
        PRINT("r%d = atomic_load_explicit(&%s, memory_order_%s);", r, at, order);
    } else if (op->verb < CAS) {
        PRINT("r%d = atomic_%s_explicit(&%s, %d, memory_order_%s);", r, op->verb == ADD ? "fetch_add" : "exchange", at,
              op->value, order);
    } else {
        PRINT("r%d = %d; %satomic_compare_exchange_%s_explicit(&%s, &r%d, %d, memory_order_%s, memory_order_%s)", r,
              op->expected, op->verb == CAS ? "" : "if (!", op->verb == CAS ? "strong" : "weak", at, r, op->value,
              order, order_names[op->failure_order]);
        if (op->verb == WEAK_CAS) PRINT(") r%d = -1 - r%d", r, r);
        PRINT(";");
    }
}

/* `results` counts those printed so far. */
static void print_thread(FILE *out, const struct litmus *litmus, int thread, int *results, bool numbers_lines) {
    const struct operation *ops = litmus->operations;
    for (int i = 0; i < litmus->count; i++)
        if (ops[i].thread == thread && has_result(&ops[i])) PRINT("    int%d_t r%d = 0;\n", 8 * litmus->bytes, i);
    for (int i = 0; i < litmus->count; i++) {
        if (ops[i].thread != thread) continue;
        if (numbers_lines) PRINT("#line %d\n", FIRST_LINE + i);
        PRINT("    ");
        if (ops[i].guard != UNGUARDED) PRINT("if (r%d == %d) { ", ops[i].guard, ops[i].guard_value);
        print_operation(out, &ops[i], i, 8 * litmus->bytes);
        PRINT("%s\n", ops[i].guard != UNGUARDED ? " }" : "");
    }
    if (numbers_lines) PRINT("#line 1\n");
    bool is_twin = thread < litmus->twins;
    if (is_twin) PRINT("    uint32_t folded = 0;\n");
    for (int i = 0; i < litmus->count; i++) {
        if (ops[i].thread != thread || !has_result(&ops[i])) continue;
        if (is_twin)
            PRINT("    folded = FOLD(folded, r%d);\n", i);
        else
            PRINT("    results[%d] = r%d;\n", (*results)++, i);
    }
    if (is_twin) PRINT("    atomic_fetch_add_explicit(&sum, folded, memory_order_relaxed);\n");
}

void print_checked_litmus(FILE *out, const struct litmus *litmus, uint64_t seed, const struct outputs *allowed) {
    int results = 0, count = litmus->thread_count;
    for (int t = 0; t < count; t++) {
        if (t && t < litmus->twins) continue;
        PRINT("%sstatic void *thread_%" PRIu64 "_%d(void *unused) {\n", t ? "" : "\n", seed, t);
        print_thread(out, litmus, t, &results, allowed);
        PRINT("    return unused;\n}\n");
    }
    PRINT("static void program_%" PRIu64 "(void) {\n    pthread_t threads[%d];\n", seed, count);
    for (int t = 0; t < count; t++)
        PRINT("    pthread_create(&threads[%d], NULL, thread_%" PRIu64 "_%d, NULL);\n", t, seed,
              t < litmus->twins ? 0 : t);
    for (int t = 0; t < count; t++) PRINT("    pthread_join(threads[%d], NULL);\n", t);
    if (litmus->twins) PRINT("    results[%d] = (int)sum;\n", results++);
    for (int location = 0; location < litmus->atomic_count; location++)
        PRINT("    results[%d] = atomic%d[%d];\n", results++, 8 * litmus->bytes, location);
    if (!allowed) return PRINT("    show(%d);\n}\n", results);
    PRINT("    expect(%d, \"|", results);
    for (size_t i = 0; i < allowed->count; i++) PRINT("%s|", allowed->lines[i]);
    PRINT("\");\n}\n");
}

void print_litmus(FILE *out, const struct litmus *litmus, uint64_t seed) {
    print_checked_litmus(out, litmus, seed, NULL);
}
