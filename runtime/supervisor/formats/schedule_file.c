/* schedule_file.c: see schedule_file.h. */
#include "supervisor/formats/schedule_file.h"

#include <inttypes.h>

#define NAME(enumerator, text) text,
static const char *const finding_names[] = {RF_FINDING_KINDS(NAME)};
static const char *const question_names[] = {RF_QUESTION_KINDS(NAME)};

enum { IDS_A_LINE = 6, THREADS_A_LINE = 20, INPUT_A_LINE = 72 };

const char *rf_name_of_finding(enum rf_finding_kind kind) { return finding_names[kind]; }

uint32_t rf_schedule_switches(const struct rf_schedule *schedule) {
    uint32_t switches = 0, index = schedule->stretch_count;
    struct rf_schedule window = rf_window_of(schedule, index);
    if (index && !window.turn_count) window = rf_window_of(schedule, index - 1);
    for (uint32_t i = 1; i < window.turn_count; i++) switches += window.turns[i].thread != window.turns[i - 1].thread;
    return switches;
}

static bool has_sound_stretches(const struct rf_schedule *schedule) {
    struct rf_stretch next = {.turn_count = schedule->turn_count,
                              .answer_count = schedule->answer_count,
                              .point_count = schedule->point_count};
    for (uint32_t i = schedule->stretch_count; i--; next = schedule->stretches[i]) {
        const struct rf_stretch *stretch = &schedule->stretches[i];
        if (stretch->turn_count > next.turn_count || stretch->answer_count > next.answer_count ||
            stretch->point_count > next.point_count)
            return false;
    }
    return schedule->stretch_count || !schedule->hurried;
}

bool rf_schedule_is_sound(const struct rf_schedule *schedule) {
    for (uint32_t i = 1; i < schedule->thread_count; i++)
        if (schedule->parents[i] >= i) return false;
    for (uint32_t i = 0; i < schedule->turn_count; i++)
        if (schedule->turns[i].thread >= schedule->thread_count) return false;
    for (uint32_t i = 0; i < schedule->answer_count; i++) {
        const struct rf_answer *answer = &schedule->answers[i];
        if (answer->thread >= schedule->thread_count || answer->kind >= RF_QUESTION_KIND_COUNT) return false;
    }
    return has_sound_stretches(schedule) && schedule->thread_count &&
           (unsigned)schedule->verdict.kind < RF_FINDING_KIND_COUNT && schedule->abstract.count <= RF_MAX_CONSTRAINTS;
}

void rf_put_constraint(FILE *out, const struct rf_constraint *constraint) {
    fprintf(out, " %c %" PRIx64 " %" PRIx64 " %" PRIx64, constraint->negative ? '-' : '+', constraint->write,
            constraint->read, constraint->object);
}

void rf_next_constraint(struct rf_scanner *scanner, struct rf_abstract_schedule *abstract) {
    struct rf_bytes sign = rf_next_word(scanner);
    struct rf_constraint constraint = {.negative = rf_bytes_are(sign, "-")};
    constraint.write = rf_next_id(scanner);
    constraint.read = rf_next_id(scanner);
    constraint.object = rf_next_id(scanner);
    if (abstract->count < RF_MAX_CONSTRAINTS && (constraint.negative || rf_bytes_are(sign, "+")))
        abstract->constraints[abstract->count++] = constraint;
    else
        scanner->failed = true;
}

static void put_words(FILE *out, const char *key, const char *const *words) {
    fputs(key, out);
    for (; *words; words++) rf_put_word(out, rf_bytes_of(*words));
    fputc('\n', out);
}

static void put_ids(FILE *out, const char *key, const uint64_t *ids, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        bool last = i + 1 == count || (i + 1) % IDS_A_LINE == 0;
        fprintf(out, "%s %016" PRIx64 "%s", i % IDS_A_LINE ? "" : key, ids[i], last ? "\n" : "");
    }
}

static void put_input(FILE *out, struct rf_bytes input) {
    do {
        size_t size = RF_MIN(input.size, (size_t)INPUT_A_LINE);
        const char *newline = memchr(input.data, '\n', size);
        if (newline) size = (size_t)(newline - input.data) + 1;
        fputs("input", out);
        rf_put_word(out, (struct rf_bytes){input.data, size});
        fputc('\n', out);
        input = (struct rf_bytes){input.data + size, input.size - size};
    } while (input.size);
}

