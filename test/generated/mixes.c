/* mixes.c: see mixes.h. A program is a few moves from up to three topics, and is drawn again until the judge takes it.
 */
#include "mixes.h"
#include "topics.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TOPICS = 3,
    MOST_STATES = 6000,
    MOST_FORKING_STATES = 600,
    DRAWS_FOR_A_WISH = 12,
    FIRST_OWN_DESCRIPTOR = 2
};

struct move {
    char text[96];
};

struct draw {
    struct program *program;
    uint64_t random;
    const struct topic *topics[MOST_TOPICS];
    int topic_count, creators[MOST_THREADS];
    unsigned shown;
    bool forks, has_long_timeout;
};

static int pick(struct draw *d, int bound) { return (int)below(&d->random, (unsigned)bound); }

static int other_thread(struct draw *d, int t) {
    return (t + 1 + pick(d, d->program->thread_count - 1)) % d->program->thread_count;
}

static struct move one_of(struct draw *d, const char *moves) {
    struct move move = {0};
    for (int seen = 1, length; *moves; moves += length + 1, seen++) {
        length = (int)strcspn(moves, ";");
        if (!pick(d, seen)) (void)snprintf(move.text, sizeof move.text, "%.*s", length, moves);
    }
    return move;
}

static struct move pick_move(struct draw *d) {
    return one_of(d, pick(d, 4) ? d->topics[pick(d, d->topic_count)]->moves : witness_moves);
}

static enum verb verb_named(const char *word, size_t length) {
    for (enum verb verb = 0; verb < VERB_COUNT; verb++)
        if (strlen(verbs[verb].name) == length && !strncmp(verbs[verb].name, word, length)) return verb;
    abort();
}

/* The judge does not order two long timeouts. */
static int pick_number(struct draw *d, const char **text) {
    int number = 0;
    for (int seen = 1; **text == ':' || **text == ','; seen++) {
        int candidate = (int)strtol(*text + 1, (char **)text, 10);
        if (!pick(d, seen) && !(candidate > MAX_DELAY_MS && d->has_long_timeout)) number = candidate;
    }
    d->has_long_timeout |= number > MAX_DELAY_MS;
    return number;
}

static int pick_object(struct draw *d, char name, int object, int t, int previous) {
    int any = pick(d, d->program->thread_count), child = 1 + pick(d, d->program->thread_count - 1);
    switch (name) {
    case 'x': return !object;
    case 't': return any;
    case 'p': return previous;
    case 'c': return d->creators[child] == t ? child : t + 1;
    case 'o': return FIRST_OWN_DESCRIPTOR + t;
    default: return name - '0';
    }
}

/* A `noted` move notes every result. */
static void write_move(struct draw *d, int t, const char *text, bool noted, bool nested) {
    int object = !pick(d, 5), previous = t;
    while (*(text += strspn(text, " "))) {
        if (*text == '|') {
            t = other_thread(d, previous = t), text++;
            continue;
        }
        if (*text == '*') {
            struct move inner = nested ? one_of(d, witness_moves) : pick_move(d);
            if (pick(d, 4) && !strstr(inner.text, "@c")) write_move(d, t, inner.text, noted, true);
            text++;
            continue;
        }
        size_t length = strcspn(text, " @:");
        struct statement s = {verb_named(text, length), .object = object};
        text += length;
        if (*text == '@') s.object = pick_object(d, text[1], object, t, previous), text += 2;
        s.number = pick_number(d, &text);
        append(&d->program->codes[t], s);
        if (noted && s.verb != SET && !strncmp(verbs[s.verb].text, "r = ", 4)) DO(&d->program->codes[t], NOTE);
        if (s.verb == DETACH) d->shown &= ~(1U << s.object);
    }
}

