/* schedule_file.h: a schedule with all that it takes to run it again. docs/formats.md has the format.
 *
 * Invariant: a file that parses describes a well-formed schedule: every thread that it names exists, and has a parent
 * created before it. It never holds the environment.
 */
#ifndef RF_SUPERVISOR_FORMATS_SCHEDULE_FILE_H
#define RF_SUPERVISOR_FORMATS_SCHEDULE_FILE_H

#include "protocol/schedule.h"
#include "supervisor/formats/sealed.h"
#include "supervisor/report/explanation.h"

#define RF_SCHEDULE_FORMAT ((struct rf_format){"schedule", 2})

struct rf_schedule_file {
    const char *comment;          /* written, never read */
    const char *folder;           /* where the program ran */
    const char *folder_from_file; /* the same from the file's own folder, for a tree that has moved */
    const char *executable;
    char **argv, **options; /* both end in null */
    struct rf_bytes input;  /* `data` is null unless the program read its input */
    uint64_t *passed;       /* signatures of races that the execution ran past */
    uint32_t passed_count;
    unsigned version; /* of the format that it was read in */
    struct rf_schedule schedule;
    struct rf_explanation explanation;
    struct rf_overrides overrides;
};

struct rf_bytes rf_schedule_print(struct rf_pool *pool, const struct rf_schedule_file *file);

/* Null, or what is wrong, to follow the file's name. */
const char *rf_schedule_parse(struct rf_pool *pool, struct rf_bytes bytes, struct rf_schedule_file *file);

/* Whether a schedule is well formed, given that its arrays can be read. */
bool rf_schedule_is_sound(const struct rf_schedule *schedule);

uint32_t rf_schedule_switches(const struct rf_schedule *schedule);

/* The constraints of an abstract schedule, as words; corpus files hold them too. */
void rf_put_constraint(FILE *out, const struct rf_constraint *constraint);
void rf_next_constraint(struct rf_scanner *scanner, struct rf_abstract_schedule *abstract);

/* explanation_lines.c. Parsing returns false for a line of another kind. */
void rf_put_explanation(FILE *out, const struct rf_schedule_file *file);
bool rf_parse_explanation(struct rf_scanner *scanner, struct rf_pool *pool, struct rf_bytes key,
                          struct rf_schedule_file *file);

const char *rf_name_of_finding(enum rf_finding_kind kind);

#endif
