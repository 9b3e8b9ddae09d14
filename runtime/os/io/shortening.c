/* shortening.c: the short reads and writes of --faults.
 *
 * Invariant: only what Linux may cut is cut. A stream socket has no boundaries, and a file may fill its disk. A pipe
 * takes a write of up to PIPE_BUF whole and gives a reader all that it has, as a file does; a message is never cut.
 */
#include "os/io/descriptors.h"
#include "sched/inject/inject.h"

#include <limits.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* The fewest bytes that the call can move, or 0 if it moves all. */
static size_t unit_of(const struct rf_system_call *call, int flags, bool sends) {
    long fd = call->a[0];
    switch (rf_descriptor(fd).kind) {
    case RF_FD_FILE: return sends && rf_descriptor(fd).file;
    case RF_FD_STREAM: return sends ? PIPE_BUF : 0;
    case RF_FD_SOCKET:
        if (rf_socket_option(fd, SOL_SOCKET, SO_TYPE) != SOCK_STREAM || flags & (MSG_OOB | MSG_ERRQUEUE)) return 0;
        return sends ? 1 : flags & MSG_WAITALL ? 0 : (size_t)rf_socket_option(fd, SOL_SOCKET, SO_RCVLOWAT);
    default: return 0;
    }
}

size_t rf_size_to_transfer(const struct rf_system_call *call, size_t size, int flags, bool sends) {
    if (!rf_is_own_transfer(call)) return size;
    size_t unit = unit_of(call, flags, sends);
    if (!unit || size <= unit) return size;
    size_t queued = sends ? 0 : (size_t)rf_queued_bytes(call->a[0], FIONREAD);
    size_t units = ((queued > unit ? RF_MIN(queued, size) : size) + unit - 1) / unit;
    const size_t sizes[] = {units / 2 * unit, unit, (units - 1) * unit};
    const struct rf_injection *injection = rf_offer_fault(call->self, RF_INJECT_SHORT_IO, sizes, RF_COUNT(sizes));
    return injection ? injection->detail : size;
}
