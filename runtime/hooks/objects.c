/* objects.c: the bytes that compiled library functions touch in strings, streams, trees and the like.
 *
 * Invariant: a pointer is followed only after the memory that holds it has been checked, since that may be freed. The
 * offsets are fixed by the two libraries' binary interfaces.
 */
#include "arch/machine.h"
#include "hooks/guesses.h"
#include "hooks/instrumented.h"
#include "memory/race.h"
#include "sched/execution.h"
#include "sched/storage.h"

#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <wchar.h>

struct use {
    const char *object;
    bool of_llvm;
    size_t width; /* of a character */
    uint32_t site;
};

static const char *pointer_at(const char *object, ptrdiff_t offset) { return *(const char *const *)(object + offset); }
static size_t number_at(const char *object, ptrdiff_t offset) { return *(const size_t *)(object + offset); }

static void touch_word(const struct use *use, const char *address, bool writes) {
    rf_access_range(address, sizeof(void *), writes, use->site);
}

/* libstdc++'s string starts with a pointer and a length. The first byte of libc++'s tells whether a length and a
 * pointer follow, or else holds the length of the characters that do. */
enum { LENGTH = 8, LLVM_POINTER = 16, LLVM_IS_LONG = 1 };

static void touch_string(const struct use *use, bool writes) {
    rf_access_range(use->object, use->of_llvm ? 1 : 2 * sizeof(void *), writes, use->site);
    if (use->of_llvm && *use->object & LLVM_IS_LONG) touch_word(use, use->object + LENGTH, writes);
}

static const char *text_of(const struct use *use, size_t *length) {
    const char *string = use->object;
    bool is_short = use->of_llvm && !(*string & LLVM_IS_LONG);
    *length = is_short ? (unsigned char)*string >> 1 : number_at(string, LENGTH);
    return is_short ? string + use->width : pointer_at(string, use->of_llvm ? LLVM_POINTER : 0);
}

static void touch_text(const struct use *use, size_t from, size_t count, bool writes) {
    size_t length;
    const char *text = text_of(use, &length);
    if (from < length)
        rf_access_range(text + from * use->width, RF_MIN(count, length - from) * use->width, writes, use->site);
}

/* Each lies between the start and the end of its area. */
static const char *get_position(const struct use *use, const char *buffer) { return buffer + (use->of_llvm ? 24 : 16); }
static const char *put_position(const struct use *use, const char *buffer) { return buffer + (use->of_llvm ? 48 : 40); }

/* Every use of a buffer counts as one of its position for output, since each may move the other's limit. */
static void touch_buffer(const struct use *use, const char *buffer, bool writes) {
    touch_word(use, put_position(use, buffer), writes);
    if (writes) touch_word(use, get_position(use, buffer), true);
}

/* Threads may share a buffer that allows it, as std::cout's does and a program's own may. So only the library's own
 * string and file buffers count as written. */
static void use_buffer(const struct use *use, const char *buffer, bool prints) {
    enum { TO_TYPE = -8, TYPE_NAME = 8 };
    touch_word(use, buffer, false);
    const char *type = pointer_at(pointer_at(buffer, 0), TO_TYPE); /* null under -fno-rtti */
    if (!type) return;
    const char *name = pointer_at(type, TYPE_NAME);
    bool of_string =
        rf_begins_with(name, "NSt7__cxx1115basic_stringbufI") || rf_begins_with(name, "NSt3__115basic_stringbufI");
    bool of_file = rf_begins_with(name, "St13basic_filebufI") || rf_begins_with(name, "NSt3__113basic_filebufI");
    if (!of_string && !of_file) return;
    /* A file that is not open has no position, and printing to it only looks. */
    if (!prints)
        touch_buffer(use, buffer, true);
    else if (of_string || pointer_at(put_position(use, buffer), 0))
        touch_word(use, put_position(use, buffer), true);
    else if (rf_is_side(rf_site(rf_known_site(use->site))))
        touch_word(use, put_position(use, buffer), false);
}

static const char *ios_of(const struct use *use) {
    enum { TO_VIRTUAL_BASE = -24 };
    return use->object + (ptrdiff_t)pointer_at(pointer_at(use->object, 0), TO_VIRTUAL_BASE);
}

