/* tcp.c: keeping TCP's timers, which run in real time, out of an execution.
 *
 * Invariant: virtual time does not jump, and no deadlock is declared, while the kernel still owes one of the program's
 * sockets something from another. Nagle's algorithm is off, and a cork runs out in virtual time.
 */
#include "os/io/descriptors.h"
#include "sched/tree/tree.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

struct rf_tcp {
    struct rf_timer cork;  /* first; armed while the kernel may be holding data back at the program's wish */
    bool no_delay, corked; /* as the program set them */
    int receive_buffer;    /* likewise, if the real one is larger; or 0 */
};

static RF_WORLD bool unsettled; /* a TCP socket has been used since rf_settle_tcp */

static struct rf_tcp *tcp_of(long fd) { return rf_descriptor(fd).conduit->tcp; }

/* The next TCP socket whose far end is the program's too, or -1. */
static long next_inside(long fd) {
    while (++fd < rf_descriptor_limit()) {
        struct rf_descriptor descriptor = rf_known_descriptor(fd);
        if (descriptor.kind && descriptor.conduit->tcp && !descriptor.conduit->outside) return fd;
    }
    return -1;
}

static void turn_on(long fd, int option) {
    rf_syscall(SYS_setsockopt, fd, IPPROTO_TCP, option, &(int){1}, sizeof(int));
}

static struct tcp_info info_of(long fd) {
    struct tcp_info info = {0};
    rf_syscall(SYS_getsockopt, fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info;
}

/* Setting TCP_NODELAY pushes, even past a cork. */
static void cork_runs_out(struct rf_timer *timer) {
    for (long fd = -1; (fd = next_inside(fd)) >= 0;)
        if (&tcp_of(fd)->cork == timer) turn_on(fd, TCP_NODELAY);
    unsettled = true;
    rf_kernel_changed();
}

void rf_adopt_socket(long fd, const struct rf_tcp *listener) {
    if (rf_syscall(SYS_setsockopt, fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int))) return;
    struct rf_tcp *tcp = rf_descriptor(fd).conduit->tcp = rf_alloc(sizeof *tcp);
    *tcp = (struct rf_tcp){{.fire = cork_runs_out}, listener && listener->no_delay, listener && listener->corked, 0};
    unsettled = true;
}

void rf_note_tcp_use(const struct rf_conduit *conduit) { unsettled |= conduit->tcp != NULL; }

void rf_note_tcp_send(const struct rf_conduit *conduit, bool more) {
    enum { CORK_CEILING = 200 * RF_MILLISECOND };
    struct rf_tcp *tcp = conduit->tcp;
    if (!tcp || conduit->outside) return;
    unsettled = true;
    if (!more && !tcp->corked)
        rf_timer_cancel(&tcp->cork);
    else if (!tcp->cork.armed)
        rf_timer_set(&tcp->cork, rf_deadline_in(CORK_CEILING));
}

/* A buffer that shrinks below the window already offered drops segments, which are sent again ever more slowly. */
static long receive_buffer_option(const struct rf_system_call *call, struct rf_tcp *tcp) {
    long fd = call->a[0];
    int before = rf_socket_option(fd, SOL_SOCKET, SO_RCVBUF);
    long result = rf_pass(call);
    if (result) return result;
    if (call->number == SYS_getsockopt) {
        if (tcp->receive_buffer) memcpy((void *)call->a[3], &tcp->receive_buffer, *(const socklen_t *)call->a[4]);
        return 0;
    }
    int after = rf_socket_option(fd, SOL_SOCKET, SO_RCVBUF);
    tcp->receive_buffer = after < before && info_of(fd).tcpi_state == TCP_ESTABLISHED ? after : 0;
    /* The kernel doubles what it is given. */
    if (tcp->receive_buffer) rf_syscall(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVBUF, &(int){before / 2}, sizeof(int));
    return 0;
}

long rf_sys_socket_option(struct rf_system_call *call) {
    long fd = call->a[0];
    struct rf_tcp *tcp = tcp_of(fd);
    if (tcp && (int)call->a[1] == SOL_SOCKET && (int)call->a[2] == SO_RCVBUF) return receive_buffer_option(call, tcp);
    long result = rf_pass(call);
    if (result || !tcp || (int)call->a[1] != IPPROTO_TCP) return result;
    int option = (int)call->a[2];
    if (call->number == SYS_getsockopt) {
        /* The kernel has written a 1, whose first byte is all that is not zero. */
        if (option == TCP_NODELAY && *(const socklen_t *)call->a[4]) *(char *)call->a[3] = (char)tcp->no_delay;
    } else if (option == TCP_NODELAY) {
        tcp->no_delay = *(const int *)call->a[3];
        if (!tcp->no_delay) turn_on(fd, TCP_NODELAY);
        rf_kernel_changed();
    } else if (option == TCP_CORK) {
        tcp->corked = rf_socket_option(fd, IPPROTO_TCP, TCP_CORK);
        if (!tcp->corked) rf_timer_cancel(&tcp->cork);
        unsettled = true;
        rf_kernel_changed();
    }
    return 0;
}

