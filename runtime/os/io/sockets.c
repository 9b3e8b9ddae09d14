/* sockets.c: connecting and accepting, and telling whether another process can be at a socket's far end.
 *
 * It can if the socket is bound to an address that others may know, until the program connects to that address
 * itself; or if it is connected to an address that is none of the program's own.
 */
#include "os/io/descriptors.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static bool is_internet(const struct sockaddr *address) {
    return address->sa_family == AF_INET || address->sa_family == AF_INET6;
}

static in_port_t port_of(const struct sockaddr *address) { return ((const struct sockaddr_in *)address)->sin_port; }

static bool is_bound_to(long fd, const struct sockaddr *address, socklen_t size) {
    struct sockaddr_storage storage = {0};
    const struct sockaddr *own = (struct sockaddr *)&storage;
    socklen_t own_size = sizeof storage;
    if (rf_pass(&(struct rf_system_call){.number = SYS_getsockname, .a = {fd, (long)&storage, (long)&own_size}}))
        return false;
    if (is_internet(address)) return is_internet(own) && port_of(own) == port_of(address);
    const char *path = ((const struct sockaddr_un *)address)->sun_path;
    if (own->sa_family != AF_UNIX || address->sa_family != AF_UNIX) return false;
    if (*path) return !strncmp(path, ((struct sockaddr_un *)&storage)->sun_path, size - sizeof(sa_family_t));
    return own_size == size && !memcmp(own, address, size);
}

long rf_sys_socket(struct rf_system_call *call) {
    rf_start();
    long fd = rf_add_descriptor(rf_pass(call), RF_FD_SOCKET, NULL);
    if (fd >= 0 && is_internet(&(struct sockaddr){.sa_family = (sa_family_t)call->a[0]})) rf_adopt_socket(fd, NULL);
    return fd;
}

/* Below the range from which the kernel hands ports out, or else asked for by name. */
static void refuse_fixed_port(const struct rf_system_call *call) {
    enum { LEAST_PASSING_PORT = 32768 };
    struct sockaddr_in address = {0};
    struct iovec to = {&address, sizeof address}, from = {(void *)call->a[1], sizeof address};
    if (!rf_settings()->shares_ports) return;
    rf_syscall(SYS_process_vm_readv, rf_syscall(SYS_getpid), &to, 1, &from, 1, 0);
    if (is_internet((struct sockaddr *)&address) && address.sin_port &&
        (call->number == SYS_bind || ntohs(address.sin_port) < LEAST_PASSING_PORT))
        rf_refuse(RF_FIXED_PORT);
}

