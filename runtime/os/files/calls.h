/* calls.h: a system call on its way through the overlay, from this process or from one that is traced.
 *
 * Invariant: a call is *prepared*, which may rewrite it or answer it; the kernel makes it in the caller's own process;
 * and it is *finished* with the result. The overlay stays locked throughout, unless the call may block, and then
 * finishing it uses nothing but `rf_request`.
 */
#ifndef RF_OS_FILES_CALLS_H
#define RF_OS_FILES_CALLS_H

#include "os/files/places.h"

#include <sys/un.h>

/* Results beyond the kernel's. */
#define RF_ASK_KERNEL (-5000L) /* of preparing */
#define RF_ASK_AGAIN (-5001L)  /* of finishing */

struct rf_request {
    pid_t pid; /* 0 for this process */
    long number, a[6];
    uintptr_t stack; /* of a traced caller, below which its new arguments go */
    bool is_rfs;     /* rf asks, not the program */
    bool may_block;
    long (*finish)(struct rf_request *request, long result); /* or null */
    union {
        long flags;             /* of an open */
        struct rf_node *folder; /* that is being listed */
        struct rf_address_room {
            long address, size_at;
            uint32_t size;
        } room;
    };
};

/* Private to a process, and good for one call. */
struct rf_workspace {
    struct rf_place places[3]; /* a call's two, and one for the entries of a folder */
    char text[RF_REAL_PATH];
    struct sockaddr_un address;
    _Alignas(16) char buffer[8192];
};
extern struct rf_workspace *rf_workspace; /* null under --files=keep, and where the tracer does the work */

int rf_path_argument(long number); /* of a call that concerns the overlay: its first; or -1 */
long rf_prepare_request(struct rf_request *request);

/* The caller's memory. */
bool rf_peek(const struct rf_request *request, void *to, long from, size_t size);
bool rf_poke(const struct rf_request *request, long to, const void *from, size_t size);
long rf_hand_to_caller(struct rf_request *request, const void *data,
                       size_t size); /* the address at which the caller has it */

long rf_status_of(const struct rf_request *request, struct stat *status); /* its first argument, a descriptor */

/* Where a call keeps a path: the numbers of its arguments, or -1. With no path it acts on the descriptor. */
struct rf_path_arguments {
    int8_t at, path, flags;
    enum rf_last_link last; /* unless the flags say otherwise */
};

/* Resolves that path. */
long rf_locate(const struct rf_request *request, struct rf_path_arguments where, struct rf_place *place);
long rf_read_path(const struct rf_request *request, long address); /* into rf_workspace->text */

/* Gives the call the place's real path. Returns RF_ASK_KERNEL. */
long rf_route(struct rf_request *request, int argument, struct rf_place *place);

/* Of a call that is to change a place: 1 if it has been claimed, 0 if the overlay does not cover it, or an error. */
long rf_claim_to_change(struct rf_place *place);
void rf_note_use_of(const struct rf_place *place); /* it is no log */
void rf_note_change_of(struct rf_node *node);
void rf_note_created(const struct rf_place *place);

typedef long rf_preparer(struct rf_request *request, struct rf_path_arguments where);

/* looking.c */
rf_preparer rf_prepare_look, rf_prepare_status, rf_prepare_read_link, rf_prepare_entering, rf_prepare_getcwd;
struct rf_ownership rf_shown_ownership(const struct rf_node *node, const struct stat *upper);

/* Has the place name the lower file, where that is the one to open: a merged folder, a pipe, a socket or a device. */
void rf_prefer_lower(struct rf_place *place);

/* listing.c */
rf_preparer rf_prepare_listing;

/* contents.c */
rf_preparer rf_prepare_open, rf_prepare_adjust, rf_prepare_resize, rf_prepare_lock, rf_prepare_watch;

/* names.c */
rf_preparer rf_prepare_create, rf_prepare_remove, rf_prepare_rename, rf_prepare_link;
long rf_claim_entries(struct rf_place *folder, struct rf_place *entry, size_t most); /* that are still lower */

/* addresses.c */
rf_preparer rf_prepare_bind, rf_prepare_dial, rf_prepare_peer;

/* keys.c and privilege.c */
rf_preparer rf_prepare_key, rf_prepare_queue, rf_prepare_new_user;

/* direct.c. Puts `copy`, unless it is an error, in the descriptor's place. */
void rf_move_descriptor(int fd, long copy);

/* plan.c */
void rf_write_plan(void);

/* tracer.c */
bool rf_is_traced(void);
void rf_stop_tracees(void);

#endif
