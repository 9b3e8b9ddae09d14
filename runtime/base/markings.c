/* markings.c: see markings.h. */
#include "base/markings.h"

#include "arch/machine.h"

#include <elf.h>

#define MODULE_SECTION ".rf_module"
#define TESTS_SECTION ".rf_tests"

static bool read_at(int file, void *to, size_t size, uint64_t offset) {
    return rf_syscall(SYS_pread64, file, to, size, offset) == (long)size;
}

static bool has_loader(int file, const Elf64_Ehdr *header) {
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_at(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment) &&
            segment.p_type == PT_INTERP)
            return true;
    return false;
}

struct rf_markings rf_read_markings(int file) {
    struct rf_markings markings = {0};
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return markings;
    markings.is_foreign = header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != RF_ELF_MACHINE;
    markings.is_static = !markings.is_foreign && !has_loader(file, &header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shstrndx >= header.e_shnum ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return markings;
    markings.known = true;
    for (size_t i = 0; i < header.e_shnum; i++) {
        char name[16] = {0};
        if (!read_at(file, &section, sizeof section, header.e_shoff + i * sizeof section)) break;
        if (rf_syscall(SYS_pread64, file, name, sizeof name - 1, names.sh_offset + section.sh_name) < 0) continue;
        markings.module |= !strcmp(name, MODULE_SECTION);
        markings.tests |= !strcmp(name, TESTS_SECTION);
        if (!strcmp(name, RF_MARKER_SECTION))
            markings.runtime = read_at(file, &markings.version, sizeof markings.version, section.sh_offset);
    }
    return markings;
}
