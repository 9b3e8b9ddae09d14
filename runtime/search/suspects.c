/* suspects.c: see suspects.h. Locks are nodes by their abstract object, so a cycle found in one execution means the
 * same in the next. */
#include "search/suspects.h"

#include "base/arena.h"
#include "search/counter_map.h"

enum { MAX_SUSPECTS = 1024, MAX_EDGES = 1024, CYCLE_TRIES = 4, MOST_HELD = 8, MOST_CONTEXTS = 4, TRIES_IN_CONTEXT = 2 };

struct edge {
    uint64_t from, to, place;
    uint32_t reached_from; /* by the latest search: the edge before it, or RF_NONE */
};

struct rf_suspects {
    struct rf_counter_map known;
    uint32_t first, count, edge_count;
    struct rf_suspect queue[MAX_SUSPECTS];
    struct edge edges[MAX_EDGES];
    uint32_t frontier[MAX_EDGES];
};

struct rf_suspects *rf_suspects_create(size_t bytes) {
    struct rf_suspects *suspects = rf_keep(sizeof *suspects);
    rf_counter_map_init(&suspects->known, bytes);
    return suspects;
}

static void enqueue(struct rf_suspects *suspects, const struct rf_suspect *suspect) {
    suspects->queue[(suspects->first + suspects->count++) % MAX_SUSPECTS] = *suspect;
}

/* False if it is known, or there is no room. */
static bool add(struct rf_suspects *suspects, const struct rf_suspect *suspect) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < suspect->key_count; i++)
        hash += rf_mix(suspect->keys[i] + (i < 2 ? suspect->contexts[i] : 0));
    if (suspects->count == MAX_SUSPECTS || rf_counter_map_count(&suspects->known, hash)) return false;
    enqueue(suspects, suspect);
    return true;
}

void rf_suspect_race(struct rf_suspects *suspects, const struct rf_access_pair *pair, uint32_t tries) {
    struct rf_suspect anywhere = {.key_count = 2, .tries = tries, .keys = {pair->site_ids[0], pair->site_ids[1]}};
    struct rf_suspect as_seen = anywhere;
    as_seen.tries = TRIES_IN_CONTEXT;
    as_seen.contexts[0] = pair->contexts[0];
    as_seen.contexts[1] = pair->contexts[1];
    uint64_t sites = rf_mix(pair->site_ids[0] + pair->site_ids[1]);
    if (pair->contexts[1] && rf_counter_map_get(&suspects->known, sites) < MOST_CONTEXTS && add(suspects, &as_seen))
        rf_counter_map_count(&suspects->known, sites);
    add(suspects, &anywhere);
}

static void add_cycle(struct rf_suspects *suspects, uint32_t last, uint32_t first) {
    struct rf_suspect suspect = {.is_cycle = true, .tries = CYCLE_TRIES};
    for (uint32_t at = last;; at = suspects->edges[at].reached_from) {
        uint32_t i = 0;
        while (i < suspect.key_count && suspect.keys[i] != suspects->edges[at].place) i++;
        if (i == suspect.key_count && i < RF_SUSPECT_KEYS)
            suspect.keys[suspect.key_count++] = suspects->edges[at].place;
        if (at == first) break;
    }
    add(suspects, &suspect);
}

/* Breadth first, for the shortest cycle through the newest edge. */
static void find_cycle(struct rf_suspects *suspects) {
    struct edge *edges = suspects->edges;
    uint32_t newest = suspects->edge_count - 1, length = 0;
    for (uint32_t i = 0; i < newest; i++) edges[i].reached_from = RF_NONE;
    suspects->frontier[length++] = newest;
    for (uint32_t next = 0; next < length; next++) {
        uint32_t at = suspects->frontier[next];
        if (edges[at].to == edges[newest].from) {
            add_cycle(suspects, at, newest);
            return;
        }
        for (uint32_t i = 0; i < newest; i++) {
            if (edges[i].from != edges[at].to || edges[i].reached_from != RF_NONE) continue;
            edges[i].reached_from = at;
            suspects->frontier[length++] = i;
        }
    }
}

void rf_suspect_lock_order(struct rf_suspects *suspects, const struct rf_event *event) {
    const struct rf_actor *actor = event->actor;
    const struct rf_op *op = event->op;
    for (uint32_t i = 0; i < RF_MIN(actor->held_count, (uint32_t)MOST_HELD) && suspects->edge_count < MAX_EDGES; i++) {
        const struct rf_held *held = &actor->held[i];
        if (held->address == op->address || rf_counter_map_count(&suspects->known, rf_combine(held->object, op->event)))
            continue;
        suspects->edges[suspects->edge_count++] = (struct edge){held->object, op->object, op->place, RF_NONE};
        find_cycle(suspects);
    }
}

bool rf_suspects_take(struct rf_suspects *suspects, struct rf_suspect *suspect) {
    if (!suspects->count) return false;
    *suspect = suspects->queue[suspects->first];
    suspects->first = (suspects->first + 1) % MAX_SUSPECTS;
    suspects->count--;
    if (--suspect->tries) enqueue(suspects, suspect);
    return true;
}
