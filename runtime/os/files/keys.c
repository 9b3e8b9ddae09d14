/* keys.c: System V's keys and the names of POSIX message queues, which are shared like files but lie in no folder.
 *
 * Invariant: unless an object had the key or name before, the kernel is given another that is this worker's alone. It
 * is listed before the object is made, so that even a kill leaves none behind for good.
 */
#include "base/ipc_objects.h"
#include "os/files/calls.h"

#include <stdio.h>
#include <sys/ipc.h>

static long list(const struct rf_ipc_object *object) {
    uint64_t key = rf_combine(rf_combine(rf_path_key(object->name), (uint32_t)object->key), (uint64_t)object->call);
    if (rf_binding(RF_BY_KEY, key)) return 0;
    char path[RF_ANCHOR_PATH];
    struct rf_privilege privilege = rf_take_privilege();
    long file = rf_overlay->top ? 0 : rf_make_top(rf_workspace->places);
    if (!file)
        file = rf_syscall(SYS_openat, AT_FDCWD, rf_own_path(path, "objects"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    long written = file < 0 ? file : rf_syscall(SYS_write, file, object, sizeof *object);
    rf_syscall(SYS_close, file);
    rf_drop_privilege(privilege);
    if (written != sizeof *object)
        return rf_overlay_fail("keep an execution's files in", rf_overlay->folder, written < 0 ? written : -ENOSPC);
    rf_overlay->is_touched = rf_overlay->has_objects = true;
    return rf_bind(&rf_overlay->passing, RF_BY_KEY, key, NULL) ? 0 : -ENOMEM;
}

long rf_prepare_key(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct rf_ipc_object object = {request->number, .key = (int)request->a[0]};
    if (object.key == IPC_PRIVATE) return RF_ASK_KERNEL;
    if (rf_find_ipc_object(&object) != -ENOENT) {
        rf_cannot_undo("changes to a System V object that was there before", "");
        return RF_ASK_KERNEL;
    }
    request->a[0] = object.key = (int)(rf_combine(rf_path_key(rf_overlay->folder), (uint32_t)object.key) >> 33 | 1);
    long error = request->a[request->number == SYS_msgget ? 1 : 2] & IPC_CREAT ? list(&object) : 0;
    return error ? error : RF_ASK_KERNEL;
}

long rf_prepare_queue(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct rf_ipc_object *object = memset(rf_workspace->buffer, 0, sizeof *object);
    const char *name = rf_workspace->text;
    if (rf_read_path(request, request->a[0]) || strlen(name) > NAME_MAX || !*name || strchr(name, '/'))
        return RF_ASK_KERNEL;
    object->call = SYS_mq_open;
    memcpy(object->name, name, strlen(name));
    if (rf_find_ipc_object(object) != -ENOENT) {
        rf_cannot_undo("changes to the message queue /", name);
        return RF_ASK_KERNEL;
    }
    (void)snprintf(object->name, sizeof object->name, "rf-%016lx",
                   rf_combine(rf_path_key(rf_overlay->folder), rf_path_key(name)));
    long error = request->number == SYS_mq_open && request->a[1] & O_CREAT ? list(object) : 0;
    request->a[0] = rf_hand_to_caller(request, object->name, strlen(object->name) + 1);
    return error ? error : RF_ASK_KERNEL;
}
