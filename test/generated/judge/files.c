/* files.c: descriptors, what they stand for, and two names in a folder. Every message is one small number. */
#include "machine.h"

#include <poll.h>
#include <string.h>

enum { READ_END = 1, WRITE_END, SOCKET, COUNTER, EMPTY_FILE /* open for reading */, EPOLL_SET /* watches its peer */ };

static int add_file(struct step *step, int kind) {
    struct state *state = &step->state;
    if (state->file_count == MOST_FILES - 1) return undefined(step), 0;
    state->files[++state->file_count] = (struct file){(int8_t)kind, .nonblocking = step->s->number};
    return state->file_count;
}

/* Takes the lowest free number. Descriptor 0 stands for -1. */
static enum progress install(struct step *step, int variable, int file) {
    struct process *own = process_of(step, step->t);
    int8_t number = 1;
    while (number < MOST_FILES && own->descriptors[number]) number++;
    if (number == MOST_FILES) return undefined(step);
    own->variables[variable] = file ? number : 0;
    own->descriptors[number] = (int8_t)file;
    return DONE;
}

static int8_t descriptor_of(const struct step *step) { return process_of(step, step->t)->variables[step->s->object]; }

static int file_of(const struct step *step, int variable) {
    const struct process *own = process_of(step, step->t);
    return own->descriptors[own->variables[variable]];
}

/* A read that has begun keeps its file open. */
static bool is_open(const struct step *step, int file) {
    for (int t = 0; t < MOST_THREADS; t++) {
        if (memchr(process_of(step, t)->descriptors, file, MOST_FILES)) return true;
        if (sleeps_in(step, t, do_receive, ANY) && step->state.threads[t].frames[0].on == file) return true;
    }
    return false;
}

static bool is_hung_up(const struct step *step, const struct file *file) {
    return file->peer && !is_open(step, file->peer);
}

/* A socket that is closed with unread data resets its peer. */
static bool is_reset(const struct step *step, const struct file *file) {
    return file->kind == SOCKET && is_hung_up(step, file) && step->state.files[file->peer].count;
}

static bool is_at_end(const struct step *step, const struct file *file) {
    return file->kind == EMPTY_FILE || is_hung_up(step, file) || step->state.files[file->peer].shut_down;
}

MEANING(open_pair) {
    bool pipe = step->s->verb == PIPE;
    int first = add_file(step, pipe ? READ_END : SOCKET), second = add_file(step, pipe ? WRITE_END : SOCKET);
    step->state.files[first].peer = (int8_t)second;
    step->state.files[second].peer = (int8_t)first;
    install(step, step->s->object, first);
    return install(step, step->s->object + 1, second);
}

MEANING(open_eventfd) { return install(step, step->s->object, add_file(step, COUNTER)); }

MEANING(open_epoll) {
    int set = add_file(step, EPOLL_SET);
    step->state.files[set].peer = (int8_t)file_of(step, step->s->number);
    return install(step, step->s->object, set);
}

MEANING(duplicate) { return install(step, step->s->object, file_of(step, step->s->number)); }
MEANING(note_descriptor) { return add_note(step, ORDERED_DESCRIPTOR, descriptor_of(step)); }

/* What becomes of a poll whose descriptor is closed is unspecified. */
MEANING(close) {
    if (!file_of(step, step->s->object)) return result(step, -EBADF);
    for (int t = 0; t < MOST_THREADS && !step->program->forks; t++)
        if (sleeps_in(step, t, do_poll, ANY) && step->state.threads[t].frames[0].on == descriptor_of(step))
            return undefined(step);
    process_of(step, step->t)->descriptors[descriptor_of(step)] = 0;
    return result(step, 0);
}

MEANING(shut_down) {
    struct file *file = &step->state.files[file_of(step, step->s->object)];
    if (file->kind != SOCKET) return result(step, file->kind ? -ENOTSOCK : -EBADF);
    file->shut_down = true;
    return result(step, 0);
}

MEANING(send) {
    struct file *file = &step->state.files[file_of(step, step->s->object)];
    if (!file->kind || file->kind == READ_END || file->kind == EMPTY_FILE) return result(step, -EBADF);
    if (file->shut_down || is_hung_up(step, file)) return result(step, -EPIPE);
    struct file *to = file->peer ? &step->state.files[file->peer] : file;
    if (to->count == MOST_MESSAGES) return undefined(step);
    if (to->kind != COUNTER || !to->count) to->count++;
    to->messages[to->count - 1] += step->s->number;
    return result(step, sizeof(long));
}

MEANING(receive) {
    if (step->frame->phase == AWAKE) step->frame->on = (int8_t)file_of(step, step->s->object);
    struct file *file = &step->state.files[step->frame->on];
    if (!file->kind || file->kind == WRITE_END) return result(step, -EBADF);
    if (file->count) {
        result(step, file->messages[0]);
        for (int i = 1; i < file->count; i++) file->messages[i - 1] = file->messages[i];
        file->messages[--file->count] = 0;
        return DONE;
    }
    if (is_reset(step, file)) return step->state.files[file->peer].count = 0, result(step, -ECONNRESET);
    if (is_at_end(step, file)) return result(step, 0);
    return file->nonblocking ? result(step, -EAGAIN) : BLOCKED;
}

/* What poll says to one who asks for input. */
static int events_of(const struct step *step, const struct file *file) {
    int events = file->count ? POLLIN : 0;
    if (!file->kind) return POLLNVAL;
    if (!is_at_end(step, file)) return events;
    if (file->kind == READ_END || file->kind == WRITE_END) return events | (file->kind == READ_END ? POLLHUP : POLLERR);
    return POLLIN | (file->shut_down || is_hung_up(step, file) ? POLLHUP : 0) | (is_reset(step, file) ? POLLERR : 0);
}

/* Also select, and epoll_wait, which forgets a file once that is closed. */
MEANING(poll) {
    const struct file *file = &step->state.files[file_of(step, step->s->object)];
    enum verb verb = step->s->verb;
    int events = verb != EPOLL_WAIT          ? events_of(step, file)
                 : is_open(step, file->peer) ? events_of(step, &step->state.files[file->peer])
                                             : 0;
    if (events) return result(step, verb != SELECT ? events : events == POLLNVAL ? -EBADF : 1);
    /* With no time to wait, poll and select still look for a signal last. */
    if (verb != POLL && !step->s->number && (verb == EPOLL_WAIT || !unusually(step))) return result(step, -ETIMEDOUT);
    step->frame->on = descriptor_of(step);
    return BLOCKED;
}

MEANING(exists) { return result(step, step->state.names >> step->s->number & 1 ? 0 : -ENOENT); }

/* POSIX makes it a cancellation point, and rf's manual says that it is none. */
MEANING(create_file) {
    if (is_cancelled(step->self) && unusually(step)) return unwind(step, true);
    bool exists = step->state.names >> step->s->number & 1;
    step->state.names |= 1 << step->s->number;
    install(step, step->s->object, exists ? 0 : add_file(step, EMPTY_FILE));
    return result(step, exists ? -EEXIST : 0);
}

MEANING(unlink) {
    do_exists(step);
    step->state.names &= ~(1 << step->s->number);
    return DONE;
}

MEANING(rename) {
    do_unlink(step);
    if (!step->frame->r) step->state.names |= 1 << !step->s->number;
    return DONE;
}
