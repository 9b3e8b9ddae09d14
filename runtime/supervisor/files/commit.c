/* commit.c: bringing the real files to the state that one execution left, by a worker's plan (protocol/files.h).
 *
 * First every new file is *staged* under a temporary name beside its place, which takes all the room that is needed
 * and can be taken back. Then they are renamed into place, and what is to go is removed. The plan is the journal of
 * that: its name in the store says how far the commit has come, and each stage can be run again.
 *
 * Invariant: a file is replaced or removed only if it is still the one that the execution found.
 */
#include "base/trees.h"
#include "supervisor/files/store.h"
#include "supervisor/support/console.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum stage { STAGING, PLACING, FINISHING, STAGES };
static const char *const journal_names[] = {"staging", "placing", "finishing"};

struct change {
    struct rf_file_change facts;
    const char *path, *source, *staged; /* the last is null unless it makes a file */
};

struct commit {
    struct rf_pool *pool;
    const char *store, *trouble;
    struct change *changes;
    size_t count;
};

#define EACH(one, commit) for (struct change *one = (commit)->changes; one < (commit)->changes + (commit)->count; one++)

static bool fail(struct commit *commit, const char *path, int error) {
    if (error && !commit->trouble) commit->trouble = rf_pool_text(commit->pool, "'%s': %s", path, strerror(error));
    return error;
}

static const char *journal(const struct commit *commit, enum stage stage) {
    return rf_path_join(commit->pool, commit->store, journal_names[stage]);
}

static bool makes_a_file(const struct change *change) { return change->facts.kind <= RF_CHANGE_LINK_NEW; }

static bool load(struct commit *commit, enum stage stage) {
    struct rf_pool *pool = commit->pool;
    struct rf_bytes plan;
    struct change outer = {0}, change;
    if (rf_load_file(pool, journal(commit, stage), (size_t)1 << 32, &plan)) return false;
    for (size_t at = 0; plan.size - at >= sizeof change.facts;) {
        const struct rf_file_change *facts = memcpy(&change.facts, plan.data + at, sizeof change.facts);
        change.path = plan.data + at + sizeof *facts;
        change.source = change.path + facts->path_size;
        at += sizeof *facts + facts->path_size + facts->source_size;
        if (at > plan.size || !facts->path_size || change.source[-1] || plan.data[at - 1] || *change.path != '/' ||
            (facts->kind == RF_CHANGE_LINK_NEW && facts->earlier >= commit->count) ||
            (facts->is_inside && (!outer.path || !rf_begins_with(change.path, outer.path))))
            return !fail(commit, journal(commit, stage), EBADMSG);
        if (*change.source != '/') change.source = rf_pool_text(pool, "%s/result/%s", commit->store, change.source);
        change.staged = NULL;
        if (facts->is_inside) {
            change.staged = rf_pool_text(pool, "%s%s", outer.staged, change.path + strlen(outer.path));
        } else if (makes_a_file(&change)) {
            change.staged = rf_pool_text(pool, "%.*s.%s-%zu", (int)(rf_path_name(change.path) - change.path),
                                         change.path, rf_path_name(commit->store), commit->count);
            outer = change;
        }
        RF_POOL_APPEND(pool, commit->changes, commit->count, change);
    }
    return true;
}

static bool is_as_found(const struct change *change) {
    struct stat status;
    if (lstat(change->path, &status)) return makes_a_file(change);
    return status.st_ino == change->facts.found_inode &&
           (!change->facts.found_modified || rf_stamp_key(status.st_mtim) == change->facts.found_modified);
}

/* The execution could write there, so it has changed the folder's mode, which the plan sets in the end. */
static bool open_up(const struct commit *commit, const char *path) {
    struct stat status;
    const char *folder = rf_path_folder(commit->pool, path);
    EACH(change, commit) {
        if (!strcmp(change->path, folder) && !stat(folder, &status) && (status.st_mode & S_IRWXU) != S_IRWXU)
            return !chmod(folder, (status.st_mode & ALLPERMS) | S_IRWXU);
    }
    return false;
}

static void adjust(const struct change *change, const char *path) {
    const struct rf_file_change *facts = &change->facts;
    rf_copy_attributes(change->source, path);
    if (lchown(path, facts->owner, facts->group) && lchown(path, (uid_t)-1, facts->group))
        errno = 0; /* it stays ours */
    if (!S_ISLNK(facts->mode)) chmod(path, facts->mode & ALLPERMS);
    utimensat(AT_FDCWD, path, facts->times, AT_SYMLINK_NOFOLLOW);
}

