/* option_values.c: an option's value from text and back.
 *
 * Invariant: no result depends on the locale, and what rf_option_text prints parses to the same value.
 */
#include "supervisor/options/options.h"
#include "supervisor/support/escape.h"

#include <inttypes.h>

#define DEFAULT_SHRINK_TIME (5 * RF_ONE_SECOND)

/* Largest first; the first of equal ones is printed. */
struct unit {
    const char *name;
    uint64_t scale;
};
static const struct unit counts[] = {{"G", 1000000000}, {"M", 1000000}, {"k", 1000}, {"K", 1000}, {"", 1}, {0}};
static const struct unit sizes[] = {
    {"G", 1 << 30},   {"GB", 1 << 30}, {"GiB", 1 << 30}, {"M", 1 << 20}, {"MB", 1 << 20},
    {"MiB", 1 << 20}, {"K", 1 << 10},  {"k", 1 << 10},   {"", 1},        {0}};
static const struct unit durations[] = {{"h", 3600 * RF_ONE_SECOND},
                                        {"m", 60 * RF_ONE_SECOND},
                                        {"min", 60 * RF_ONE_SECOND},
                                        {"s", RF_ONE_SECOND},
                                        {"", RF_ONE_SECOND},
                                        {"ms", RF_ONE_MS},
                                        {"us", 1000},
                                        {"ns", 1},
                                        {0}};

static const struct unit *units_of(const struct rf_option *row) {
    if (row->type == RF_OPTION_COUNT) return counts;
    return row->type == RF_OPTION_SIZE ? sizes : durations;
}

static bool parse_quantity(const char *text, const struct unit *units, uint64_t *value) {
    unsigned __int128 digits = 0, divisor = 1;
    size_t count = 0;
    for (bool fraction = false; (*text >= '0' && *text <= '9') || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        if (++count > 24) return false;
        digits = digits * 10 + (unsigned)(*text - '0');
        if (fraction) divisor *= 10;
    }
    while (units->name && strcmp(units->name, text) != 0) units++;
    if (!count || !units->name) return false;
    digits *= units->scale;
    *value = (uint64_t)(digits / divisor);
    /* "1.000" may mean a thousand. */
    return digits / divisor <= UINT64_MAX && (divisor == 1 || units->scale > 1);
}

static const char *quantity_text(struct rf_pool *pool, uint64_t value, const struct unit *units) {
    if (value == RF_UNLIMITED) return "any";
    if (!value) return "0";
    while (value % units->scale) units++;
    return rf_pool_text(pool, "%" PRIu64 "%s", value / units->scale, units->name);
}

const char *rf_duration_text(struct rf_pool *pool, uint64_t nanoseconds) {
    return quantity_text(pool, nanoseconds, durations);
}

static const char *set_quantity(struct rf_pool *pool, const struct rf_option *row, const char *text, uint64_t *field) {
    const struct unit *units = units_of(row);
    uint64_t value = RF_UNLIMITED;
    if (strcmp(text, "any") != 0 && !parse_quantity(text, units, &value)) {
        if (row->type == RF_OPTION_COUNT) return "expected a whole number, such as 500 or 10k";
        if (row->type == RF_OPTION_SIZE) return "expected a size, such as 512M or 2G";
        if (row->type == RF_OPTION_BOUND) return "expected on, off or a duration, such as 30s";
        return "expected a duration, such as 10, 1.5s, 200ms or 5m";
    }
    if (value < row->least && row->least == 1) return "it must be above 0";
    if (value < row->least) return rf_pool_text(pool, "the least is %s", quantity_text(pool, row->least, units));
    if (value > row->most) return rf_pool_text(pool, "the most is %s", quantity_text(pool, row->most, units));
    *field = value;
    return NULL;
}

/* Edits, where swapping two neighbours is one. */
static size_t edit_distance(struct rf_bytes a, struct rf_bytes b) {
    enum { LONGEST = 32 };
    if (a.size >= LONGEST || b.size >= LONGEST) return SIZE_MAX;
    unsigned char cost[LONGEST][LONGEST];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            size_t best = i + j;
            if (i && j) {
                best = cost[i - 1][j - 1] + ((a.data[i - 1] | 0x20) != (b.data[j - 1] | 0x20));
                best = RF_MIN(best, RF_MIN(cost[i - 1][j], cost[i][j - 1]) + 1U);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = RF_MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a.size][b.size];
}

void rf_guess_consider(struct rf_guess *guess, struct rf_bytes candidate) {
    struct rf_bytes word = guess->word;
    size_t distance = edit_distance(word, candidate), near = (word.size + 2) / 3;
    bool abbreviates = word.size && word.size < candidate.size && !memcmp(word.data, candidate.data, word.size);
    if (abbreviates) distance = RF_MIN(distance, 1U);
    if (distance > near || (guess->best.data && distance >= guess->distance)) return;
    guess->best = candidate;
    guess->distance = distance;
}

