/* program.c: see program.h. */
#include "program.h"

#include <stdlib.h>

#define VERB_ROW(name, meaning, traits, text) {#name, text, traits},
const struct verb_row verbs[] = {VERBS(VERB_ROW)};

void append(struct code *code, struct statement statement) {
    if (code->count == MOST_STATEMENTS) abort();
    code->at[code->count++] = statement;
}

void begin_program(struct program *program, int thread_count, bool forks) {
    *program = (struct program){.thread_count = thread_count, .forks = forks};
    for (int t = 1; t < thread_count; t++) DO(&program->codes[t], START);
}

void end_program(struct program *program, unsigned shown_threads) {
    WITH(&program->codes[MAIN], REPORT, (int)shown_threads);
    for (int t = 1; t < program->thread_count; t++) DO(&program->codes[t], END);
    for (int routine = HANDLER; routine < CODES; routine++) DO(&program->codes[routine], RETURN);
}
