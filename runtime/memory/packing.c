/* packing.c: see packing.h. A word is expected to differ from the one at its place in the last block as that did from
 * the one before. Each code is a byte: so many words as expected, a recent word, or the length of a difference that
 * follows. */
#include "memory/packing.h"
#include "base/arena.h"
#include "base/hash.h"

enum {
    LANES = 16,
    CHUNK = 256,
    RECENT_BITS = 6,
    DIFFERENCE = 1 << RECENT_BITS,
    RUN = DIFFERENCE + sizeof(uint64_t),
    LAST_CODE = 255
};

/* Chunks of one size, so that a page that has grown leaves no hole. */
struct rf_packed {
    struct rf_packed *next;
    uint8_t codes[CHUNK - sizeof(void *)];
};

struct predictor {
    struct lane {
        uint64_t last, stride;
    } lanes[RF_PACKED_KINDS][LANES];
    uint64_t recent[1 << RECENT_BITS];
};

static RF_PROCESS struct {
    struct predictor *predictor;
    struct rf_packed *first, *chunk; /* the first is null while unpacking */
    uint32_t at;
    uint32_t run; /* words that are yet to be written or read */
} coder;

bool rf_is_packing(void) { return coder.first; }

void rf_packing_begin(struct rf_packed *packed) {
    coder.predictor = rf_borrow_for(&coder, sizeof *coder.predictor);
    coder.first = packed ? NULL : rf_borrow_for(&coder, sizeof *packed);
    coder.chunk = packed ? packed : coder.first;
    coder.at = coder.run = 0;
}

static uint64_t *recent_like(uint64_t word) { return &coder.predictor->recent[word * RF_GOLDEN >> (64 - RECENT_BITS)]; }

/* There is room for a whole word after it. */
static uint8_t *next_code(void) {
    struct rf_packed *chunk = coder.chunk;
    if (RF_UNLIKELY(coder.at + sizeof(uint64_t) >= sizeof chunk->codes)) {
        if (rf_is_packing()) chunk->next = rf_borrow_for(&coder, sizeof *chunk);
        coder.chunk = chunk->next;
        coder.at = 0;
        if (!rf_is_packing()) rf_give_back(chunk, sizeof *chunk);
    }
    return &coder.chunk->codes[coder.at++];
}

static void end_run(void) {
    if (coder.run) *next_code() = RUN + coder.run;
    coder.run = 0;
}

static void encode(uint64_t word, const struct lane *lane) {
    if (word == lane->last + lane->stride) {
        if (++coder.run == LAST_CODE - RUN) end_run();
        return;
    }
    end_run();
    uint64_t *recent = recent_like(word), difference = word - lane->last;
    if (*recent == word) {
        *next_code() = recent - coder.predictor->recent;
        return;
    }
    *recent = word;
    difference = difference << 1 ^ -(difference >> 63); /* the sign goes last */
    unsigned length = (71 - __builtin_clzl(difference | 1)) / 8;
    uint8_t *code = next_code();
    *code = DIFFERENCE + length;
    memcpy(code + 1, &difference, sizeof difference);
    coder.at += length;
}

static uint64_t decode(const struct lane *lane) {
    unsigned code = coder.run ? RUN + coder.run : *next_code();
    if (code > RUN) {
        coder.run = code - RUN - 1;
        return lane->last + lane->stride;
    }
    if (code < DIFFERENCE) return coder.predictor->recent[code];
    uint64_t difference;
    memcpy(&difference, &coder.chunk->codes[coder.at], sizeof difference);
    difference &= UINT64_MAX >> 8 * (RUN - code);
    coder.at += code - DIFFERENCE;
    uint64_t word = lane->last + (difference >> 1 ^ -(difference & 1));
    return *recent_like(word) = word;
}

void rf_pass_bytes(enum rf_packed_kind kind, void *bytes, size_t size, uint64_t links) {
    uint64_t *words = bytes;
    for (size_t i = 0; i * sizeof *words < size; i++) {
        struct lane *lane = &coder.predictor->lanes[kind][i % LANES];
        uint64_t word;
        if (rf_is_packing())
            encode(word = links >> RF_MIN(i, 63) & 1 ? words[i] != 0 : words[i], lane);
        else
            word = words[i] = decode(lane);
        *lane = (struct lane){word, word - lane->last};
    }
}

void *rf_pass_block(enum rf_packed_kind kind, void *block, size_t size, uint64_t links) {
    if (block) rf_pass_bytes(kind, block = rf_is_packing() ? block : rf_borrow(size), size, links);
    return block;
}

struct rf_packed *rf_packing_end(void) {
    rf_give_back(coder.predictor, sizeof *coder.predictor);
    if (rf_is_packing())
        end_run();
    else
        rf_give_back(coder.chunk, sizeof *coder.chunk);
    return coder.first;
}
