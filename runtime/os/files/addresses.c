/* addresses.c: local sockets, whose addresses are paths.
 *
 * Invariant: an upper path may be too long for an address. So a socket is bound to its anchor and then linked to its
 * place, and wherever the kernel reports the anchor, the program is told the address that it gave.
 */
#include "os/files/calls.h"

#include <stdlib.h>
#include <sys/socket.h>

enum { PATH_AT = offsetof(struct sockaddr_un, sun_path) };

/* Whether it is a path, which is then left in rf_workspace->text. */
static bool read_address(const struct rf_request *request, long address, uint32_t size) {
    struct sockaddr_un *given = &rf_workspace->address;
    if (size <= PATH_AT || size > sizeof *given || !rf_peek(request, given, address, size)) return false;
    if (given->sun_family != AF_UNIX || !*given->sun_path) return false;
    memcpy(rf_workspace->text, given->sun_path, size - PATH_AT);
    rf_workspace->text[size - PATH_AT] = 0;
    return true;
}

static long lend_address(struct rf_request *request, const char *path) {
    struct sockaddr_un *address = &rf_workspace->address;
    if (strlen(path) >= sizeof address->sun_path) rf_overlay_fail("reach the socket", path, -ENAMETOOLONG);
    strncpy(address->sun_path, path, sizeof address->sun_path - 1);
    address->sun_path[sizeof address->sun_path - 1] = 0;
    return rf_hand_to_caller(request, address, sizeof *address);
}

static long finish_binding(struct rf_request *request, long result) {
    (void)request;
    const struct rf_place *place = rf_workspace->places;
    struct stat status;
    char anchor[RF_ANCHOR_PATH];
    if (result) return result;
    rf_anchor_path(anchor, &(struct rf_node){.anchor = rf_overlay->anchors});
    if ((result = rf_syscall(SYS_linkat, AT_FDCWD, anchor, AT_FDCWD, place->real, 0))) return result;
    rf_note_created(place);
    struct rf_node *node = rf_lstat(anchor, &status) ? NULL : rf_upper_node(&status);
    if (node) node->anchor = rf_overlay->anchors, node->more_links = -1;
    rf_bind(&rf_overlay->passing, RF_BY_ADDRESS, rf_path_key(anchor),
            (void *)rf_layer_copy(&rf_overlay->passing, rf_workspace->text));
    rf_overlay->has_addresses = true;
    return 0;
}

long rf_prepare_bind(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct rf_place *place = rf_workspace->places;
    char anchor[RF_ANCHOR_PATH];
    if (!read_address(request, request->a[1], (uint32_t)request->a[2])) return RF_ASK_KERNEL;
    long error =
        rf_find_place(place, &(struct rf_lookup){request->pid, AT_FDCWD, rf_workspace->text, .last = RF_ENTRY});
    if (error || place->status.st_mode) return error ? error : -EADDRINUSE;
    long claimed = *place->tail ? -ENOENT : rf_claim_to_change(place);
    if (claimed <= 0) return claimed ? claimed : RF_ASK_KERNEL;
    *strrchr(rf_join(place->spare, place->real, "", ""), '/') = 0;
    if ((error = rf_syscall(SYS_faccessat, AT_FDCWD, place->spare, W_OK))) return error;
    request->a[1] = lend_address(request, rf_anchor_path(anchor, &(struct rf_node){.anchor = ++rf_overlay->anchors}));
    request->a[2] = sizeof(struct sockaddr_un);
    request->finish = finish_binding;
    return RF_ASK_KERNEL;
}

long rf_prepare_dial(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct rf_place *place = rf_workspace->places;
    struct msghdr *message = (struct msghdr *)rf_workspace->buffer;
    long *given = request->a + (request->number == SYS_sendto ? 4 : 1);
    bool in_message = request->number == SYS_sendmsg;
    request->may_block = true;
    if (!rf_overlay->is_touched || (in_message && !rf_peek(request, message, *given, sizeof *message)) ||
        !read_address(request, in_message ? (long)message->msg_name : given[0],
                      in_message ? message->msg_namelen : (uint32_t)given[1]))
        return RF_ASK_KERNEL;
    long error =
        rf_find_place(place, &(struct rf_lookup){request->pid, AT_FDCWD, rf_workspace->text, .last = RF_FOLLOW});
    if (!place->is_diverted) return RF_ASK_KERNEL;
    if (!error) error = rf_syscall(SYS_faccessat, AT_FDCWD, place->real, W_OK);
    if (error || !S_ISSOCK(place->status.st_mode)) return error ? error : -ECONNREFUSED;
    if (place->node && !place->node->lower && !place->node->anchor) return -ECONNREFUSED; /* made by mknod */
    if (place->node && !place->node->lower) rf_anchor_path(place->real, place->node);
    rf_prefer_lower(place);
    long address = lend_address(request, place->real);
    message->msg_name = (void *)address;
    message->msg_namelen = sizeof(struct sockaddr_un);
    given[0] = in_message ? rf_hand_to_caller(request, message, sizeof *message) : address;
    if (!in_message) given[1] = sizeof(struct sockaddr_un);
    return RF_ASK_KERNEL;
}

static long finish_peer(struct rf_request *request, long result) {
    struct rf_address_room room = request->room;
    uint32_t size;
    if (result < 0 || !rf_overlay->has_addresses || !rf_peek(request, &size, room.size_at, sizeof size) ||
        size > room.size || !read_address(request, room.address, size))
        return result;
    void **given = rf_binding(RF_BY_ADDRESS, rf_path_key(rf_workspace->text));
    if (!given || !*given) return result;
    size_t length = strlen(*given) + 1;
    memset(rf_workspace->text, 0, sizeof(struct sockaddr_un));
    memcpy(rf_workspace->text, *given, length);
    rf_poke(request, room.address + PATH_AT, rf_workspace->text,
            RF_MIN(RF_MAX(length + PATH_AT, size), room.size) - PATH_AT);
    rf_poke(request, room.size_at, &(uint32_t){(uint32_t)(PATH_AT + length)}, sizeof size);
    return result;
}

long rf_prepare_peer(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct rf_address_room *room = &request->room;
    const long *given = request->a + (request->number == SYS_recvfrom ? 4 : 1);
    request->may_block = true;
    if (!request->pid && !rf_overlay->has_addresses) return RF_ASK_KERNEL; /* a traced call may wait for the first */
    *room = (struct rf_address_room){given[0], .size_at = given[1]};
    if (request->number == SYS_recvmsg) {
        room->size_at = given[0] + (long)offsetof(struct msghdr, msg_namelen);
        if (!rf_peek(request, &room->address, given[0], sizeof room->address)) return RF_ASK_KERNEL;
    }
    if (room->address && rf_peek(request, &room->size, room->size_at, sizeof room->size)) request->finish = finish_peer;
    return RF_ASK_KERNEL;
}
