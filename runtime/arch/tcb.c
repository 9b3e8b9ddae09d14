/* tcb.c: see tcb.h. */
#include "arch/tcb.h"
#include "arch/address_space.h"
#include "arch/machine.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <string.h>

enum { HEADER_WORDS = 8, DTV_WORD = 1, MOST_SELF_POINTERS = 16 };

/* Generous, for a libc that does not tell. */
RF_WORKER size_t rf_tls_size = 1 << 20, rf_tcb_size = RF_PAGE;

static RF_WORKER struct {
    size_t alignment, tid_offset, list_offset;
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
    memcpy(shape.header, words, sizeof shape.header);
    shape.header[DTV_WORD] = 0;
    for (size_t i = 0; i < rf_tcb_size / sizeof *words && shape.self_pointer_count < MOST_SELF_POINTERS; i++) {
        uintptr_t offset = words[i] - (uintptr_t)words;
        if (offset < rf_tcb_size) shape.self_pointers[shape.self_pointer_count++] = (struct self_pointer){i, offset};
    }
    return true;
}

void *rf_tcb_make(uintptr_t top, int tid) {
    char *tcb = (char *)((top - rf_tcb_size) & -shape.alignment);
    memset(tcb, 0, rf_tcb_size);
    memcpy(tcb, shape.header, sizeof shape.header);
    for (unsigned i = 0; i < shape.self_pointer_count; i++)
        ((char **)tcb)[shape.self_pointers[i].at] = tcb + shape.self_pointers[i].to;
    *(int *)(tcb + shape.tid_offset) = tid;
    struct list *link = (struct list *)(tcb + shape.list_offset);
    *link = (struct list){link, link};
    return shape.allocate_tls(tcb);
}

int rf_tcb_tid(void) {
    return shape.tid_offset ? *(int *)((char *)rf_thread_pointer() + shape.tid_offset) : (int)rf_syscall(SYS_gettid);
}

bool rf_tcb_unlist(void *tcb) {
    if (!shape.list_offset) return false;
    struct list *link = (struct list *)((char *)tcb + shape.list_offset);
    link->next->previous = link->previous;
    link->previous->next = link->next;
    return true;
}

void rf_tcb_await_exit(void *tcb) {
    int *tid = (int *)((char *)tcb + shape.tid_offset);
    for (int seen; (seen = __atomic_load_n(tid, __ATOMIC_ACQUIRE));) rf_syscall(SYS_futex, tid, FUTEX_WAIT, seen, 0);
}