static void write_threads(struct draw *d) {
    struct program *program = d->program;
    int count = program->thread_count, rounds = 2 + pick(d, 3), created_in[MOST_THREADS];
    for (int t = 1; t < count; t++) {
        d->creators[t] = t > 1 && !pick(d, 5) ? t - 1 : MAIN;
        created_in[t] = !pick(d, 6);
    }
    for (int round = 0, first = pick(d, count); round < rounds; round++) {
        for (int t = 1; t < count; t++)
            if (created_in[t] == round) ON(&program->codes[d->creators[t]], d->forks ? FORK : CREATE, t);
        struct move move = pick_move(d);
        int t = strstr(move.text, "@c") ? d->creators[1 + pick(d, count - 1)] : (first + round) % count;
        write_move(d, t, move.text, true, false);
    }
    for (int t = count - 1; t; t--) {
        ON(&program->codes[d->creators[t]], d->forks ? REAP : JOIN, t);
        DO(&program->codes[d->creators[t]], NOTE);
    }
    for (int t = 1; t < count; t++)
        if (!(d->shown >> d->creators[t] & 1)) d->shown &= ~(1U << t);
}

static bool has(const struct program *program, enum verb verb) {
    for (const struct code *code = program->codes; code < program->codes + CODES; code++)
        for (int i = 0; i < code->count; i++)
            if (code->at[i].verb == verb) return true;
    return false;
}

static void write_program(struct draw *d) {
    static const enum verb users[CODES] = {[HANDLER] = ACTION, [INITIALIZER] = ONCE, [DESTRUCTOR] = CREATE_KEY};
    struct program *program = d->program;
    begin_program(program, 2 + pick(d, 2) + (!pick(d, 4) && !d->forks), d->forks);
    program->spurious_wakeups = pick(d, 2);
    d->shown = (1U << program->thread_count) - 1;
    d->has_long_timeout = false;
    for (int i = 0; i < d->topic_count; i++) write_move(d, MAIN, d->topics[i]->set_up, false, false);
    write_threads(d);
    for (int routine = HANDLER; routine < CODES; routine++)
        for (int i = pick(d, 2); i < 2 && has(program, users[routine]); i++)
            write_move(d, routine, one_of(d, routine_moves).text, false, false);
    write_move(d, MAIN, "LOAD@0", true, false);
    end_program(program, d->shown);
}

static bool shares(const struct program *program) {
    unsigned used[MOST_THREADS] = {0}, changed[MOST_THREADS] = {0};
    for (int t = 0; t < program->thread_count; t++) {
        for (int i = 0; i < program->codes[t].count; i++) {
            unsigned traits = verbs[program->codes[t].at[i].verb].traits, sort = traits & shared_sorts(program);
            used[t] |= sort;
            changed[t] |= traits & CHANGES ? sort : 0;
        }
        for (int u = 0; u < t; u++)
            if (used[t] & changed[u] || used[u] & changed[t]) return true;
    }
    return false;
}

void generate_mix(struct mix *mix, uint64_t seed) {
    struct draw d = {&mix->program, rf_mix(seed), .topic_count = 1, .forks = seed >= FORKING_SEEDS};
    const struct topic *fitting[topic_count];
    int count = 0;
    for (int i = 0; i < topic_count; i++)
        if (topics[i].scope != (d.forks ? THREADS : PROCESSES)) fitting[count++] = &topics[i];
    d.topics[0] = fitting[seed / 4 % count];
    for (int more = pick(&d, MOST_TOPICS); more--;)
        d.topics[d.topic_count++] = fitting[pick(&d, pick(&d, 3) ? count : INTERRUPTING_TOPICS)];
    const struct behaviours *required = &mix->verdict.required;
    for (int draws = 0;; draws++) {
        write_program(&d);
        if (!judge(&mix->program, d.forks ? MOST_FORKING_STATES : MOST_STATES, &mix->verdict)) continue;
        bool insists = draws < DRAWS_FOR_A_WISH, fails = mix->verdict.allowed.faults & ~RACE;
        if (seed % 4 == 3 ? required->faults || !insists : !fails && required->outputs.count > insists) break;
    }
    if (seed % 4 == 2) {
        const char *line = required->outputs.lines[pick(&d, (int)required->outputs.count)];
        (void)snprintf(mix->program.forbidden, LINE_SIZE, "%s", line);
        judge(&mix->program, MOST_STATES, &mix->verdict);
    }
    mix->topic = d.topics[0]->name;
    mix->shares = shares(&mix->program);
    mix->waits_long = d.has_long_timeout;
}

void print_mix(FILE *out, uint64_t seed) {
    static struct mix mix;
    generate_mix(&mix, seed);
    print_program(out, &mix.program, seed);
}
