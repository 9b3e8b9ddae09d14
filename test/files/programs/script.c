// cflags: -D_GNU_SOURCE
/* script.c: random calls on a small tree of files, which a seed decides.
 *
 *   script plant SEED                 makes the tree, as ./tree
 *   script show                       prints all that is in it
 *   script run SEED                   makes the calls, and prints what each returns
 *   script check SEED FILE [NATIVE]   the same beside a thread, or in the program NATIVE; fails unless FILE has that
 *
 * Invariant: what it prints does not depend on the file system, and no call reaches above the working directory.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { CALLS = 80, SLOTS = 4, PATH = 4096, LONG_AGO = 1000000000 };
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ANY(type, ...) ((type[]){__VA_ARGS__}[below(COUNT(((type[]){__VA_ARGS__})))])
#define SAY(call) say(#call, (long)(call))

static uint64_t state;
static FILE *out;
static char top[PATH];
static int slots[SLOTS] = {-1, -1, -1, -1}, mapped_file = -1;
static char *mapping;
static bool has_appended;

static unsigned below(size_t bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((state >> 33) % bound);
}

static long say(const char *call, long result) {
    fprintf(out, " %.*s=%s", (int)strcspn(call, "("), call, result < 0 ? strerrorname_np(errno) : "ok");
    return result;
}

static const char *name(void) { return ANY(const char *, "a", "b", "c", "d"); }

/* Links hold no ".." but a first one, and lie in the tree; so one that dangles reaches no further than beside it. */
static bool is_inside(int at, const char *path) {
    char link[32], real[PATH] = "";
    int fd = openat(at, path, O_PATH | O_CLOEXEC);
    if (fd < 0) return true;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    bool inside = readlink(link, real, sizeof real - 1) > 0 && !strncmp(real, top, strlen(top));
    close(fd);
    return inside;
}

static void choose_path(int at, char path[PATH]) {
    bool inside;
    do {
        snprintf(path, PATH, "%s", below(5) ? "" : top);
        inside = true;
        for (unsigned left = ANY(unsigned, 1, 1, 1, 2, 2, 2, 3); left--;) {
            strcat(strcat(path, *path ? "/" : ""), below(16) ? name() : below(2) ? "." : "..");
            inside &= is_inside(at, path);
        }
    } while (!inside);
    if (!below(24)) strcat(path, "/");
    fprintf(out, " '%s'", path);
}

static void choose_target(char target[PATH]) {
    const char *first = name(), *start = ANY(const char *, "", "", "../", "a/", top);
    snprintf(target, PATH, "%.4000s%s%s", start, start == top ? "/" : "", first);
}

static void describe(const struct stat *status) {
    fprintf(out, " mode %o owner %d", status->st_mode, status->st_uid);
    if (!S_ISDIR(status->st_mode)) fprintf(out, " links %ld size %ld", (long)status->st_nlink, status->st_size);
    if (status->st_mtime < LONG_AGO && !S_ISDIR(status->st_mode)) fprintf(out, " time %ld", status->st_mtime);
    struct stat other;
    if (!stat(top, &other) && other.st_dev != status->st_dev) fprintf(out, " on another device");
    for (int i = 0; i < SLOTS; i++)
        if (!fstat(slots[i], &other) && other.st_ino == status->st_ino && other.st_nlink) fprintf(out, " is %d", i);
}

static void print_bytes(const char *bytes, long size) {
    for (long i = 0; i < size; i++) fputc(bytes[i] ? bytes[i] : '_', out);
}

