/* descriptors.c: pipes, sockets on loopback, event descriptors, and waiting for them.
 *
 * A script names descriptors by slot, since their numbers differ under rf. A slot that is closed holds a number that is
 * never open.
 */
#include "script.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

enum { EPOLL_SLOT = 4, SPARE_SLOT, SLOTS, CLOSED = 60, LARGE = 18 * RF_PAGE, HUGE = 80 * RF_PAGE };
enum kind { PIPE, STREAM, DATAGRAM, PACKETS, TCP, UDP, LISTENER, EVENT, TIMER, SIGNALS, EPOLL };

static struct {
    atomic_int fd, kind;
} slots[SLOTS];
static struct sockaddr_in listening[2];
/* A poll notices that its descriptor has been closed when anything wakes it, and Linux wakes more than it must. So none
 * is closed while a poll waits for something other than input, and no thread is sent a signal that a poll is not to
 * see. */
static atomic_int poll_count, odd_poll_count;

static char buffers[WORKERS][HUGE];

static int some_slot(void) { return (int)ONE_OF(0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 3, EPOLL_SLOT, SPARE_SLOT); }
static int some_descriptor(void) { return slots[some_slot()].fd; }
static enum kind kind_of_some(void) { return slots[some_slot()].kind; }

static void set_blocking(int fd, bool blocks) { fcntl(fd, F_SETFL, blocks && !alone ? 0 : O_NONBLOCK); }

static int on_loopback(int type, struct sockaddr_in *address) {
    int fd = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    /* Else what a read finds would depend on when the kernel acknowledges. */
    if (type == SOCK_STREAM) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (bind(fd, (struct sockaddr *)address, sizeof *address)) return CLOSED;
    getsockname(fd, (struct sockaddr *)address, &(socklen_t){sizeof *address});
    return fd;
}

static long dial(int fd, const struct sockaddr_in *address) {
    return or_errno(connect(fd, (const struct sockaddr *)address, sizeof *address));
}

static void make_internet_pair(enum kind kind, int ends[2], struct sockaddr_in *first) {
    struct sockaddr_in second;
    ends[0] = on_loopback(kind == UDP ? SOCK_DGRAM : SOCK_STREAM, first);
    ends[1] = on_loopback(kind == UDP ? SOCK_DGRAM : SOCK_STREAM, &second);
    if (kind == UDP)
        dial(ends[0], &second);
    else
        listen(ends[0], 8);
    if (kind != LISTENER) dial(ends[1], first);
    if (kind != TCP) return;
    int listener = ends[0];
    ends[0] = accept(listener, NULL, NULL);
    close(listener);
}

static sigset_t signals_to_read(void) {
    sigset_t set;
    sigemptyset(&set);
    if (ONE_OF(true, true, false)) sigaddset(&set, READ_SIGNAL);
    if (ONE_OF(true, true, false)) sigaddset(&set, QUEUED_READ_SIGNAL);
    return set;
}

static void make_pair(int at) {
    enum kind kind =
        ONE_OF(PIPE, PIPE, PIPE, STREAM, STREAM, DATAGRAM, PACKETS, TCP, TCP, UDP, LISTENER, EVENT, TIMER, SIGNALS);
    static const int types[] = {[STREAM] = SOCK_STREAM, [DATAGRAM] = SOCK_DGRAM, [PACKETS] = SOCK_SEQPACKET};
    int ends[2];
    sigset_t set;
    switch (kind) {
    case PIPE: note(pipe(ends)); break;
    case STREAM:
    case DATAGRAM:
    case PACKETS: socketpair(AF_UNIX, types[kind], 0, ends); break;
    case EVENT: ends[0] = eventfd((unsigned)ONE_OF(0, 2), (int)ONE_OF(0, EFD_SEMAPHORE)); break;
    case TIMER: ends[0] = timerfd_create(CLOCK_REALTIME, 0); break;
    case SIGNALS: set = signals_to_read(), ends[0] = signalfd(-1, &set, 0); break;
    default: make_internet_pair(kind, ends, &listening[at / 2]);
    }
    if (kind >= EVENT) ends[1] = dup(ends[0]);
    for (int i = 0; i < 2; i++) {
        set_blocking(ends[i], true);
        slots[at + i].fd = ends[i];
        slots[at + i].kind = kind;
    }
    redraw();
}

