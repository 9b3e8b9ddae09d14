/* sealed.h: the frame around every stored format: "rf-KIND VERSION", lines of words, "end CHECKSUM".
 *
 * Invariant: the checksum covers the words alone, so what editors and version control do to a file (line endings, a
 * byte order mark, blanks, comments) leaves it valid, and any other change is told from a truncation.
 */
#ifndef RF_SUPERVISOR_FORMATS_SEALED_H
#define RF_SUPERVISOR_FORMATS_SEALED_H

#include "supervisor/support/escape.h"

struct rf_format {
    const char *kind;
    unsigned version;
};

/* Writes a space and then any bytes as one word. */
void rf_put_word(FILE *out, struct rf_bytes word);
void rf_put_line(FILE *out, const char *key, const char *word);

struct rf_bytes rf_seal(struct rf_pool *pool, struct rf_format format, struct rf_bytes body);

struct rf_scanner {
    struct rf_bytes rest, line;
    unsigned line_number, version;
    bool failed; /* stays set; reading on gives zeros */
};

/* Returns null and a scanner of the body, or what is wrong, to follow the file's name: "is truncated: ...". */
const char *rf_unseal(struct rf_pool *pool, struct rf_format format, struct rf_bytes file, struct rf_scanner *scanner);

/* Moves to the next line that has words. Words left on the last one are a failure. */
bool rf_next_line(struct rf_scanner *scanner);
static inline bool rf_has_word(const struct rf_scanner *scanner) { return !scanner->failed && scanner->line.size; }

struct rf_bytes rf_next_word(struct rf_scanner *scanner);                        /* as it is written */
struct rf_bytes rf_next_bytes(struct rf_scanner *scanner, struct rf_pool *pool); /* undoes rf_put_word */
uint64_t rf_next_id(struct rf_scanner *scanner);                                 /* hexadecimal */
uint32_t rf_next_number(struct rf_scanner *scanner, const char *prefix);         /* decimal */
uint64_t rf_next_count(struct rf_scanner *scanner);                              /* decimal */

/* Null, or the scanner's failure in the words of rf_unseal. */
const char *rf_scanner_error(const struct rf_scanner *scanner, struct rf_pool *pool);

#endif
