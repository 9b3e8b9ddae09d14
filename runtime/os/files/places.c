/* places.c: see places.h. */
#include "os/files/places.h"

#include <linux/openat2.h>
#include <stdio.h>

enum { MOST_LINKS = 40 }; /* as in Linux */

struct walk {
    struct rf_place *place;
    const struct rf_lookup *lookup;
    const char *rest; /* of place->pending */
    size_t floor;     /* the length of the path that openat2 confines it to */
    int links;
    bool claims; /* the folders on its way */
};

char *rf_descriptor_path(char buffer[RF_ANCHOR_PATH], pid_t pid, int fd) {
    int length = pid ? snprintf(buffer, RF_ANCHOR_PATH, "/proc/%d/", pid)
                     : snprintf(buffer, RF_ANCHOR_PATH, "/proc/thread-self/");
    (void)snprintf(buffer + length, (size_t)(RF_ANCHOR_PATH - length), fd == AT_FDCWD ? "cwd" : "fd/%d", fd);
    return buffer;
}

static void replace_start(char path[RF_REAL_PATH], const char *start, const char *rest) {
    size_t length = strlen(start), size = RF_MIN(strlen(rest), RF_REAL_PATH - 1 - length);
    memmove(path + length, rest, size);
    memcpy(path, start, length);
    path[length + size] = 0;
    if (!*path) rf_join(path, "/", "", "");
}

bool rf_virtualize(char path[RF_REAL_PATH]) {
    if (!rf_overlay->top) return true;
    const char *rest = rf_path_after(path, rf_overlay->root);
    if (rest) return replace_start(path, "", rest), true;
    struct stat status;
    const struct rf_node *best = NULL;
    if (rf_path_after(path, rf_overlay->folder) && !rf_lstat(path, &status)) best = rf_upper_node(&status);
    if (best && best->lower) return replace_start(path, best->lower->path, ""), true;
    if (!rf_overlay->is_disturbed) return true;
    best = rf_overlay->top;
    rest = path;
    for (const struct rf_node *node = rf_overlay->skeleton.nodes; node; node = node->next) {
        const char *after = rf_path_after(path, node->lower->path);
        if (after && after > rest) best = node, rest = after;
    }
    if (best->path) replace_start(path, best->path, rest);
    return best->path;
}

static long read_link(const char *link, char text[RF_REAL_PATH]) {
    long size = rf_syscall(SYS_readlinkat, AT_FDCWD, link, text, PATH_MAX);
    text[RF_MAX(size, 0)] = 0;
    return RF_MIN(size, 0);
}

/* Starts again from the root, for the first `kept` bytes of the path so far, then `text`, then the rest. */
static long restart(struct walk *walk, size_t kept, const char *text) {
    struct rf_place *place = walk->place;
    size_t length = strlen(text), rest = strlen(walk->rest);
    if (kept + length + rest + 2 > sizeof place->pending) return -ENAMETOOLONG;
    memmove(place->pending + kept + 1 + length, walk->rest, rest + 1);
    memcpy(place->pending, place->path, kept);
    place->pending[kept] = '/';
    memcpy(place->pending + kept + 1, text, length);
    walk->rest = place->pending;
    *place->path = 0;
    place->name = place->path;
    place->folder = NULL;
    place->node = rf_overlay->top;
    place->is_upper = place->node;
    place->status = (struct stat){.st_mode = S_IFDIR};
    rf_join(place->real, place->is_upper ? rf_overlay->root : "", "", "");
    return 0;
}

static size_t parent_length(const struct rf_place *place) { return (size_t)RF_MAX(place->name - place->path - 1, 0); }

static long go_up(struct walk *walk) {
    if (strlen(walk->place->path) > walk->floor) return restart(walk, parent_length(walk->place), "");
    return walk->lookup->limits & RESOLVE_BENEATH ? -EXDEV : 0;
}

