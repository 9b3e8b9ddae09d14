/* owner.h: who each of the runtime's variables belongs to.
 *
 * Invariant: every writable variable below the supervisor names its owner, and an owner's variables lie together, in
 * one section (runtime.ld). A module keeps what it has of each owner's state in one structure.
 */
#ifndef RF_ARCH_OWNER_H
#define RF_ARCH_OWNER_H

/* The execution as a whole: time, clocks, threads, choices and shared objects. Undone after each execution. All the
 * program's processes see the same values, so only the process that stored a pointer to code or to a variable uses it.
 */
#define RF_WORLD __attribute__((section(".data.rf_world")))
/* One process of the program: its heap, code, descriptors and signals. Undone likewise. */
#define RF_PROCESS __attribute__((section(".data.rf_process")))
/* Set before the first execution, and then only read. What changes and must last lies behind such a pointer. */
#define RF_WORKER __attribute__((section(".data.rf_worker")))

/* Null where the runtime is not linked as a whole. */
extern char rf_world_begin[] __attribute__((weak)), rf_world_end[] __attribute__((weak)),
    rf_process_end[] __attribute__((weak));

#endif