static int by_name(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

static void list(int at, const char *path) {
    struct dirent **entries;
    long count = SAY(scandirat(at, path, &entries, NULL, by_name));
    for (long i = 0; i < count; i++) {
        char whole[2 * PATH];
        struct stat status;
        snprintf(whole, sizeof whole, "%s/%s", path, entries[i]->d_name);
        fprintf(out, " %s:%d", entries[i]->d_name, entries[i]->d_type);
        if (*entries[i]->d_name != '.' && !fstatat(at, whole, &status, AT_SYMLINK_NOFOLLOW) &&
            status.st_ino != entries[i]->d_ino)
            fprintf(out, "(another inode)");
    }
}

/* One entry at a time, so that the folder changes in the middle of the listing. */
static void empty(int at, const char *path) {
    int fd = (int)SAY(openat(at, path, O_RDONLY | O_DIRECTORY)), removed = 0;
    for (struct dirent64 entry; fd >= 0 && getdents64(fd, &entry, 32) > 0;) removed += !unlinkat(fd, entry.d_name, 0);
    fprintf(out, " %d", removed);
    close(fd);
}

static void show(const char *path) {
    static ino_t seen[256];
    static size_t count;
    struct stat status;
    char bytes[PATH];
    if (lstat(path, &status)) return;
    size_t first = 0;
    while (first < count && seen[first] != status.st_ino) first++;
    if (first == count && count < COUNT(seen)) seen[count++] = status.st_ino;
    fprintf(out, "%s #%zu", path, first);
    describe(&status);
    int fd = S_ISREG(status.st_mode) ? open(path, O_RDONLY) : -1;
    fputc(' ', out);
    print_bytes(bytes, fd < 0 ? readlink(path, bytes, sizeof bytes) : read(fd, bytes, sizeof bytes));
    fputc('\n', out);
    close(fd);
    struct dirent **entries;
    for (int i = 0, all = S_ISDIR(status.st_mode) ? scandir(path, &entries, NULL, by_name) : 0; i < all; i++) {
        snprintf(bytes, sizeof bytes, "%s/%s", path, entries[i]->d_name);
        if (strspn(entries[i]->d_name, ".") < strlen(entries[i]->d_name)) show(bytes);
    }
}

static void replace(int *slot, long fd) {
    if (fd < 0) return;
    close(*slot);
    *slot = (int)fd;
}

static int mode_for(int at, const char *path) {
    struct stat status;
    bool is_folder = !fstatat(at, path, &status, *path ? 0 : AT_EMPTY_PATH) && S_ISDIR(status.st_mode);
    return is_folder ? ANY(int, 0755, 0700, 0555, 0777) : ANY(int, 0644, 0600, 0444, 0200, 0755, 0);
}

static void open_any(int at, const char *path, int *slot) {
    int flags = ANY(int, O_RDONLY, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR) | O_NONBLOCK;
    flags |= ANY(int, 0, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_NOFOLLOW, O_DIRECTORY);
    if (flags & O_ACCMODE) flags |= ANY(int, 0, 0, O_TRUNC, O_APPEND);
    has_appended |= flags & O_APPEND;
    struct stat status;
    fprintf(out, " flags %o", flags);
    if (fstatat(at, path, &status, 0) || !S_ISFIFO(status.st_mode)) replace(slot, SAY(openat(at, path, flags, 0666)));
}

static void meet(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX}, own = {0};
    int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
    snprintf(address.sun_path, sizeof address.sun_path, "%.107s", path);
    if (!SAY(bind(server, (struct sockaddr *)&address, sizeof address))) listen(server, 1);
    socklen_t size = sizeof own;
    if (!SAY(connect(client, (struct sockaddr *)&address, sizeof address)))
        getpeername(client, (struct sockaddr *)&own, &size);
    fprintf(out, " %s %u", own.sun_path, size);
    close(client);
    close(server);
}

