/* linkage.c: see linkage.h. */
#include "hooks/linkage.h"
#include "arch/address_space.h"
#include "arch/machine.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The loader relocates these entries in place, unless the section is read-only. */
static uintptr_t dynamic_entry(const struct link_map *file, long tag, bool is_address) {
    for (const ElfW(Dyn) *entry = file->l_ld; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_ptr + (is_address && entry->d_un.d_ptr < file->l_addr ? file->l_addr : 0);
    return 0;
}

void rf_visit_references(const struct link_map *file,
                         void (*visit)(const struct rf_reference *reference, void *context), void *context) {
    static const long tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_entry(file, DT_SYMTAB, true);
    const char *names = (const char *)dynamic_entry(file, DT_STRTAB, true);
    for (size_t table = 0; table < RF_COUNT(tables) && symbols && names; table++) {
        const ElfW(Rela) *relocations = (const ElfW(Rela) *)dynamic_entry(file, tables[table][0], true);
        size_t count = relocations ? dynamic_entry(file, tables[table][1], false) / sizeof *relocations : 0;
        for (const ElfW(Rela) *at = relocations; count--; at++) {
            if (!rf_is_linkage_slot(ELF64_R_TYPE(at->r_info)) || at->r_addend) continue;
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(at->r_info)];
            visit(&(struct rf_reference){file, names + symbol->st_name, symbol, (void **)(file->l_addr + at->r_offset),
                                         tables[table][0] == DT_JMPREL},
                  context);
        }
    }
}

/* The symbols that may have a name: one chain of GNU's hash table, or all that the older table counts. */
static void find_candidates(const struct link_map *file, const char *name, uint32_t *first, uint32_t *end) {
    const struct {
        uint32_t bucket_count, first_hashed, filter_size, filter_shift;
        uintptr_t filter[];
    } *table = (const void *)dynamic_entry(file, DT_GNU_HASH, true);
    const uint32_t *older = (const uint32_t *)dynamic_entry(file, DT_HASH, true);
    *first = 0;
    *end = !table && older ? older[1] : 0;
    if (!table || !table->bucket_count) return;
    uint32_t hash = 5381;
    for (; *name; name++) hash = hash * 33 + (unsigned char)*name;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_size);
    *first = *end = buckets[hash % table->bucket_count];
    for (bool last = !*first; !last; ++*end) last = buckets[table->bucket_count + *end - table->first_hashed] & 1;
}

ElfW(Sym) * rf_next_definition(const struct link_map *file, const char *name, const ElfW(Sym) * after) {
    ElfW(Sym) *symbols = (ElfW(Sym) *)dynamic_entry(file, DT_SYMTAB, true);
    const char *names = (const char *)dynamic_entry(file, DT_STRTAB, true);
    uint32_t first, end;
    if (!symbols || !names) return NULL;
    find_candidates(file, name, &first, &end);
    for (size_t i = after ? after - symbols + 1 : first; i < end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbols[i].st_info) != STB_LOCAL &&
            !strcmp(names + symbols[i].st_name, name))
            return &symbols[i];
    return NULL;
}

const struct link_map *rf_file_of(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) ? NULL : found.dlfo_link_map;
}

const struct link_map *rf_runtime_file(void) {
    const struct link_map *file = rf_file_of((const void *)rf_runtime_file);
    return file ? file : _r_debug.r_map;
}

/* Of the segment that holds the address; 0 if that cannot be told. */
static int protection_of(const struct link_map *file, uintptr_t address) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    if (file != _r_debug.r_map) { /* whose mapping may have gaps, and then does not lead to its header */
        struct dl_find_object found;
        if (_dl_find_object((void *)address, &found)) return 0;
        const ElfW(Ehdr) *header = found.dlfo_map_start;
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return 0;
        segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
        count = header->e_phnum;
    }
    for (const ElfW(Phdr) *at = segments; at < segments + count; at++)
        if (at->p_type == PT_LOAD && address - file->l_addr - at->p_vaddr < at->p_memsz)
            return PROT_READ | (at->p_flags & PF_W ? PROT_WRITE : 0) | (at->p_flags & PF_X ? PROT_EXEC : 0);
    return 0;
}

/* What the loader made read-only after relocating stays writable. */
bool rf_overwrite(const struct link_map *file, void *to, const void *from, size_t size) {
    int protection = protection_of(file, (uintptr_t)to);
    uintptr_t start = rf_align_down((uintptr_t)to, RF_PAGE), length = (uintptr_t)to + size - start;
    if (!protection || rf_syscall(SYS_mprotect, start, length, protection | PROT_WRITE)) return false;
    memcpy(to, from, size);
    return protection & PROT_WRITE || !rf_syscall(SYS_mprotect, start, length, protection);
}