static const char *buffer_of(const struct use *use) { return pointer_at(ios_of(use), use->of_llvm ? 40 : 232); }

/* A stream that has failed discards its output, and may be shared for that. */
static void use_stream(const struct use *use, bool prints) {
    enum { STATE = 32 };
    touch_word(use, use->object, false);
    const char *buffer = buffer_of(use);
    if (buffer && !(prints && *(const int *)(ios_of(use) + STATE))) use_buffer(use, buffer, prints);
}

/* An iterator reads its node, and counts as reading the tree's header, where every change is recorded. The header is
 * red, and its parent is the root, whose parent it is. */
static void leave_tree_node(const struct use *use) {
    enum { PARENT = 8, LINKS = 24, RED = 0, DEEPEST = 128 };
    const char *node = use->object;
    rf_access_range(node + PARENT, LINKS, false, use->site);
    for (int depth = 0; depth < DEEPEST && pointer_at(node, PARENT); depth++, node = pointer_at(node, PARENT)) {
        if (*(const int *)node != RED || pointer_at(pointer_at(node, PARENT), PARENT) != node) continue;
        if (depth) touch_word(use, node + PARENT, false);
        return;
    }
}

/* A proof finds threads to be twins only if nothing comes between their creations, and this is part of one. */
static void store_handle(const struct use *use) {
    struct rf_thread *self = rf_running();
    if (!rf_fast.epoch || !rf_is_exact() || self->ignoring || rf_is_point(rf_site(rf_known_site(use->site))->id) ||
        rf_is_foreign(self, (uintptr_t)use->object))
        return touch_word(use, use->object, true);
    uint32_t site = rf_known_site(use->site);
    rf_check_storage(self, (uintptr_t)use->object, sizeof(pthread_t), true, site);
    rf_record_side_access(&self->view, (uintptr_t)use->object, sizeof(pthread_t), true, rf_where(&self->calls, site),
                          false);
}

/* More entries than the process may have descriptors are refused unread. A few are not worth the system call. */
static bool are_too_many(unsigned entries) {
    enum { FEW = 64 };
    struct rlimit limit = {0};
    return entries > FEW && !rf_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit) && entries > limit.rlim_cur;
}

static void use_polled(const struct use *use, unsigned count, bool answers) {
    enum { QUESTION = offsetof(struct pollfd, revents) };
    const struct pollfd *entries = (const struct pollfd *)use->object;
    if (are_too_many(count)) return;
    for (unsigned i = 0; i < count; i++)
        if (answers)
            rf_access_range(&entries[i].revents, sizeof entries->revents, true, use->site);
        else
            rf_access_range(&entries[i], QUESTION, false, use->site);
}

static struct use use_of(const void *object, uint32_t how, uint32_t site) {
    return (struct use){object, how & RF_OBJECT_OF_LLVM, how & RF_OBJECT_WIDE ? sizeof(wchar_t) : 1, site};
}

void __rf_object(const void *object, size_t from, size_t count, uint32_t how, uint32_t site) {
    enum { EXTRACTED_COUNT = 8 };
    if (!rf_fast.calls || !object) return;
    const struct use use = use_of(object, how, site);
    switch (how &= RF_OBJECT_USE) {
    case RF_OBJECT_STRING_READ:
    case RF_OBJECT_STRING_WRITTEN: touch_string(&use, how == RF_OBJECT_STRING_WRITTEN); break;
    case RF_OBJECT_TEXT_READ:
    case RF_OBJECT_TEXT_WRITTEN: touch_text(&use, from, count, how == RF_OBJECT_TEXT_WRITTEN); break;
    case RF_OBJECT_INPUT:
    case RF_OBJECT_OUTPUT: use_stream(&use, how == RF_OBJECT_OUTPUT); break;
    case RF_OBJECT_BUFFER: use_buffer(&use, object, false); break;
    case RF_OBJECT_OWN_BUFFER_READ:
    case RF_OBJECT_OWN_BUFFER_WRITTEN: touch_buffer(&use, object, how == RF_OBJECT_OWN_BUFFER_WRITTEN); break;
    case RF_OBJECT_EXTRACTED:
        rf_access_range((const void *)from, number_at(object, EXTRACTED_COUNT) * use.width, true, site);
        break;
    case RF_OBJECT_STATIC_RESULT:
    case RF_OBJECT_STATIC_TEXT: /* the program may have a function of the same name */
        if ((uintptr_t)object - rf_libc_data.start < rf_libc_data.size)
            rf_access_range(object, how == RF_OBJECT_STATIC_TEXT ? strlen(object) + 1 : count, true, site);
        break;
    case RF_OBJECT_TREE_NODE: leave_tree_node(&use); break;
    case RF_OBJECT_HANDLE: store_handle(&use); break;
    case RF_OBJECT_POLL_ASKED:
    case RF_OBJECT_POLL_ANSWERED: use_polled(&use, (unsigned)count, how == RF_OBJECT_POLL_ANSWERED); break;
    }
}

