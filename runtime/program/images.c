/* images.c: see images.h. */
#include "program/images.h"
#include "arch/machine.h"
#include "base/arena.h"
#include "base/text_buffer.h"
#include "program/demangle.h"
#include "protocol/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>

extern const char rf_text_begin[] __attribute__((weak)), rf_text_end[] __attribute__((weak));

static RF_WORKER struct rf_image **images;

void rf_images_init(void) { images = rf_worker_alloc(sizeof(void *)); }

static bool read_at(long file, void *to, size_t size, uint64_t offset) {
    return rf_syscall(SYS_pread64, file, to, size, offset) == (long)size;
}

static bool read_section(long file, const ElfW(Ehdr) * header, size_t number, ElfW(Shdr) * section) {
    return number < header->e_shnum &&
           read_at(file, section, sizeof *section, header->e_shoff + number * sizeof *section);
}

/* Followed by a null byte; or null. */
static const void *contents(long file, const ElfW(Shdr) * section, uint64_t file_size) {
    void *bytes = section->sh_size <= file_size ? rf_worker_alloc(section->sh_size + 1) : NULL;
    return bytes && read_at(file, bytes, section->sh_size, section->sh_offset) ? bytes : NULL;
}

/* A stripped file still has the symbols that it exports. */
static void read_symbols(struct rf_image *image, long file, uint64_t file_size) {
    ElfW(Ehdr) header;
    ElfW(Shdr) section, table = {0}, names;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
    for (size_t i = 0; table.sh_type != SHT_SYMTAB && read_section(file, &header, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) table = section;
    if (!table.sh_type || !read_section(file, &header, table.sh_link, &names)) return;
    image->symbols = contents(file, &table, file_size);
    image->strings = contents(file, &names, file_size);
    image->strings_size = names.sh_size;
    if (image->symbols && image->strings) image->symbol_count = table.sh_size / sizeof *image->symbols;
}

static const char *name_of(const struct rf_image *image, const ElfW(Sym) * symbol) {
    return symbol->st_name < image->strings_size ? image->strings + symbol->st_name : "";
}

static bool defines(const ElfW(Sym) * symbol, int type) {
    return ELF64_ST_TYPE(symbol->st_info) == type && symbol->st_shndx != SHN_UNDEF && symbol->st_size;
}

/* Shell's sort, since qsort allocates. */
static void sort(uint64_t *keys, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap * 4 / 9 | 1;
        for (size_t i = gap; i < count; i++) {
            uint64_t key = keys[i];
            size_t at = i;
            for (; at >= gap && keys[at - gap] > key; at -= gap) keys[at] = keys[at - gap];
            keys[at] = key;
        }
    }
}

static void list_functions(struct rf_image *image) {
    image->functions = rf_worker_alloc(image->symbol_count * sizeof *image->functions + 1);
    for (size_t i = 0; i < image->symbol_count; i++)
        if (defines(&image->symbols[i], STT_FUNC) && image->symbols[i].st_value <= UINT32_MAX)
            image->functions[image->function_count++] = image->symbols[i].st_value << 32 | i;
    sort(image->functions, image->function_count);
}

static void read_image(struct rf_image *image, const char *loaded_as) {
    char *path = rf_worker_alloc(PATH_MAX), link[32];
    struct rf_text_buffer text = rf_text_buffer(path, PATH_MAX);
    rf_text_buffer_add(&text, loaded_as);
    image->name = memcpy(rf_worker_alloc(strlen(basename(path)) + 1), basename(path), strlen(basename(path)));
    image->path = path;
    image->version = image->key;
    struct stat status;
    long file = rf_syscall(SYS_openat, AT_FDCWD, *path ? path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (rf_failed(file)) return;
    text = rf_text_buffer(link, sizeof link);
    rf_text_buffer_add(&text, "/proc/self/fd/");
    rf_text_buffer_add_number(&text, (uint64_t)file);
    long length = rf_syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    if (length > 0) path[length] = 0;
    if (!rf_syscall(SYS_fstat, file, &status)) {
        image->version = rf_file_version(&status);
        read_symbols(image, file, (uint64_t)status.st_size);
    }
    rf_syscall(SYS_close, file);
    list_functions(image);
}

const struct rf_image *rf_image_of(const void *address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found)) return NULL;
    const struct link_map *file = found.dlfo_link_map;
    uint64_t key = rf_combine(rf_hash_bytes(file->l_name, strlen(file->l_name)), (uintptr_t)file->l_ld);
    for (const struct rf_image *image = *images; image; image = image->next)
        if (image->key == key) return image;
    struct rf_image *image = rf_worker_alloc(sizeof *image);
    *image = (struct rf_image){.base = file->l_addr, .key = key, .next = *images};
    read_image(image, file->l_name);
    return *images = image;
}

