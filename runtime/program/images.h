/* images.h: the ELF files that this process has loaded, and their symbols.
 *
 * Invariant: a file is read once, into the worker's memory and by raw system calls, so no execution can tell whether it
 * was the first to ask. A file that cannot be read has no symbols.
 */
#ifndef RF_PROGRAM_IMAGES_H
#define RF_PROGRAM_IMAGES_H

#include "rf/abi.h"

#include <link.h>
#include <stdbool.h>

struct rf_image {
    const char *path, *name; /* the second is the loader's, without its folder: empty for the executable */
    uintptr_t base;          /* what the file's addresses are counted from */
    uint64_t version;        /* the same in every process, until the file changes */

    const ElfW(Sym) * symbols;
    const char *strings;
    size_t symbol_count, strings_size;
    uint64_t *functions; /* an address above the number of its symbol, in order */
    size_t function_count;
    uint64_t key;
    struct rf_image *next;
};

void rf_images_init(void);

/* Null if the address lies in no file. */
const struct rf_image *rf_image_of(const void *address);

struct rf_symbol {
    const char *name;   /* empty if there is none */
    const char *source; /* the name of the source file, if the symbol is local to one; else empty */
    uintptr_t start;
};
struct rf_symbol rf_function_at(const struct rf_image *image, const void *address);

/* Whether some loaded file refers to this symbol of another. */
bool rf_is_imported(const char *name);

/* Gives a module without sites the id and the global variables of its file. */
void rf_describe_module(struct rf_module *module, const struct rf_image *image);

#endif
