/* guesses.c: see guesses.h. */
#include "hooks/guesses.h"

#include "arch/glibc.h"
#include "base/real.h"
#include "hooks/linkage.h"
#include "memory/heap.h"
#include "os/os.h"

#include <string.h>

enum { MOST_BYTES = 1 << 16, MOST_OBJECTS = 256 };

RF_PROCESS struct rf_recent_locals rf_recent_locals;

struct guess {
    struct rf_thread *self;
    enum reach reach;
    uint32_t site;
    size_t budget;
};

static void give_up(void) { rf_approximate(RF_UNCHECKED_MEMORY); }

static bool is_stream(uintptr_t pointer) {
    const FILE *stream = *(const FILE *const *)RF_REAL_SYMBOL(RF_FIRST_STREAM_SYMBOL);
    while (stream && (uintptr_t)stream != pointer) stream = rf_next_stream(stream);
    return stream;
}

/* The functions below return the end of the object that a pointer lies in, or 0 if it is none of their kind. */

/* A guess must not stand in for the first touch of a block, which is checked against its allocation. */
static uintptr_t end_of_block(const struct rf_thread *self, uintptr_t pointer) {
    struct rf_block block;
    if (!rf_heap_find(pointer, &block) || block.is_freed || pointer - block.address > block.size) return 0;
    if (block.epoch && !rf_knows(&self->view.now, block.allocated.thread, block.epoch)) give_up();
    return !block.is_claimed && is_stream(pointer) ? pointer : block.address + block.size;
}

static uintptr_t end_of_local(uintptr_t pointer) {
    for (uint32_t age = 1; age <= RF_RECENT_LOCALS; age++) {
        struct rf_extent local = rf_recent_locals.all[(rf_recent_locals.count - age) % RF_RECENT_LOCALS];
        if (local.start <= pointer && pointer < local.end) return local.end;
    }
    RF_EACH_THREAD_HERE (thread) {
        const struct rf_carrier_state *carrier = &thread->carrier;
        if (carrier->stack_low <= pointer && pointer < carrier->stack_high) return carrier->stack_high;
        if (pointer - carrier->slot_low < carrier->slot_size) return carrier->slot_low + carrier->slot_size;
    }
    return 0;
}

/* The rest of a file is code, constants and libc's variables. */
static uintptr_t end_of_global(uintptr_t pointer) {
    size_t offset, size;
    if (!rf_file_of((const void *)pointer)) return 0;
    return rf_global_name(pointer, &offset, &size, NULL) ? pointer - offset + size : pointer;
}

static uintptr_t end_of_object(const struct rf_thread *self, uintptr_t pointer) {
    if (rf_heap_owns(pointer)) return end_of_block(self, pointer);
    uintptr_t end = end_of_local(pointer);
    return end ? end : end_of_global(pointer);
}

/* The kernel refuses a path at a bad address, so the text may be at one. */
static uintptr_t end_of_text(uintptr_t at, uintptr_t most) {
    for (uintptr_t stop; at < most && rf_can_read(at, 1); at = stop) {
        stop = RF_MIN(rf_align_up(at + 1, RF_PAGE), most);
        const char *terminator = memchr((const void *)at, 0, stop - at);
        if (terminator) return (uintptr_t)terminator + 1;
    }
    return at;
}

static void cover(struct guess *guess, struct rf_extent object) {
    size_t size = object.end - object.start;
    if (size > guess->budget) return give_up();
    guess->budget -= size;
    rf_record_guess(guess->self, object.start, size, guess->reach >= WRITES_OBJECT, guess->site);
}

static bool is_among(uintptr_t pointer, const struct rf_extent *objects, size_t count) {
    while (count--)
        if (objects[count].start <= pointer && pointer < objects[count].end) return true;
    return false;
}

/* For a word that points to no object that rf knows, and may be just a number. */
static bool is_in_mapping(uintptr_t word) {
    return (word < RF_ZONE(0) || word >= RF_ZONE(RF_ZONE_COUNT)) && rf_can_read(word, 1);
}