static bool imports(const struct rf_image *image, const char *name) {
    for (size_t i = 0; image && i < image->symbol_count; i++) {
        const char *own = name_of(image, &image->symbols[i]);
        if (image->symbols[i].st_shndx == SHN_UNDEF && rf_begins_with(own, name) &&
            (!own[strlen(name)] || own[strlen(name)] == '@'))
            return true;
    }
    return false;
}

bool rf_is_imported(const char *name) {
    for (const struct link_map *file = _r_debug.r_map; file; file = file->l_next)
        if (imports(rf_image_of(file->l_ld), name)) return true;
    return false;
}

static const ElfW(Sym) * function_number(const struct rf_image *image, size_t number) {
    return &image->symbols[(uint32_t)image->functions[number]];
}

static const char *source_of(const struct rf_image *image, const ElfW(Sym) * symbol) {
    if (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL) return "";
    while (symbol > image->symbols && ELF64_ST_TYPE(symbol->st_info) != STT_FILE) symbol--;
    return basename(name_of(image, symbol));
}

/* Of a function's several names the least is taken, since their order in the file is the linker's affair. */
struct rf_symbol rf_function_at(const struct rf_image *image, const void *address) {
    uintptr_t offset = (uintptr_t)address - image->base;
    size_t low = 0, high = image->function_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (image->functions[middle] >> 32 <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    const ElfW(Sym) *best = low ? function_number(image, --low) : NULL;
    if (!best || offset - best->st_value >= best->st_size) return (struct rf_symbol){"", "", image->base};
    for (; low && function_number(image, low - 1)->st_value == best->st_value; low--)
        if (strcmp(name_of(image, function_number(image, low - 1)), name_of(image, best)) < 0)
            best = function_number(image, low - 1);
    return (struct rf_symbol){name_of(image, best), source_of(image, best), image->base + best->st_value};
}

void rf_describe_module(struct rf_module *module, const struct rf_image *image) {
    enum { GROWTH = 64 }; /* a name may be so much longer than its symbol */
    const ElfW(Sym) *end = image->symbols + image->symbol_count;
    size_t count = 0, size = 1;
    module->id = 1;
    for (const ElfW(Sym) *symbol = image->symbols; symbol < end; symbol++) {
        const char *name = name_of(image, symbol), *address = (const char *)image->base + symbol->st_value;
        if (defines(symbol, STT_FUNC) && (address < rf_text_begin || address >= rf_text_end))
            module->id += rf_combine(rf_hash_bytes(name, strlen(name)), symbol->st_size);
        if (defines(symbol, STT_OBJECT)) count++, size += strlen(name) + GROWTH;
    }
    struct rf_global *globals = rf_process_alloc(count * sizeof *globals);
    char *strings = rf_process_alloc(size), *next = strings + 1;
    module->globals = globals;
    module->strings = strings;
    for (const ElfW(Sym) *symbol = image->symbols; symbol < end; symbol++) {
        if (!defines(symbol, STT_OBJECT)) continue;
        globals[module->global_count++] =
            (struct rf_global){(const char *)image->base + symbol->st_value,
                               (uint32_t)RF_MIN(symbol->st_size, UINT32_MAX), (uint32_t)(next - strings), 0};
        rf_demangle(next, strlen(name_of(image, symbol)) + GROWTH, name_of(image, symbol));
        next += strlen(next) + 1;
    }
}