static int open_own(const char *path, int flags) {
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (file >= 0 || errno != EACCES || chmod(path, S_IRUSR | S_IWUSR)) return file;
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
}

/* What takes an old file's place is on the disk first. */
static int write_contents(const struct change *change, const char *path, int flags) {
    struct stat status;
    bool is_real = change->facts.kind == RF_CHANGE_LINK;
    int from = is_real ? open(change->source, O_RDONLY | O_CLOEXEC) : open_own(change->source, O_RDONLY);
    int to = from < 0 || fstat(from, &status) ? -1 : open_own(path, O_WRONLY | flags), error = to < 0 ? errno : 0;
    if (to >= 0) {
        uint64_t size = (uint64_t)status.st_size, kept = RF_MIN(change->facts.kept, size);
        lseek(to, (off_t)kept, SEEK_SET);
        error = (int)-(flags & O_CREAT ? rf_copy_contents(from, size, to) : rf_copy_bytes(from, kept, size - kept, to));
        if (!error && (ftruncate(to, status.st_size) || (change->facts.found_inode && fsync(to)))) error = errno;
        if (close(to) && !error) error = errno;
    }
    if (from >= 0) close(from);
    return error;
}

/* That counts as a change, but must not look like one. */
static int reserve_room(const struct change *change) {
    struct stat wanted, found;
    if (stat(change->source, &wanted) || stat(change->path, &found)) return 0;
    int file = open(change->path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0) return 0;
    off_t kept = (off_t)change->facts.kept;
    int error = fallocate(file, FALLOC_FL_KEEP_SIZE, kept, wanted.st_size - kept) ? errno : 0;
    futimens(file, (struct timespec[]){found.st_atim, found.st_mtim});
    close(file);
    return error == ENOSPC || error == EDQUOT ? error : 0;
}

static int make(const struct commit *commit, const struct change *change, const char *staged) {
    const struct rf_file_change *facts = &change->facts;
    const char *twin = facts->kind == RF_CHANGE_LINK_NEW ? commit->changes[facts->earlier].staged : NULL;
    if ((twin && !link(twin, staged)) || (facts->kind == RF_CHANGE_LINK && !link(change->source, staged))) return 0;
    if (S_ISDIR(facts->mode) && geteuid() && facts->owner != geteuid()) return EPERM; /* it would be made anew */
    char *target = S_ISLNK(facts->mode) ? rf_pool_take(commit->pool, PATH_MAX) : NULL;
    int error;
    switch (facts->mode & S_IFMT) {
    case S_IFDIR: return mkdir(staged, S_IRWXU) ? errno : 0; /* adjusted when it is full, and in its place */
    case S_IFREG: error = write_contents(change, staged, O_CREAT | O_EXCL); break;
    case S_IFLNK:
        error = readlink(change->source, target, PATH_MAX - 1) < 0 || symlink(target, staged) ? errno : 0;
        break;
    default: error = mknod(staged, facts->mode, facts->device) ? errno : 0;
    }
    if (!error) adjust(change, staged);
    return error;
}

/* Logs are left to collect, and the folder of a change may be gone, as when a wrapper has tidied up. */
static bool stage(struct commit *commit, struct rf_file_marks *marks) {
    bool skips = false;
    EACH(change, commit) {
        const struct rf_file_change *facts = &change->facts;
        if (facts->is_log && !rf_file_mark(marks, RF_MARK_USED, rf_path_key(change->path), false)) {
            if (!change->staged) unlink(change->source); /* which tells the later stages */
            continue;
        }
        if (!change->staged || (skips &= facts->is_inside)) continue;
        int error = make(commit, change, change->staged);
        if (error == EACCES && open_up(commit, change->staged)) error = make(commit, change, change->staged);
        skips = error == ENOENT && !facts->is_inside && access(rf_path_folder(commit->pool, change->path), F_OK);
        if (!skips && fail(commit, change->path, error)) return false;
    }
    EACH(change, commit) {
        if (change->facts.kind == RF_CHANGE_OVERWRITE && fail(commit, change->path, reserve_room(change))) return false;
    }
    return true;
}

static void place(struct commit *commit, enum stage stage) {
    EACH(change, commit) {
        struct stat status;
        if (!change->staged || change->facts.is_inside || lstat(change->staged, &status)) continue;
        bool may_go = is_as_found(change);
        if ((may_go && !rename(change->staged, change->path)) || stage != FINISHING) continue;
        if (may_go && errno != ENOTEMPTY && errno != EEXIST)
            fail(commit, change->path, errno);
        else
            rf_console_say("'%s' has changed while rf ran, so rf leaves it as it is", change->path);
    }
}

