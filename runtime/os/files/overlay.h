/* overlay.h: the same files for every execution, under --files=undo.
 *
 * The real files are the *lower* ones. A worker has a private *upper* tree that mirrors the folders in which the
 * program changes something. Before a name changes it is *claimed*: a *stand-in* for what has the name, if anything,
 * is made in the upper tree, and from then on only that tree says what the name is. The kernel then makes the
 * program's call there, so it is the kernel that decides on its errors.
 *
 * Invariant: no call of an execution's changes a lower file, so emptying the upper tree undoes it, and a kill loses
 * nothing. All state lies in rf_keep's memory and holds no descriptor, so every process of an execution shares it.
 */
#ifndef RF_OS_FILES_OVERLAY_H
#define RF_OS_FILES_OVERLAY_H

#include "os/os.h"
#include "protocol/files.h"

#include <sys/stat.h>

/* Without this call, as under --files=keep, the others here do nothing. It takes `size` bytes of rf_keep's. `folder` is
 * the worker's in the store, or empty if there is no store. */
void rf_overlay_init(const char *folder, struct rf_file_marks *marks, size_t size);

/* All that a process needs before its first call: the worker, or one that an execution has started by exec. */
void rf_overlay_enter(void);

bool rf_overlay_concerns(long number);

/* scene.c. After rf_overlay_init; and before each call that reaches beyond the process. */
void rf_scene_init(bool *is_used);
void rf_stage_scene(const struct rf_system_call *call, bool starts_process);

/* Makes such a call in the execution's files, with `pass` to reach the kernel. */
long rf_overlay_call(const struct rf_system_call *call, long (*pass)(const struct rf_system_call *call));

/* Moves this process's descriptors and mappings of lower files to the copies that other processes have made. */
void rf_overlay_catch_up(void);

/* Turns the kernel's answer into the program's, in which a file keeps its identity when it is copied. */
void rf_overlay_show(struct stat *status);

/* Of any regular file, by its rf_file_identity. */
void rf_overlay_note_write(uint64_t file);

/* Before a file is mapped shared. */
void rf_overlay_will_map(long fd);

/* In a child that rf's trap is about to leave, and before it runs any more of the program. It and all its descendants
 * are traced from here on, and share the execution's files. */
void rf_overlay_follow(void);

/* In the root, for the process that is to call that. The tracer must not become anyone's child. */
void rf_overlay_start_tracer(void);

/* A call has failed for lack of space, or an execution has failed. Refuses to go on if the store is full. */
void rf_overlay_check_room(void);

/* Tells the user, once, of a change that outlasts its execution. */
void rf_cannot_undo(const char *what, const char *name);

/* Collects the logs and empties the overlay. The first execution that `may_stand` and has changed anything becomes
 * the worker's result. Returns null, or a line for the user. */
const char *rf_overlay_end(bool may_stand);

#endif
