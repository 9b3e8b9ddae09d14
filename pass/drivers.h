/* drivers.h: what runs after the optimizer, for a module and for each of its functions.
 *
 * Invariant: a function is surveyed whole before any hook goes in, since hooks capture pointers and split blocks.
 * Which instructions get hooks, and their ids, never depend on debug information.
 */
#ifndef RF_PASS_DRIVERS_H
#define RF_PASS_DRIVERS_H

#include "ir/shim.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

struct callees;
struct module;

void instrument_module(LLVMModuleRef ir, struct analyses *analyses, bool optimizing);
void instrument_function(struct module *module, struct callees *callees, LLVMValueRef ir);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
