/* counters.c: see exchange.h. libFuzzer keeps its own list of the counters private, so they are found by section.
 *
 * Invariant: libFuzzer's process and its worker load the same files in the same order, so one offset means one edge.
 */
#include "arch/machine.h"
#include "harness/fuzzer/exchange.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>

#define SECTION "__sancov_cntrs"

enum { MOST_FILES = 512 };

static struct region {
    uint8_t *counters;
    size_t count;
} regions[MOST_FILES];
static size_t region_count;

/* Raw system calls, which are none of the program's doing. */
static bool read_at(long file, void *to, size_t size, uint64_t offset) {
    return rf_syscall(SYS_pread64, file, to, size, offset) == (long)size;
}

static bool find_section(long file, Elf64_Shdr *section) {
    Elf64_Ehdr header = {0};
    Elf64_Shdr names = {0};
    if (!read_at(file, &header, sizeof header, 0) ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        char name[sizeof SECTION] = "";
        if (!read_at(file, section, sizeof *section, header.e_shoff + i * sizeof *section)) break;
        if (section->sh_flags & SHF_WRITE && read_at(file, name, sizeof name, names.sh_offset + section->sh_name) &&
            !memcmp(name, SECTION, sizeof name))
            return true;
    }
    return false;
}

static int add_file(struct dl_phdr_info *info, size_t size, void *total) {
    (void)size;
    long file =
        rf_syscall(SYS_openat, AT_FDCWD, *info->dlpi_name ? info->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    Elf64_Shdr section = {0};
    if (find_section(file, &section)) {
        regions[region_count++] = (struct region){(uint8_t *)(info->dlpi_addr + section.sh_addr), section.sh_size};
        *(size_t *)total += section.sh_size;
    }
    rf_syscall(SYS_close, file);
    return region_count == MOST_FILES;
}

size_t rf_counters_find(void) {
    size_t total = region_count = 0;
    dl_iterate_phdr(add_file, &total);
    return total;
}

void rf_counters_clear(void) {
    for (size_t i = 0; i < region_count; i++) memset(regions[i].counters, 0, regions[i].count);
}

void rf_counters_save(uint8_t *to, size_t most) {
    for (size_t i = 0; i < region_count && regions[i].count <= most; most -= regions[i++].count)
        to = mempcpy(to, regions[i].counters, regions[i].count);
}

void rf_counters_load(const uint8_t *from) {
    for (size_t i = 0; i < region_count; from += regions[i++].count)
        memcpy(regions[i].counters, from, regions[i].count);
}