static void guess_at_area(const char *position, bool writes) {
    const char *start = pointer_at(position, -(ptrdiff_t)sizeof start), *end = pointer_at(position, sizeof start);
    if (start && start < end) rf_guess_bytes(rf_running(), start, (size_t)(end - start), writes);
}

/* A stream only looks at a buffer that has no areas, before it calls that buffer's own code. */
static void guess_at_buffer(const struct use *use, const char *buffer, bool writes) {
    enum { SIZE = 64 };
    rf_guess_bytes(rf_running(), buffer, SIZE, false);
    if (rf_approximation) return;
    const char *get = get_position(use, buffer), *put = put_position(use, buffer);
    if ((writes && !rf_is_in_library(buffer)) || pointer_at(get, 0) || pointer_at(put, 0))
        rf_guess_bytes(rf_running(), buffer, SIZE, true);
    guess_at_area(get, false);
    guess_at_area(put, true);
}

/* Threads may use the standard streams at once ([iostream.objects.overview]). Returns the stream that is tied to it. */
static const char *guess_at_stream(const struct use *use, size_t size, bool writes) {
    enum { IOS_SIZE = 264, TIE = 216, LLVM_IOS_SIZE = 148, LLVM_TIE = 136 };
    writes |= !rf_is_in_library(use->object);
    rf_guess_bytes(rf_running(), use->object, size, writes);
    if (rf_approximation) return NULL;
    rf_guess_bytes(rf_running(), ios_of(use), use->of_llvm ? LLVM_IOS_SIZE : IOS_SIZE, writes);
    if (buffer_of(use)) guess_at_buffer(use, buffer_of(use), false);
    return pointer_at(ios_of(use), use->of_llvm ? LLVM_TIE : TIE);
}

/* Each flushes the next. */
static void guess_at_tied_streams(struct use use, size_t size, bool writes) {
    enum { MOST_TIED = 8 };
    for (int left = MOST_TIED; use.object && !rf_approximation; left--, size = sizeof(void *), writes = false) {
        if (!left) return rf_approximate(RF_UNCHECKED_MEMORY);
        use.object = guess_at_stream(&use, size, writes);
    }
}

static void guess_at_list(const char *head) {
    const char *node = head;
    do rf_guess_bytes(rf_running(), node, 2 * sizeof node, true);
    while (!rf_approximation && (node = pointer_at(node, 0)) != head);
}

/* A string's own bytes have had their guess, which has made the execution approximate if they are freed. */
static RF_NOINLINE void guess(const void *object, size_t size, uint32_t how) {
    const struct use use = use_of(object, how, 0);
    struct rf_thread *self = rf_running();
    bool writes = how & RF_GUESS_WRITES;
    switch (how & RF_OBJECT_USE) {
    case RF_GUESS_C_STRING: return rf_guess_c_string(self, object);
    case RF_GUESS_STRING: {
        const char *text = text_of(&use, &size);
        return rf_guess_bytes(self, text, (size + 1) * use.width, writes);
    }
    case RF_GUESS_OLD_STRING: return rf_guess_bytes(self, pointer_at(object, 0), SIZE_MAX, writes);
    case RF_GUESS_STREAM: return guess_at_tied_streams(use, size, writes);
    case RF_GUESS_LIST: return guess_at_list(object);
    case RF_GUESS_BUFFER: return guess_at_buffer(&use, object, writes);
    default: return rf_guess_bytes(self, object, size, writes);
    }
}

void __rf_guess(const void *object, size_t most_bytes, uint32_t how) {
    if (rf_fast.epoch && object && rf_needs_guess(rf_running())) guess(object, most_bytes, how);
}
