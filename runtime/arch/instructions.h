/* instructions.h: the processor's own ways to read the time, a random number or its number. See __rf_instruction. */
#ifndef RF_ARCH_INSTRUCTIONS_H
#define RF_ARCH_INSTRUCTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum rf_reading { RF_READ_TICKS, RF_READ_RANDOM, RF_READ_PROCESSOR };

/* Gives the value that the instruction is to read; false leaves it to the processor. */
typedef bool rf_reader(enum rf_reading what, uint64_t *value);
void rf_emulate_instructions(rf_reader *reader);

/* Makes every call of a function go to another, for good. */
void rf_replace_function(void *function, const void *replacement);

#endif
