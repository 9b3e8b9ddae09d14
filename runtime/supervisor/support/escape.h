/* escape.h: text from users and their programs, on its way to a terminal, a shell or a file.
 *
 * Invariant: whatever the bytes, the result is valid UTF-8, and holds nothing that its reader would act on.
 */
#ifndef RF_SUPERVISOR_SUPPORT_ESCAPE_H
#define RF_SUPERVISOR_SUPPORT_ESCAPE_H

#include "supervisor/support/pool.h"

#include <string.h>

static inline struct rf_bytes rf_bytes_of(const char *text) { return (struct rf_bytes){text, strlen(text)}; }
static inline bool rf_bytes_are(struct rf_bytes bytes, const char *text) {
    return bytes.size == strlen(text) && !memcmp(bytes.data, text, bytes.size);
}
static inline const char *rf_plural(uint64_t count) { return count == 1 ? "" : "s"; }

/* The length of the character at `text` if it is valid and harmless; else 0. */
size_t rf_printable_length(const char *text, size_t size);

/* Removes the first line from `text`, and returns it without its ending: LF, CRLF or CR. */
struct rf_bytes rf_take_line(struct rf_bytes *text);
struct rf_bytes rf_trimmed(struct rf_bytes text);
struct rf_bytes rf_without_bom(struct rf_bytes text);

void rf_put_plain(FILE *out, struct rf_bytes text); /* on one line; other bytes as \xNN */
void rf_put_xml(FILE *out, const char *text);
void rf_put_json_bytes(FILE *out, struct rf_bytes text); /* with quotes; also safe inside an HTML script element */
void rf_put_json(FILE *out, const char *text);
void rf_put_seconds(FILE *out, uint64_t nanoseconds); /* with a point in every locale */

/* A member of a JSON object, other than its first. */
void rf_put_text_member(FILE *out, const char *name, const char *text);
void rf_put_count_member(FILE *out, const char *name, uint64_t count);
void rf_put_flag_member(FILE *out, const char *name, bool on);
void rf_put_time_member(FILE *out, const char *name, uint64_t nanoseconds);

/* One word for a shell, and a null-terminated list of them. */
const char *rf_shell_word(struct rf_pool *pool, const char *word);
const char *rf_shell_path(struct rf_pool *pool, const char *path); /* so that it is not taken for an option */
const char *rf_shell_words(struct rf_pool *pool, char *const *words);

#endif