static void change_in_place(struct commit *commit) {
    EACH(change, commit) {
        enum rf_change_kind kind = change->facts.kind;
        if ((kind != RF_CHANGE_OVERWRITE && kind != RF_CHANGE_ADJUST) || S_ISDIR(change->facts.mode)) continue;
        struct stat source;
        if (!is_as_found(change) || lstat(change->source, &source)) continue;
        if (kind == RF_CHANGE_OVERWRITE) fail(commit, change->path, write_contents(change, change->path, 0));
        adjust(change, change->path);
    }
}

/* Linux may refuse a link to another user's file, which has then been copied. If an old name goes, it can move. */
static void move_originals(const struct commit *commit) {
    EACH(change, commit) {
        struct stat staged;
        if (change->facts.kind != RF_CHANGE_LINK || !change->staged || lstat(change->staged, &staged) ||
            staged.st_ino == change->facts.inode)
            continue;
        EACH(old, commit) {
            bool goes = old->facts.kind == RF_CHANGE_REMOVE || makes_a_file(old);
            if (goes && old->facts.found_inode == change->facts.inode && is_as_found(old) &&
                !rename(old->path, change->staged))
                break;
        }
    }
}

static int deepest_first(const void *first, const void *second) {
    return strcmp((*(const struct change *const *)second)->path, (*(const struct change *const *)first)->path);
}

static void remove_old(struct commit *commit) {
    struct change **old = NULL;
    size_t count = 0;
    EACH(change, commit) {
        if (change->facts.kind == RF_CHANGE_REMOVE) RF_POOL_APPEND(commit->pool, old, count, change);
    }
    if (count) qsort((void *)old, count, sizeof *old, deepest_first);
    for (size_t i = 0; i < count; i++) {
        const char *path = old[i]->path;
        if (!is_as_found(old[i]) || !remove(path)) continue;
        int error = errno;
        if (error == EACCES && open_up(commit, path)) error = remove(path) ? errno : 0;
        if (error != ENOTEMPTY && error != EEXIST) fail(commit, path, error);
    }
}

static void remove_staged(const struct commit *commit) {
    EACH(change, commit) {
        if (change->staged && !change->facts.is_inside) rf_remove_tree(AT_FDCWD, change->staged);
    }
}

static void carry_out(struct commit *commit, enum stage stage) {
    if (stage == PLACING) {
        change_in_place(commit);
        move_originals(commit);
        place(commit, PLACING);
        remove_old(commit);
        rename(journal(commit, PLACING), journal(commit, FINISHING));
    }
    if (stage != STAGING) place(commit, FINISHING);
    remove_staged(commit);
    for (size_t i = stage == STAGING ? 0 : commit->count; i--;) {
        const struct change *change = &commit->changes[i];
        struct stat status;
        if (S_ISDIR(change->facts.mode) && !lstat(change->path, &status) && S_ISDIR(status.st_mode))
            adjust(change, change->path);
    }
}

const char *rf_commit(struct rf_pool *pool, const struct rf_file_store *store, const char *worker_folder) {
    struct commit commit = {pool, .store = store->path};
    if (rename(rf_path_join(pool, worker_folder, "result"), rf_path_join(pool, store->path, "result")) ||
        rename(rf_path_join(pool, worker_folder, "plan"), journal(&commit, STAGING)))
        fail(&commit, worker_folder, errno);
    bool staged = !commit.trouble && load(&commit, STAGING) && stage(&commit, store->marks) &&
                  !fail(&commit, store->path, rename(journal(&commit, STAGING), journal(&commit, PLACING)) ? errno : 0);
    carry_out(&commit, staged ? PLACING : STAGING);
    if (!commit.trouble) return NULL;
    return rf_pool_text(pool, "nothing failed, but rf cannot leave the files as an execution did%s: %s",
                        staged ? "" : ", so they are as it found them", commit.trouble);
}

const char *rf_recover_commit(struct rf_pool *pool, const char *store) {
    struct commit commit = {pool, .store = store};
    enum stage stage = STAGING;
    while (stage < STAGES && !load(&commit, stage) && !commit.trouble) stage++;
    if (stage < STAGES && !commit.trouble) carry_out(&commit, stage);
    return commit.trouble ? rf_pool_text(pool, "cannot finish what a killed campaign began with %s", commit.trouble)
                          : NULL;
}
