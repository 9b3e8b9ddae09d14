/* cases.c: see cases.h. */
#include "supervisor/suite/cases.h"
#include "supervisor/support/console.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LISTING_PATIENCE (30 * RF_ONE_SECOND)

enum { LONGEST_MARKER = 64, LARGEST_LISTING = 64 << 20 };

static bool has_marker(struct rf_bytes file, const char *markers) {
    for (const char *at = markers; *at; at += *at == '|') {
        char marker[LONGEST_MARKER];
        size_t size = 0;
        for (; *at && *at != '|'; at++)
            if (*at != '~') marker[size++] = *at;
        if (memmem(file.data, file.size, marker, size)) return true;
    }
    return false;
}

const struct rf_framework *rf_framework_of(const char *program) {
    struct stat status;
    int file = open(program, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    void *bytes =
        fstat(file, &status) ? MAP_FAILED : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) return NULL;
    const struct rf_framework *row = rf_frameworks;
    while (row->name && !has_marker((struct rf_bytes){bytes, (size_t)status.st_size}, row->markers)) row++;
    munmap(bytes, (size_t)status.st_size);
    return row->name ? row : NULL;
}

/* Arguments. */

/* A plain word counts as the option "-". */
static bool is_among(const char *word, const char *names) {
    size_t size = *word == '-' ? strcspn(word, "=") : 1;
    if (*word != '-') word = "-";
    for (size_t length; names && (length = strcspn(names, " ")); names += length + (names[length] == ' '))
        if (length == size && !strncmp(word, names, size)) return true;
    return false;
}

static void add(struct rf_pool *pool, struct rf_word_list *list, const char *word) {
    RF_POOL_APPEND(pool, list->words, list->count, (char *)word);
}

static void add_words(struct rf_pool *pool, struct rf_word_list *list, const char *words) {
    for (size_t length; words && (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        add(pool, list, rf_pool_copy(pool, words, length));
}

struct arguments {
    struct rf_word_list others, selectors, selected; /* the last has the selectors' values */
    char *const *own;                                /* the program's, from a "--" on */
};

static struct arguments sort_arguments(struct rf_pool *pool, const struct rf_framework *row, char *const *argv) {
    struct arguments sorted = {0};
    add(pool, &sorted.others, *argv++);
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        const char *word = *argv, *value = *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
        bool takes_next = value == word && *word == '-' && argv[1] && is_among(word, row->valued);
        bool selects = is_among(word, row->selectors);
        if (takes_next) value = *++argv;
        if (is_among(word, row->reporters)) continue;
        add(pool, selects ? &sorted.selectors : &sorted.others, word);
        if (takes_next) add(pool, selects ? &sorted.selectors : &sorted.others, value);
        if (selects) add(pool, &sorted.selected, value);
    }
    sorted.own = argv;
    return sorted;
}

static char **finish(struct rf_pool *pool, struct arguments *sorted) {
    for (char *const *word = sorted->own; *word; word++) add(pool, &sorted->others, *word);
    add(pool, &sorted->others, NULL);
    return sorted->others.words;
}

/* The runtime's own arguments must come last. */
static void pass_own_first(struct rf_pool *pool, const struct rf_framework *row, struct arguments *sorted) {
    while (!strcmp(row->list, RF_LIST_CASES) && *sorted->own) add(pool, &sorted->others, *sorted->own++);
}

bool rf_runs_no_case(const struct rf_framework *framework, char *const *argv) {
    while (*++argv)
        if (is_among(*argv, framework->queries)) return true;
    return false;
}

char **rf_select_case(struct rf_pool *pool, const struct rf_framework *framework, char *const *argv, const char *name,
                      struct rf_options *options) {
    struct arguments sorted = sort_arguments(pool, framework, argv);
    struct rf_draft word;
    pass_own_first(pool, framework, &sorted);
    add_words(pool, &sorted.others, framework->alone);
    fputs(framework->select, rf_draft_open(&word));
    for (const char *at = name; *at; at++) {
        bool is_special = framework->escaped &&
                          (strchr(framework->escaped, *at) || (at == name && !*framework->select && *at == '-'));
        fprintf(word.out, is_special ? "\\%c" : "%c", *at);
    }
    add(pool, &sorted.others, rf_draft_close(&word, pool).data);

    struct rf_word_list variables = {0};
    for (size_t i = 0; i < options->variables.count; i++) {
        const char *variable = options->variables.words[i];
        if (!framework->unset ||
            !rf_name_is_among(rf_pool_copy(pool, variable, strcspn(variable, "=")), framework->unset))
            add(pool, &variables, variable);
    }
    options->variables = variables;
    options->settings.framework = 1 + (uint32_t)(framework - rf_frameworks);
    if (framework->skip_status) options->settings.exit_status = (uint64_t)framework->skip_status;
    return finish(pool, &sorted);
}

/* Listings. */

static _Noreturn void become_lister(const struct rf_command *command, char *const *argv, int output) {
    setpgid(0, 0);
    for (char *const *variable = command->variables; variable && *variable; variable++) putenv(*variable);
    unsetenv(RF_OPTIONS_VARIABLE);
    unsetenv(RF_RECORD_VARIABLE);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing >= 0) dup2(nothing, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO); /* where Boost.Test lists */
    if (!command->folder || !chdir(command->folder)) execv(command->name, argv);
    _exit(RF_STATUS_ERROR);
}

