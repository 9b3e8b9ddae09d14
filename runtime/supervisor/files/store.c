/* store.c: see store.h. */
#include "supervisor/files/store.h"
#include "base/ipc_objects.h"
#include "base/trees.h"
#include "supervisor/support/console.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define PREFIX "rf-files-"
#define TEMPLATE PREFIX "XXXXXX"
#define MEMORY "/dev/shm"

enum { LONGEST_BASE = RF_STORE_PATH - sizeof "/" TEMPLATE "/4294967295" };

/* -1 unless it is this user's and nobody holds it. */
static int lock_store(const char *path) {
    struct stat status;
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0) return -1;
    if (!flock(lock, LOCK_EX | LOCK_NB) && !fstat(lock, &status) && status.st_uid == geteuid() && status.st_nlink)
        return lock;
    close(lock);
    return -1;
}

static void clear_leftovers(struct rf_pool *pool, const char *base) {
    struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, base)};
    for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));) {
        if (!rf_begins_with(entry->d_name, PREFIX) || strlen(entry->d_name) != strlen(TEMPLATE)) continue;
        const char *path = rf_path_join(pool, base, entry->d_name);
        int lock = lock_store(path);
        if (lock < 0) continue;
        const char *trouble = rf_recover_commit(pool, path);
        if (trouble) rf_console_say("%s", trouble);
        struct rf_folder_reader workers = {.fd = rf_open_folder(lock, ".")};
        for (const struct dirent64 *worker; (worker = rf_next_entry(&workers));)
            rf_remove_ipc_objects(lock, rf_path_join(pool, worker->d_name, "objects"));
        rf_remove_tree(AT_FDCWD, path);
        close(lock);
    }
}

/* A container's is often tiny, and forbids running what a test has put there. */
static bool memory_will_do(void) {
    struct statvfs room;
    return !statvfs(MEMORY, &room) && !(room.f_flag & ST_NOEXEC) && (uint64_t)room.f_bavail * room.f_frsize >> 30;
}

static void make_store(struct rf_pool *pool, struct rf_file_store *store, const char *base) {
    enum { TRIES = 8 }; /* another task may take it for a leftover before it is locked */
    for (int i = 0; i < TRIES && !store->path && strlen(base) <= LONGEST_BASE; i++) {
        char *path = rf_pool_text(pool, "%s/" TEMPLATE, base);
        if (!mkdtemp(path)) return;
        if ((store->lock = lock_store(path)) >= 0) store->path = path;
    }
}

void rf_store_open(struct rf_pool *pool, struct rf_file_store *store, const char *spare) {
    const char *chosen = getenv("TMPDIR"), *const bases[] = {chosen && *chosen ? chosen : NULL, MEMORY, "/tmp", spare};
    *store = (struct rf_file_store){.marks = rf_pool_take(pool, sizeof *store->marks)};
    for (size_t i = 0; i < RF_COUNT(bases); i++) {
        const char *base = bases[i] ? rf_path_real(pool, bases[i]) : NULL;
        if (!base) continue;
        clear_leftovers(pool, base);
        if (i != 1 || memory_will_do()) make_store(pool, store, base);
    }
}

unsigned rf_store_admit(struct rf_file_store *store, char folder[RF_STORE_PATH]) {
    if (store->path) snprintf(folder, RF_STORE_PATH, "%s/%u", store->path, store->workers);
    return store->workers++;
}

void rf_store_note_marks(struct rf_file_store *store, const struct rf_file_marks *marks) {
    for (size_t i = 0; store->path && marks->any && i < RF_COUNT(marks->words); i++)
        if (marks->words[i]) store->marks->words[i] |= marks->words[i];
}

void rf_store_dismiss(const struct rf_file_store *store, unsigned worker) {
    char path[24];
    if (!store->path) return;
    snprintf(path, sizeof path, "%u/objects", worker);
    rf_remove_ipc_objects(store->lock, path);
    snprintf(path, sizeof path, "%u/now", worker);
    rf_remove_tree(store->lock, path);
}

