/* scene.c: puts a scene (protocol/files.h) into an execution's files, just before the program could tell.
 *
 * Invariant: most programs never look at what a scene holds, and pay nothing for it. Any call that may name one of its
 * entries, lists a folder or starts a process finds all of it there.
 */
#include "base/arena.h"
#include "base/trees.h"
#include "os/files/calls.h"
#include "os/handlers.h"
#include "sched/execution.h"

#include <stdlib.h>

enum { LARGEST_PLAN = 2 << 20 };

static RF_WORKER struct {
    const char *plan, *end;
    bool *is_used;
} scene;

static RF_WORLD bool is_staged;

static const char *after(const char *text) { return text + strlen(text) + 1; }
#define EACH_STEP(step) for (const char *step = scene.plan; (step) < scene.end; (step) = after(after(after(step))))

void rf_scene_init(bool *is_used) {
    const char *folder = rf_settings()->scene;
    struct stat status = {0};
    char path[RF_REAL_PATH];
    if (!*folder) return;
    long file = rf_syscall(SYS_openat, AT_FDCWD, rf_join(path, folder, "/", RF_SCENE_PLAN), O_RDONLY);
    if (file < 0 || rf_syscall(SYS_fstat, file, &status) || status.st_size > LARGEST_PLAN)
        rf_refuse("cannot read the scene in '%s'", folder);
    char *plan = rf_keep((size_t)status.st_size + 3); /* which ends the texts of a plan that is cut short */
    long size = rf_syscall(SYS_read, file, plan, status.st_size);
    rf_syscall(SYS_close, file);
    scene.plan = plan, scene.end = plan + RF_MAX(size, 0), scene.is_used = is_used;
}

static bool has_part(const char *path, const char *name) {
    size_t size = strlen(name);
    for (const char *at = path; size && (at = strstr(at, name)); at++)
        if ((at == path || at[-1] == '/') && (!at[size] || at[size] == '/')) return true;
    return false;
}

static bool may_name_entry(long address) {
    if (rf_read_path(&(struct rf_request){0}, address)) return false;
    EACH_STEP (step)
        if (has_part(rf_workspace->text, basename(after(step)))) return true;
    return false;
}

/* The loader's calls do not, and an execution that began inside dlopen could not be forked. */
static bool may_depend_on_folder(const struct rf_system_call *call, int path) {
    if (path < 0 || call->number == SYS_chdir || rf_read_path(&(struct rf_request){0}, call->a[path])) return true;
    const char *text = rf_workspace->text;
    return *text ? *text != '/' || has_part(text, "cwd") : (int)call->a[0] == AT_FDCWD;
}

static bool could_tell(const struct rf_system_call *call, bool starts_process) {
    if (starts_process || call->number == SYS_getdents64) return true;
    if (!rf_overlay_concerns(call->number)) return false;
    if (call->number == SYS_bind || call->number == SYS_connect) return false; /* a scene has no socket */
    int path = rf_path_argument(call->number);
    bool has_two = call->number == SYS_renameat || call->number == SYS_renameat2 || call->number == SYS_linkat;
    EACH_STEP (step)
        if (*step == RF_SCENE_ENTER && (has_two || may_depend_on_folder(call, path))) return true;
    return (path >= 0 && may_name_entry(call->a[path])) || (has_two && may_name_entry(call->a[3]));
}

#define PASS(call, ...) rf_pass(&(struct rf_system_call){.number = (call), .a = {__VA_ARGS__}})

static long put_file(const char *path, const char *copy, long mode) {
    if (strlen(copy) > NAME_MAX) return -ENAMETOOLONG;
    long from =
        rf_syscall(SYS_openat, AT_FDCWD, rf_join(rf_workspace->text, rf_settings()->scene, "/", copy), O_RDONLY);
    long to = from < 0 ? from : PASS(SYS_openat, AT_FDCWD, (long)path, O_WRONLY | O_CREAT | O_EXCL, mode);
    struct stat status = {0};
    rf_syscall(SYS_fstat, from, &status);
    long error = to < 0 ? to : rf_copy_bytes(from, 0, (uint64_t)status.st_size, to);
    rf_syscall(SYS_close, from);
    rf_syscall(SYS_close, to);
    return error;
}

/* What is to go may have gone since, and what is to come may be there. A folder's entries go before it does. */
static long take(struct rf_thread *self, const char *step) {
    const char *path = after(step), *source = after(path);
    long mode = strtol(step + 1, NULL, 8), result;
    if (*step == RF_SCENE_ENTER) return rf_sys_chdir(&(struct rf_system_call){self, SYS_chdir, {(long)path}, NULL});
    if (*step == RF_SCENE_FOLDER)
        return (result = PASS(SYS_mkdirat, AT_FDCWD, (long)path, mode)) == -EEXIST ? 0 : result;
    if (PASS(SYS_unlinkat, AT_FDCWD, (long)path, 0) == -EISDIR) PASS(SYS_unlinkat, AT_FDCWD, (long)path, AT_REMOVEDIR);
    if (*step == RF_SCENE_LINK) return PASS(SYS_symlinkat, (long)source, AT_FDCWD, (long)path);
    return *step == RF_SCENE_FILE ? put_file(path, source, mode) : 0;
}

void rf_stage_scene(const struct rf_system_call *call, bool starts_process) {
    if (!scene.plan || is_staged || !rf_self() || !could_tell(call, starts_process)) return;
    rf_start();
    is_staged = *scene.is_used = true;
    EACH_STEP (step) {
        long error = take(call->self, step);
        if (error < 0)
            rf_refuse("cannot put '%s' back as the program had found it: %s", after(step),
                      strerrordesc_np((int)-error));
    }
}