static long go_down(struct rf_place *place, const char *name, size_t length) {
    size_t at = strlen(place->path);
    if (length > NAME_MAX || at + length + 2 > PATH_MAX) return -ENAMETOOLONG;
    struct rf_node *folder = place->folder = place->node;
    if (folder && folder->is_adjusted && rf_syscall(SYS_faccessat, AT_FDCWD, place->real, X_OK)) return -EACCES;
    place->path[at] = '/';
    place->name = memcpy(place->path + at + 1, name, length);
    place->path[at + 1 + length] = 0;

    const struct rf_claim *claim = rf_is_merged(folder) ? rf_find_claim(folder, place->name) : NULL;
    place->is_upper = folder && (claim || !folder->lower);
    rf_join(place->real, folder && !place->is_upper ? folder->lower->path : place->real, "/", place->name);
    if (claim && rf_is_merged(claim->node) && !rf_overlay->is_disturbed) {
        place->node = claim->node;
        place->status = (struct stat){.st_mode = S_IFDIR};
        return 0;
    }
    place->is_diverted |= place->is_upper;
    place->node = NULL;
    long error = rf_lstat(place->real, &place->status);
    if (error || !folder || !place->is_upper) return error == -ENOENT ? 0 : error;
    place->node = rf_upper_node(&place->status);
    if (!place->node) place->node = rf_add_created(&place->status, folder->device);
    return place->node ? 0 : -ENOMEM;
}

