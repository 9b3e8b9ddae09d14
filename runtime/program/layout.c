/* layout.c: see layout.h.
 *
 * Invariant: the bytes that the text ends with count from the last part that it names.
 */
#include "program/layout.h"

#include <string.h>

struct path {
    char *end, *limit;
    size_t rest; /* from the last named part */
};

static size_t read_number(const char **text) {
    size_t number = 0;
    while (**text >= '0' && **text <= '9') number = number * 10 + (size_t)(*(*text)++ - '0');
    return number;
}

static size_t size_of(const char *layout) { return read_number(&layout); }

static void add(struct path *path, const char *text, size_t length) {
    path->end = mempcpy(path->end, text, RF_MIN(length, (size_t)(path->limit - path->end)));
}

static void add_number(struct path *path, const char *prefix, size_t number) {
    char digits[20], *first = digits + sizeof digits;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    add(path, prefix, strlen(prefix));
    add(path, first, (size_t)(digits + sizeof digits - first));
}

/* Whether a part of this size, 0 if open, holds the extent at an offset into it. */
static bool holds(size_t size, size_t offset, size_t extent) { return !size || offset + RF_MAX(extent, 1U) <= size; }

/* Each of these returns the layout of the part that holds the place, or 0. */
static size_t enter_element(struct path *path, const char *strings, size_t element, size_t *offset, size_t extent) {
    size_t size = size_of(strings + element);
    if (!size || !holds(size, *offset % size, extent)) return 0;
    add_number(path, "[", *offset / size);
    add(path, "]", 1);
    path->rest = *offset %= size;
    return element;
}

static size_t enter_member(struct path *path, const char *strings, const char *members, size_t *offset, size_t extent) {
    size_t found = 0, found_start = 0;
    const char *name = "";
    for (; *members; members += strcspn(members, " ")) {
        members++;
        size_t start = read_number(&members);
        members++;
        size_t layout = read_number(&members);
        if (start > *offset || start < found_start || !holds(size_of(strings + layout), *offset - start, extent))
            continue;
        found = layout;
        found_start = start;
        name = members + 1;
    }
    *offset -= found_start;
    if (strcspn(name, " ")) {
        add(path, ".", 1);
        add(path, name, strcspn(name, " "));
        path->rest = *offset;
    }
    return found;
}

void rf_describe_place(char *text, size_t room, struct rf_layout layout, size_t size, size_t offset, size_t extent) {
    struct path path = {text, text + room - 1, offset};
    size_t at = offset < size ? layout.at : 0;
    /* A block that could have been an array, but has one element, is just that. */
    if (at && !strncmp(layout.strings + at, "0[", 2)) {
        size_t element = size_of(layout.strings + at + 2), element_size = size_of(layout.strings + element);
        at = !element_size || size % element_size ? 0 : size == element_size ? element : at;
    }
    if (at && (size_of(layout.strings + at) > size || !holds(size_of(layout.strings + at), offset, extent))) at = 0;
    while (at && (path.rest || extent)) {
        const char *parts = layout.strings + at;
        read_number(&parts);
        at = *parts == '[' ? enter_element(&path, layout.strings, size_of(parts + 1), &offset, extent)
                           : enter_member(&path, layout.strings, parts, &offset, extent);
    }
    if (path.rest) add_number(&path, (ptrdiff_t)path.rest < 0 ? "-" : "+", RF_MIN(path.rest, -path.rest));
    *path.end = 0;
}
