/* tracer.c: a runtime that prints what the hooks are told, so that the pass can be tested by running its output.
 *
 * Invariant: it knows only abi.h. It aborts when frames or calls do not nest, and fails every weak CAS once.
 */
#include "rf/abi.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_MODULES = 8, MOST_FRAMES = 64, SITES_PER_MODULE = 1 << 20 };

static struct rf_module *modules[MOST_MODULES];
static uint32_t module_count, frames[MOST_FRAMES], depth;
static bool in_call[MOST_FRAMES], spoiled, in_volatile;
static unsigned char *victim;

static const struct rf_module *module_of(uint32_t site) { return modules[site / SITES_PER_MODULE]; }
static const struct rf_site *site_of(uint32_t site) { return &module_of(site)->sites[site % SITES_PER_MODULE]; }
static const char *text(uint32_t site, uint32_t offset) { return module_of(site)->strings + offset; }

static void require(bool truth, const char *complaint) {
    if (truth) return;
    fprintf(stderr, "tracer: %s\n", complaint);
    abort();
}

static void print_place(uint32_t site) {
    for (const struct rf_site *at = site_of(site);; at = &module_of(site)->sites[at->inlined_at - 1]) {
        printf(" in %s:%u", text(site, at->function), at->line);
        if (!at->inlined_at) break;
    }
    putchar('\n');
}

static void print_access(const char *verb, const void *address, size_t size, uint32_t site) {
    if (!size) return;
    printf("%s %zu", verb, size);
    for (uint32_t i = 0; i < module_of(site)->global_count; i++) {
        const struct rf_global *global = &module_of(site)->globals[i];
        size_t offset = (uintptr_t)address - (uintptr_t)global->address;
        if (offset < global->size) printf(" %s+%zu", text(site, global->name), offset);
    }
    print_place(site);
}

void __rf_register(struct rf_module *module) {
    require(module->abi == RF_ABI_VERSION && module_count < MOST_MODULES, "bad module");
    uint32_t base = module->base = module_count * SITES_PER_MODULE;
    modules[module_count++] = module;
    printf("module %016" PRIx64 "\n", module->id);
    for (uint32_t i = 0; getenv("SITES") && i < module->site_count; i++)
        if (module->sites[i].kind != RF_SITE_INLINED)
            printf("site %016" PRIx64 " %s\n", module->sites[i].id, text(base, module->sites[i].function));
}

void __rf_unregister(struct rf_module *module) {
    printf("edges ");
    for (uint32_t i = 0; i < module->edge_count; i++) putchar('0' + module->edges[i]);
    putchar('\n');
}

/* Stands for the write at every other call, and prints the same either way if the hook of the write is skipped. */
static uint32_t print_update(const void *address, size_t size, uint32_t site) {
    static bool settles;
    print_access("read", address, size, site);
    if ((settles = !settles)) print_access("write", address, size, site);
    return settles;
}

#define SIZED(n)                                                                                                       \
    uint32_t __rf_update##n(const void *address, uint32_t site) { return print_update(address, n, site); }             \
    void __rf_read##n(const void *address, uint32_t site) { print_access("read", address, n, site); }                  \
    void __rf_write##n(const void *address, uint32_t site) { print_access("write", address, n, site); }
SIZED(1)
SIZED(2)
SIZED(4)
SIZED(8)

void __rf_read_range(const void *address, size_t size, uint32_t site) { print_access("read", address, size, site); }
void __rf_write_range(const void *address, size_t size, uint32_t site) { print_access("write", address, size, site); }

void __rf_write_vptr(const void *address, const void *value, uint32_t site) {
    print_access("vptr", address, sizeof value, site);
}

void __rf_string(const void *a, const void *b, size_t n, uint32_t call, uint32_t site) {
    printf("string call=%u b=%p n=%zd ", call, b, (ptrdiff_t)n);
    print_access("from", a, 1, site);
}

void __rf_object(const void *object, size_t from, size_t count, uint32_t use, uint32_t site) {
    (void)from, (void)count;
    printf("object use=%u ", use);
    print_access("from", object, 1, site);
}

