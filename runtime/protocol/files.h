/* files.h: what a worker leaves for the supervisor under --files=undo.
 *
 * Each worker has a folder in the campaign's store, which holds:
 *   now/      the overlay of the execution at hand (os/files/overlay.h)
 *   result/   that of one finished execution
 *   plan      struct rf_file_change records, which bring the real files to that state; it appears whole
 *   objects   the IPC objects that the execution at hand may have made (base/ipc_objects.h)
 *   logs      struct rf_log_part records, from every execution; the last may be cut off
 *
 * Invariant: a worker changes nothing outside its folder. Only the supervisor does, when the campaign is over.
 */
#ifndef RF_PROTOCOL_FILES_H
#define RF_PROTOCOL_FILES_H

#include "base/hash.h"
#include "base/util.h"

#include <sys/stat.h>
#include <time.h>

enum { RF_STORE_PATH = 88 }; /* the size of a worker's folder's path; a socket's address must hold a little more */

/* What some execution has done to a file, as a Bloom filter. */
enum rf_mark {
    RF_MARK_USED,   /* of a path: anything but appending and looking, so it is no log */
    RF_MARK_LOOKED, /* of a path: by stat or access */
    RF_MARK_OPENED, /* of an identity: the real file, for reading */
    RF_MARK_MAPPED, /* ... and shared */
};

struct rf_file_marks {
    bool any;
    uint64_t words[1 << 14];
};

static inline uint64_t rf_path_key(const char *path) { return rf_hash_bytes(path, strlen(path)); }

/* Returns whether it was marked before. */
static inline bool rf_file_mark(struct rf_file_marks *marks, enum rf_mark mark, uint64_t key, bool sets) {
    enum { PROBES = 3, BITS = 20 };
    bool found = true;
    uint64_t hash = rf_mix(rf_combine(key, mark));
    for (int i = 0; i < PROBES; i++, hash >>= BITS) {
        uint64_t *word = &marks->words[hash / 64 % RF_COUNT(marks->words)], bit = UINT64_C(1) << hash % 64;
        found &= (*word & bit) != 0;
        if (sets) *word |= bit, marks->any = true;
    }
    return found;
}

/* Followed by the path with its null byte, and the bytes that one execution appended. */
struct rf_log_part {
    uint64_t size;
    uint32_t path_size, mode;
};

enum rf_change_kind {
    RF_CHANGE_CREATE,    /* a copy of `source`, or an empty folder, takes the name; a folder's entries follow it */
    RF_CHANGE_LINK,      /* the same, but if it can be, another name of `source`, a real file */
    RF_CHANGE_LINK_NEW,  /* the same, of the file that change number `earlier` makes */
    RF_CHANGE_OVERWRITE, /* the contents of `source` are written into the real file */
    RF_CHANGE_ADJUST,    /* its mode, owner and times change, and its extended attributes */
    RF_CHANGE_REMOVE,
};

/* Followed by the path and the source, each with its null byte. A source that is relative lies in result/. */
struct rf_file_change {
    enum rf_change_kind kind;
    uint32_t path_size, source_size, earlier;
    uint32_t mode, owner, group;
    bool is_log;    /* in this execution; the marks have the last word */
    bool is_inside; /* a folder that an earlier change creates */
    struct timespec times[2];
    uint64_t kept;   /* the bytes that overwriting leaves, of a file that has only been appended to */
    uint64_t inode;  /* of the real file that is linked */
    uint64_t device; /* that a special file stands for */
    /* Of what had the name, or 0 for nothing; anything else there is left alone. The second may be 0 for any time. */
    uint64_t found_inode, found_modified;
};

static inline uint64_t rf_stamp_key(struct timespec time) {
    return rf_combine((uint64_t)time.tv_sec, (uint64_t)time.tv_nsec) | 1;
}

/* A scene is a folder of files, and a plan by which a worker puts them into each execution. An entry of the plan is
 * three null-terminated texts: the step with an octal mode, a path, and a link's target or a file of the scene. */
#define RF_SCENE_PLAN "plan"
enum rf_scene_step {
    RF_SCENE_REMOVE = 'r',
    RF_SCENE_FOLDER = 'd',
    RF_SCENE_FILE = 'f',
    RF_SCENE_LINK = 'l',
    RF_SCENE_ENTER = 'c'
};

/* It changes when the file does. */
static inline uint64_t rf_file_version(const struct stat *status) {
    return rf_combine(rf_combine(status->st_ino, (uint64_t)status->st_size), rf_stamp_key(status->st_mtim));
}

#endif