long rf_sys_bind(struct rf_system_call *call) {
    const struct sockaddr *address = (const struct sockaddr *)call->a[1];
    refuse_fixed_port(call);
    /* The last execution's connections linger on the port. For datagrams the option would let two sockets share it. */
    if (rf_socket_option(call->a[0], SOL_SOCKET, SO_TYPE) != SOCK_DGRAM)
        rf_syscall(SYS_setsockopt, call->a[0], SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    long result = rf_pass(call);
    if (!result && (!is_internet(address) || port_of(address))) rf_descriptor(call->a[0]).conduit->outside = true;
    return result;
}

struct dialling {
    struct rf_conduit *conduit;
    struct sockaddr_storage address;
    socklen_t size;
};

static void find_peer(void *data) {
    struct dialling *dialling = data;
    for (long other = 0; other < rf_descriptor_limit() && dialling->conduit->outside; other++) {
        struct rf_descriptor descriptor = rf_known_descriptor(other);
        if (descriptor.conduit != dialling->conduit &&
            (descriptor.kind == RF_FD_SOCKET || (descriptor.kind && descriptor.conduit->listens)) &&
            is_bound_to(other, (const struct sockaddr *)&dialling->address, dialling->size))
            dialling->conduit->outside = descriptor.conduit->outside = false;
    }
}

static void note_peer(long fd, const struct sockaddr *address, socklen_t size) {
    struct dialling dialling = {rf_descriptor(fd).conduit, .size = RF_MIN(size, (socklen_t)sizeof dialling.address)};
    memcpy(&dialling.address, address, dialling.size);
    dialling.conduit->outside = true;
    rf_visit_all(find_peer, &dialling, sizeof dialling);
    if (dialling.conduit->outside) rf_involve_outside();
}

/* Not knowing which listener is at an address, rf counts the changes to all. */
static RF_WORLD uint32_t vacancies;

void rf_note_vacancy(void) { vacancies++; }

/* Also shutdown, which ends listening. */
long rf_sys_listen(struct rf_system_call *call) {
    long result = rf_sys_io_step(call);
    struct rf_descriptor descriptor = rf_descriptor(call->a[0]);
    if (result) return result;
    descriptor.conduit->listens |= call->number == SYS_listen;
    rf_note_tcp_use(descriptor.conduit);
    if (descriptor.conduit->listens) rf_note_vacancy();
    rf_kernel_changed();
    return 0;
}

struct connecting {
    struct rf_kernel_wait wait; /* first */
    uint32_t vacancies;         /* at the last try */
};

static bool may_have_room(const struct rf_kernel_wait *wait) {
    return vacancies != ((const struct connecting *)wait)->vacancies;
}

static void begin_io_step(const struct rf_system_call *call) {
    rf_begin_descriptor_step(call->self, call->a[0]);
    rf_release_io(call->self, NULL);
}

/* For a socket that blocks. Returns -EINPROGRESS or -EALREADY while a TCP handshake is under way. */
static long connect_at_once(const struct rf_system_call *call) {
    long result = rf_pass_without_blocking(call);
    return result == -EINPROGRESS ? rf_pass_without_blocking(call) : result; /* within the machine, it is over by now */
}

/* Begins and ends within a step. A full TCP listener would drop the request, which the kernel repeats only after a
 * real second; so it is not sent until there is room. */
static long connect_blocking(struct rf_system_call *call, uint64_t deadline) {
    enum { RETRY = RF_MILLISECOND };
    const struct sockaddr *address = (const struct sockaddr *)call->a[1];
    const struct rf_conduit *conduit = rf_descriptor(call->a[0]).conduit;
    for (;;) {
        int fd = (int)call->a[0];
        bool held_back =
            conduit->tcp && is_internet(address) && !conduit->dialled_port && rf_backlog_is_full(port_of(address));
        long result = held_back ? -EAGAIN : connect_at_once(call);
        bool under_way = result == -EALREADY;
        if (!under_way && !held_back && (result != -EAGAIN || conduit->tcp)) return result;
        note_peer(fd, address, (socklen_t)call->a[2]);
        rf_close_io(call->self, result, under_way);
        struct connecting connecting = {
            {under_way ? rf_descriptor_is_ready : may_have_room, rf_descriptor_is_outside, call, fd, .events = POLLOUT},
            vacancies};
        bool unseen = !under_way && (conduit->outside || rf_has_children_outside()); /* another process may make room */
        uint64_t until = unseen ? RF_MIN(deadline, rf_deadline_in(RETRY)) : deadline;
        result = rf_await_kernel(&connecting.wait, NULL, until, rf_interruption_by(deadline));
        if (!result || (result == -ETIMEDOUT && until < deadline)) continue;
        if (held_back) connect_at_once(call); /* TCP goes on trying after the call has returned */
        return result == -EINTR ? result : conduit->tcp ? -EINPROGRESS : -EAGAIN;
    }
}

long rf_sys_connect(struct rf_system_call *call) {
    int fd = (int)call->a[0];
    const struct sockaddr *address = (const struct sockaddr *)call->a[1];
    if (!call->trap) rf_pass_cancellation_point(call->self);
    if (!address) return rf_pass(call);
    refuse_fixed_port(call);
    rf_start();
    begin_io_step(call);
    struct rf_descriptor descriptor = rf_descriptor(fd);
    uint64_t deadline = descriptor.kind == RF_FD_SOCKET ? rf_blocking_deadline(fd, true) : RF_TRY;
    long result = deadline == RF_TRY ? rf_pass(call) : connect_blocking(call, deadline);
    if (!result || result == -EINPROGRESS || result == -EINTR) {
        note_peer(call->a[0], address, (socklen_t)call->a[2]);
        if (descriptor.conduit->tcp && is_internet(address)) descriptor.conduit->dialled_port = port_of(address);
        rf_note_tcp_use(descriptor.conduit);
    }
    return rf_close_io(call->self, result, true);
}

long rf_sys_accept(struct rf_system_call *call) {
    rf_start();
    int fd = (int)call->a[0];
    struct rf_conduit *listener = rf_descriptor(fd).conduit;
    bool listens = listener->listens || rf_socket_option(fd, SOL_SOCKET, SO_ACCEPTCONN);
    uint64_t deadline = listens ? rf_blocking_deadline(fd, false) : RF_TRY;
    struct rf_kernel_wait wait = {rf_descriptor_is_ready, rf_descriptor_is_outside, call, fd, .events = POLLIN};
    long result = rf_await_kernel(&wait, listener, deadline, rf_interruption_by(deadline));
    if (result == -ETIMEDOUT && deadline != RF_TRY)
        result = -EAGAIN;
    else if (result != -EINTR)
        result = rf_add_descriptor(rf_pass(call), RF_FD_SOCKET, NULL);
    if (result >= 0) {
        rf_descriptor(result).conduit->outside = listener->outside;
        if (listener->tcp) rf_adopt_socket(result, listener->tcp);
        rf_note_vacancy();
        rf_acquire_io(call->self, NULL);
    }
    return rf_close_io(call->self, result, result >= 0);
}

long rf_sys_io_step(struct rf_system_call *call) {
    begin_io_step(call);
    return rf_close_io(call->self, rf_pass(call), true);
}
