/* names.c: see names.h. */
#include "diagnose/names.h"
#include "arch/tcb.h"
#include "base/table.h"
#include "diagnose/trace.h"
#include "memory/heap.h"
#include "memory/sharing.h"
#include "sched/resource.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { LONGEST_FUNCTION = 60, LONGEST_PLACE = 200 };

/* By thread: disjoint, and from the highest address down, so that a deeper call mostly appends. */
struct locals {
    struct local {
        uintptr_t address;
        size_t size;
        uint32_t site;
    } *items;
    uint32_t count, capacity;
};

/* Each is as far below its thread's control block in every thread. */
struct thread_variable {
    size_t depth, size;
    const char *name;
    struct rf_layout layout;
};

/* Those that have been named, and that need a note. */
struct object {
    enum { HEAP_BLOCK, LOCAL, THREAD_LOCAL, SHARED } kind;
    uint32_t thread, origin; /* a local's site, or else a where */
    uintptr_t address;
    size_t size;
    const char *name;
    struct rf_layout layout;
};

static RF_PROCESS struct {
    struct locals *locals;
    struct thread_variable *thread_variables;
    uint32_t locals_count, locals_capacity, thread_variable_count, thread_variable_capacity;
} declared;

static RF_WORLD struct {
    struct object *objects;
    uint32_t object_count, object_capacity;
    struct rf_table object_numbers, namesakes, texts;
} known;

