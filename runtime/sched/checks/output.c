/* output.c: reads the program's output, line by line, for what the rows of base/frameworks.h describe. */
#include "sched/checks/checks.h"

#include "arch/glibc.h"
#include "base/arena.h"
#include "base/frameworks.h"
#include "sched/execution.h"

#include <string.h>

enum { LONGEST_LINE = 1000 };

static RF_WORLD struct reader {
    char lines[2][LONGEST_LINE + 2]; /* this one and the one before, in turn */
    uint32_t length, turn, banners;  /* a bit for each framework whose banner has come */
    bool in_escape;
    struct rf_failure *open; /* whose message goes on */
    enum rf_message_place place;
} *reader;

static RF_PROCESS size_t read_ahead; /* of what is in stdout's buffer */

static bool is_blank(char c) { return (unsigned char)c <= ' '; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* On one line, with single blanks. */
static void add_text(struct rf_failure *failure, const char *text, const char *end) {
    for (bool spaced = true; text < end && failure->length + 2 < sizeof failure->text; text++) {
        if (!is_blank(*text) && spaced && failure->length) failure->text[failure->length++] = ' ';
        spaced = is_blank(*text);
        if (!spaced) failure->text[failure->length++] = *text;
    }
}

static const char *after_tag(const char *line) {
    const char *tag = strstr(line, "] --- ");
    return tag ? tag + strlen("] --- ") : line;
}

/* `at` follows what may be FILE:LINE or FILE(LINE. */
static bool read_failure(const struct rf_framework *row, const char *line, const char *at, size_t size) {
    const char *digits = at, *file;
    uint32_t number = 0;
    while (digits > line && at - digits < 9 && is_digit(digits[-1])) digits--;
    if (digits == at || digits - line < 2 || digits[-1] != (*at == ')' ? '(' : ':')) return false;
    for (const char *digit = digits; digit < at; digit++) number = number * 10 + (uint32_t)(*digit - '0');
    for (file = digits - 1; file > line && file[-1] != '/' && !is_blank(file[-1]);) file--;
    if (!number) return false;
    if (rf_running()->handler.running && rf_note_framework_crash()) return true;

    struct rf_failure *failure = rf_note_failed_check(file, (size_t)(digits - 1 - file), number, row->is_late);
    const char *text = at + size;
    if (row->message == RF_ON_THE_LINE_BEFORE) text = after_tag(reader->lines[!reader->turn]);
    if (failure && *text != '[') add_text(failure, text, text + strlen(text));
    reader->open = row->message >= RF_TO_END_OF_WRITE ? failure : NULL;
    reader->place = row->message;
    return true;
}

static bool read_as(const struct rf_framework *row, const char *line) {
    uint32_t bit = 1U << (row - rf_frameworks);
    if (row->banner && rf_begins_with(line, row->banner)) reader->banners |= bit;
    if (row->crash && strstr(line, row->crash) && rf_note_framework_crash()) return true;
    if ((row->banner && !(reader->banners & bit)) || (row->also && !strstr(line, row->also))) return false;
    for (size_t i = 0; i < RF_COUNT(row->failures) && row->failures[i]; i++)
        for (const char *at = line; (at = strstr(at, row->failures[i])); at++)
            if (read_failure(row, line, at, strlen(row->failures[i]))) return true;
    return false;
}

/* A case may print such words itself, so only its own framework's count, and the verdict that comes last. */
static void read_skip(const char *line) {
    if (!rf_settings()->framework) return;
    const struct rf_framework *row = &rf_frameworks[rf_settings()->framework - 1];
    if (row->skip && strstr(line, row->skip)) rf_note_skip(true);
    if (row->no_skip && strstr(line, row->no_skip)) rf_note_skip(false);
}

static void end_line(void) {
    char *line = reader->lines[reader->turn];
    uint32_t length = reader->length;
    memcpy(line + length, "\n", 2);
    read_skip(line);
    const struct rf_framework *row = rf_frameworks;
    while (row->name && !read_as(row, line)) row++;
    if (!length && reader->place == RF_TO_BLANK_LINE) reader->open = NULL;
    if (!row->name && reader->open) add_text(reader->open, line, line + length);
    reader->length = 0;
    reader->turn ^= 1;
}

static void read_text(const char *text, size_t size) {
    if (!reader) reader = rf_alloc(sizeof *reader);
    for (; size; text++, size--) {
        bool is_colour = reader->in_escape || *text == '\033';
        reader->in_escape = is_colour && *text != 'm' && *text != '\n';
        if (*text == '\n')
            end_line();
        else if (!is_colour && *text && reader->length < LONGEST_LINE)
            reader->lines[reader->turn][reader->length++] = *text;
    }
}

void rf_read_output(const char *text, size_t size) {
    size_t unflushed, known = text == rf_stream_unflushed(stdout, &unflushed) ? RF_MIN(read_ahead, size) : 0;
    read_ahead -= known;
    read_text(text + known, size - known);
    if (reader->place == RF_TO_END_OF_WRITE) reader->open = NULL;
}

void rf_read_unflushed(FILE *stream) {
    size_t size;
    if (stream != stdout) return;
    const char *text = rf_stream_unflushed(stream, &size);
    size_t known = read_ahead <= size ? read_ahead : 0;
    read_ahead = size;
    if (size > known) read_text(text + known, size - known);
}