static void make_descriptors(void) {
    make_pair(0);
    make_pair(2);
    slots[EPOLL_SLOT].fd = epoll_create1(0);
    slots[EPOLL_SLOT].kind = EPOLL;
    slots[SPARE_SLOT].fd = CLOSED;
}

static bool is_internet(void) { return kind_of_some() >= TCP && kind_of_some() <= LISTENER; }

/* TCP sizes its buffers by the clock, so it gets no more than always fits. */
static size_t some_size(void) {
    size_t size = (size_t)ONE_OF(0, 1, 4, 8, 8, 8, 128, 128, 3000, LARGE, HUGE);
    return is_internet() ? RF_MAX(RF_MIN(size, 128), 1) : size;
}

static long receive(void) {
    enum { READ, READV, RECV, PREAD } how = ONE_OF(READ, READ, READ, READ, READV, RECV, RECV, RECV, PREAD);
    char *buffer = buffers[own_number()];
    int fd = some_descriptor();
    size_t size = some_size();
    struct iovec parts[] = {{buffer, size / 2}, {buffer + size / 2, size - size / 2}};
    enum kind kind = kind_of_some();
    long result = or_errno(how == READ    ? read(fd, buffer, size)
                           : how == READV ? readv(fd, parts, 2)
                           : how == PREAD ? pread(fd, buffer, size, 0)
                                          : recv(fd, buffer, size,
                                                 (int)ONE_OF(0, MSG_PEEK, MSG_WAITALL, MSG_PEEK | MSG_WAITALL,
                                                             MSG_DONTWAIT, MSG_TRUNC, MSG_OOB)));
    struct signalfd_siginfo record;
    memcpy(&record, buffer, sizeof record);
    if (result > 0 && kind >= EVENT) note(record.ssi_signo); /* or the low half of a count */
    if (result > 0 && kind == SIGNALS) note(record.ssi_code), note(record.ssi_pid == (uint32_t)getpid());
    return result;
}

static long receive_briefly(void) {
    int fd = some_descriptor();
    if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, SHORT_NS / 1000}, sizeof(struct timeval)))
        return -errno;
    ends_soon();
    long result = or_errno(recv(fd, buffers[own_number()], 8, (int)ONE_OF(0, MSG_WAITALL)));
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ONE_OF(0, LONG_SECONDS), 0}, sizeof(struct timeval));
    return result;
}

static long transmit_once(void) {
    enum { WRITE, WRITEV, SEND } how = ONE_OF(WRITE, WRITE, WRITE, WRITEV, SEND);
    char *buffer = buffers[own_number()];
    int fd = some_descriptor();
    size_t size = some_size();
    struct iovec parts[] = {{buffer, size / 2}, {buffer + size / 2, size - size / 2}};
    memcpy(buffer, &(long){ONE_OF(0, 1, 1, 3, -1)}, sizeof(long));
    return or_errno(how == WRITE    ? write(fd, buffer, size)
                    : how == WRITEV ? writev(fd, parts, 2)
                                    : send(fd, buffer, size, (int)ONE_OF(0, MSG_DONTWAIT, MSG_NOSIGNAL)));
}

static long transmit_often(void) {
    size_t size = (size_t)ONE_OF(1, 100, 3000, 4096);
    int fd = some_descriptor();
    if (kind_of_some() > PACKETS) return SKIPPED;
    for (long left = ONE_OF(16, 100, 300); left; left--)
        if (write(fd, buffers[own_number()], size) < 0) return note(left), -errno;
    return 0;
}

/* Data that comes the other way wakes a socket's writer before its time, which Linux does not promise. */
static long transmit(void) {
    static atomic_int socket_writers;
    bool is_socket = kind_of_some() != PIPE && kind_of_some() < EVENT;
    if (is_socket && socket_writers) return SKIPPED;
    socket_writers += is_socket;
    long result = ONE_OF(0, 0, 0, 0, 0, 0, 1) ? transmit_often() : transmit_once();
    socket_writers -= is_socket;
    return result;
}