/* The first local that starts below `end`. */
static uint32_t first_below(const struct locals *own, uintptr_t end) {
    uint32_t low = 0, high = own->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (own->items[middle].address < end)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void rf_name_local(const struct rf_thread *self, uintptr_t address, size_t size, uint32_t site) {
    for (; declared.locals_count <= self->actor.id; declared.locals[declared.locals_count++] = (struct locals){0})
        RF_RESERVE(declared.locals, declared.locals_count, declared.locals_capacity);
    struct locals *own = &declared.locals[self->actor.id];
    RF_RESERVE(own->items, own->count, own->capacity);
    uint32_t first = first_below(own, address + size), end = first;
    while (end < own->count && own->items[end].address + own->items[end].size > address) end++;
    if (end != first + 1) memmove(own->items + first + 1, own->items + end, (own->count - end) * sizeof *own->items);
    own->items[first] = (struct local){address, size, site};
    own->count += first + 1 - end;
}

void rf_name_thread_local(const struct rf_thread *self, uintptr_t address, size_t size, const char *name,
                          struct rf_layout layout) {
    if (self->carrier.handle - address > rf_tls_size) return;
    RF_RESERVE(declared.thread_variables, declared.thread_variable_count, declared.thread_variable_capacity);
    declared.thread_variables[declared.thread_variable_count++] =
        (struct thread_variable){self->carrier.handle - address, size, name, layout};
}

static bool find_in_thread(uint32_t id, uintptr_t address, struct object *object) {
    if (id < declared.locals_count) {
        const struct locals *own = &declared.locals[id];
        uint32_t at = first_below(own, address + 1);
        if (at < own->count && address - own->items[at].address < own->items[at].size) {
            struct local local = own->items[at];
            const char *name = rf_site_callee(local.site);
            *object = (struct object){
                LOCAL, id, local.site, local.address, local.size, *name ? name : "local", rf_site_layout(local.site)};
            return true;
        }
    }
    uintptr_t block = rf_thread_at(id)->carrier.handle;
    for (uint32_t i = 0; block - address <= rf_tls_size && i < declared.thread_variable_count; i++) {
        struct thread_variable variable = declared.thread_variables[i];
        if (address - (block - variable.depth) >= variable.size) continue;
        *object =
            (struct object){THREAD_LOCAL, id, 0, block - variable.depth, variable.size, variable.name, variable.layout};
        return true;
    }
    return false;
}

/* A stack is used again once its thread has ended, so the living come first, and then the youngest. */
static bool find_in_threads(uintptr_t address, struct object *object) {
    RF_EACH_THREAD_HERE (thread)
        if (find_in_thread(thread->actor.id, address, object)) return true;
    for (uint32_t id = rf_thread_count(); id-- > 0;)
        if (find_in_thread(id, address, object)) return true;
    return false;
}

static bool find_block(uintptr_t address, struct object *object) {
    struct rf_block block;
    if (!rf_heap_owns(address) || !rf_heap_find(address, &block)) return false;
    *object = (struct object){HEAP_BLOCK,
                              block.allocated.thread,
                              block.allocated.where,
                              block.address,
                              block.size,
                              "heap",
                              rf_site_layout(rf_where_site(block.allocated.where))};
    return true;
}

static bool find_shared(uintptr_t address, struct object *object) {
    if (!rf_range_of(address)) return false;
    uintptr_t world = rf_world_address(address);
    const struct rf_shared_object *shared = rf_object_at(world);
    *object = (struct object){SHARED,
                              shared->thread,
                              shared->where,
                              address - rf_offset_in_object(world),
                              shared->size,
                              "shared",
                              rf_site_layout(rf_where_site(shared->where))};
    return true;
}

static bool find_global(uintptr_t address, struct object *object) {
    struct dl_find_object file;
    size_t offset = 0;
    object->name = _dl_find_object((void *)address, &file)
                       ? NULL
                       : rf_global_name(address, &offset, &object->size, &object->layout);
    object->address = address - offset;
    return object->name;
}

/* The object as it is remembered, where those of one name are numbered. */
static const struct object *adopt(struct object object, uintptr_t world) {
    uint64_t key = rf_combine(rf_combine(world, object.thread), object.origin) | 1;
    uint64_t number = rf_table_get(&known.object_numbers, key);
    if (number) return &known.objects[number - 1];
    uint64_t name_key = rf_hash_bytes(object.name, strlen(object.name)) | 1;
    uint32_t rank = (uint32_t)rf_table_get(&known.namesakes, name_key) + 1;
    rf_table_put(&known.namesakes, name_key, rank);
    bool has_own_name = object.kind == THREAD_LOCAL || (object.kind == LOCAL && rf_site(object.origin)->callee);
    object.name = has_own_name && rank == 1 ? rf_text("%s", object.name) : rf_text("%s#%u", object.name, rank);
    RF_RESERVE(known.objects, known.object_count, known.object_capacity);
    known.objects[known.object_count++] = object;
    rf_table_put(&known.object_numbers, key, known.object_count);
    return &known.objects[known.object_count - 1];
}

/* A long execution names the same few addresses again and again, and the report's memory is finite. */
static const char *name_within(const struct object *object, uintptr_t address, size_t extent) {
    char place[LONGEST_PLACE];
    rf_describe_place(place, sizeof place, object->layout, object->size, address - object->address, extent);
    uint64_t key =
        rf_combine(rf_hash_bytes(object->name, strlen(object->name)), rf_hash_bytes(place, strlen(place))) | 1;
    const char *text = (const char *)rf_table_get(&known.texts, key);
    if (text) return text;
    text = rf_text("%s%s", object->name, place);
    rf_table_put(&known.texts, key, (uintptr_t)text);
    return text;
}

/* Null if no variable or block is there. `noted` is left alone for a global, which needs no note. */
static const char *look_up(uintptr_t address, size_t extent, const struct object **noted) {
    struct object object;
    if (!find_shared(address, &object) && !find_block(address, &object)) {
        if (find_global(address, &object)) return name_within(&object, address, extent);
        if (!find_in_threads(address, &object)) return NULL;
    }
    *noted = adopt(object, rf_world_address(address) - (address - object.address));
    object.name = (*noted)->name;
    return name_within(&object, address, extent);
}

static const char *whereabouts(uintptr_t address) {
    if (rf_descriptor_at(address) >= 0) return rf_text("descriptor %d", rf_descriptor_at(address));
    for (uint32_t id = rf_thread_count(); id-- > 0;) {
        const struct rf_thread *thread = rf_thread_at(id);
        if (!rf_is_here(thread)) continue;
        if (thread->carrier.stack_low <= address && address < thread->carrier.stack_high)
            return rf_text("T%u's stack-%zu", id, thread->carrier.stack_high - address);
        if (thread->carrier.handle - address <= rf_tls_size)
            return rf_text("T%u's thread-locals-%zu", id, thread->carrier.handle - address);
    }
    struct dl_find_object file;
    if (_dl_find_object((void *)address, &file)) return rf_text("%#tx", address);
    const char *library = basename(file.dlfo_link_map->l_name);
    return rf_text("%s's data+%#tx", *library ? library : "program", address - file.dlfo_link_map->l_addr);
}

const char *rf_name_of(uintptr_t address, size_t extent) {
    const struct object *noted;
    const char *name = look_up(address, extent, &noted);
    return name ? name : whereabouts(address);
}

const char *rf_name_of_location(struct rf_location *location, uint32_t extent) {
    if (location->name && (!location->name_extent || location->name_extent == extent)) return location->name;
    const struct object *noted = NULL;
    uintptr_t address = rf_local_address(location->address);
    const char *name = look_up(address, extent, &noted);
    if (noted && noted->kind == LOCAL) return name; /* another may take its place */
    location->name_extent = extent;
    return location->name = name ? name : whereabouts(address);
}

const char *rf_name_of_target(uint64_t value) {
    const struct object *noted;
    return value > UINT32_MAX ? look_up(value, RF_OUTERMOST, &noted) : NULL;
}

/* Without its parameters, unless more follows them, as in a lambda's name. */
static const char *function_of(const struct object *local) {
    const char *name = rf_site_place(local->origin).function, *open = strrchr(name, '(');
    size_t length = open && open > name && !strstr(open, "::$") ? (size_t)(open - name) : strlen(name);
    return length > LONGEST_FUNCTION ? rf_text("%.*s...", LONGEST_FUNCTION, name) : rf_text("%.*s", (int)length, name);
}

const char *rf_full_name_of(uintptr_t address, size_t extent) {
    const struct object *noted = NULL;
    const char *name = look_up(address, extent, &noted);
    if (!noted) return name ? name : whereabouts(address);
    if (noted->kind == LOCAL) return rf_text("%s (a local of %s)", name, function_of(noted));
    if (noted->kind == THREAD_LOCAL) return rf_text("%s (a thread-local of T%u)", name, noted->thread);
    return rf_text("%s (%s at %s)", name, noted->kind == SHARED ? "mapped" : "allocated", rf_line_of(noted->origin));
}

static const char *describe(const struct object *object) {
    const char *bytes = object->size == 1 ? "byte" : "bytes";
    if (object->kind == THREAD_LOCAL) return rf_text("a thread-local of T%u", object->thread);
    if (object->kind != LOCAL)
        return rf_text("%zu %s that T%u %s at %s", object->size, bytes, object->thread,
                       object->kind == SHARED ? "mapped" : "allocated", rf_line_of(object->origin));
    struct rf_site_place place = rf_site_place(object->origin);
    const char *text =
        rf_text("a local of %s in T%u, %zu %s", function_of(object), object->thread, object->size, bytes);
    if (!rf_site(object->origin)->callee) return text;
    return rf_text("%s, declared at %s:%u", text, basename(place.file), place.line);
}

const char *rf_name_of_process(const struct rf_member *member) {
    return rf_text("P%u%s%s", member->number, *member->name ? " " : "", member->name);
}

const char *rf_name_of_signal(int number) {
    const char *name = sigabbrev_np(number);
    return name ? rf_text("SIG%s", name) : rf_text("signal %d", number);
}

void rf_copy_notes(struct rf_report *report, struct rf_arena *arena) {
    report->notes = rf_arena_take(arena, known.object_count * sizeof *report->notes);
    report->note_count = report->notes ? known.object_count : 0;
    /* The latest matter most, should the arena fill up. */
    for (uint32_t i = report->note_count; i-- > 0;)
        report->notes[i] = (struct rf_note){known.objects[i].name, describe(&known.objects[i])};
}