static void put_window(FILE *out, const struct rf_schedule *window) {
    for (uint32_t i = 0; i < window->turn_count; i++)
        fprintf(out, "run T%u %u\n", window->turns[i].thread, window->turns[i].steps);
    for (uint32_t i = 0; i < window->answer_count; i++) {
        const struct rf_answer *answer = &window->answers[i];
        fprintf(out, "answer T%u %u %s %u\n", answer->thread, answer->step, question_names[answer->kind],
                answer->value);
    }
}

static void put_choices(FILE *out, const struct rf_schedule *schedule) {
    for (uint32_t i = 1; i < schedule->thread_count; i++) {
        bool last = i + 1 == schedule->thread_count || i % THREADS_A_LINE == 0;
        fprintf(out, "%s T%u%s", (i - 1) % THREADS_A_LINE ? "" : "parents", schedule->parents[i], last ? "\n" : "");
    }
    for (uint32_t i = 0;; i++) {
        struct rf_schedule window = rf_window_of(schedule, i);
        put_window(out, &window);
        if (i == schedule->stretch_count) break;
        const struct rf_stretch *stretch = &schedule->stretches[i];
        fprintf(out, "coast %" PRIu64 " %" PRIu64 " %" PRIx64 " %u %" PRIx64 " %u\n", stretch->after, stretch->steps,
                stretch->seed, stretch->hurry, stretch->place, stretch->point_count);
    }
    for (uint32_t i = 0; i < schedule->abstract.count; i++) {
        fputs("reads-from", out);
        rf_put_constraint(out, &schedule->abstract.constraints[i]);
        fputc('\n', out);
    }
}

struct rf_bytes rf_schedule_print(struct rf_pool *pool, const struct rf_schedule_file *file) {
    const struct rf_schedule *schedule = &file->schedule;
    const struct rf_verdict *verdict = &schedule->verdict;
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    if (file->comment) {
        fputs("# ", out);
        rf_put_plain(out, rf_bytes_of(file->comment));
        fputc('\n', out);
    }
    put_words(out, "folder", (const char *[]){file->folder, file->folder_from_file, NULL});
    put_words(out, "executable", (const char *[]){file->executable, NULL});
    put_words(out, "command", (const char *const *)file->argv);
    put_words(out, "options", (const char *const *)file->options);
    if (file->input.data) put_input(out, file->input);
    put_ids(out, "program", &schedule->program, 1);
    put_ids(out, "digest", &schedule->digest, 1);
    fprintf(out, "finding %s %" PRIx64 " %" PRIx64 " %" PRIx64 "%s\n", finding_names[verdict->kind], verdict->signature,
            verdict->sites[0], verdict->sites[1], verdict->witnessed ? " witnessed" : "");
    if (schedule->needs_delay) fputs("needs-delay\n", out);
    put_ids(out, "passed", file->passed, file->passed_count);
    put_ids(out, "points", schedule->points, schedule->point_count);
    put_choices(out, schedule);
    rf_put_explanation(out, file);
    return rf_seal(pool, RF_SCHEDULE_FORMAT, rf_draft_close(&draft, pool));
}

static uint32_t next_name(struct rf_scanner *scanner, const char *const *names, uint32_t count) {
    struct rf_bytes word = rf_next_word(scanner);
    for (uint32_t i = 0; i < count; i++)
        if (rf_bytes_are(word, names[i])) return i;
    scanner->failed = true;
    return 0;
}

static char *next_string(struct rf_scanner *scanner, struct rf_pool *pool) {
    struct rf_bytes bytes = rf_next_bytes(scanner, pool);
    if (strlen(bytes.data) != bytes.size) scanner->failed = true;
    return (char *)bytes.data;
}

static char **next_strings(struct rf_scanner *scanner, struct rf_pool *pool) {
    char **strings = NULL;
    size_t count = 0;
    while (rf_has_word(scanner)) RF_POOL_APPEND(pool, strings, count, next_string(scanner, pool));
    RF_POOL_APPEND(pool, strings, count, NULL);
    return strings;
}

static void next_verdict(struct rf_scanner *scanner, struct rf_verdict *verdict) {
    verdict->kind = next_name(scanner, finding_names, RF_COUNT(finding_names));
    verdict->signature = rf_next_id(scanner);
    verdict->sites[0] = rf_next_id(scanner);
    verdict->sites[1] = rf_next_id(scanner);
    verdict->witnessed = rf_has_word(scanner);
    if (verdict->witnessed) next_name(scanner, (const char *[]){"witnessed"}, 1);
}

