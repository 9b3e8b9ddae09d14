/* nodes.h: what the overlay knows beyond its upper tree. See overlay.h for the words.
 *
 * Invariant: every upper file has a node. The stand-ins of lower folders, the *skeleton*, outlast an execution unless
 * it has *disturbed* one, and a program cannot tell whether they are there. A stand-in of anything else has a second,
 * hidden name, its *anchor*, by which it is found whatever the program does with the first.
 */
#ifndef RF_OS_FILES_NODES_H
#define RF_OS_FILES_NODES_H

#include "base/arena.h"
#include "base/text_buffer.h"
#include "os/files/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdatomic.h>

enum { RF_REAL_PATH = PATH_MAX + RF_STORE_PATH + 16, RF_ANCHOR_PATH = RF_STORE_PATH + 20 };

struct rf_ownership {
    uint32_t mode, owner, group;
};

struct rf_node {
    struct rf_node *next;
    uint64_t device, inode; /* as the program sees them */
    const char *path;       /* of a skeleton folder, as the program now knows it, or null if it is gone; or of a log */
    struct rf_origin {
        const char *path;
        struct rf_ownership found, made; /* the second is the stand-in's, and is shown as the first */
        struct timespec modified;
        uint64_t size, blocks, links;
        bool is_covered; /* its file system is one whose files the overlay stands in for */
    } *lower;            /* null for what the program made */
    int32_t more_links;  /* than the upper file has */
    uint32_t anchor;     /* its number, or 0 */
    uint32_t planned;    /* one more than the number of the change that makes or keeps it in the plan, or 0 */
    bool is_hollow;      /* the lower file's bytes have yet to be copied */
    bool is_written;     /* opened for writing; of a folder, changed in any way */
    bool is_adjusted;    /* in its mode, owner, times or attributes */
};

struct rf_claim {
    struct rf_claim *next;
    struct rf_node *folder, *node; /* the second is the stand-in, or null if no lower file has the name */
    bool stays;                    /* the plan leaves or replaces the lower file */
    char name[];
};

enum rf_key { RF_BY_UPPER, RF_BY_LOWER, RF_BY_NAME, RF_BY_LISTING, RF_BY_ADDRESS, RF_BY_KEY };

struct rf_overlay {
    _Atomic pid_t holder; /* of the lock, which only the tracer makes necessary */
    char folder[RF_STORE_PATH], root[RF_STORE_PATH + 8];
    uint64_t devices[2]; /* of upper files and of upper folders, which may differ on the kernel's overlay */
    uint64_t proc_device;
    struct rf_file_marks *marks;
    struct rf_node *top; /* of the upper tree, or null if there is none */
    struct rf_layer {
        struct rf_arena arena;
        char *begin;
        struct rf_node *nodes;
        struct rf_claim *claims;
        struct rf_binding *bindings;
    } skeleton, passing;
    uint32_t created, anchors;
    uint32_t outdated; /* lower files that have been copied while they may be open */
    bool is_touched, is_disturbed, has_addresses, has_objects;
    bool began_as_root, changes_user;
    bool has_result, is_told, logs_are_full;
    uint64_t logged;
    uint64_t inherited[8]; /* the identities of real files that are open for writing, and not to append */
    struct rf_tracer {
        _Atomic pid_t pid, asker;
        _Atomic long answer;
        pid_t worker, group;
        bool is_busy; /* it has had tracees in this execution */
    } tracer;
    char trouble[512], notice[512]; /* the first is why rf cannot go on */
    struct rf_binding *buckets[1 << 15];
};

extern struct rf_overlay *rf_overlay;

void rf_find_inherited_files(void); /* direct.c */

bool rf_has_died(pid_t pid);
void rf_overlay_lock(void);
void rf_overlay_unlock(void);

/* privilege.c. The first is called once in a process, and the others around what the overlay does for itself. */
struct rf_privilege {
    bool is_taken;
    long user;
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
};
void rf_keep_privilege(void);
struct rf_privilege rf_take_privilege(void);
void rf_drop_privilege(struct rf_privilege old);

/* Zeroed; or null, after noting the trouble. */
void *rf_layer_take(struct rf_layer *layer, size_t size);
const char *rf_layer_copy(struct rf_layer *layer, const char *text);

/* A later binding of a key hides an earlier one. */
void **rf_bind(struct rf_layer *layer, enum rf_key kind, uint64_t key, void *value);
void **rf_binding(enum rf_key kind, uint64_t key);
void rf_forget_layer(struct rf_layer *layer);

static inline uint64_t rf_identity_key(const struct stat *status) {
    return rf_combine(rf_mix(status->st_dev), status->st_ino);
}

struct rf_node *rf_upper_node(const struct stat *status);
struct rf_node *rf_lower_node(const struct stat *status);
struct rf_claim *rf_find_claim(const struct rf_node *folder, const char *name);
struct rf_claim *rf_add_claim(struct rf_node *folder, const char *name, struct rf_node *node);
struct rf_node *rf_add_node(struct rf_layer *layer, const struct stat *upper);
struct rf_node *rf_add_created(const struct stat *upper, uint64_t device);

static inline bool rf_is_merged(const struct rf_node *node) {
    return node && node->lower && S_ISDIR(node->lower->found.mode);
}

/* Whether the lower file has an owner that its stand-in could not be given. */
static inline bool rf_belongs_to_another(const struct rf_node *node) {
    return node->lower && node->lower->found.owner != node->lower->made.owner && node->lower->made.owner != 0;
}

/* Notes why the overlay cannot serve the program, and returns the error. */
long rf_overlay_fail(const char *action, const char *path, long error);
void rf_refuse_if_troubled(void);

static inline void rf_mark_path(enum rf_mark mark, const char *path) {
    rf_file_mark(rf_overlay->marks, mark, rf_path_key(path), true);
}

static inline long rf_lstat(const char *path, struct stat *status) {
    status->st_mode = 0;
    return rf_syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

/* Each returns its buffer. The last joins up to three texts; `first` may be the buffer itself. */
char *rf_anchor_path(char buffer[RF_ANCHOR_PATH], const struct rf_node *node);
char *rf_own_path(char buffer[RF_ANCHOR_PATH], const char *name); /* in the worker's folder */
char *rf_join(char buffer[RF_REAL_PATH], const char *first, const char *second, const char *third);

/* What follows `folder` in `path`, which is empty or begins with a slash; null if it lies elsewhere. */
const char *rf_path_after(const char *path, const char *folder);

#endif
