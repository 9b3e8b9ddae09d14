/* polling.c: poll, select and epoll. Each waits until the same call with no timeout finds something. */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/execution.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>

static uint64_t deadline_after(const struct timespec *span) {
    if (!span) return RF_NEVER;
    return span->tv_sec || span->tv_nsec ? rf_deadline_in(rf_nanoseconds(span)) : RF_TRY;
}

static uint64_t deadline_after_milliseconds(int span) {
    return span < 0 ? RF_NEVER : span ? rf_deadline_in((uint64_t)span * RF_MILLISECOND) : RF_TRY;
}

/* poll and select. Their entries are there twice: a sleeper is woken by the files that it holds, which come first, and
 * then looks at whatever has their numbers. An entry's `events` are all those that count. */

enum { WRITING = POLLOUT | POLLWRNORM | POLLWRBAND };

static struct pollfd *numbered(const struct rf_kernel_wait *wait) { return wait->polled + wait->polled_count; }

static bool holds_any(const struct rf_kernel_wait *wait) {
    for (size_t i = 0; i < wait->polled_count; i++)
        if (wait->polled[i].fd != numbered(wait)[i].fd) return true;
    return false;
}

static bool any_counts(struct pollfd *entries, size_t count) {
    long found = rf_poll_now(entries, (long)count);
    for (size_t i = 0; i < count && found > 0; i++)
        if (entries[i].revents & entries[i].events) return true;
    return found < 0;
}

/* Waits under the call's own signal mask, if it has one, and then takes what there is by `collect`. What is ready
 * already comes before a signal that only the mask lets in. */
static long await_any(struct rf_kernel_wait *wait, uint64_t deadline, const uint64_t *mask,
                      long (*collect)(const struct rf_kernel_wait *wait)) {
    struct rf_thread *self = wait->call->self;
    bool is_epoll = wait->descriptor >= 0, is_quick = is_epoll && deadline == RF_TRY;
    if (mask && !is_quick && rf_signal_is_pending(self, ~*mask) && !self->run.signalled &&
        (rf_show_signals_of(self), wait->is_over(wait))) {
        long found = await_any(wait, RF_TRY, NULL, collect);
        if (found) return found;
    }
    if (mask && !is_quick) rf_begin_call_mask(self, *mask);
    long result = rf_await_kernel(wait, NULL, deadline, is_quick ? RF_UNINTERRUPTIBLE : RF_INTERRUPTIBLE);
    /* A signal makes a sleeper look again, and it may then find that a descriptor has been closed. */
    if (result != -EINTR || (holds_any(wait) && any_counts(numbered(wait), wait->polled_count))) result = collect(wait);
    if (result > 0) rf_acquire_io(self, NULL);
    rf_close_transfer(wait, result, result > 0 && is_epoll);
    bool was_ignored = mask && !is_quick && !rf_end_call_mask(self) && result == -EINTR;
    return was_ignored && !is_epoll ? await_any(wait, deadline, mask, collect) : result;
}

static bool poll_finds(const struct rf_kernel_wait *wait) {
    return any_counts(numbered(wait), wait->polled_count) &&
           (!holds_any(wait) || any_counts(wait->polled, wait->polled_count));
}

static bool poll_is_outside(const struct rf_kernel_wait *wait) {
    for (size_t i = 0; i < wait->polled_count; i++)
        if (wait->polled[i].fd >= 0 && rf_reaches_outside(rf_descriptor(wait->polled[i].fd).conduit)) return true;
    return false;
}

static size_t room_for(size_t count) { return (2 * count + 1) * sizeof(struct pollfd); }

static struct rf_kernel_wait begin_polling(struct rf_system_call *call, size_t count) {
    struct pollfd *entries = rf_borrow(room_for(count));
    return (struct rf_kernel_wait){poll_finds, poll_is_outside, call, -1, .polled = entries, .polled_count = count};
}

static void set_entry(struct rf_kernel_wait *wait, size_t at, int fd, int events) {
    rf_use_number(wait->call, wait->call->number == SYS_pselect6 ? "select" : "poll", fd);
    if (fd >= 0 && events & WRITING && rf_is_stand_in(rf_descriptor(fd).conduit)) events &= ~WRITING;
    wait->polled[at] = numbered(wait)[at] = (struct pollfd){fd, (short)(events | POLLNVAL), 0};
}

static long finish_polling(struct rf_kernel_wait *wait, uint64_t deadline, const uint64_t *mask,
                           long (*collect)(const struct rf_kernel_wait *wait)) {
    long result = await_any(wait, deadline, mask, collect);
    rf_give_back(wait->polled, room_for(wait->polled_count));
    return result;
}

static long collect_entries(const struct rf_kernel_wait *wait) {
    long result = rf_poll_now(numbered(wait), (long)wait->polled_count);
    for (size_t i = 0; i < wait->polled_count; i++)
        ((struct pollfd *)wait->call->a[0])[i].revents = numbered(wait)[i].revents;
    return result;
}

long rf_sys_poll(struct rf_system_call *call) {
    enum { MOST_ENTRIES = 1 << 20 };
    bool precise = call->number == SYS_ppoll;
    const struct timespec *span = (const struct timespec *)call->a[2];
    struct pollfd *given = (struct pollfd *)call->a[0];
    size_t count = (unsigned)call->a[1];
    if ((precise && span && !rf_is_valid_timeout(span)) || count > MOST_ENTRIES) return -EINVAL;
    struct rf_kernel_wait wait = begin_polling(call, count);
    for (size_t i = 0; i < count; i++) set_entry(&wait, i, given[i].fd, given[i].events | POLLERR | POLLHUP);
    long result = finish_polling(&wait, precise ? deadline_after(span) : deadline_after_milliseconds((int)call->a[2]),
                                 precise ? (const uint64_t *)call->a[3] : NULL, collect_entries);
    for (size_t i = 0; i < count && result == -EINTR; i++) given[i].revents = 0;
    return result;
}

