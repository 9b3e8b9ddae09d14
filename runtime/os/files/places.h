/* places.h: where a path leads in an execution's files.
 *
 * Invariant: the overlay follows every link and ".." itself, since the kernel would follow them in one tree only. So
 * the path that it gives the kernel has neither, except as its last name. The root's path is empty.
 */
#ifndef RF_OS_FILES_PLACES_H
#define RF_OS_FILES_PLACES_H

#include "os/files/nodes.h"

/* What becomes of a link that a path ends in. */
enum rf_last_link { RF_FOLLOW, RF_NO_FOLLOW /* unless a slash follows it */, RF_ENTRY /* never */ };

struct rf_place {
    struct rf_node *folder, *node; /* of its parent and itself, if they are upper */
    struct stat status;            /* of `real`; the mode is 0 if nothing is there */
    const char *name;              /* in `path` */
    const char *tail;              /* "/", "/." or "/..", if the program's path ended so; or empty */
    bool is_upper;
    bool is_diverted; /* the kernel might get elsewhere by the program's own path */
    bool is_opaque;   /* it was reached through /proc, and `path` says nothing */
    char path[RF_REAL_PATH], real[RF_REAL_PATH];
    char pending[RF_REAL_PATH], lower[RF_REAL_PATH], spare[RF_REAL_PATH]; /* room to work in */
};

/* A path as one process gives it to the kernel. */
struct rf_lookup {
    pid_t pid; /* 0 for this process */
    int at;
    const char *text; /* empty for `at` itself */
    enum rf_last_link last;
    uint64_t limits; /* openat2's RESOLVE_ flags */
};

/* It is no error if only the last name is missing. */
long rf_find_place(struct rf_place *place, const struct rf_lookup *lookup);

/* Makes it upper, with the folders above it. A stand-in for a file is hollow at first. */
long rf_claim_place(struct rf_place *place);

/* Rewrites a path that the kernel reports as the program knows it. False if it names a folder that is gone. */
bool rf_virtualize(char path[RF_REAL_PATH]);

char *rf_descriptor_path(char buffer[RF_ANCHOR_PATH], pid_t pid, int fd); /* in /proc; it may be AT_FDCWD */

/* stand_ins.c */

/* Whether the overlay may claim it: not in the kernel's own file systems, nor where a change would fail anyway. */
bool rf_is_covered(struct rf_place *place);
bool rf_is_worth_copying(struct rf_place *place); /* before it is known to change */
long rf_make_top(struct rf_place *place);
long rf_stand_in(struct rf_place *place); /* whose folder is upper */
long rf_fill(struct rf_node *node);       /* which may be null */
long rf_open_anchor(const struct rf_node *node, long flags);

#endif