void __rf_guess(const void *object, size_t most_bytes, uint32_t guess) { (void)object, (void)most_bytes, (void)guess; }

uint32_t __rf_atomic_begin(void *address, size_t size, const void *expected, uint32_t how, uint32_t site) {
    printf("atomic how=%06x expected=%d ", how, expected ? *(const unsigned char *)expected : -1);
    print_access("size", address, size, site);
    if ((how & 0xff) != RF_ATOMIC_WEAK_CAS || !(spoiled = !spoiled)) return 0;
    victim = address;
    *victim ^= 0xff;
    return 1;
}

void __rf_atomic_end(void) {
    if (victim) *victim ^= 0xff;
    victim = NULL;
    if (!in_volatile) puts("end");
    in_volatile = false;
}

void __rf_x86_begin(void *address, size_t size, const void *expected, uint32_t operation, uint32_t site) {
    static const char *const names[] = {"unknown",     "nothing",       "barrier",   "pause", "lfence",
                                        "sfence",      "mfence",        "load",      "store", "update",
                                        "locked load", "locked update", "locked cas"};
    if (operation == RF_X86_BARRIER) return; /* loops that are traced for other reasons have them */
    printf("x86 %s", names[operation & ~RF_X86_WAS_CALL]);
    for (size_t i = 0; expected && i < size; i += 8) printf(" %d", ((const unsigned char *)expected)[i]);
    if (size)
        print_access(" of", address, size, site);
    else
        print_place(site);
}

void __rf_x86_end(void) {}

void __rf_volatile(void *address, size_t size, uint32_t writes, uint32_t site) {
    in_volatile = true;
    print_access(writes ? "write" : "read", address, size, site);
}

void __rf_fence(uint32_t order, uint32_t site) {
    printf("fence %u", order);
    print_place(site);
}

void __rf_turn(uint32_t loop, uint32_t repeats) { (void)loop, (void)repeats; }

void __rf_spin(uint32_t site) {
    printf("spin");
    print_place(site);
}

uint32_t *__rf_enter(uint32_t site) {
    require(site_of(site)->kind == RF_SITE_FUNCTION && depth + 1 < MOST_FRAMES, "bad entry");
    printf("enter %s", text(site, site_of(site)->function));
    if (depth)
        print_place(frames[depth]);
    else
        putchar('\n');
    frames[++depth] = site;
    in_call[depth] = false;
    return &frames[depth];
}

void __rf_leave(uint32_t *frame) {
    require(frame == &frames[depth] && !in_call[depth], "left a frame that is not the last");
    depth--;
}

void __rf_resume(uint32_t *frame) {
    depth = frame - frames;
    in_call[depth] = false;
    printf("resume at depth %u\n", depth);
}

void __rf_allocated(const void *block, size_t size) {
    if (getenv("BLOCKS")) printf("%s of %zu\n", block ? "block" : "null", size);
}

void __rf_local(const void *address, size_t size, uint32_t site) {
    (void)address;
    if (!getenv("LOCALS")) return;
    printf("local '%s' of %zu", text(site, site_of(site)->callee), size);
    print_place(site);
}

void __rf_local_end(const void *address, size_t size, uint32_t site) {
    (void)address;
    if (!getenv("ENDS")) return;
    printf("end of %zu", size);
    print_place(site);
}

void __rf_thread_local(const struct rf_module *module, const void *address, size_t size, uint32_t name,
                       uint32_t layout) {
    (void)address, (void)layout;
    if (getenv("LOCALS")) printf("thread-local '%s' of %zu\n", module->strings + name, size);
}

void __rf_call(const void *callee, uint32_t site, const void *a, const void *b, const void *c) {
    require((a || !b) && (b || !c), "a gap among a call's pointers");
    static const char *const kinds[] = {"plain", "free", "output", "sync"};
    require(!in_call[depth], "a call within a call");
    in_call[depth] = true;
    frames[depth] = site;
    printf("call %s %s", kinds[site_of(site)->kind - RF_SITE_CALL], callee ? text(site, site_of(site)->callee) : "asm");
    print_place(site);
}

void __rf_return(void) {
    require(in_call[depth], "a return without a call");
    in_call[depth] = false;
}
