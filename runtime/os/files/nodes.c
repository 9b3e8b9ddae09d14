/* nodes.c: see nodes.h. */
#include "os/files/nodes.h"
#include "base/approximation.h"
#include "sched/execution.h"

#include <stdio.h>
#include <sys/statfs.h>

#define FIRST_INODE (UINT64_C(1) << 48) /* beyond those that file systems give out */

RF_WORLD struct rf_overlay *rf_overlay; /* set once, before any execution */

struct rf_binding {
    uint64_t key;
    void *value;
    struct rf_binding *next_in_bucket, *next_in_layer;
};

static void open_layer(struct rf_layer *layer, size_t size) {
    layer->begin = rf_keep(size);
    layer->arena = (struct rf_arena){layer->begin, layer->begin + size};
}

void rf_overlay_init(const char *folder, struct rf_file_marks *marks, size_t size) {
    rf_overlay = rf_keep(sizeof *rf_overlay);
    size -= rf_align_up(sizeof *rf_overlay, RF_PAGE);
    open_layer(&rf_overlay->skeleton, rf_align_down(size / 4, RF_PAGE));
    open_layer(&rf_overlay->passing, rf_align_down(size / 4 * 3, RF_PAGE));
    strncat(rf_overlay->folder, folder, sizeof rf_overlay->folder - 1);
    (void)snprintf(rf_overlay->root, sizeof rf_overlay->root, "%s/now/top", folder);
    rf_overlay->marks = marks;
    rf_overlay->began_as_root = !rf_syscall(SYS_geteuid);
    rf_overlay->tracer.worker = (pid_t)rf_syscall(SYS_getpid);
    rf_overlay->tracer.group = (pid_t)rf_syscall(SYS_getpgid, 0);
    struct stat status = {0};
    rf_lstat("/proc/self", &status);
    rf_overlay->proc_device = status.st_dev;
    rf_overlay_enter();
    rf_find_inherited_files();
}

/* It may stay a zombie, but a zombie has no executable. */
bool rf_has_died(pid_t pid) {
    char path[32], byte;
    (void)snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return rf_syscall(SYS_readlinkat, AT_FDCWD, path, &byte, 1) == -ENOENT;
}

void rf_overlay_lock(void) {
    if (!rf_overlay->tracer.pid) return;
    pid_t self = (pid_t)rf_syscall(SYS_gettid);
    for (pid_t holder = 0; !atomic_compare_exchange_strong(&rf_overlay->holder, &holder, self);) {
        if (holder && (holder == self || rf_has_died(holder))) continue;
        holder = 0;
        rf_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 10000}, 0);
    }
}

void rf_overlay_unlock(void) {
    if (rf_overlay->tracer.pid) rf_overlay->holder = 0;
}

void *rf_layer_take(struct rf_layer *layer, size_t size) {
    void *block = rf_arena_take(&layer->arena, size);
    if (block) return memset(block, 0, size);
    if (!*rf_overlay->trouble)
        (void)snprintf(rf_overlay->trouble, sizeof rf_overlay->trouble,
                       "an execution makes more files than rf can track; raise --search-memory, or use --files=keep");
    return NULL;
}

