/* tcb.c: see tcb.h. */
#include "arch/tcb.h"
#include "arch/address_space.h"
#include "arch/machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <resolv.h>
#include <string.h>

enum { HEADER_WORDS = 8, DTV_WORD = 1, MOST_SELF_POINTERS = 16 };

/* Generous, for a libc that does not tell. */
RF_WORKER size_t rf_tls_size = 1 << 20, rf_tcb_size = RF_PAGE;

static RF_WORKER struct {
    size_t alignment, tid_offset, list_offset;
    size_t life_offset;    /* of a word that is 0 once the thread has ended: the id, until glibc 2.43 */
    int life;              /* what it is before, if it is not the id */
    size_t resolver_depth; /* of the thread-local pointer to the resolver's state, or 0 */
    size_t robust_offset;  /* of the list of robust mutexes that the kernel is told of, or 0 */
    long robust_word_at;   /* from an entry of that list */
    void *(*allocate_tls)(void *tcb);
    /* The header holds the stack and pointer guards, which every thread shares. Past it, a new block is zero but for
     * the fields that point into the block itself. */
    uintptr_t header[HEADER_WORDS];
    struct self_pointer {
        uint16_t at, to;
    } self_pointers[MOST_SELF_POINTERS];
    unsigned self_pointer_count;
} shape;

struct list {
    struct list *next, *previous;
};

/* libthread_db describes a field as {bits, count, offset}. */
static size_t field_offset(const char *symbol) {
    const uint32_t *field = dlsym(RTLD_DEFAULT, symbol);
    return field ? field[2] : 0;
}

static bool seems_alive(const void *tcb) { return pthread_getcpuclockid((pthread_t)tcb, &(clockid_t){0}) != ESRCH; }

/* Tries the words of the calling thread's block, one at a time, in an empty one. */
static bool find_life(void) {
    const int *own = rf_thread_pointer();
    int block[rf_tcb_size / sizeof(int)];
    size_t tid = shape.tid_offset / sizeof(int);
    memset(block, 0, sizeof block);
    if (seems_alive(block)) return false;
    block[tid] = own[tid];
    for (size_t at = tid, tried = 0; tried < rf_tcb_size / sizeof(int); at = tried++) {
        block[at] = own[at];
        shape.life_offset = at * sizeof(int);
        shape.life = at == tid ? 0 : own[at];
        if (seems_alive(block)) return true;
        block[at] = at == tid ? own[at] : 0;
    }
    shape.life = 0;
    return false;
}

bool rf_tcb_init(void) {
    void (*static_info)(size_t *, size_t *) = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
    const uint32_t *size = dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread");
    shape.allocate_tls = dlsym(RTLD_DEFAULT, "_dl_allocate_tls");
    shape.tid_offset = field_offset("_thread_db_pthread_tid");
    shape.list_offset = field_offset("_thread_db_pthread_list");
    if (!static_info || !size || !shape.allocate_tls || !shape.tid_offset || !shape.list_offset) {
        shape.list_offset = 0;
        return false;
    }
    static_info(&rf_tls_size, &shape.alignment);
    rf_tcb_size = *size;
    rf_tls_size -= rf_tcb_size;

    const uintptr_t *words = rf_thread_pointer();
    const void *resolver = dlsym(RTLD_DEFAULT, "__resp");
    shape.resolver_depth = resolver ? (uintptr_t)words - (uintptr_t)resolver : 0;
    const struct robust_list_head *robust = NULL;
    rf_syscall(SYS_get_robust_list, 0, &robust, &(size_t){0});
    if (robust && (uintptr_t)robust - (uintptr_t)words < rf_tcb_size) {
        shape.robust_offset = (uintptr_t)robust - (uintptr_t)words;
        shape.robust_word_at = robust->futex_offset;
    }
    memcpy(shape.header, words, sizeof shape.header);
    shape.header[DTV_WORD] = 0;
    for (size_t i = 0; i < rf_tcb_size / sizeof *words && shape.self_pointer_count < MOST_SELF_POINTERS; i++) {
        uintptr_t offset = words[i] - (uintptr_t)words;
        if (offset < rf_tcb_size) shape.self_pointers[shape.self_pointer_count++] = (struct self_pointer){i, offset};
    }
    return find_life();
}

void *rf_tcb_make(uintptr_t top, int tid) {
    char *tcb = (char *)((top - rf_tcb_size) & -shape.alignment);
    memset(tcb, 0, rf_tcb_size);
    memcpy(tcb, shape.header, sizeof shape.header);
    for (unsigned i = 0; i < shape.self_pointer_count; i++)
        ((char **)tcb)[shape.self_pointers[i].at] = tcb + shape.self_pointers[i].to;
    rf_tcb_set_tid(tcb, tid);
    struct list *link = (struct list *)(tcb + shape.list_offset);
    *link = (struct list){link, link};
    if (!shape.allocate_tls(tcb)) return NULL;
    if (!shape.resolver_depth) return tcb;
    /* Where glibc keeps it in the block is not known, so it goes below the thread-local storage. */
    struct __res_state *resolver = (struct __res_state *)((uintptr_t)(tcb - rf_tls_size) & -shape.alignment) - 1;
    *(void **)(tcb - shape.resolver_depth) = memset(resolver, 0, sizeof *resolver);
    return tcb;
}

int rf_tcb_tid_of(const void *tcb) {
    return shape.tid_offset ? *(const int *)((const char *)tcb + shape.tid_offset) : 0;
}

int rf_tcb_tid(void) { return shape.tid_offset ? rf_tcb_tid_of(rf_thread_pointer()) : (int)rf_syscall(SYS_gettid); }

uint32_t *rf_tcb_pop_robust_word(void *tcb) {
    struct robust_list *head = (struct robust_list *)((char *)tcb + shape.robust_offset);
    struct robust_list *first = (struct robust_list *)((uintptr_t)head->next & ~1UL); /* the bit says "inherits" */
    if (!shape.robust_offset || first == head) return NULL;
    head->next = first->next;
    return (uint32_t *)((char *)first + shape.robust_word_at);
}

bool rf_tcb_unlist(void *tcb) {
    if (!shape.list_offset) return false;
    struct list *link = (struct list *)((char *)tcb + shape.list_offset);
    link->next->previous = link->previous;
    link->previous->next = link->next;
    return true;
}

void rf_tcb_set_tid(void *tcb, int tid) {
    if (shape.tid_offset) *(int *)((char *)tcb + shape.tid_offset) = tid;
    if (shape.life) *(int *)((char *)tcb + shape.life_offset) = tid ? shape.life : 0;
}