static bool is_same_file(const char *path, const struct stat *status) {
    struct stat other;
    return !rf_lstat(path, &other) && other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

/* Such as /proc/self/fd/3, which leads to a file whatever it reads as. */
static long follow_magic_link(struct walk *walk) {
    struct rf_place *place = walk->place;
    if (walk->lookup->limits & RESOLVE_NO_MAGICLINKS) return -ELOOP;
    long error = rf_syscall(SYS_newfstatat, AT_FDCWD, place->real, &place->status, 0);
    if (error) return error;
    struct rf_node *upper = rf_upper_node(&place->status), *node = upper ? upper : rf_lower_node(&place->status);
    if ((!node || S_ISDIR(place->status.st_mode)) && is_same_file(place->spare, &place->status)) {
        place->is_diverted |= node || rf_overlay->is_disturbed;
        return rf_virtualize(place->spare) ? restart(walk, 0, place->spare) : -ENOENT;
    }
    if (node && !upper && node->anchor) rf_anchor_path(place->real, node);
    place->is_opaque = place->is_diverted = true;
    place->is_upper = node && (upper || node->anchor);
    place->node = place->is_upper ? node : NULL;
    if (*walk->rest) place->status.st_mode = 0;
    rf_join(place->real, place->real, walk->rest, "");
    walk->rest = "";
    return 0;
}

static long follow_link(struct walk *walk) {
    struct rf_place *place = walk->place;
    const struct rf_lookup *lookup = walk->lookup;
    if (++walk->links > MOST_LINKS || lookup->limits & RESOLVE_NO_SYMLINKS) return -ELOOP;
    long error = read_link(place->real, place->spare);
    if (error) return error;
    if (!place->is_upper && place->status.st_dev == rf_overlay->proc_device) {
        if (parent_length(place) > strlen("/proc")) return follow_magic_link(walk);
        if (lookup->pid && rf_name_is_among(place->name, "self thread-self"))
            (void)snprintf(place->spare, sizeof place->spare, "%d", lookup->pid);
    }
    if (*place->spare != '/') return restart(walk, parent_length(place), place->spare);
    return lookup->limits & RESOLVE_BENEATH ? -EXDEV : restart(walk, walk->floor, place->spare);
}

static long take_name(struct walk *walk) {
    struct rf_place *place = walk->place;
    const char *name = walk->rest;
    size_t length = strcspn(name, "/");
    walk->rest += length;
    bool is_last = !walk->rest[strspn(walk->rest, "/")];
    if (!S_ISDIR(place->status.st_mode)) return place->status.st_mode ? -ENOTDIR : -ENOENT;
    if (length <= 2 && strspn(name, ".") == length) {
        if (is_last) place->tail = length == 1 ? "/." : "/..";
        return length == 1 ? 0 : go_up(walk);
    }
    long error = go_down(place, name, length);
    if (error) return error;
    if (is_last && *walk->rest && !*place->tail) place->tail = "/";
    enum rf_last_link last = walk->lookup->last;
    if (S_ISLNK(place->status.st_mode) && (!is_last || last == RF_FOLLOW || (last == RF_NO_FOLLOW && *walk->rest)))
        return follow_link(walk);
    return walk->claims && !is_last && !place->is_upper && S_ISDIR(place->status.st_mode) ? rf_stand_in(place) : 0;
}

static long walk_on(struct walk *walk) {
    struct rf_place *place = walk->place;
    while (*(walk->rest += strspn(walk->rest, "/"))) {
        long error = take_name(walk);
        if (error) return error;
    }
    if (!*place->real) rf_join(place->real, "/", "", "");
    return S_ISDIR(place->status.st_mode) && !place->status.st_ino ? rf_lstat(place->real, &place->status) : 0;
}

/* Leaves the path of `at` in place->path. A folder that has been removed has none. */
static long find_start(struct rf_place *place, const struct rf_lookup *lookup) {
    char link[RF_ANCHOR_PATH];
    struct stat status = {0};
    if (lookup->pid || lookup->at != AT_FDCWD) {
        if (read_link(rf_descriptor_path(link, lookup->pid, lookup->at), place->path)) return -EBADF;
        if (strstr(place->path, " (deleted)") && !rf_syscall(SYS_newfstatat, AT_FDCWD, link, &status, 0) &&
            !status.st_nlink)
            return S_ISDIR(status.st_mode) ? -ENOENT : -ENOTDIR;
    } else if (rf_syscall(SYS_getcwd, place->path, PATH_MAX) < 0) {
        return -ENOENT;
    }
    if (*place->path != '/') return -ENOTDIR;
    place->is_diverted = rf_overlay->is_disturbed || rf_path_after(place->path, rf_overlay->root);
    return rf_virtualize(place->path) ? 0 : -ENOENT;
}

long rf_find_place(struct rf_place *place, const struct rf_lookup *lookup) {
    struct walk walk = {place, lookup, .rest = ""};
    char link[RF_ANCHOR_PATH];
    const char *text = *lookup->text ? lookup->text : rf_descriptor_path(link, lookup->pid, lookup->at);
    const char *inside = rf_overlay->top ? rf_path_after(text, rf_overlay->root) : NULL; /* as a script knows itself */
    bool is_confined = lookup->limits & (RESOLVE_BENEATH | RESOLVE_IN_ROOT);
    *place->path = 0;
    place->tail = "";
    place->is_opaque = false;
    place->is_diverted = inside;
    if (*text == '/' && lookup->limits & RESOLVE_BENEATH) return -EXDEV;
    long error = *text != '/' || is_confined ? find_start(place, lookup) : 0;
    if (error == -ENOENT && !strcmp(text, "."))
        return rf_find_place(place, &(struct rf_lookup){lookup->pid, lookup->at, .text = ""});
    size_t start = strlen(place->path);
    if (is_confined && start > 1) walk.floor = start;
    if (!error) error = restart(&walk, start, inside ? inside : text);
    if (!error) error = walk_on(&walk);
    if (!error && lookup->last != RF_ENTRY && *place->tail && place->status.st_mode && !S_ISDIR(place->status.st_mode))
        error = -ENOTDIR;
    /* Another name of a file that has a stand-in. */
    bool may_be_shared = !error && !place->is_upper && !place->is_opaque && place->status.st_mode;
    if (may_be_shared && !S_ISDIR(place->status.st_mode) && rf_lower_node(&place->status))
        error = rf_claim_place(place);
    return error;
}

long rf_claim_place(struct rf_place *place) {
    rf_overlay->is_touched = place->is_diverted = true;
    if (place->is_upper) return 0;
    struct rf_privilege privilege = rf_take_privilege();
    long error = rf_overlay->top ? 0 : rf_make_top(place);
    if (!error && !place->folder) {
        struct walk walk = {place, &(struct rf_lookup){.last = RF_ENTRY}, "", .claims = true};
        error = restart(&walk, strlen(place->path), "");
        const char *tail = place->tail;
        if (!error) error = walk_on(&walk);
        place->tail = tail;
    }
    if (!error && !place->is_upper) error = place->folder ? rf_stand_in(place) : -ENOENT;
    rf_drop_privilege(privilege);
    return error;
}
