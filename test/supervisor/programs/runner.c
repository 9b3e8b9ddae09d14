// runner HOW [FAULT] runs three tests, each in a child: `fork`, `exec`, or `pipe`, whose children answer with a letter.
// With a fault the last test fails if its threads take twelve turns in strict alternation.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TESTS = 3, TURNS = 6 };

static atomic_int turn, out_of_turn;
static int ends[2];

static void *work(void *parity) {
    for (int i = 0; i < TURNS; i++)
        if (turn++ % 2 != (long)parity) out_of_turn = true;
    if (write(ends[1], "", 1) != 1) abort();
    return NULL;
}

static bool test(bool is_last, const char *fault) {
    pthread_t threads[2];
    char bytes[4];
    if (pipe(ends)) abort();
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    if (read(ends[0], bytes, sizeof bytes) != 2) abort();
    if (!is_last || out_of_turn) return true;
    if (!strcmp(fault, "hang")) pause();
    if (!strcmp(fault, "expected")) abort();
    assert(strcmp(fault, "assertion") != 0);
    return strcmp(fault, "status") != 0;
}

static _Noreturn void be_child(char **argv, const char *fault, bool is_last, int answers) {
    if (!strcmp(argv[1], "exec")) execl(argv[0], argv[0], is_last ? "last" : "other", fault, (char *)NULL);
    bool passed = test(is_last, fault);
    if (!strcmp(argv[1], "pipe")) passed = write(answers, passed ? "Y" : "N", 1) == 1;
    exit(!passed);
}

int main(int argc, char **argv) {
    const char *fault = argc > 2 ? argv[2] : "";
    if (!strcmp(argv[1], "last") || !strcmp(argv[1], "other")) return !test(!strcmp(argv[1], "last"), fault);
    int failures = 0;
    for (int i = 1; i <= TESTS; i++) {
        int answers[2], status;
        char answer[2] = "Y";
        if (pipe(answers)) abort();
        pid_t child = fork();
        if (!child) be_child(argv, fault, i == TESTS, answers[1]);
        close(answers[1]);
        waitpid(child, &status, 0);
        if (read(answers[0], answer, sizeof answer) > 1) abort(); /* what a branch wrote must not be here */
        close(answers[0]);
        failures += *answer != 'Y' || (status && strcmp(fault, "expected") != 0);
    }
    return failures;
}
