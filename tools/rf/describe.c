/* describe.c: a step of the build that writes the manual page and the bash completion from the option table. */
#include "supervisor/options/options.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"
#include "usage.h"

static void put_roff(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '-') fputc('\\', out);
        fputc(*text, out);
        if (*text == '|') fputs("\\:", out); /* a line may break here */
    }
}

static void put_options(FILE *out, const char *title, enum rf_verb verb) {
    fprintf(out, ".SH %s\n", title);
    for (const struct rf_option *row = rf_option_table; row->name; row++) {
        const char *initial;
        if (!rf_option_is_offered(row, verb, &initial)) continue;
        fputs(".TP\n\\fB\\-\\-", out);
        put_roff(out, row->name);
        fputs(*row->value ? "\\fR=\\fI" : "", out);
        put_roff(out, row->value);
        fputs("\\fR\n", out);
        put_roff(out, row->help);
        if (initial) fputs("\nThe default is ", out), put_roff(out, initial), fputc('.', out);
        fputc('\n', out);
    }
}

static void put_manual(FILE *out) {
    fputs(".TH RF 1 \"\" \"rf " RF_VERSION "\" \"User Commands\"\n.ad l\n.nh\n"
          ".SH NAME\nrf \\- concurrency testing for C and C++\n.SH SYNOPSIS\n",
          out);
    put_roff(out,
             RF_USAGE_TEST "\n.br\n" RF_USAGE_RUN "\n.br\n" RF_USAGE_REPLAY "\n.br\n" RF_USAGE_ORDERS
                           "\n.br\n" RF_USAGE_MERGE "\n.br\n" RF_USAGE_CASES "\n.SH DESCRIPTION\n" RF_DESCRIPTION "\n");
    fputs("Reports go to standard error. A later option overrides an earlier one.\n", out);
    put_options(out, "OPTIONS OF RF RUN", RF_VERB_RUN);
    put_options(out, "OPTIONS OF RF TEST", RF_VERB_TEST);
    put_options(out, "OPTIONS OF RF ORDERS", RF_VERB_ORDERS);
    put_options(out, "OPTIONS OF RF MERGE", RF_VERB_MERGE);
    put_options(out, "OPTIONS OF RF REPLAY", RF_VERB_REPLAY);
    put_roff(out, ".SH EXIT STATUS\n" RF_STATUSES "\n.SH ENVIRONMENT\n"
                  ".TP\n.B " RF_OPTIONS_VARIABLE "\nOptions of rf run, split as by a shell. An instrumented program "
                  "that is started with it tests itself.\n"
                  ".TP\n.B NO_COLOR\nTurns colour off.\n"
                  ".TP\n.B CLICOLOR_FORCE\nTurns colour on where standard error is not a terminal.\n"
                  ".SH EXAMPLES\n.nf\nrf-cc -g -O1 queue.c -o queue\nrf run --time=30 -- ./queue\n"
                  "rf replay --gdb rf-out/assertion-3fa2c1d0.schedule\n.fi\n");
}

static void put_names(FILE *out, const char *name, enum rf_verb verb) {
    fprintf(out, "    [%s]='", name);
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (rf_option_is_offered(row, verb, NULL)) fprintf(out, " --%s%s", row->name, *row->value ? "=" : "");
    fputs("'\n", out);
}

/* Lower-case alternatives are literal values; the others are placeholders. */
static void put_values(FILE *out, const struct rf_option *row) {
    fprintf(out, "    [--%s]='", row->name);
    if (row->type == RF_OPTION_PATH) fputs(row->value, out);
    for (const char *value = row->value; *value; value += *value == '|') {
        int length = (int)strcspn(value, "|");
        if (*value >= 'a') fprintf(out, " %.*s", length, value);
        value += length;
    }
    fputs("'\n", out);
}

static void put_completion(FILE *out, const char *functions) {
    fprintf(out, "%s\ndeclare -gA _rf_options=(\n", functions);
    put_names(out, "run", RF_VERB_RUN);
    put_names(out, "test", RF_VERB_TEST);
    put_names(out, "orders", RF_VERB_ORDERS);
    put_names(out, "merge", RF_VERB_MERGE);
    put_names(out, "replay", RF_VERB_REPLAY);
    fputs(")\ndeclare -gA _rf_values=(\n", out);
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (*row->value) put_values(out, row);
    fputs(")\n", out);
}

int main(int argc, char **argv) {
    struct rf_pool pool = {0};
    struct rf_bytes functions;
    if (argc != 4 || rf_load_file(&pool, argv[1], 1 << 20, &functions)) {
        fputs("usage: rf_describe completion.bash MANUAL COMPLETION\n", stderr);
        return 2;
    }
    struct rf_draft manual, completion;
    put_manual(rf_draft_open(&manual));
    put_completion(rf_draft_open(&completion), functions.data);
    int error = rf_store_file(argv[2], rf_draft_close(&manual, &pool));
    if (!error) error = rf_store_file(argv[3], rf_draft_close(&completion, &pool));
    if (error) fprintf(stderr, "rf_describe: %s\n", strerror(error));
    rf_pool_empty(&pool);
    return error != 0;
}