static long count_bytes(void) {
    int count = 0;
    return ioctl(some_descriptor(), FIONREAD, &count) ? -errno : count;
}

static void count_poll(int change, bool is_odd) {
    poll_count += change;
    odd_poll_count += change * is_odd;
}

static long poll_two(void) {
    struct timespec span;
    struct pollfd entries[] = {{some_descriptor(), (short)ONE_OF(POLLIN, POLLIN, POLLOUT, POLLRDHUP, 0), 0},
                               {ONE_OF(false, true) ? slots[2].fd : -1, POLLIN, 0}};
    sigset_t mask = some_mask();
    count_poll(1, entries->events != POLLIN);
    long result = or_errno(ONE_OF(false, true) ? poll(entries, 2, some_milliseconds())
                                               : ppoll(entries, 2, some_span_or_none(&span), &mask));
    count_poll(-1, entries->events != POLLIN);
    note(entries[0].revents);
    note(entries[1].revents);
    return result;
}

static long select_one(void) {
    struct timespec span;
    fd_set sets[3] = {0};
    int fd = some_descriptor(), count = ONE_OF(0, 0, 0, 0, 0, 0, 1) ? -1 : fd + 1, which = (int)ONE_OF(0, 0, 0, 1, 2);
    FD_SET(fd, &sets[which]);
    const struct timespec *timeout = some_span_or_none(&span);
    struct timeval left = {timeout ? span.tv_sec : 0, timeout ? span.tv_nsec % 1000000000 / 1000 : 0};
    sigset_t mask = some_mask();
    count_poll(1, which);
    long result = or_errno(ONE_OF(false, true) ? select(count, &sets[0], &sets[1], &sets[2], timeout ? &left : NULL)
                                               : pselect(count, &sets[0], &sets[1], &sets[2], timeout, &mask));
    count_poll(-1, which);
    note(FD_ISSET(fd, &sets[which]));
    note(roughly((struct timespec){.tv_sec = left.tv_sec}));
    return result;
}

/* Which thread epoll takes a signalfd to be ready for depends on which looked last. */
static long watch(void) {
    if (kind_of_some() == SIGNALS && !alone) return SKIPPED;
    struct epoll_event event = {(uint32_t)(ONE_OF(EPOLLIN, EPOLLIN, EPOLLOUT, EPOLLIN | EPOLLOUT | EPOLLRDHUP) |
                                           ONE_OF(0, 0, EPOLLET, EPOLLONESHOT)),
                                {.u32 = (uint32_t)some_slot()}};
    int change = (int)ONE_OF(EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL);
    return or_errno(epoll_ctl(slots[EPOLL_SLOT].fd, change, some_descriptor(), &event));
}

static long await_events(void) {
    struct epoll_event events[SLOTS];
    int fd = slots[ONE_OF(EPOLL_SLOT, EPOLL_SLOT, EPOLL_SLOT, EPOLL_SLOT, EPOLL_SLOT, 0)].fd;
    int most = (int)ONE_OF(SLOTS, SLOTS, SLOTS, 1, 0);
    sigset_t mask = some_mask();
    long result = or_errno(ONE_OF(false, true) ? epoll_wait(fd, events, most, some_milliseconds())
                                               : epoll_pwait(fd, events, most, some_milliseconds(), &mask));
    for (int i = 0; i < result; i++) note(events[i].data.u32), note(events[i].events);
    return result;
}

static long close_one(void) {
    return odd_poll_count ? SKIPPED : or_errno(close(atomic_exchange(&slots[some_slot()].fd, CLOSED)));
}

static long keep_as_spare(long fd, enum kind kind) {
    if (fd < 0) return fd;
    if (odd_poll_count) return close((int)fd);
    if (alone) set_blocking((int)fd, false);
    slots[SPARE_SLOT].kind = kind;
    close(atomic_exchange(&slots[SPARE_SLOT].fd, (int)fd));
    return 0;
}