/* The status says nothing: Catch2 2 exits with the number of its cases. */
static struct rf_bytes output_of(struct rf_pool *pool, const struct rf_command *command, char *const *argv) {
    struct rf_bytes text = {"", 0};
    int output = memfd_create("rf-listing", MFD_CLOEXEC);
    pid_t pid = output < 0 ? -1 : fork();
    if (!pid) become_lister(command, argv, output);
    siginfo_t end = {0};
    uint64_t began = rf_console_clock();
    while (pid > 0 && !waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) && !end.si_pid &&
           !rf_console_interrupts() && rf_console_clock() - began < LISTING_PATIENCE)
        poll(NULL, 0, 1);
    if (pid > 0) kill(-pid, SIGKILL), kill(pid, SIGKILL), waitpid(pid, NULL, 0);
    if (end.si_code == CLD_EXITED &&
        rf_load_file(pool, rf_pool_text(pool, "/proc/self/fd/%d", output), LARGEST_LISTING, &text))
        text = rf_bytes_of("");
    if (output >= 0) close(output);
    return text;
}

struct reader {
    struct rf_pool *pool;
    const struct rf_framework *row;
    struct rf_cases cases;
    const char *suite;
    unsigned rules;
};

static void add_case(struct reader *reader, const char *name, const char *options, const char *expected) {
    if (*name)
        RF_POOL_APPEND(reader->pool, reader->cases.all, reader->cases.count, (struct rf_case){name, options, expected});
}

static void read_dotted(struct reader *reader, char *line) {
    char *name = line + strspn(line, " "), *end = name + strcspn(name, " ");
    bool is_plain = !*end || rf_begins_with(end, "  # ");
    *end = 0;
    if (name == line) reader->suite = is_plain && end > name && end[-1] == '.' ? name : NULL;
    if (name != line + 2 || !reader->suite || !is_plain) return;
    const char *whole = rf_pool_text(reader->pool, "%s%s", reader->suite, name), *mark = reader->row->disabled;
    for (const char *at = whole; mark && (at = strstr(at, mark)); at++)
        if (at == whole || at[-1] == '.' || at[-1] == '/') return;
    add_case(reader, whole, "", "");
}

/* A line is a case until the next one turns out to lie inside it. `suite` is the path of the last, with a star at its
 * end if all on it are enabled. */