/* To any depth, as tsearch and obstack_free go. */
static void cover_onward(struct guess *guess, struct rf_extent first) {
    static RF_PROCESS struct rf_extent *objects; /* an array here would cost every rewind a page */
    if (!objects) objects = rf_process_alloc(MOST_OBJECTS * sizeof *objects);
    objects[0] = first;
    for (size_t done = 0, count = 1; done < count && !rf_approximation; done++) {
        struct rf_extent object = objects[done];
        cover(guess, object);
        if (!rf_can_read(object.start, object.end - object.start)) continue;
        for (uintptr_t at = rf_align_up(object.start, sizeof at); at + sizeof at <= object.end && !rf_approximation;
             at += sizeof at) {
            uintptr_t word = *(const uintptr_t *)at;
            if (word < RF_PAGE || is_among(word, objects, count)) continue;
            uintptr_t end = end_of_object(guess->self, word);
            if (end ? end > word && count == MOST_OBJECTS : is_in_mapping(word)) return give_up();
            if (end > word) objects[count++] = (struct rf_extent){word, end};
        }
    }
}

bool rf_is_in_library(const void *pointer) { return end_of_global((uintptr_t)pointer) == (uintptr_t)pointer; }

/* The function's site stands in for one of the call's. */
void rf_guess_bytes(struct rf_thread *self, const void *start, size_t most, bool writes) {
    uintptr_t pointer = (uintptr_t)start, end = pointer < RF_PAGE ? pointer : end_of_object(self, pointer);
    if (!end && rf_heap_owns(pointer)) return give_up();
    size_t size = !end || (most <= MOST_BYTES && rf_is_in_library(start)) ? most : RF_MIN(most, end - pointer);
    if (size > MOST_BYTES) return give_up();
    if (size) rf_record_guess(self, pointer, size, writes, self->calls.top->function);
}

void rf_guess_c_string(struct rf_thread *self, const char *text) {
    rf_guess_uses(self, READS_TEXT, (const void *[RF_LENT_ARGUMENTS]){text}, self->calls.top->function);
}

static RF_PROCESS bool libc_keeps_memory;

void rf_guess_at_new_thread(void) {
    if (libc_keeps_memory) give_up();
}

static void note_kept(const struct rf_thread *self, const void *const *pointers) {
    for (int i = 0; i < RF_LENT_ARGUMENTS; i++)
        libc_keeps_memory |= pointers[i] && end_of_object(self, (uintptr_t)pointers[i]) != (uintptr_t)pointers[i];
    if (libc_keeps_memory && rf_is_threaded()) give_up();
}

static enum reach reach_through(enum reach reach, const void *const *pointers, int index) {
    switch (reach) {
    case PARSES_TEXT: return index ? WRITES_OBJECT : READS_TEXT;
    case READS_IF_ALONE: return pointers[1] ? WRITES_OBJECT : READS_OBJECT;
    case WRITES_FIRST:
    case USES_BUFFER:
    case USES_LLVM_BUFFER: return index ? READS_OBJECT : WRITES_OBJECT;
    default: return reach;
    }
}

void rf_guess_uses(struct rf_thread *self, enum reach reach, const void *const *pointers, uint32_t site) {
    if (reach == KEEPS_OBJECT) return note_kept(self, pointers);
    struct guess guess = {self, reach, site, MOST_BYTES};
    for (int i = 0; i < RF_LENT_ARGUMENTS && !self->ignoring; i++) {
        uintptr_t pointer = (uintptr_t)pointers[i];
        if (pointer < RF_PAGE) continue;
        if (pointer == RF_MORE_POINTERS || !rf_is_worth_guessing()) return give_up();
        if (!i && (reach == USES_BUFFER || reach == USES_LLVM_BUFFER)) {
            __rf_guess(pointers[i], 0,
                       RF_GUESS_BUFFER | RF_GUESS_WRITES | (reach == USES_BUFFER ? 0 : RF_OBJECT_OF_LLVM));
            continue;
        }
        uintptr_t end = end_of_object(self, pointer);
        guess.reach = reach_through(reach, pointers, i);
        if (guess.reach == READS_TEXT && (end || !rf_heap_owns(pointer)))
            end = end_of_text(pointer, end ? end : pointer + MOST_BYTES + 1);
        if (!end) return give_up();
        if (end > pointer) (reach == WRITES_ONWARD ? cover_onward : cover)(&guess, (struct rf_extent){pointer, end});
    }
}
