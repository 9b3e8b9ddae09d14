/* trees.h: listing, copying and removing files by system calls alone, as a worker must.
 *
 * Invariant: nothing here follows a link inside a tree. Results are the kernel's, with -errno.
 */
#ifndef RF_BASE_TREES_H
#define RF_BASE_TREES_H

#include "base/util.h"

#include <dirent.h>

/* Starts as {descriptor}, which may be an error. Small, since it lies on the program's stack. */
struct rf_folder_reader {
    long fd, at, size; /* `size` is negative after an error */
    _Alignas(struct dirent64) char buffer[512];
};

long rf_open_folder(long at, const char *path);

/* Skips "." and "..". Null at the end, where it closes the folder. */
const struct dirent64 *rf_next_entry(struct rf_folder_reader *reader);

/* Takes whatever permission its owner can. It is no error if nothing is there. */
long rf_remove_tree(long at, const char *path);

/* From an offset in one file to the current one of another. It is no error if the first ends early. */
long rf_copy_bytes(long from, uint64_t offset, uint64_t size, long to);

/* The same to equal offsets, leaving holes where the first file has them. */
long rf_copy_contents(long from, uint64_t size, long to);

/* As many extended attributes as the destination takes. */
void rf_copy_attributes(const char *from, const char *to);

#endif