static long duplicate(void) {
    enum { DUP, FCNTL, DUP2, DUP3 } how = ONE_OF(DUP, FCNTL, DUP2, DUP3);
    int fd = some_descriptor(), at = (int)ONE_OF(0, 1, 2, SPARE_SLOT), target = slots[at].fd;
    if (how < DUP2) return keep_as_spare(or_errno(how == DUP ? dup(fd) : fcntl(fd, F_DUPFD, 0)), kind_of_some());
    if (target == CLOSED || odd_poll_count) return SKIPPED;
    if ((how == DUP2 ? dup2(fd, target) : dup3(fd, target, (int)ONE_OF(0, O_CLOEXEC, 1))) < 0) return -errno;
    slots[at].kind = kind_of_some();
    return fcntl(target, F_GETFD);
}

static long shut_down(void) {
    return or_errno(shutdown(some_descriptor(), (int)ONE_OF(SHUT_RD, SHUT_WR, SHUT_RDWR, 5)));
}

static long change_mode(void) {
    set_blocking(some_descriptor(), ONE_OF(false, true));
    long flags = or_errno(fcntl(some_descriptor(), F_GETFL));
    return flags < 0 ? flags : !!(flags & O_NONBLOCK);
}

static long accept_one(void) { return keep_as_spare(or_errno(accept(some_descriptor(), NULL, NULL)), TCP); }

/* Only to the script's own listener, whose port may be another's once it is closed. */
static long connect_one(void) {
    int listens = 0;
    getsockopt(slots[0].fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
    return listens && listening->sin_port && kind_of_some() == LISTENER ? dial(some_descriptor(), listening) : SKIPPED;
}

static long set_some_timerfd(int flags, const struct itimerspec *setting, struct itimerspec *old) {
    return or_errno(timerfd_settime(some_descriptor(), flags | (int)ONE_OF(0, 0, 0, 0, 0, 8), setting, old));
}

static long get_timerfd(void) {
    struct itimerspec setting = {0};
    return timerfd_gettime(some_descriptor(), &setting) ? -errno : roughly(setting.it_value);
}

static long make_timerfd(void) {
    return keep_as_spare(or_errno(timerfd_create(some_clock(), (int)ONE_OF(0, TFD_NONBLOCK, 1))), EVENT);
}

static long signal_to_descriptor(void) {
    sigset_t set = signals_to_read();
    int number = (int)ONE_OF(READ_SIGNAL, QUEUED_READ_SIGNAL);
    if (ONE_OF(false, false, false, true)) return signalfd(some_descriptor(), &set, 0) < 0 ? -errno : 0;
    if (!poll_count && ONE_OF(false, true)) return or_errno(raise(number));
    return or_errno(sigqueue(getpid(), number, (union sigval){0}));
}

/* What only that kind of descriptor can do, or now and then what another can. */
static long use_specially(void) {
    switch (ONE_OF(false, false, false, false, true) ? ONE_OF(TCP, LISTENER, TIMER, SIGNALS) : kind_of_some()) {
    case PIPE: return count_bytes();
    case LISTENER: return some_slot() % 2 ? connect_one() : accept_one();
    case EVENT: return or_errno(eventfd_write(some_descriptor(), (eventfd_t)ONE_OF(1, 1, 2, -1)));
    case TIMER:
        return kind_of_some() == EVENT || ONE_OF(0, 0, 0, 1) ? get_timerfd() : arm(CLOCK_REALTIME, set_some_timerfd);
    case SIGNALS: return signal_to_descriptor();
    default: return ONE_OF(false, true) ? shut_down() : count_bytes();
    }
}

const struct family descriptor_calls = {make_descriptors, (const struct call[]){CALL(receive, 12),
                                                                                CALL(receive_briefly, 1),
                                                                                CALL(transmit, 14),
                                                                                CALL(poll_two, 4),
                                                                                CALL(select_one, 3),
                                                                                CALL(watch, 5),
                                                                                CALL(await_events, 4),
                                                                                CALL(close_one, 3),
                                                                                CALL(duplicate, 2),
                                                                                CALL(change_mode, 2),
                                                                                CALL(make_timerfd, 1),
                                                                                CALL(use_specially, 10),
                                                                                COMPANY_CALL(interrupt, 4),
                                                                                {0}}};