struct log {
    char path[PATH_MAX], next_path[PATH_MAX], block[1 << 14]; /* too much for a small stack */
    int file;                                                 /* -1 for one that is passed over */
    off_t size;
};

/* A replay must find what the program looked at as it was. A log's folder may have been undone. */
static int open_log(const struct rf_file_store *store, struct log *log, uint32_t mode, bool is_clean) {
    uint64_t key = rf_path_key(log->path);
    if (log->file >= 0 && close(log->file)) return errno;
    log->file = -1;
    if (rf_file_mark(store->marks, RF_MARK_USED, key, false)) return 0;
    if (!is_clean && rf_file_mark(store->marks, RF_MARK_LOOKED, key, false)) return 0;
    log->file = open(log->path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, mode & ALLPERMS);
    log->size = log->file < 0 ? 0 : lseek(log->file, 0, SEEK_END);
    return log->file >= 0 || errno == ENOENT || errno == ENOTDIR ? 0 : errno;
}

/* A part that does not fit is taken back. */
static int append_part(struct log *log, FILE *spool, uint64_t size) {
    int error = 0;
    for (uint64_t done = 0, count; done < size && !error; done += count) {
        if (!(count = fread(log->block, 1, RF_MIN(size - done, sizeof log->block), spool))) return EIO;
        if (log->file >= 0) error = rf_write_fully(log->file, (struct rf_bytes){log->block, count});
    }
    if (error && ftruncate(log->file, log->size)) return errno;
    log->size += (off_t)size;
    return error;
}

static const char *append_logs(struct rf_pool *pool, const struct rf_file_store *store, const char *folder,
                               bool is_clean) {
    FILE *spool = fopen(rf_path_join(pool, folder, "logs"), "re");
    struct stat status;
    struct rf_log_part part;
    if (!spool) return NULL;
    struct log *log = rf_pool_take(pool, sizeof *log);
    char *path = log->next_path;
    log->file = -1;
    int error = fstat(fileno(spool), &status) ? errno : 0;
    for (uint64_t left = (uint64_t)status.st_size; !error && fread(&part, sizeof part, 1, spool);) {
        uint64_t size = sizeof part + part.path_size + part.size;
        if (part.size > left || size > left || part.path_size - 1 >= PATH_MAX) break;
        left -= size;
        if (!fread(path, part.path_size, 1, spool) || path[part.path_size - 1]) break;
        if (strcmp(path, log->path) != 0) {
            memcpy(log->path, path, part.path_size);
            error = open_log(store, log, part.mode, is_clean);
        }
        if (!error) error = append_part(log, spool, part.size);
    }
    if (log->file >= 0 && close(log->file) && !error) error = errno;
    fclose(spool);
    return error ? rf_pool_text(pool, "cannot append to the program's log '%s': %s", log->path, strerror(error)) : NULL;
}

const char *rf_store_close(struct rf_pool *pool, struct rf_file_store *store, bool is_clean) {
    const char *trouble = NULL;
    if (!store->path) return NULL;
    fchmod(store->lock, S_IRWXU); /* a program that changes user has opened it */
    for (unsigned i = 0; is_clean && !store->is_private && i < store->workers; i++) {
        const char *folder = rf_pool_text(pool, "%s/%u", store->path, i);
        if (access(rf_path_join(pool, folder, "plan"), F_OK)) continue;
        trouble = rf_commit(pool, store, folder);
        break;
    }
    for (unsigned i = 0; !trouble && !store->is_private && i < store->workers; i++)
        trouble = append_logs(pool, store, rf_pool_text(pool, "%s/%u", store->path, i), is_clean);
    rf_remove_tree(AT_FDCWD, store->path);
    close(store->lock);
    store->path = NULL;
    return trouble;
}
