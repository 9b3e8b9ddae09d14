/* reference.c: the axioms in this folder agree with herd7's verdicts in test/litmus, so they can judge rf. */
#include "litmus.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_NAMES = 32, MOST_WORDS = 12 };

static const char *path;

struct names {
    int count;
    char at[MOST_NAMES][16];
};

static struct test {
    struct litmus litmus;
    struct names observed; /* registers, then atomic locations, and then the plain ones too */
    int register_count;
    int operation_of[MOST_NAMES]; /* by register */
} test;

static const char *after(const char *line, const char *key) {
    const char *at = strstr(line, key);
    assert_non_null(at);
    return at + strlen(key);
}

static int number_of(const char *name) {
    struct names *names = &test.observed;
    int at = 0;
    while (at < names->count && strcmp(names->at[at], name) != 0) at++;
    assert_true(at < MOST_NAMES);
    if (at == names->count) (void)snprintf(names->at[names->count++], sizeof *names->at, "%s", name);
    return at;
}

static int integer(const char *word) { return (int)strtol(word, NULL, 10); }

static enum order order_of(const char *word) {
    enum order order = PLAIN;
    while (word && strcmp(order_names[order], word) != 0) assert_true(++order < ORDER_COUNT);
    return order;
}

static enum verb verb_of(const char *word) {
    static const char *const verbs[] = {"fence", "store", "load", "add", "xchg", "cas"};
    if (!strcmp(word, "read") || !strcmp(word, "write")) return *word == 'r' ? LOAD : STORE;
    enum verb verb = FENCE;
    while (strcmp(verbs[verb], word) != 0) assert_true(++verb < RF_COUNT(verbs));
    return verb;
}

static void parse_operation(char *text) {
    char *words[MOST_WORDS] = {0}, **word = words;
    for (int i = 0; i < MOST_WORDS - 1; i++) words[i] = strsep(&text, " ");
    struct operation op = {.thread = test.litmus.thread_count - 1, .guard = UNGUARDED};
    if (!strcmp(*word, "if")) {
        op.guard = test.operation_of[number_of(word[1])];
        op.guard_value = integer(word[3]);
        word += 4;
    }
    if (!strcmp(word[1], "=")) {
        test.operation_of[number_of(*word)] = test.litmus.count;
        word += 2;
    }
    op.verb = verb_of(*word++);
    if (op.verb != FENCE) op.location = number_of(*word++) - test.register_count;
    if (op.verb == CAS) op.expected = integer(*word++);
    if (op.verb != FENCE && op.verb != LOAD) op.value = integer(*word++);
    op.order = order_of(word[0]);
    op.failure_order = order_of(word[1]);
    test.litmus.operations[test.litmus.count++] = op;
}

/* Copies the string that starts at `at`, and returns its closing quote. */
static const char *take_string(const char *at, char text[128]) {
    const char *end = strchr(at + 1, '"');
    (void)snprintf(text, 128, "%.*s", (int)(end - at - 1), at + 1);
    return end;
}

static void parse_test(const char *line) {
    char text[128];
    test = (struct test){0};
    for (const char *at = line; (at = strstr(at, " = ")); at++) test.register_count++;
    for (const char *at = after(line, "\"observe\":["); *at != ']'; at++) {
        if (*at != '"') continue;
        at = take_string(at, text);
        number_of(text);
    }
    test.litmus.atomic_count = test.observed.count - test.register_count;
    for (const char *at = after(line, "\"threads\":["); strncmp(at, "]]", 2) != 0; at++) {
        test.litmus.thread_count += *at == '[';
        if (*at != '"') continue;
        at = take_string(at, text);
        parse_operation(text);
    }
}

static void parse_outputs(const char *at, struct outputs *outputs) {
    outputs_clear(outputs);
    for (; *at == '['; at += at[1] == ',' ? 2 : 1) {
        char line[256], *end = line;
        for (at++; *at != ']'; at++) *end++ = *at == ',' ? ' ' : *at;
        *end = 0;
        outputs_add(outputs, line);
    }
}

static void for_each_test(void (*check)(const char *line)) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *line = NULL;
    int count = 0;
    for (size_t size = 0; getline(&line, &size, file) > 0; count++) {
        parse_test(line);
        check(line);
    }
    assert_true(count >= 600);
    free(line);
    (void)fclose(file);
}

static struct outputs expected, found;

static void check_enumeration(const char *line) {
    bool racy = *after(line, "\"race\":") == 't';
    for (enum model model = C11; model <= (racy ? C11 : SC); model++) {
        if (enumerate(&test.litmus, model, &found).racy != racy) fail_msg("the race of %.80s", line);
        if (racy) return;
        parse_outputs(after(line, model == C11 ? "\"c11\":[" : "\"sc\":["), &expected);
        if (found.count != expected.count || output_outside(&found, &expected)) fail_msg("the outputs of %.80s", line);
    }
}

static void enumeration_agrees_with_herd(void **state) {
    (void)state;
    for_each_test(check_enumeration);
}

static bool is_explainable(const struct litmus *litmus) {
    for (const struct operation *op = litmus->operations; op < litmus->operations + litmus->count; op++) {
        if (op->verb == ADD || op->order == PLAIN || op->guard != UNGUARDED) return false;
        if (op->verb != FENCE && op->verb != LOAD && !op->value) return false;
        for (const struct operation *other = litmus->operations; other < op; other++)
            if (op->value && other->value == op->value && other->location == op->location) return false;
    }
    return true;
}

static int accepted, refused;

/* Each allowed output, and each that differs from one in a single value. */
static void check_explanations(const char *line) {
    if (!is_explainable(&test.litmus)) return;
    parse_outputs(after(line, "\"c11\":["), &expected);
    for (size_t i = 0; i < expected.count; i++)
        for (size_t at = 0; at < strlen(expected.lines[i]); at++)
            for (char digit = '0'; digit < '4' && expected.lines[i][at] != ' '; digit++) {
                char output[256];
                (void)snprintf(output, sizeof output, "%s", expected.lines[i]);
                output[at] = digit;
                bool allowed = outputs_have(&expected, output);
                if (can_explain(&test.litmus, output) != allowed) fail_msg("'%s' of %.80s", output, line);
                ++*(allowed ? &accepted : &refused);
            }
}

static void explanations_agree_with_herd(void **state) {
    (void)state;
    for_each_test(check_explanations);
    assert_true(accepted > 1000 && refused > 1000);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enumeration_agrees_with_herd),
        cmocka_unit_test(explanations_agree_with_herd),
    };
    path = argv[argc - 1];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