static struct rf_stretch next_stretch(struct rf_scanner *scanner, const struct rf_schedule *before) {
    struct rf_stretch stretch = {.turn_count = before->turn_count, .answer_count = before->answer_count};
    stretch.after = rf_next_count(scanner);
    stretch.steps = rf_next_count(scanner);
    stretch.seed = rf_next_id(scanner);
    stretch.hurry = rf_next_number(scanner, "");
    stretch.place = rf_next_id(scanner);
    stretch.point_count = rf_next_number(scanner, "");
    if (stretch.point_count > before->point_count) scanner->failed = true;
    return stretch;
}

static void parse_choice(struct rf_scanner *scanner, struct rf_pool *pool, struct rf_bytes key,
                         struct rf_schedule *to) {
    if (rf_bytes_are(key, "run")) {
        struct rf_turn turn = {.thread = rf_next_number(scanner, "T")};
        turn.steps = rf_next_number(scanner, "");
        RF_POOL_APPEND(pool, to->turns, to->turn_count, turn);
    } else if (rf_bytes_are(key, "answer")) {
        struct rf_answer answer = {.thread = rf_next_number(scanner, "T")};
        answer.step = rf_next_number(scanner, "");
        answer.kind = next_name(scanner, question_names, RF_COUNT(question_names));
        answer.value = rf_next_number(scanner, "");
        RF_POOL_APPEND(pool, to->answers, to->answer_count, answer);
    } else if (rf_bytes_are(key, "coast")) {
        RF_POOL_APPEND(pool, to->stretches, to->stretch_count, next_stretch(scanner, to));
    } else if (rf_bytes_are(key, "parents")) {
        while (rf_has_word(scanner)) RF_POOL_APPEND(pool, to->parents, to->thread_count, rf_next_number(scanner, "T"));
    } else if (rf_bytes_are(key, "points")) {
        while (rf_has_word(scanner)) RF_POOL_APPEND(pool, to->points, to->point_count, rf_next_id(scanner));
    } else if (rf_bytes_are(key, "reads-from")) {
        rf_next_constraint(scanner, &to->abstract);
    } else if (rf_bytes_are(key, "program")) {
        to->program = rf_next_id(scanner);
    } else if (rf_bytes_are(key, "digest")) {
        to->digest = rf_next_id(scanner);
    } else if (rf_bytes_are(key, "needs-delay")) {
        to->needs_delay = true;
    } else if (rf_bytes_are(key, "finding")) {
        next_verdict(scanner, &to->verdict);
    } else {
        scanner->failed = true;
    }
}

const char *rf_schedule_parse(struct rf_pool *pool, struct rf_bytes bytes, struct rf_schedule_file *file) {
    *file = (struct rf_schedule_file){0};
    struct rf_scanner scanner;
    const char *error = rf_unseal(pool, RF_SCHEDULE_FORMAT, bytes, &scanner);
    if (error) return error;

    struct rf_draft input;
    bool has_input = false;
    rf_draft_open(&input);
    RF_POOL_APPEND(pool, file->schedule.parents, file->schedule.thread_count, RF_NONE);
    while (rf_next_line(&scanner)) {
        struct rf_bytes key = rf_next_word(&scanner);
        if (rf_bytes_are(key, "folder")) {
            file->folder = next_string(&scanner, pool);
            file->folder_from_file = next_string(&scanner, pool);
        } else if (rf_bytes_are(key, "executable")) {
            file->executable = next_string(&scanner, pool);
        } else if (rf_bytes_are(key, "command")) {
            file->argv = next_strings(&scanner, pool);
        } else if (rf_bytes_are(key, "options")) {
            file->options = next_strings(&scanner, pool);
        } else if (rf_bytes_are(key, "input")) {
            struct rf_bytes part = rf_next_bytes(&scanner, pool);
            fwrite(part.data, 1, part.size, input.out);
            has_input = true;
        } else if (rf_bytes_are(key, "passed")) {
            while (rf_has_word(&scanner)) RF_POOL_APPEND(pool, file->passed, file->passed_count, rf_next_id(&scanner));
        } else if (!rf_parse_explanation(&scanner, pool, key, file)) {
            parse_choice(&scanner, pool, key, &file->schedule);
        }
    }
    file->input = rf_draft_close(&input, pool);
    if (!has_input) file->input.data = NULL;

    file->version = scanner.version;
    if (scanner.failed) return rf_scanner_error(&scanner, pool);
    if (!file->folder || !file->executable || !file->argv || !file->argv[0] || !file->options)
        return "is damaged: it names no command";
    return rf_schedule_is_sound(&file->schedule) ? NULL : "is damaged: it names a thread that it never creates";
}
