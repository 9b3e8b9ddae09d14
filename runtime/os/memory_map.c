/* memory_map.c: see memory_map.h. */
#include "os/memory_map.h"

#include "arch/machine.h"
#include "protocol/files.h"

#include <fcntl.h>
#include <sys/mman.h>

/* Moves past the number and the character after it. */
static uint64_t read_number(const char **text, unsigned base) {
    uint64_t number = 0;
    for (char digit; (digit = *(*text)++) >= '0' && digit != ':';)
        number = number * base + (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    return number;
}

/* "start-end rwxp offset major:minor inode path" */
static struct rf_mapping parse(const char *line) {
    struct rf_mapping mapping = {.start = read_number(&line, 16)};
    mapping.end = read_number(&line, 16);
    mapping.protection =
        (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) | (line[2] == 'x' ? PROT_EXEC : 0);
    mapping.is_shared = line[3] == 's';
    line += strlen("rwxp ");
    mapping.offset = read_number(&line, 16);
    read_number(&line, 16);
    read_number(&line, 16);
    mapping.inode = read_number(&line, 10);
    while (*line == ' ') line++;
    mapping.path = line;
    return mapping;
}

bool rf_each_mapping(void (*take)(const struct rf_mapping *mapping, void *context), void *context) {
    long fd = rf_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    char block[1024] = "", line[96 + RF_STORE_PATH] = ""; /* small, since they may lie on the program's stack */
    size_t length = 0;
    for (long size; (size = rf_syscall(SYS_read, fd, block, sizeof block)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (length < sizeof line - 1) line[length++] = block[i];
            if (block[i] != '\n') continue;
            line[length] = 0;
            length = 0;
            struct rf_mapping mapping = parse(line);
            take(&mapping, context);
        }
    }
    rf_syscall(SYS_close, fd);
    return true;
}