/* What counts for each of select's sets. */
static const short set_events[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

/* The kernel reads no more of a set than it has descriptors. */
static int select_count(const struct rf_system_call *call) {
    return (int)RF_MIN((int)call->a[0], RF_MAX(FD_SETSIZE, rf_descriptor_limit()));
}

static int events_selected(const struct rf_system_call *call, int fd) {
    int events = 0;
    for (size_t set = 0; set < RF_COUNT(set_events); set++)
        if (call->a[1 + set] && ((const uint64_t *)call->a[1 + set])[fd / 64] >> fd % 64 & 1) events |= set_events[set];
    return events;
}

static long collect_sets(const struct rf_kernel_wait *wait) {
    const struct pollfd *entries = numbered(wait), *end = entries + wait->polled_count;
    long result = rf_poll_now(entries, (long)wait->polled_count);
    for (const struct pollfd *entry = entries; entry < end && !wait->has_begun; entry++)
        if (entry->revents & POLLNVAL) return -EBADF;
    if (result < 0) return result;
    result = 0;
    for (size_t set = 0; set < RF_COUNT(set_events); set++) {
        uint64_t *words = (uint64_t *)wait->call->a[1 + set];
        for (const struct pollfd *entry = entries; words && entry < end; entry++) {
            uint64_t *word = &words[entry->fd / 64], bit = (uint64_t)1 << entry->fd % 64;
            if (!(entry->revents & (set_events[set] | POLLNVAL))) *word &= ~bit;
            result += (*word & bit) != 0;
        }
        int count = select_count(wait->call);
        if (words && count % 64) words[count / 64] &= ((uint64_t)1 << count % 64) - 1;
    }
    return result;
}

long rf_sys_select(struct rf_system_call *call) {
    bool precise = call->number == SYS_pselect6;
    long unit = precise ? 1 : RF_MICROSECOND, units = RF_SECOND / unit;
    struct timespec *given = (struct timespec *)call->a[4], span = {0}; /* a timeval has the same layout */
    if ((int)call->a[0] < 0 || (given && (given->tv_sec < 0 || given->tv_nsec < 0))) return -EINVAL;
    if (given && precise && !rf_is_valid_timeout(given)) return -EINVAL;
    if (given) span = (struct timespec){given->tv_sec + given->tv_nsec / units, given->tv_nsec % units * unit};
    uint64_t deadline = deadline_after(given ? &span : NULL);
    const uint64_t *const *mask = precise ? (const uint64_t *const *)call->a[5] : NULL;
    size_t count = 0;
    int limit = select_count(call);
    for (int fd = 0; fd < limit; fd++) count += events_selected(call, fd) != 0;
    struct rf_kernel_wait wait = begin_polling(call, count);
    for (int fd = 0, at = 0; fd < limit; fd++)
        if (events_selected(call, fd)) set_entry(&wait, (size_t)at++, fd, events_selected(call, fd));
    long result = finish_polling(&wait, deadline, mask ? *mask : NULL, collect_sets);
    if (given && deadline != RF_NEVER) {
        *given = rf_timespec(deadline - RF_MIN(deadline, rf_time.now));
        given->tv_nsec /= unit;
    }
    return result;
}

/* epoll. */

static long collect_events(const struct rf_kernel_wait *wait) {
    const long *a = wait->call->a;
    return rf_pass(&(struct rf_system_call){.number = SYS_epoll_pwait, .a = {a[0], a[1], a[2], 0}});
}

long rf_sys_epoll_wait(struct rf_system_call *call) {
    bool precise = call->number == SYS_epoll_pwait2;
    const struct timespec *span = (const struct timespec *)call->a[3];
    struct rf_descriptor descriptor = rf_descriptor(call->a[0]);
    if (precise && span && !rf_is_valid_timeout(span)) return -EINVAL;
    if (descriptor.kind <= RF_FD_OURS) return rf_descriptor_step(call->self, call->a[0]), -EBADF;
    if ((int)call->a[2] <= 0) return -EINVAL;
    rf_touch_for_kernel(call->a[1], (unsigned)call->a[2] * sizeof(struct epoll_event));
    uint64_t deadline = precise ? deadline_after(span) : deadline_after_milliseconds((int)call->a[3]);
    bool may_be_epoll =
        descriptor.conduit->is_epoll || (descriptor.kind == RF_FD_STREAM && descriptor.conduit->outside);
    return await_any(&(struct rf_kernel_wait){rf_descriptor_is_ready, rf_descriptor_is_outside, call, (int)call->a[0],
                                              .events = POLLIN},
                     may_be_epoll ? deadline : RF_TRY, (const uint64_t *)call->a[4], collect_events);
}

long rf_sys_epoll_ctl(struct rf_system_call *call) {
    struct epoll_event event;
    if (call->a[3] && call->a[1] != EPOLL_CTL_DEL && rf_is_stand_in(rf_descriptor(call->a[2]).conduit)) {
        event = *(const struct epoll_event *)call->a[3];
        event.events &= ~(uint32_t)WRITING;
        call->a[3] = (long)&event;
    }
    long result = rf_sys_io_step(call);
    if (!result && call->a[1] == EPOLL_CTL_ADD)
        rf_watch(rf_descriptor(call->a[0]).conduit, rf_descriptor(call->a[2]).conduit);
    return result;
}