static void read_nested(struct reader *reader, char *line) {
    enum { INDENT = 4 };
    size_t depth = strspn(line, " ") / INDENT, size = 0, parts = 0;
    char *name = line + depth * INDENT, *star = strchr(name, '*');
    const char *above = reader->suite ? reader->suite : "";
    for (; parts < depth && above[size]; parts++) size += strcspn(above + size, "/") + 1;
    if (parts < depth) return;
    if (depth && !above[size] && !strchr(above, '!')) reader->cases.count--;
    bool is_enabled = star && (!star[1] || star[1] == ':');
    name[is_enabled ? (size_t)(star - name) : strcspn(name, "/")] = 0;
    const char *path = rf_pool_text(reader->pool, "%.*s%s%s", (int)size, above, name, is_enabled ? "" : "!");
    reader->suite = rf_pool_text(reader->pool, "%s/", path);
    if (!strchr(path, '!')) add_case(reader, path, "", "");
}

static void read_line(struct reader *reader, char *line) {
    const struct rf_framework *row = reader->row;
    size_t skip = row->list_prefix ? strlen(row->list_prefix) : 0;
    if (!*line || (skip && !rf_begins_with(line, row->list_prefix))) return;
    line += skip;
    switch (row->listing) {
    case RF_LIST_DOTTED: return read_dotted(reader, line);
    case RF_LIST_NESTED: return read_nested(reader, line);
    case RF_LIST_RULED:
        if (rf_begins_with(line, row->banner))
            reader->rules++;
        else if (reader->rules == 1)
            add_case(reader, line, "", "");
        return;
    case RF_LIST_TABBED: {
        const char *name = strsep(&line, "\t"), *options = strsep(&line, "\t");
        if (line) add_case(reader, name, options, line);
        return;
    }
    case RF_LIST_OF_WORDS:
        if (row->disabled && strstr(line, row->disabled)) return;
        return add_case(reader, strsep(&line, " "), "", "");
    case RF_LIST_OF_LINES:
        if (rf_begins_with(line, "\"#") && line[strlen(line) - 1] == '"')
            line++, line[strlen(line) - 1] = 0; /* Catch2 */
        return add_case(reader, line, "", "");
    }
}

static bool matches(const struct rf_framework *row, const char *selector, const char *name) {
    size_t size = strlen(selector), open = row->wildcard ? strlen(row->wildcard) : 0;
    if (open && size >= open && !strcmp(selector + size - open, row->wildcard))
        return !strncmp(selector, name, size - open);
    return rf_begins_with(name, selector) && (!name[size] || (row->listing == RF_LIST_NESTED && name[size] == '/'));
}

/* Of a list that has them all. A selector that names nothing is beyond rf. */
static void keep_selected(const struct rf_framework *row, struct rf_cases *cases, const struct rf_word_list *selected,
                          bool *is_used) {
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        bool chooses = false, is_chosen = false, is_left_out = false;
        for (size_t j = 0; j < selected->count; j++) {
            bool negates = row->negation && *selected->words[j] == row->negation;
            bool is_match = matches(row, selected->words[j] + negates, cases->all[i].name);
            is_used[j] |= is_match || negates;
            chooses |= !negates;
            *(negates ? &is_left_out : &is_chosen) |= is_match;
        }
        if ((is_chosen || !chooses) && !is_left_out) cases->all[kept++] = cases->all[i];
    }
    cases->count = memchr(is_used, false, selected->count) ? 0 : kept;
}

struct rf_cases rf_list_cases(struct rf_pool *pool, const struct rf_framework *framework,
                              const struct rf_command *command) {
    struct arguments sorted = sort_arguments(pool, framework, command->argv);
    struct reader reader = {.pool = pool, .row = framework};
    if (framework->lists_all) sorted.others.count = framework->listing == RF_LIST_NESTED ? sorted.others.count : 1;
    for (size_t i = 0; !framework->lists_all && i < sorted.selectors.count; i++)
        add(pool, &sorted.others, sorted.selectors.words[i]);
    pass_own_first(pool, framework, &sorted);
    add_words(pool, &sorted.others, framework->list);
    struct rf_bytes text = output_of(pool, command, finish(pool, &sorted));
    while (text.size) {
        struct rf_bytes line = rf_take_line(&text);
        read_line(&reader, rf_pool_copy(pool, line.data, line.size));
    }
    if (framework->lists_all)
        keep_selected(framework, &reader.cases, &sorted.selected, rf_pool_take(pool, sorted.selected.count + 1));
    return reader.cases;
}
