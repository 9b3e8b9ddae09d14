/* ipc_objects.c: see ipc_objects.h. */
#include "base/ipc_objects.h"
#include "arch/machine.h"

#include <fcntl.h>
#include <sys/ipc.h>

long rf_find_ipc_object(const struct rf_ipc_object *object) {
    if (object->call != SYS_mq_open) return rf_syscall(object->call, object->key, 0, 0);
    long queue = rf_syscall(SYS_mq_open, object->name, O_RDONLY | O_CLOEXEC, 0, 0);
    return queue < 0 ? queue : rf_syscall(SYS_close, queue);
}

static void remove_object(const struct rf_ipc_object *object) {
    switch (object->call) {
    case SYS_mq_open: rf_syscall(SYS_mq_unlink, object->name); break;
    case SYS_shmget: rf_syscall(SYS_shmctl, rf_find_ipc_object(object), IPC_RMID, 0); break;
    case SYS_semget: rf_syscall(SYS_semctl, rf_find_ipc_object(object), 0, IPC_RMID, 0); break;
    case SYS_msgget: rf_syscall(SYS_msgctl, rf_find_ipc_object(object), IPC_RMID, 0); break;
    }
}

void rf_remove_ipc_objects(long at, const char *list) {
    struct rf_ipc_object object = {0};
    long file = rf_syscall(SYS_openat, at, list, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0) return;
    while (rf_syscall(SYS_read, file, &object, sizeof object) == sizeof object) remove_object(&object);
    rf_syscall(SYS_close, file);
    rf_syscall(SYS_unlinkat, at, list, 0);
}
