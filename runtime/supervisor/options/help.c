/* help.c: the option table as --help shows it. */
#include "supervisor/options/options.h"

#include <string.h>

enum { INDENT = 28, WIDTH = 100, LONGEST_VALUE = 24 };

static void put_wrapped(FILE *out, const char *text, int column) {
    if (column >= INDENT) column = fprintf(out, "\n") - 1;
    while (*text) {
        int length = (int)strcspn(text, " |");
        length += text[length] == '|';
        if (column > INDENT && column + length > WIDTH) column = fprintf(out, "\n") - 1;
        column += fprintf(out, "%*s%.*s", RF_MAX(INDENT - column, 0), "", length, text);
        text += length;
        if (*text != ' ') continue;
        text++;
        bool fits = column + 1 + (int)strcspn(text, " |") < WIDTH;
        column = fits ? column + fprintf(out, " ") : WIDTH;
    }
    fputc('\n', out);
}

void rf_print_options(FILE *out, unsigned verb, unsigned except) {
    struct rf_pool pool = {0};
    for (const struct rf_option *row = rf_option_table; row->name; row++) {
        const char *initial;
        if (!rf_option_is_offered(row, verb, &initial) || row->verbs & except) continue;
        bool many = strlen(row->value) > LONGEST_VALUE;
        const char *text = many ? rf_pool_text(&pool, "%s One of %s.", row->help, row->value) : row->help;
        if (initial) text = rf_pool_text(&pool, "%s [%s]", text, initial);
        put_wrapped(out, text,
                    fprintf(out, "  --%s%s%s", row->name, *row->value ? "=" : "", many ? "NAME" : row->value));
    }
    rf_pool_empty(&pool);
}
