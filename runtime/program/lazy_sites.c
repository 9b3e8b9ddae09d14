/* lazy_sites.c: see lazy_sites.h. */
#include "program/lazy_sites.h"
#include "base/arena.h"
#include "base/text_buffer.h"
#include "program/demangle.h"
#include "program/images.h"

enum { CACHED = 1 << 16, PROBES = 8, CHAINS = 1 << 16, TEXT_ROOM = 16 << 20, LONGEST_NAME = 512 };

struct rf_lazy_store {
    uint32_t count, text_size;
    struct entry {
        uint64_t key;
        uint32_t value;
    } cache[CACHED + PROBES];
    uint32_t chains[CHAINS]; /* of sites, by identity */
    char text[TEXT_ROOM];
};
_Static_assert(sizeof(struct rf_lazy_store) + RF_LAZY_SITES * sizeof(struct rf_lazy_site) + RF_PAGE < RF_LAZY_MEMORY,
               "the worker reserves enough");

RF_WORKER const char *(*rf_symbolize)(const char *path, uint64_t offset);

static struct rf_lazy_store *store(void) { return rf_site_numbers.lazy_store; }

void rf_lazy_sites_init(void) {
    rf_site_numbers.lazy = rf_keep(RF_LAZY_SITES * sizeof *rf_site_numbers.lazy);
    rf_site_numbers.lazy_store = rf_keep(sizeof *store());
}

static uint32_t *remembered(uint64_t key) {
    struct entry *first = &store()->cache[key >> 48], *entry = first;
    for (key |= 1; entry->key != key; entry++) {
        if (entry->key && entry < first + PROBES) continue;
        entry->value = 0;
        entry->key = key;
        break;
    }
    return &entry->value;
}

uint32_t *rf_remembered_site(const void *address, uint64_t fact) {
    return remembered(rf_combine(rf_mix(rf_sites.layout + (uintptr_t)address), fact));
}

const char *rf_lazy_text(uint32_t offset) { return store()->text + offset; }

/* Empty if there is no room. */
static uint32_t keep_text(const char *text, size_t length) {
    uint32_t *offset = remembered(rf_hash_bytes(text, length));
    if (*offset || !length || length + 2 > TEXT_ROOM - store()->text_size) return *offset;
    uint32_t at = store()->text_size + 1;
    store()->text_size += length + 1;
    memcpy(store()->text + at, text, length);
    return *offset = at;
}

static uint32_t keep_name(const char *symbol) {
    char name[LONGEST_NAME];
    rf_demangle(name, sizeof name, symbol);
    return keep_text(name, strlen(name));
}

bool rf_lazy_sites_are_full(void) { return store()->count == RF_LAZY_SITES; }

static uint32_t add(struct rf_lazy_site site) {
    if (rf_lazy_sites_are_full()) return 0;
    rf_site_numbers.lazy[store()->count] = site;
    return RF_FIRST_LAZY_SITE + store()->count++;
}

static uint64_t with_text(uint64_t hash, const char *text) {
    return rf_combine(hash, rf_hash_bytes(text, strlen(text)));
}

uint32_t rf_make_lazy_site(const char *return_address, struct rf_site_form form, const char *callee_symbol) {
    const char *address = return_address - 1;
    const struct rf_image *image = rf_image_of(address);
    if (!image) return 0;
    struct rf_symbol function = rf_function_at(image, address);
    uint64_t id = with_text(with_text(form.kind, *function.name ? function.name : image->name), function.source);
    id = rf_mix(rf_combine(id, (uintptr_t)address - function.start)) | 1;
    uint32_t offset = (uint32_t)((uintptr_t)address - image->base);
    uint64_t identity = with_text(rf_combine(rf_combine(id, image->version), offset), callee_symbol) + form.atomic;
    uint32_t *chain = &store()->chains[identity % CHAINS], site = *chain;
    while (site && rf_lazy_record(site)->identity != identity) site = rf_lazy_record(site)->next;
    if (site) return site;
    site = add((struct rf_lazy_site){.site = {.id = id,
                                              .function = keep_name(function.name),
                                              .callee = keep_name(callee_symbol),
                                              .kind = form.kind,
                                              .atomic = form.atomic,
                                              .is_volatile = form.is_volatile},
                                     .identity = identity,
                                     .next = *chain,
                                     .path = keep_text(image->path, strlen(image->path)),
                                     .offset = offset});
    return site ? *chain = site : 0;
}

/* Takes ":NUMBER" off the end of a text, if it is there. */
static bool take_number(const char *text, size_t *length, uint32_t *number) {
    size_t at = *length;
    uint32_t value = 0;
    for (uint32_t unit = 1; at && text[at - 1] >= '0' && text[at - 1] <= '9'; unit *= 10)
        value += unit * (uint32_t)(text[--at] - '0');
    if (at == *length || !at || text[at - 1] != ':') return false;
    *length = at - 1;
    *number = value;
    return true;
}

/* False if the answer has no more frames with a line. */
static bool take_frame(const char **answer, struct rf_site *site) {
    enum { LONGEST_LINE = (1 << 22) - 1, WIDEST = (1 << 10) - 1 };
    const char *function = *answer, *place = strchr(function, '\n');
    if (!place++) return false;
    size_t length = strcspn(place, "\n");
    *answer = place + length + (place[length] != 0);
    uint32_t last = 0, line = 0;
    take_number(place, &length, &last);
    bool has_column = take_number(place, &length, &line);
    if (!(has_column ? line : last)) return false;
    site->line = RF_MIN(has_column ? line : last, LONGEST_LINE);
    site->column = has_column && last <= WIDEST ? last : 0;
    site->file = keep_text(place, length);
    if (*function != '?') site->function = keep_text(function, (size_t)(place - 1 - function));
    return true;
}

/* Its file becomes, say, "pigz+0x3a1c", which a disassembler can find. */
static void name_by_offset(struct rf_lazy_site *record) {
    char name[LONGEST_NAME];
    struct rf_text_buffer text = rf_text_buffer(name, sizeof name);
    rf_text_buffer_add(&text, basename(rf_lazy_text(record->path)));
    rf_text_buffer_add(&text, "+0x");
    for (int shift = (31 - __builtin_clz(record->offset | 1)) / 4 * 4; shift >= 0; shift -= 4)
        rf_text_buffer_add(&text, (char[]){"0123456789abcdef"[record->offset >> shift & 15], 0});
    record->site.file = keep_text(name, strlen(name));
    if (!record->site.function) record->site.function = record->site.file;
}

void rf_find_source(uint32_t site) {
    struct rf_lazy_site *record = rf_lazy_record(site);
    const char *answer = record->path && rf_symbolize ? rf_symbolize(rf_lazy_text(record->path), record->offset) : NULL;
    if (!answer) return;
    if (!take_frame(&answer, &record->site)) name_by_offset(record);
    record->path = 0;
    for (struct rf_site outer = {.kind = RF_SITE_INLINED}; record->site.line && take_frame(&answer, &outer);) {
        outer.id = with_text(rf_combine(outer.line, outer.column), basename(rf_lazy_text(outer.file))) | 1;
        if (!(record->site.inlined_at = add((struct rf_lazy_site){.site = outer}))) return;
        record = rf_lazy_record(record->site.inlined_at);
    }
}