/* Empty past the last. */
static struct rf_bytes choice_at(const char *choices, unsigned index) {
    for (; index && *choices; index--) {
        choices += strcspn(choices, "|");
        choices += *choices == '|';
    }
    return (struct rf_bytes){choices, strcspn(choices, "|")};
}

static const char *set_choice(struct rf_pool *pool, const char *choices, const char *text, unsigned *field) {
    struct rf_guess guess = {.word = rf_bytes_of(text)};
    for (unsigned i = 0; choice_at(choices, i).size; i++) {
        if (rf_bytes_are(choice_at(choices, i), text)) {
            *field = i;
            return NULL;
        }
        rf_guess_consider(&guess, choice_at(choices, i));
    }
    if (!guess.best.data) return rf_pool_text(pool, "expected %s", choices);
    return rf_pool_text(pool, "did you mean '%.*s'? It takes %s", (int)guess.best.size, guess.best.data, choices);
}

#define ALTERNATIVE(enumerator, name) name "|"
#define FAULT_WORDS RF_INJECTIONS(ALTERNATIVE) "all|none"

static const char *set_faults(struct rf_pool *pool, const char *text, uint32_t *field) {
    enum { ALL = RF_INJECTION_KIND_COUNT };
    uint32_t faults = 0;
    do {
        char word[32] = "";
        unsigned kind = 0;
        size_t length = strcspn(text, ",");
        memcpy(word, text, RF_MIN(length, sizeof word - 1));
        const char *problem = set_choice(pool, FAULT_WORDS, word, &kind);
        if (problem) return problem;
        faults |= kind < ALL ? 1U << kind : kind == ALL ? (1U << ALL) - 1 : 0;
        text += length;
    } while (*text++);
    *field = faults;
    return NULL;
}

static const char *faults_text(struct rf_pool *pool, uint32_t faults) {
    const char *text = "";
    for (unsigned kind = 0; kind < RF_INJECTION_KIND_COUNT; kind++) {
        struct rf_bytes name = choice_at(FAULT_WORDS, kind);
        if (faults >> kind & 1) text = rf_pool_text(pool, "%s,%.*s", text, (int)name.size, name.data);
    }
    return faults ? text + 1 : "none";
}

static const char *set_switch(const char *text, bool *field) {
    static const char *const spellings[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    for (size_t i = 0; i < RF_COUNT(spellings); i++) {
        if (strcmp(text, spellings[i]) != 0) continue;
        *field = i % 2;
        return NULL;
    }
    return "expected on or off";
}

const char *rf_option_set(struct rf_pool *pool, struct rf_options *options, const struct rf_option *row,
                          const char *text) {
    void *field = (char *)options + row->offset;
    struct rf_word_list *list = field;
    if (!*text && row->type != RF_OPTION_PATTERNS) return "it is empty";
    switch (row->type) {
    case RF_OPTION_FLAG:
    case RF_OPTION_SWITCH: return set_switch(text, field);
    case RF_OPTION_CHOICE: return set_choice(pool, row->value, text, field);
    case RF_OPTION_FAULTS: return set_faults(pool, text, field);
    case RF_OPTION_BOUND:
        if (strcmp(text, "on") != 0 && strcmp(text, "off") != 0) return set_quantity(pool, row, text, field);
        *(uint64_t *)field = strcmp(text, "on") ? 0 : DEFAULT_SHRINK_TIME;
        return NULL;
    case RF_OPTION_PATH: *(const char **)field = text; return NULL;
    case RF_OPTION_LIST: RF_POOL_APPEND(pool, list->words, list->count, (char *)text); return NULL;
    case RF_OPTION_PATTERNS:
        if (strlen(text) >= sizeof options->settings.stop_at) return "it is too long; use * to cover several functions";
        memcpy(field, text, strlen(text) + 1);
        return NULL;
    default: return set_quantity(pool, row, text, field);
    }
}

/* For the types that a schedule stores. */
const char *rf_option_text(struct rf_pool *pool, const struct rf_options *options, const struct rf_option *row) {
    const void *field = (const char *)options + row->offset;
    if (row->type == RF_OPTION_FLAG || row->type == RF_OPTION_SWITCH) return *(const bool *)field ? "on" : "off";
    if (row->type == RF_OPTION_PATH) return *(const char *const *)field;
    if (row->type == RF_OPTION_PATTERNS) return field;
    if (row->type == RF_OPTION_FAULTS) return faults_text(pool, *(const uint32_t *)field);
    if (row->type != RF_OPTION_CHOICE) return quantity_text(pool, *(const uint64_t *)field, units_of(row));
    struct rf_bytes choice = choice_at(row->value, *(const unsigned *)field);
    return rf_pool_copy(pool, choice.data, choice.size);
}