static void use_mapping(int fd) {
    struct stat status;
    if (!fstat(fd, &status) && S_ISREG(status.st_mode) && below(2)) {
        bool writes = below(2);
        char *new = mmap(NULL, PATH, PROT_READ | (writes ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
        if (say("mmap", new == MAP_FAILED ? -1 : 0) < 0) return;
        mapping = new;
        replace(&mapped_file, dup(fd));
        if (writes && status.st_size) *mapping = 'M', futimens(fd, NULL);
    }
    if (!fstat(mapped_file, &status)) print_bytes(mapping, status.st_size);
}

static void call_on_descriptor(int *slot) {
    char bytes[64];
    struct stat status;
    int fd = *slot;
    bool is_folder = !fstat(fd, &status) && S_ISDIR(status.st_mode);
    switch (below(12)) {
    case 0: SAY(close(fd)), *slot = -1; break;
    case 1: replace(&slots[below(SLOTS)], SAY(dup(fd))); break;
    case 2:
    case 3: SAY(write(fd, "written", 1 + below(7))); break;
    case 4: print_bytes(bytes, SAY(read(fd, bytes, 1 + below(12)))); break;
    case 5: is_folder ? 0 : SAY(lseek(fd, below(8), SEEK_SET)); break;
    case 6: SAY(ftruncate(fd, below(20))); break;
    case 7: SAY(fstat(fd, &status)) ? (void)0 : describe(&status); break;
    case 8: SAY(fchmod(fd, mode_for(fd, ""))); break;
    case 9: SAY(flock(fd, ANY(int, LOCK_SH, LOCK_EX, LOCK_UN) | LOCK_NB)); break;
    case 10: below(2) ? SAY(fchdir(fd)) : SAY(futimens(fd, ((struct timespec[]){{5, 0}, {6, 0}}))); break;
    default: use_mapping(fd);
    }
}

static void name_anew(int at, const char *path) {
    char link[32];
    int fd = (int)SAY(open(top, O_TMPFILE | O_WRONLY, 0640));
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (fd >= 0 && write(fd, "nameless", 8) > 0) SAY(linkat(AT_FDCWD, link, at, path, AT_SYMLINK_FOLLOW));
    close(fd);
}

static void call_on_path(int at, int *slot) {
    char path[PATH], other[PATH];
    struct stat status;
    struct statx extended;
    unsigned kind = below(26);
    if (kind >= 22) at = AT_FDCWD;
    choose_path(at, path);
    if (kind >= 6 && kind <= 9) choose_path(AT_FDCWD, other);
    /* clang-format off */
    switch (kind) {
    case 0: case 1: case 2: case 3: case 4: open_any(at, path, slot); break;
    case 5: SAY(mkdirat(at, path, 0755)); break;
    case 6: case 7: SAY(renameat(at, path, AT_FDCWD, other)); break;
    case 8: SAY(renameat2(at, path, AT_FDCWD, other, ANY(int, RENAME_EXCHANGE, RENAME_NOREPLACE))); break;
    case 9: if (fstatat(at, path, &status, AT_SYMLINK_NOFOLLOW) || status.st_uid == getuid() || !getuid())
                SAY(linkat(at, path, AT_FDCWD, other, 0));
            break;
    case 10: choose_target(other), SAY(symlinkat(other, at, path)); break;
    case 11: SAY(unlinkat(at, path, 0)); break;
    case 12: SAY(unlinkat(at, path, AT_REMOVEDIR)); break;
    case 13: if (!SAY(fstatat(at, path, &status, ANY(int, 0, AT_SYMLINK_NOFOLLOW)))) describe(&status); break;
    case 14: if (!SAY(statx(at, path, 0, STATX_BASIC_STATS, &extended)) && !fstatat(at, path, &status, 0))
                 fprintf(out, " %d %o", extended.stx_ino == status.st_ino, extended.stx_mode);
             break;
    case 15: print_bytes(other, SAY(readlinkat(at, path, other, sizeof other))); break;
    case 16: SAY(fchmodat(at, path, mode_for(at, path), 0)); break;
    case 17: SAY(utimensat(at, path, ((struct timespec[]){{1, 0}, {below(100), 0}}), 0)); break;
    case 18: SAY(faccessat(at, path, ANY(int, F_OK, R_OK, W_OK), 0)); break;
    case 19: list(at, path); break;
    case 20: below(3) ? list(at, ".") : empty(at, path); break;
    case 21: below(2) ? (void)SAY(mkfifoat(at, path, 0644)) : name_anew(at, path); break;
    case 22: SAY(truncate(path, below(20))); break;
    case 23: SAY(chdir(below(2) ? top : path)); break;
    case 24: fprintf(out, " %s", realpath(path, other) ? other : strerrorname_np(errno)); break;
    default: below(2) ? meet(path) : (void)fprintf(out, " %s", getcwd(other, PATH) ? other : strerrorname_np(errno));
    }
    /* clang-format on */
}

static void run(void) {
    struct stat status;
    if (chdir(top)) exit(2);
    for (int i = 0; i < CALLS; i++) {
        int *slot = &slots[below(SLOTS)], at = slots[below(SLOTS)];
        /* In a folder that has been removed, rf knows no "..". */
        if (stat(".", &status) || !status.st_nlink) SAY(chdir(top));
        if (fstat(at, &status) || !S_ISDIR(status.st_mode) || !status.st_nlink) at = AT_FDCWD;
        fprintf(out, "%d slot %d%s:", i, (int)(slot - slots), at == AT_FDCWD ? "" : " at");
        *slot >= 0 && below(2) ? call_on_descriptor(slot) : call_on_path(at, slot);
        fputc('\n', out);
    }
    if (has_appended && !chdir(top)) show(".."); /* or it would be a log */
}

static void plant(const char *folder, int depth) {
    static char last_file[PATH];
    char path[PATH], target[PATH];
    for (const char *letter = "abcd"; *letter; letter++) {
        snprintf(path, sizeof path, "%.4000s/%c", folder, *letter);
        unsigned kind = below(12);
        if (kind < 4 && depth < 2) {
            if (!mkdir(path, 0755)) plant(path, depth + 1);
        } else if (kind < 8) {
            FILE *file = fopen(strcpy(last_file, path), "w");
            if (file) fprintf(file, "planted %u", below(100)), fclose(file);
            utimensat(AT_FDCWD, path, ((struct timespec[]){{7, 0}, {8, 0}}), 0);
        } else if (kind == 8 ? link(last_file, path) : kind != 9 || (choose_target(target), symlink(target, path))) {
            continue;
        }
    }
}

static atomic_int counter;
static void *count(void *unused) { return counter += 1, counter += 1, unused; }

static int check(char **argv) {
    char *text, *expected = NULL, command[PATH];
    size_t size, room = 0;
    pthread_t thread;
    FILE *file = fopen(argv[3], "r");
    if (!file || getdelim(&expected, &room, 0, file) < 0) return 2;
    fclose(file);
    out = open_memstream(&text, &size);
    if (argv[4]) {
        snprintf(command, sizeof command, "%s run %s", argv[4], argv[2]);
        FILE *child = popen(command, "r");
        for (int c; (c = getc(child)) != EOF;) fputc(c, out);
        pclose(child);
    } else {
        run();
    }
    fclose(out);
    pthread_create(&thread, NULL, count, NULL);
    count(NULL);
    pthread_join(thread, NULL);
    size_t same = 0;
    for (size_t at = 0; text[at] && text[at] == expected[at]; at++) same = text[at] == '\n' ? at + 1 : same;
    if (!strcmp(text, expected)) return getenv("SCRIPT_FAILS") != NULL;
    printf("Linux: %.*s\nrf:    %.*s\n", (int)strcspn(expected + same, "\n"), expected + same,
           (int)strcspn(text + same, "\n"), text + same);
    return 3;
}

int main(int argc, char **argv) {
    out = stdout;
    if (argc < 2 || !getcwd(top, sizeof top - 8)) return 2;
    strcat(top, "/tree");
    state = argc > 2 ? strtoull(argv[2], NULL, 10) * 2 + (*argv[1] == 'p') : 0;
    state *= 0x9e3779b97f4a7c15U;
    if (!strcmp(argv[1], "plant") && !mkdir(top, 0755)) plant(top, 0);
    if (!strcmp(argv[1], "show")) show(".");
    if (!strcmp(argv[1], "run")) run();
    return !strcmp(argv[1], "check") && argc > 3 ? check(argv) : 0;
}
