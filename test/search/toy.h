/* toy.h: a scheduler for interpreted programs, which keeps the contract of sched/chooser.h.
 *
 * Invariant: main creates the other threads, joins them and exits. Unlocking and ending are no steps. With `weak`, a
 * load may read any store that coherence allows.
 */
#ifndef RF_TEST_TOY_H
#define RF_TEST_TOY_H

#include "search/search.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TOY_THREADS = 80, TOY_CODE = 48, TOY_VARIABLES = 8 };

/* Each thread has one register. */
enum toy_opcode {
    END,
    LOAD,    /* register = variable */
    STORE,   /* variable = value */
    PUT,     /* variable = register + value */
    CHOOSE,  /* register = a number below value */
    LOCK,    /* variable */
    UNLOCK,  /* variable */
    SKIP_IF, /* skips the next instruction if register == value */
    STOP_IF, /* ends the thread if register == value */
    NEED,    /* ends the thread unless register == value */
    FAIL,
};

struct toy_instruction {
    enum toy_opcode opcode;
    int variable, value;
};

struct toy_program {
    struct toy_instruction code[TOY_THREADS][TOY_CODE]; /* of the threads that main creates, up to an empty one */
    bool weak;
    bool fails_unless_final; /* main fails unless variable 0 ends as `final` */
    int final;
    uint64_t learns; /* a site that every execution reports as a scheduling point, or 0 */
};

struct toy_result {
    enum rf_ending ending;
    uint64_t behaviour; /* what each thread read, and the final memory */
    uint32_t preemptions;
    struct rf_schedule schedule; /* valid until the next execution */
};

/* One execution; false if the chooser had none left. */
bool toy_run(const struct toy_program *program, struct rf_chooser chooser, struct toy_result *result);

/* The execution that first ends in a finding, or 0 if none of `runs` does. */
uint64_t toy_hunt(const struct toy_program *program, struct rf_chooser chooser, uint64_t runs,
                  struct toy_result *result);

struct toy_campaign {
    struct rf_settings settings;
    struct rf_search_link link;
    struct rf_coverage coverage;
};

/* Default settings, which may be changed before toy_search. */
void toy_campaign(struct toy_campaign *campaign, enum rf_strategy_kind strategy, uint64_t seed);

/* Frees every earlier chooser, and checks that the new one keeps to its memory. */
struct rf_chooser toy_search(struct toy_campaign *campaign);

/* A copy that lasts until the next toy_search. */
struct rf_schedule toy_copy(const struct rf_schedule *schedule);

int toy_free_all(void **unused);

#endif
