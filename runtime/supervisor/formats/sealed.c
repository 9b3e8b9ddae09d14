/* sealed.c: see sealed.h. */
#include "supervisor/formats/sealed.h"
#include "base/hash.h"

#include <inttypes.h>

#define EMPTY_WORD "\"\""

enum { ID_DIGITS = 16 };

void rf_put_word(FILE *out, struct rf_bytes word) {
    fputs(word.size ? " " : " " EMPTY_WORD, out);
    for (size_t i = 0; i < word.size;) {
        size_t length = rf_printable_length(word.data + i, word.size - i);
        if (!length || strchr(" %\"", word.data[i]))
            fprintf(out, "%%%02X", (unsigned char)word.data[i++]);
        else
            i += fwrite(word.data + i, 1, length, out) ? length : 1;
    }
}

void rf_put_line(FILE *out, const char *key, const char *word) {
    fputs(key, out);
    rf_put_word(out, rf_bytes_of(word));
    fputc('\n', out);
}

bool rf_next_line(struct rf_scanner *scanner) {
    if (scanner->line.size) scanner->failed = true;
    while (!scanner->failed && scanner->rest.size) {
        struct rf_bytes line = rf_trimmed(rf_take_line(&scanner->rest));
        scanner->line_number++;
        if (!line.size || line.data[0] == '#') continue;
        scanner->line = line;
        return true;
    }
    return false;
}

struct rf_bytes rf_next_word(struct rf_scanner *scanner) {
    if (!rf_has_word(scanner)) {
        scanner->failed = true;
        return rf_bytes_of("");
    }
    struct rf_bytes line = scanner->line, word = {line.data, 0};
    while (word.size < line.size && line.data[word.size] != ' ' && line.data[word.size] != '\t') word.size++;
    scanner->line = rf_trimmed((struct rf_bytes){line.data + word.size, line.size - word.size});
    return word;
}

static uint64_t parse_digits(struct rf_scanner *scanner, struct rf_bytes digits, unsigned base) {
    uint64_t value = 0;
    if (!digits.size || digits.size > ID_DIGITS) scanner->failed = true;
    for (size_t i = 0; i < digits.size && !scanner->failed; i++) {
        unsigned byte = (unsigned char)digits.data[i];
        unsigned digit = byte <= '9' ? byte - '0' : (byte | 0x20) - 'a' + 10;
        if (digit >= base || (byte > '9' && digit < 10)) scanner->failed = true;
        value = value * base + digit;
    }
    return scanner->failed ? 0 : value;
}

struct rf_bytes rf_next_bytes(struct rf_scanner *scanner, struct rf_pool *pool) {
    struct rf_bytes word = rf_next_word(scanner);
    char *bytes = rf_pool_take(pool, word.size + 1);
    size_t size = 0;
    if (rf_bytes_are(word, EMPTY_WORD)) word.size = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '%' && i + 2 < word.size) {
            bytes[size++] = (char)parse_digits(scanner, (struct rf_bytes){word.data + i + 1, 2}, 16);
            i += 2;
        } else {
            bytes[size++] = word.data[i];
        }
    }
    return (struct rf_bytes){bytes, size};
}

uint64_t rf_next_id(struct rf_scanner *scanner) { return parse_digits(scanner, rf_next_word(scanner), 16); }

uint64_t rf_next_count(struct rf_scanner *scanner) { return parse_digits(scanner, rf_next_word(scanner), 10); }

uint32_t rf_next_number(struct rf_scanner *scanner, const char *prefix) {
    struct rf_bytes word = rf_next_word(scanner);
    size_t skip = strlen(prefix);
    uint64_t value = UINT64_MAX;
    if (word.size > skip && !memcmp(word.data, prefix, skip))
        value = parse_digits(scanner, (struct rf_bytes){word.data + skip, word.size - skip}, 10);
    if (value > UINT32_MAX) scanner->failed = true;
    return scanner->failed ? 0 : (uint32_t)value;
}

const char *rf_scanner_error(const struct rf_scanner *scanner, struct rf_pool *pool) {
    return scanner->failed ? rf_pool_text(pool, "is damaged at line %u", scanner->line_number) : NULL;
}

static uint64_t checksum(struct rf_bytes body) {
    uint64_t sum = 0;
    for (struct rf_scanner scanner = {.rest = body}; rf_next_line(&scanner); sum = rf_combine(sum, 0)) {
        while (rf_has_word(&scanner)) {
            struct rf_bytes word = rf_next_word(&scanner);
            sum = rf_combine(sum, rf_hash_bytes(word.data, word.size));
        }
    }
    return sum;
}

struct rf_bytes rf_seal(struct rf_pool *pool, struct rf_format format, struct rf_bytes body) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    fprintf(out, "rf-%s %u\n", format.kind, format.version);
    fwrite(body.data, 1, body.size, out);
    fprintf(out, "end %016" PRIx64 "\n", checksum(body));
    return rf_draft_close(&draft, pool);
}

static const char *check_end(struct rf_scanner *scanner, struct rf_scanner end, const char *end_line) {
    scanner->rest.size = (size_t)(end_line - scanner->rest.data);
    bool whole = end.line.size >= ID_DIGITS;
    if (!whole && !end.rest.size) return "is truncated: its last line is incomplete";
    if (rf_next_id(&end) != checksum(scanner->rest) || end.failed) return "was edited: its checksum does not match";
    return rf_next_line(&end) || end.failed ? "was edited: there is text after its end" : NULL;
}

const char *rf_unseal(struct rf_pool *pool, struct rf_format format, struct rf_bytes file, struct rf_scanner *scanner) {
    *scanner = (struct rf_scanner){.rest = rf_without_bom(file)};
    if (memchr(file.data, 0, RF_MIN(file.size, 4)) && (unsigned char)file.data[0] >= 0xfe)
        return "was saved as UTF-16; save it as UTF-8";
    if (!rf_next_line(scanner)) return "is truncated: it is empty";

    const char *magic = rf_pool_text(pool, "rf-%s", format.kind);
    struct rf_bytes word = rf_next_word(scanner);
    if (!scanner->rest.size && !scanner->line.size && word.size <= strlen(magic) &&
        !memcmp(word.data, magic, word.size))
        return "is truncated: its first line is incomplete";
    uint32_t version = scanner->version = rf_next_number(scanner, "");
    if (!rf_bytes_are(word, magic) || !version) return rf_pool_text(pool, "is not an rf %s file", format.kind);
    if (version > format.version)
        return rf_pool_text(pool, "is from a newer rf: it has format %u, and this rf reads up to %u; upgrade rf",
                            version, format.version);

    for (struct rf_scanner end = *scanner; rf_next_line(&end); end.line.size = 0) {
        const char *line = end.line.data;
        if (rf_bytes_are(rf_next_word(&end), "end")) return check_end(scanner, end, line);
    }
    return scanner->line.size ? "was edited: its first line is too long" : "is truncated: it has no end line";
}