/* `which` is getsockname or getpeername. */
static in_port_t port(long fd, long which) {
    struct sockaddr_in6 address = {0}; /* the port lies where it does in a sockaddr_in */
    rf_syscall(which, fd, &address, &(socklen_t){sizeof address});
    return address.sin6_port;
}

struct backlog {
    uint16_t port;
    bool is_full, has_room;
};

/* For a listener, the kernel puts the length of its queue and the backlog in these two fields. */
static void look_at_listeners(void *data) {
    struct backlog *backlog = data;
    for (long fd = 0; fd < rf_descriptor_limit(); fd++) {
        struct rf_descriptor descriptor = rf_known_descriptor(fd);
        if (!descriptor.kind || !descriptor.conduit->listens || !descriptor.conduit->tcp) continue;
        struct tcp_info info = info_of(fd);
        if (info.tcpi_state != TCP_LISTEN || port(fd, SYS_getsockname) != backlog->port) continue;
        *(info.tcpi_unacked <= info.tcpi_sacked ? &backlog->has_room : &backlog->is_full) = true;
    }
}

bool rf_backlog_is_full(uint16_t listening_port) {
    struct backlog backlog = {.port = listening_port};
    rf_visit_all(look_at_listeners, &backlog, sizeof backlog);
    return backlog.is_full && !backlog.has_room;
}

struct peer {
    in_port_t near, far; /* its own */
    bool exists, has_unread, is_established;
};

/* Also has it send a delayed acknowledgement, if all has been read. */
static void look_at_peer(void *data) {
    struct peer *peer = data;
    for (long fd = -1; !peer->exists && (fd = next_inside(fd)) >= 0;) {
        if (port(fd, SYS_getsockname) != peer->near || port(fd, SYS_getpeername) != peer->far) continue;
        turn_on(fd, TCP_QUICKACK);
        peer->exists = true;
        peer->has_unread = rf_queued_bytes(fd, SIOCINQ);
        peer->is_established = info_of(fd).tcpi_state == TCP_ESTABLISHED;
    }
}

/* How long the kernel may take, in real time, to go on with what the socket has sent; 0 if it is the program's turn. */
static uint64_t patience_with(long fd) {
    enum { DELAYED_ACK = 250 * RF_MILLISECOND };
    const uint64_t retransmission = 4ULL * RF_SECOND;
    const struct rf_conduit *conduit = rf_descriptor(fd).conduit;
    if (conduit->dialled_port && info_of(fd).tcpi_state == TCP_SYN_SENT)
        return rf_backlog_is_full(conduit->dialled_port) ? 0 : retransmission;
    if (conduit->tcp->cork.armed || !rf_queued_bytes(fd, SIOCOUTQ)) return 0;
    struct peer peer = {.near = port(fd, SYS_getpeername), .far = port(fd, SYS_getsockname)};
    rf_visit_all(look_at_peer, &peer, sizeof peer);
    int outstanding = rf_queued_bytes(fd, SIOCOUTQ), unsent = rf_queued_bytes(fd, SIOCOUTQNSD);
    if (!outstanding || info_of(fd).tcpi_state == TCP_CLOSE) return 0;
    if (peer.exists && !peer.has_unread && (unsent || peer.is_established)) return retransmission;
    bool held_up = unsent || !rf_poll_now(&(struct pollfd){(int)fd, POLLOUT, 0}, 1);
    return held_up && outstanding > unsent ? DELAYED_ACK : 0;
}

static void raise_patience(void *data) {
    uint64_t *patience = data;
    for (long fd = -1; (fd = next_inside(fd)) >= 0;) {
        uint64_t own = patience_with(fd);
        *patience = RF_MAX(*patience, own);
    }
}

bool rf_settle_tcp(void) {
    if (!unsettled) return false;
    unsettled = false;
    for (uint64_t waited = 0;; waited += RF_MILLISECOND) {
        uint64_t patience = 0;
        rf_visit_all(raise_patience, &patience, sizeof patience);
        if (waited >= patience) return true;
        rf_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = RF_MILLISECOND}, 0);
        rf_os.tick(false);
    }
}
