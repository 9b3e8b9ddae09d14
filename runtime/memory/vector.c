/* vector.c: see vector.h. */
#include "memory/vector.h"

enum { FAN_BITS = 3, FANOUT = 1 << FAN_BITS, FIRST_CAPACITY = 6 };

/* In place of a leaf's epochs. */
struct branch {
    struct rf_clock *parts[FANOUT];
    struct rf_witness witness;
};

static struct branch *branch_of(const struct rf_clock *tree) { return (struct branch *)tree->at; }
struct rf_witness *rf_witness_of(struct rf_clock *tree) { return &branch_of(tree)->witness; }

static unsigned height_of(const struct rf_clock *clock) { return clock ? clock->height : 0; }
static unsigned part_bits(unsigned height) { return RF_LEAF_BITS + FAN_BITS * (height - 1); }

static struct rf_clock *part_of(const struct rf_clock *clock, unsigned height, unsigned index) {
    if (height_of(clock) == height) return branch_of(clock)->parts[index];
    return index ? NULL : (struct rf_clock *)clock;
}

static size_t leaf_bytes(uint32_t capacity) { return sizeof(struct rf_clock) + capacity * sizeof(uint32_t); }

void rf_clock_free(struct rf_clock *clock) {
    if (RF_LIKELY(!clock->height)) return rf_give_back(clock, leaf_bytes(clock->capacity));
    for (unsigned i = 0; i < FANOUT; i++) rf_clock_drop(branch_of(clock)->parts[i]);
    rf_give_back(clock, sizeof *clock + sizeof(struct branch));
}

uint32_t rf_tree_clock_at(const struct rf_clock *clock, uint32_t thread) {
    while (height_of(clock)) {
        unsigned bits = part_bits(clock->height);
        clock = thread >> bits < FANOUT ? branch_of(clock)->parts[thread >> bits] : NULL;
        thread %= 1U << bits;
    }
    return clock && thread < clock->size ? clock->at[thread] : 0;
}

/* Gives `*owner` a leaf of its own with at least `size` entries. */
RF_INLINE uint32_t *writable_leaf(struct rf_clock **owner, uint32_t size) {
    struct rf_clock *leaf = *owner;
    if (!leaf || leaf->references > 1 || leaf->capacity < size) {
        uint32_t old_size = leaf ? leaf->size : 0;
        uint32_t capacity = RF_MAX(size, old_size) <= FIRST_CAPACITY ? FIRST_CAPACITY : RF_LEAF_THREADS;
        struct rf_clock *copy = rf_borrow(leaf_bytes(capacity));
        *copy = (struct rf_clock){.references = 1, .size = old_size, .capacity = capacity};
        if (leaf) memcpy(copy->at, leaf->at, FIRST_CAPACITY * sizeof *leaf->at);
        if (leaf && old_size > FIRST_CAPACITY) memcpy(copy->at, leaf->at, RF_LEAF_THREADS * sizeof *leaf->at);
        rf_clock_drop(leaf);
        *owner = leaf = copy;
    }
    leaf->size = RF_MAX(leaf->size, size);
    return leaf->at;
}

static struct rf_clock *copy_as_tree(const struct rf_clock *clock, unsigned height) {
    struct rf_clock *tree = rf_borrow(sizeof *tree + sizeof(struct branch));
    *tree = (struct rf_clock){.references = 1, .height = height};
    for (unsigned i = 0; i < FANOUT; i++) branch_of(tree)->parts[i] = rf_clock_share(part_of(clock, height, i));
    return tree;
}

static void replace(struct rf_clock **owner, struct rf_clock *clock) {
    rf_clock_drop(*owner);
    *owner = clock;
}

void rf_clock_raise(struct rf_clock **owner, uint32_t thread, uint32_t epoch) {
    while (RF_UNLIKELY(thread >= RF_LEAF_THREADS || height_of(*owner))) {
        unsigned height = RF_MAX(height_of(*owner), 1);
        while (thread >> part_bits(height) >= FANOUT) height++;
        if (height_of(*owner) != height || (*owner)->references > 1) replace(owner, copy_as_tree(*owner, height));
        rf_witness_of(*owner)->epoch = 0;
        owner = &branch_of(*owner)->parts[thread >> part_bits(height)];
        thread %= 1U << part_bits(height);
    }
    uint32_t *at = &writable_leaf(owner, thread + 1)[thread];
    *at = RF_MAX(*at, epoch);
}

static bool is_leaf_within(const struct rf_clock *small, const struct rf_clock *large) {
    bool exceeds = small->size > large->size;
    for (uint32_t i = 0, size = RF_MIN(small->size, large->size); i < size; i++) exceeds |= small->at[i] > large->at[i];
    return !exceeds;
}

static RF_NOINLINE void join_trees(struct rf_clock **owner, struct rf_clock *from) {
    unsigned height = RF_MAX(height_of(*owner), from->height);
    struct rf_clock *tree = copy_as_tree(*owner, height), **parts = branch_of(tree)->parts;
    bool is_as_before = true, is_as_from = true;
    for (unsigned i = 0; i < FANOUT; i++) {
        rf_clock_join(&parts[i], part_of(from, height, i));
        is_as_before &= parts[i] == part_of(*owner, height, i);
        is_as_from &= parts[i] == part_of(from, height, i);
    }
    if (is_as_from) replace(&tree, rf_clock_share(from));
    if (is_as_from || !is_as_before)
        replace(owner, tree);
    else
        rf_clock_drop(tree);
}

void rf_clock_join(struct rf_clock **owner, struct rf_clock *from) {
    if (!from || from == *owner) return;
    if (*owner && RF_UNLIKELY((*owner)->height | from->height)) {
        join_trees(owner, from);
    } else if (!*owner || is_leaf_within(*owner, from)) {
        replace(owner, rf_clock_share(from));
    } else if (!is_leaf_within(from, *owner)) {
        uint32_t *restrict at = writable_leaf(owner, from->size);
        for (uint32_t i = 0, size = from->size; i < size; i++) at[i] = RF_MAX(at[i], from->at[i]);
    }
}

bool rf_clock_is_within(const struct rf_clock *small, const struct rf_clock *large, uint32_t thread, uint32_t epoch) {
    if (!small || small == large) return true;
    unsigned height = RF_MAX(small->height, height_of(large));
    for (uint32_t i = 0; !height && i < small->size; i++)
        if (small->at[i] > rf_clock_at(large, i) && (i != thread || small->at[i] > epoch)) return false;
    for (unsigned i = 0; height && i < FANOUT; i++)
        if (!rf_clock_is_within(part_of(small, height, i), part_of(large, height, i), thread - (i << part_bits(height)),
                                epoch))
            return false;
    return true;
}
