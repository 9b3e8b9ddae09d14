/* privilege.c: the overlay of a program that starts as root and becomes another user.
 *
 * Invariant: the overlay's own files are always the first user's, and the program's calls are made as whoever it is
 * now. So such a process keeps its capabilities, out of effect, and the store lets other users pass.
 */
#include "os/files/calls.h"

#include <sys/prctl.h>

long rf_prepare_new_user(struct rf_request *request, struct rf_path_arguments where) {
    (void)request, (void)where;
    if (!rf_overlay->began_as_root || !*rf_overlay->folder) return RF_ASK_KERNEL;
    *strrchr(rf_join(rf_workspace->text, rf_overlay->folder, "", ""), '/') = 0;
    rf_syscall(SYS_fchmodat, AT_FDCWD, rf_workspace->text, S_IRWXU | S_IXGRP | S_IXOTH);
    rf_overlay->changes_user = true;
    return RF_ASK_KERNEL;
}

static long capabilities(long call, struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3]) {
    return rf_syscall(call, &(struct __user_cap_header_struct){.version = _LINUX_CAPABILITY_VERSION_3}, sets);
}

struct rf_privilege rf_take_privilege(void) {
    struct rf_privilege old = {0};
    if (!rf_overlay->changes_user || capabilities(SYS_capget, old.sets)) return old;
    struct rf_privilege all = old;
    for (size_t i = 0; i < RF_COUNT(all.sets); i++) all.sets[i].effective = all.sets[i].permitted;
    old.is_taken = !capabilities(SYS_capset, all.sets);
    if (old.is_taken) old.user = rf_syscall(SYS_setfsuid, 0);
    return old;
}

void rf_drop_privilege(struct rf_privilege old) {
    if (!old.is_taken) return;
    rf_syscall(SYS_setfsuid, old.user);
    capabilities(SYS_capset, old.sets);
}

void rf_keep_privilege(void) {
    if (rf_overlay->began_as_root) rf_syscall(SYS_prctl, PR_SET_KEEPCAPS, 1);
}
