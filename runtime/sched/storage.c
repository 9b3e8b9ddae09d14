/* storage.c: see storage.h. */
#include "sched/storage.h"

#include "sched/carrier.h"
#include "sched/execution.h"
#include "sched/races.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

RF_WORKER struct rf_libc_memory rf_libc_data, rf_libc_copies;

/* The variables that programs name. Those that libc does not change are read too often to be watched. */
static const struct {
    const char *name;
    uint8_t size;
    bool changes;
} variables[] = {
    {"environ", 8, true},
    {"optarg", 8, true},
    {"optind", 4, true},
    {"optopt", 4, true},
    {"tzname", 16, true},
    {"timezone", 8, true},
    {"daylight", 4, true},
    {"stdin", 8, false},
    {"stdout", 8, false},
    {"stderr", 8, false},
    {"__libc_single_threaded", 1, false},
    {"signgam", 4, false}, /* libm's, and only guessed at */
};
static RF_WORKER uintptr_t variable_addresses[RF_COUNT(variables)];

static int find_libc_data(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size, (void)unused;
    if (!rf_begins_with(basename(file->dlpi_name), "libc.so")) return 0;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            rf_libc_data = (struct rf_libc_memory){file->dlpi_addr + part->p_vaddr, part->p_memsz};
    return 1;
}

void rf_storage_init(void) {
    uintptr_t start = UINTPTR_MAX, end = 0;
    dl_iterate_phdr(find_libc_data, NULL);
    for (size_t i = 0; i < RF_COUNT(variables); i++) {
        uintptr_t address = variable_addresses[i] = (uintptr_t)dlsym(RTLD_DEFAULT, variables[i].name);
        if (!variables[i].changes || address - rf_libc_data.start < rf_libc_data.size) continue;
        start = RF_MIN(start, address);
        end = RF_MAX(end, address + variables[i].size);
    }
    if (end) rf_libc_copies = (struct rf_libc_memory){start, end - start};
    dlerror(); /* the program must not find an error of ours */
}

const void *rf_libc_variable(const char *name) {
    for (size_t i = 0; i < RF_COUNT(variables); i++)
        if (!strcmp(name, variables[i].name)) return (const void *)variable_addresses[i];
    return NULL;
}

static bool libc_may_change(uintptr_t address) {
    if (!rf_may_be_libcs(address)) return false;
    for (size_t i = 0; i < RF_COUNT(variables); i++)
        if (address - variable_addresses[i] < variables[i].size) return variables[i].changes;
    return address - rf_libc_data.start < rf_libc_data.size;
}

static uint64_t whole_locals_point(const struct rf_thread *thread) {
    return rf_combine(RF_WHOLE_LOCALS_POINT, thread->actor.name);
}

static void lend(struct rf_thread *owner) {
    if (!owner->storage.is_lent && owner->storage.has_cut_local) rf_learn_for_later(whole_locals_point(owner));
    owner->storage.is_lent = true;
}

/* A large buffer would slow every call of its function, so it counts in full only in a thread that shares its stack. */
size_t rf_checked_part_of_local(struct rf_thread *self, size_t size) {
    enum { USUAL = 256, MOST = 8192 };
    if (size <= USUAL) return size;
    if (rf_is_point(whole_locals_point(self))) {
        if (size > MOST) rf_approximate("the part of a large local that its end is checked for");
        return RF_MIN(size, (size_t)MOST);
    }
    self->storage.has_cut_local = true;
    if (self->storage.is_lent) rf_learn_for_later(whole_locals_point(self));
    return USUAL;
}

void rf_watch_storage(struct rf_thread *self, uintptr_t address, uint32_t site) {
    if (libc_may_change(address)) rf_use_at(self, rf_resource(RF_LIBC, 0), RF_LOOKS, site);
    if (rf_world.watches_pages) rf_use_at(self, rf_resource(RF_PROTECTION, address / RF_PAGE), RF_LOOKS, site);
    if (rf_is_mains(self, address)) lend(self->member->leader);
    struct rf_thread *owner = rf_is_foreign(self, address) ? rf_owner_of_storage(address) : NULL;
    if (!owner) return;
    lend(owner);
    rf_use_at(self, rf_resource(RF_LIFE, owner->actor.id), RF_LOOKS, site);
}

void rf_check_thread_storage(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site) {
    const struct rf_thread *owner = rf_owner_of_storage(address);
    if (owner && owner != self && owner->life.ended)
        rf_fail_unless_passed(&(struct rf_fault){RF_FAULT_STORAGE, .storage = {address, size, site, writes, owner}},
                              RF_USE_AFTER_FREE, rf_site(site)->id);
}

/* An allocation counts as a write of its block. Once a word has been touched, its shadow does the checking. */
void rf_check_first_touch(struct rf_thread *self, uintptr_t address, bool writes, uint32_t site) {
    struct rf_block block;
    if (!rf_is_untouched(rf_cells(address)) || !rf_heap_find(address, &block)) return;
    if (!block.epoch || !rf_is_here(rf_thread_at(block.allocated.thread)) ||
        rf_knows(&self->view.now, block.allocated.thread, block.epoch)) {
        self->storage.known_start = block.address;
        self->storage.known_end = block.address + block.size;
        return;
    }
    uint64_t byte = rf_bytes_in_word(address, 1);
    uint64_t access =
        rf_cell(self->view.now.epoch, rf_where(&self->calls, site), writes ? RF_PLAIN_WRITE : RF_PLAIN_READ);
    rf_judge_race(&(struct rf_race){address, rf_cell(block.epoch, block.allocated.where, RF_PLAIN_WRITE) | byte,
                                    access | byte, .with_allocation = true});
}

void rf_change_pages(struct rf_thread *self, uintptr_t address, size_t size) {
    if (!rf_world.threaded || !rf_want_point(RF_PROTECTION_POINT)) return;
    /* One step, which conflicts with all, so that the pages need not be one each. */
    rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    for (size_t page = 0; page < RF_MIN((size + RF_PAGE - 1) / RF_PAGE, (size_t)RF_RESOURCES_OF_A_KIND); page++)
        rf_note_use(self, rf_resource(RF_PROTECTION, address / RF_PAGE + page), RF_CHANGES);
}
