/* instructions.h: the processor's own ways to read the time, a random number or its number. See __rf_instruction. */
#ifndef RF_ARCH_INSTRUCTIONS_H
#define RF_ARCH_INSTRUCTIONS_H

#include "rf/gcc_abi.h"

#include <stdbool.h>

enum rf_reading { RF_READ_TICKS, RF_READ_RANDOM, RF_READ_PROCESSOR };

/* Gives the value that the instruction is to read; false leaves it to the processor. */
typedef bool rf_reader(enum rf_reading what, uint64_t *value);
void rf_emulate_instructions(rf_reader *reader);

/* An operation of inline assembly in GCC's code; see RF_GCC_ASSEMBLY. */
struct rf_assembly {
    enum rf_x86_operation operation;
    void *address;
    size_t size;
    uint64_t expected[2]; /* if it is a compare-and-swap */
    rf_caller caller;
};
void rf_follow_assembly(void (*follower)(const struct rf_assembly *assembly));

/* Makes every call of a function go to another, for good. */
void rf_replace_function(void *function, const void *replacement);

#endif