const char *rf_layer_copy(struct rf_layer *layer, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = rf_layer_take(layer, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

static struct rf_binding **bucket_of(uint64_t key) { return &rf_overlay->buckets[key % RF_COUNT(rf_overlay->buckets)]; }

void **rf_bind(struct rf_layer *layer, enum rf_key kind, uint64_t key, void *value) {
    struct rf_binding *binding = rf_layer_take(layer, sizeof *binding);
    if (!binding) return NULL;
    key = rf_combine(key, kind);
    *binding = (struct rf_binding){key, value, *bucket_of(key), layer->bindings};
    *bucket_of(key) = layer->bindings = binding;
    return &binding->value;
}

void **rf_binding(enum rf_key kind, uint64_t key) {
    if (!rf_overlay->top) return NULL;
    key = rf_combine(key, kind);
    for (struct rf_binding *binding = *bucket_of(key); binding; binding = binding->next_in_bucket)
        if (binding->key == key) return &binding->value;
    return NULL;
}

void rf_forget_layer(struct rf_layer *layer) {
    for (struct rf_binding *binding = layer->bindings; binding; binding = binding->next_in_layer) {
        struct rf_binding **link = bucket_of(binding->key);
        while (*link != binding) link = &(*link)->next_in_bucket;
        *link = binding->next_in_bucket;
    }
    *layer = (struct rf_layer){{layer->begin, layer->arena.end}, .begin = layer->begin};
}

static void *bound(enum rf_key kind, uint64_t key) {
    void **value = rf_binding(kind, key);
    return value ? *value : NULL;
}

struct rf_node *rf_upper_node(const struct stat *status) { return bound(RF_BY_UPPER, rf_identity_key(status)); }

struct rf_node *rf_lower_node(const struct stat *status) { return bound(RF_BY_LOWER, rf_identity_key(status)); }

static uint64_t name_key(const struct rf_node *folder, const char *name) {
    return rf_combine(rf_path_key(name), (uintptr_t)folder);
}

struct rf_claim *rf_find_claim(const struct rf_node *folder, const char *name) {
    return bound(RF_BY_NAME, name_key(folder, name));
}

struct rf_claim *rf_add_claim(struct rf_node *folder, const char *name, struct rf_node *node) {
    struct rf_layer *layer = rf_is_merged(node) ? &rf_overlay->skeleton : &rf_overlay->passing;
    struct rf_claim *claim = rf_layer_take(layer, sizeof *claim + strlen(name) + 1);
    if (!claim || !rf_bind(layer, RF_BY_NAME, name_key(folder, name), claim)) return NULL;
    *claim = (struct rf_claim){layer->claims, folder, .node = node};
    memcpy(claim->name, name, strlen(name) + 1);
    return layer->claims = claim;
}

struct rf_node *rf_add_node(struct rf_layer *layer, const struct stat *upper) {
    struct rf_node *node = rf_layer_take(layer, sizeof *node);
    if (!node || !rf_bind(layer, RF_BY_UPPER, rf_identity_key(upper), node)) return NULL;
    rf_overlay->devices[S_ISDIR(upper->st_mode)] = upper->st_dev;
    node->next = layer->nodes;
    return layer->nodes = node;
}

struct rf_node *rf_add_created(const struct stat *upper, uint64_t device) {
    struct rf_node *node = rf_add_node(&rf_overlay->passing, upper);
    if (node) node->device = device, node->inode = FIRST_INODE + rf_overlay->created++;
    return node;
}

long rf_overlay_fail(const char *action, const char *path, long error) {
    bool is_full = error == -ENOSPC || error == -EDQUOT;
    if (!*rf_overlay->trouble)
        (void)snprintf(rf_overlay->trouble, sizeof rf_overlay->trouble, "cannot %s '%.300s': %s; %suse --files=keep",
                       action, path, strerrordesc_np((int)-error),
                       is_full ? "set TMPDIR to a folder with more room, or " : "");
    return error;
}

void rf_refuse_if_troubled(void) {
    if (*rf_overlay->trouble) rf_refuse("%s", rf_overlay->trouble);
}

void rf_overlay_check_room(void) {
    enum { LEAST_BYTES = 64 << 10, LEAST_FILES = 4 };
    struct statfs room = {0};
    if (!rf_overlay || !rf_overlay->is_touched || rf_syscall(SYS_statfs, rf_overlay->folder, &room)) return;
    if ((room.f_blocks && room.f_bavail * (uint64_t)room.f_bsize < LEAST_BYTES) ||
        (room.f_files && room.f_ffree < LEAST_FILES))
        rf_overlay_fail("keep an execution's files in", rf_overlay->folder, -ENOSPC);
    rf_refuse_if_troubled();
}

void rf_cannot_undo(const char *what, const char *name) {
    if (!rf_overlay) return;
    rf_approximate("changes that outlast an execution");
    if (!*rf_overlay->notice)
        (void)snprintf(rf_overlay->notice, sizeof rf_overlay->notice,
                       "rf cannot undo %s%.300s, so later executions and other workers may see that", what, name);
}

char *rf_own_path(char buffer[RF_ANCHOR_PATH], const char *name) {
    (void)snprintf(buffer, RF_ANCHOR_PATH, "%s/%s", rf_overlay->folder, name);
    return buffer;
}

char *rf_anchor_path(char buffer[RF_ANCHOR_PATH], const struct rf_node *node) {
    (void)snprintf(buffer, RF_ANCHOR_PATH, "%s/now/%u", rf_overlay->folder, node->anchor);
    return buffer;
}

char *rf_join(char buffer[RF_REAL_PATH], const char *first, const char *second, const char *third) {
    size_t kept = first == buffer ? strlen(buffer) : 0;
    struct rf_text_buffer text = rf_text_buffer(buffer + kept, RF_REAL_PATH - kept);
    if (first != buffer) rf_text_buffer_add(&text, first);
    rf_text_buffer_add(&text, second);
    rf_text_buffer_add(&text, third);
    return buffer;
}

const char *rf_path_after(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/') ? path + length : NULL;
}
