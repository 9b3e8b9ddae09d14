/* escape.c: see escape.h. */
#include "supervisor/support/escape.h"

#include <inttypes.h>

static bool is_harmless(uint32_t code) {
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool invalid = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return !control && !reorders && !invalid;
}

size_t rf_printable_length(const char *text, size_t size) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) return is_harmless(bytes[0]);
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (length > size) return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= smallest[length] && is_harmless(code) ? length : 0;
}

struct rf_bytes rf_take_line(struct rf_bytes *text) {
    struct rf_bytes line = {text->data, 0};
    while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r') line.size++;
    size_t taken = RF_MIN(line.size + 1, text->size);
    if (taken < text->size && line.data[line.size] == '\r' && line.data[taken] == '\n') taken++;
    if (taken) *text = (struct rf_bytes){text->data + taken, text->size - taken};
    return line;
}

struct rf_bytes rf_trimmed(struct rf_bytes text) {
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t')) text.data++, text.size--;
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t')) text.size--;
    return text;
}

struct rf_bytes rf_without_bom(struct rf_bytes text) {
    if (text.size < 3 || memcmp(text.data, "\xef\xbb\xbf", 3) != 0) return text;
    return (struct rf_bytes){text.data + 3, text.size - 3};
}

/* Passes to `escape` every byte that is not printable, or is one of `special`. */
static void put_escaped(FILE *out, struct rf_bytes text, const char *special, void (*escape)(FILE *, unsigned char)) {
    for (size_t i = 0; i < text.size;) {
        size_t length = rf_printable_length(text.data + i, text.size - i);
        if (!length || strchr(special, text.data[i])) {
            escape(out, (unsigned char)text.data[i++]);
        } else {
            fwrite(text.data + i, 1, length, out);
            i += length;
        }
    }
}

static void escape_plain(FILE *out, unsigned char byte) {
    if (byte == '\t')
        fputc(' ', out);
    else
        fprintf(out, "\\x%02x", byte);
}

static void escape_xml(FILE *out, unsigned char byte) {
    if (byte == '\n' || (byte >= ' ' && byte < 0x7f))
        fprintf(out, "&#%d;", byte);
    else
        escape_plain(out, byte);
}

static void escape_json(FILE *out, unsigned char byte) {
    if (byte == '"' || byte == '\\' || byte == '\n')
        fprintf(out, "\\%c", byte == '\n' ? 'n' : byte);
    else
        fprintf(out, "\\u%04x", byte < 0x80 ? byte : 0xfffd);
}

void rf_put_plain(FILE *out, struct rf_bytes text) { put_escaped(out, text, "", escape_plain); }
void rf_put_xml(FILE *out, const char *text) { put_escaped(out, rf_bytes_of(text), "<>&\"", escape_xml); }

void rf_put_json_bytes(FILE *out, struct rf_bytes text) {
    fputc('"', out);
    put_escaped(out, text, "\"\\<", escape_json);
    fputc('"', out);
}

void rf_put_json(FILE *out, const char *text) { rf_put_json_bytes(out, rf_bytes_of(text)); }

void rf_put_seconds(FILE *out, uint64_t nanoseconds) {
    fprintf(out, "%" PRIu64 ".%06" PRIu64, nanoseconds / 1000000000, nanoseconds / 1000 % 1000000);
}

void rf_put_text_member(FILE *out, const char *name, const char *text) {
    fprintf(out, ", \"%s\": ", name);
    rf_put_json(out, text);
}

void rf_put_count_member(FILE *out, const char *name, uint64_t count) {
    fprintf(out, ", \"%s\": %" PRIu64, name, count);
}

void rf_put_flag_member(FILE *out, const char *name, bool on) {
    fprintf(out, ", \"%s\": %s", name, on ? "true" : "false");
}

void rf_put_time_member(FILE *out, const char *name, uint64_t nanoseconds) {
    fprintf(out, ", \"%s\": ", name);
    rf_put_seconds(out, nanoseconds);
}

static bool is_printable(struct rf_bytes text) {
    for (size_t i = 0, length; i < text.size; i += length) {
        length = rf_printable_length(text.data + i, text.size - i);
        if (!length) return false;
    }
    return true;
}

static void escape_quote(FILE *out, unsigned char byte) { fprintf(out, "'\\%c'", byte); }
static void escape_octal(FILE *out, unsigned char byte) { fprintf(out, "\\%03o", byte); }

/* Not every shell has $'...'. A substitution drops the newlines at its end, and a new shell's IFS ends in one. */
static void put_by_printf(FILE *out, struct rf_bytes word) {
    size_t newlines = 0;
    while (word.size && word.data[word.size - 1] == '\n') word.size--, newlines++;
    fputs("\"$(printf '", out);
    put_escaped(out, word, word.size && *word.data == '-' ? "'\\%-" : "'\\%", escape_octal);
    fputs("')", out);
    while (newlines--) fputs("${IFS#??}", out);
    fputc('"', out);
}

const char *rf_shell_word(struct rf_pool *pool, const char *word) {
    struct rf_bytes bytes = rf_bytes_of(word);
    if (*word && strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=/.,:@%") == bytes.size)
        return word;
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    if (is_printable(bytes)) {
        fputc('\'', out);
        put_escaped(out, bytes, "'", escape_quote);
        fputc('\'', out);
    } else {
        put_by_printf(out, bytes);
    }
    return rf_draft_close(&draft, pool).data;
}

const char *rf_shell_path(struct rf_pool *pool, const char *path) {
    return rf_shell_word(pool, *path == '-' ? rf_pool_text(pool, "./%s", path) : path);
}

const char *rf_shell_words(struct rf_pool *pool, char *const *words) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    for (size_t i = 0; words[i]; i++) fprintf(out, "%s%s", i ? " " : "", rf_shell_word(pool, words[i]));
    return rf_draft_close(&draft, pool).data;
}
