/* ipc_objects.h: a file that lists System V objects and POSIX message queues, so that they can be removed by whoever
 * outlives their maker.
 */
#ifndef RF_BASE_IPC_OBJECTS_H
#define RF_BASE_IPC_OBJECTS_H

#include <limits.h>

struct rf_ipc_object {
    long call; /* that makes it: SYS_shmget, SYS_semget, SYS_msgget or SYS_mq_open */
    int key;
    char name[NAME_MAX + 1];
};

/* The id of one that exists, or 0 for a queue; else -errno. */
long rf_find_ipc_object(const struct rf_ipc_object *object);

/* Removes the list too. */
void rf_remove_ipc_objects(long at, const char *list);

#endif
