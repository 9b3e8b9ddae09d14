/* catalog.c: enters events as they happen.
 *
 * Invariant: one table indexes objects, events and pairs. An index from it is checked against the count, because keys
 * of different arrays can collide.
 */
#include "search/catalog.h"

#include "base/arena.h"
#include "program/sites.h"

void rf_catalog_init(struct rf_catalog *catalog, size_t bytes) {
    size_t entry = sizeof *catalog->objects + sizeof *catalog->events + sizeof *catalog->pairs;
    size_t capacity = RF_MIN(bytes / 2 / entry, (size_t)1 << 20) + 2;
    rf_counter_map_init(&catalog->index, bytes / 2);
    catalog->objects = rf_keep(capacity * sizeof *catalog->objects);
    catalog->events = rf_keep(capacity * sizeof *catalog->events);
    catalog->pairs = rf_keep(capacity * sizeof *catalog->pairs);
    catalog->capacity = (uint32_t)capacity;
    catalog->object_count = catalog->event_count = catalog->pair_count = 1;
}

void rf_catalog_begin(struct rf_catalog *catalog) {
    catalog->execution++;
    catalog->first_new_pair = catalog->pair_count;
    catalog->combination = catalog->class = catalog->noted_count = 0;
}

static uint32_t enter_object(struct rf_catalog *catalog, const struct rf_event *event) {
    uint32_t *index = rf_counter_map_at(&catalog->index, rf_mix(event->op->object));
    if (*index && *index < catalog->object_count) return *index;
    catalog->objects[catalog->object_count] =
        (struct rf_known_object){.object = event->op->object, .user = event->actor->name};
    return *index = catalog->object_count++;
}

static uint32_t enter_event(struct rf_catalog *catalog, const struct rf_event *event) {
    const struct rf_op *op = event->op;
    uint32_t index = rf_counter_map_get(&catalog->index, op->event);
    if (index && index < catalog->event_count) return index;
    index = *rf_counter_map_at(&catalog->index, op->event) = catalog->event_count++;
    struct rf_known_event *known = &catalog->events[index];
    *known = (struct rf_known_event){.event = op->event,
                                     .site_id = rf_site(op->site)->id,
                                     .object = enter_object(catalog, event),
                                     .kind = op->kind,
                                     .reads = op->reads,
                                     .writes = op->writes};
    if (op->writes && op->kind != RF_OP_UNLOCK) { /* a lock reads from the lock before it */
        struct rf_known_object *object = &catalog->objects[known->object];
        known->previous_writer = object->last_writer;
        object->last_writer = index;
        object->writer_count++;
    }
    return index;
}

/* There are never more objects than events, nor more events than pairs. */
static RF_NOINLINE uint32_t enter_pair(struct rf_catalog *catalog, const struct rf_event *event, uint64_t write) {
    if (catalog->pair_count == catalog->capacity || rf_counter_map_is_full(&catalog->index)) return 0;
    catalog->pairs[catalog->pair_count] = (struct rf_known_pair){.write = write, .read = enter_event(catalog, event)};
    catalog->reads_from_count += event->op->reads;
    return *rf_counter_map_at(&catalog->index, rf_pair_hash(write, event->op->event)) = catalog->pair_count++;
}

enum rf_novelty rf_catalog_observe(struct rf_catalog *catalog, const struct rf_event *event) {
    const struct rf_op *op = event->op;
    if (!event->is_step) return RF_FAMILIAR;
    const struct rf_actor *actor = event->actor;
    uint64_t write = op->reads ? event->source : 0, hash = rf_pair_hash(write, op->event);
    uint32_t index = rf_counter_map_get(&catalog->index, hash);
    enum rf_novelty novelty = RF_FAMILIAR;
    if (RF_UNLIKELY(!index || index >= catalog->pair_count)) {
        uint32_t events = catalog->event_count;
        index = enter_pair(catalog, event, write);
        novelty = catalog->event_count > events ? RF_NOVEL_EVENT : RF_NOVEL_PAIR;
    }
    if (op->reads) catalog->class += rf_combine(hash + event->read, actor->name + actor->steps);
    if (!index) return RF_FAMILIAR;

    struct rf_known_pair *pair = &catalog->pairs[index];
    if (pair->execution != catalog->execution && op->reads) {
        pair->execution = catalog->execution;
        catalog->combination += hash;
        catalog->noted[catalog->noted_count++ % RF_NOTED_PAIRS] = index;
    }
    struct rf_known_event *known = &catalog->events[pair->read];
    if (known->execution != catalog->execution) {
        known->execution = catalog->execution;
        known->thread = actor->name;
        known->thread_id = actor->id;
        known->opens = actor->steps <= 1;
        known->repeats = 0;
    }
    known->repeats += known->thread == actor->name;
    struct rf_known_object *object = &catalog->objects[known->object];
    object->shared |= object->user != actor->name && op->address;
    return novelty;
}

void rf_catalog_note_observers(struct rf_catalog *catalog) {
    for (struct rf_known_event *known = catalog->events + 1; known < catalog->events + catalog->event_count; known++)
        if (known->execution == catalog->execution && known->thread_id < rf_actor_count())
            known->observes = !rf_actor_at(known->thread_id)->has_written;
}

/* The positive one that demands a pair again. */
static struct rf_constraint constraint_of(const struct rf_catalog *catalog, uint32_t pair) {
    const struct rf_known_event *read = &catalog->events[catalog->pairs[pair].read];
    return (struct rf_constraint){catalog->pairs[pair].write, read->event, catalog->objects[read->object].object,
                                  false};
}

void rf_catalog_describe(const struct rf_catalog *catalog, bool only_new, struct rf_abstract_schedule *abstract) {
    abstract->count = 0;
    uint32_t kept = RF_MIN(catalog->noted_count, (uint32_t)RF_NOTED_PAIRS);
    for (uint32_t age = 1; age <= kept && abstract->count < RF_MAX_CONSTRAINTS; age++) {
        uint32_t pair = catalog->noted[(catalog->noted_count - age) % RF_NOTED_PAIRS];
        const struct rf_known_event *read = &catalog->events[catalog->pairs[pair].read];
        if (catalog->objects[read->object].shared && (!only_new || pair >= catalog->first_new_pair))
            abstract->constraints[abstract->count++] = constraint_of(catalog, pair);
    }
}
