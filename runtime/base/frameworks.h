/* frameworks.h: what rf knows of test frameworks: how to tell one, list its cases, run one alone, and read its output.
 *
 * Invariant: no code names a framework but harness/cases.c. Lists of words have blanks between.
 */
#ifndef RF_BASE_FRAMEWORKS_H
#define RF_BASE_FRAMEWORKS_H

#include "base/util.h"

/* The runtime takes these from the end of a program's arguments, for frameworks that have no such options. */
#define RF_LIST_CASES "--rf-list-cases"
#define RF_ONE_CASE "--rf-case="
#define RF_LISTED_CASE "rf-case "

enum rf_listing {
    RF_LIST_OF_LINES, /* a name on each line that begins with `list_prefix` */
    RF_LIST_OF_WORDS, /* ... and what follows a blank is a remark */
    RF_LIST_RULED,    /* the lines between two rows of = */
    RF_LIST_DOTTED,   /* "Suite.", and its cases indented */
    RF_LIST_NESTED,   /* a tree, by indentation; a star marks what is enabled */
    RF_LIST_TABBED,   /* a name, its options and the finding that it expects */
};

/* Where the message is, beside the line that says FILE:LINE. */
enum rf_message_place { RF_ON_THE_LINE, RF_ON_THE_LINE_BEFORE, RF_TO_END_OF_WRITE, RF_TO_BLANK_LINE };

struct rf_framework {
    const char *name;
    /* Texts with | between, of which every such program has one. A ~ is left out, since all programs hold the table. */
    const char *markers;
    bool runs_only_under_rf;
    unsigned own_threads; /* that it adds to a case by running it in a child process */

    /* Options. */
    const char *list, *list_prefix;
    enum rf_listing listing;
    bool lists_all;        /* whatever is selected */
    const char *disabled;  /* in a line of the list: it runs only if asked for */
    const char *select;    /* goes before a case's name */
    const char *escaped;   /* characters of the name that need a backslash */
    const char *alone;     /* further options for one case */
    const char *unset;     /* variables that would send its results elsewhere, or share cases out */
    const char *wildcard;  /* ends a selector that stands for all that begin so, if it `lists_all` */
    char negation;         /* begins one that leaves cases out */
    const char *selectors; /* the options that choose cases; "-" if plain arguments do */
    const char *reporters; /* those that send results elsewhere, repeat cases or share them out */
    const char *valued;    /* those whose value may be the next argument */
    const char *queries;   /* those that run no case */

    /* Output. */
    const char *banner;      /* comes before any failure, if the words below are common ones */
    const char *failures[2]; /* follow FILE:LINE; with a newline if nothing follows them */
    const char *also;        /* is on that line too */
    enum rf_message_place message;
    bool is_late;               /* it prints a failure only when the case is over */
    const char *crash;          /* it has caught a signal, and left the handler */
    const char *skip, *no_skip; /* it has skipped a case; a later line takes that back */
    int skip_status;
};

extern const struct rf_framework rf_frameworks[]; /* ends with a null name */

#endif
