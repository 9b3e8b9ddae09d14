/* layout.h: naming a place inside an object by its members and elements. */
#ifndef RF_PROGRAM_LAYOUT_H
#define RF_PROGRAM_LAYOUT_H

#include "base/util.h"

/* A type as rf/abi.h describes it. `at` is 0 if it is not known. */
struct rf_layout {
    const char *strings;
    uint32_t at;
};

/* Writes what follows an object's name for a place `offset` bytes into it: ".slots[2].next", ".text+8", "+64" or "".
 * That is the smallest part that holds `extent` bytes from there; for an extent of 0, the largest that starts there. */
void rf_describe_place(char *text, size_t room, struct rf_layout layout, size_t size, size_t offset, size_t extent);

#endif
