/* interactive.c: the user makes each choice at a prompt, as in Kliber and Parizek, "Locating Concurrency Errors in
 * Windows .NET Applications by Fuzzing over Thread Schedules".
 *
 * Invariant: whatever is typed, only a legal choice is made. At the end of input the execution runs to its end.
 */
#include "base/arena.h"
#include "base/text_buffer.h"
#include "memory/sharing.h"
#include "program/sites.h"
#include "search/strategy.h"

#include <string.h>

enum { TEXT_SIZE = 1 << 16, LINE_SIZE = 64, FAIR_SLACK = 4000 };

struct interactive {
    bool unattended; /* for the rest of this execution */
    bool finished;
    uint32_t point_count;
    char line[LINE_SIZE];
    char text[TEXT_SIZE];
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search, (void)bytes;
    return rf_keep(sizeof(struct interactive));
}

/* The first character typed, or 'q' at the end of input. */
static char ask(struct interactive *user, const struct rf_search *search, const char *text) {
    const struct rf_search_link *link = search->link;
    if (!link->prompt || !link->prompt(text, user->line, sizeof user->line)) return 'q';
    return user->line[strspn(user->line, " \t")];
}

static bool begin(void *self, struct rf_search *search) {
    struct interactive *user = self;
    const char *again = search->point_count > user->point_count
                            ? "That execution showed races, so their accesses are now steps. Run again? [y/N] "
                            : "The execution has ended. Run again? [y/N] ";
    if (search->executions > 1 && (user->finished || (ask(user, search, again) | ' ') != 'y')) {
        struct rf_coverage *coverage = search->link->coverage;
        struct rf_text_buffer buffer = rf_text_buffer(coverage->bound, sizeof coverage->bound);
        rf_text_buffer_add(&buffer, "your choices");
        return false;
    }
    user->unattended = false;
    user->point_count = search->point_count;
    search->plan.patience = search->plan.window = 0;
    search->plan.fair_after = search->plan.max_steps = 0;
    return true;
}

/* The number typed, `usual` for an empty line, or RF_NONE to ask again. */
static uint32_t read_choice(struct interactive *user, struct rf_search *search, uint32_t usual) {
    char command = ask(user, search, user->text);
    if (command == 's' && search->link->save) search->link->save();
    if (command == 'c' || command == 'q') {
        user->unattended = true;
        user->finished = command == 'q';
        search->plan.patience = RF_USUAL_PATIENCE;
        search->plan.fair_after = search->steps + FAIR_SLACK;
    }
    if (user->unattended || !command || command == '\n' || command == '\r') return usual;
    const char *digit = user->line + strspn(user->line, " \tTt");
    size_t length = strspn(digit, "0123456789");
    if (!length || length > 9 || digit[length + strspn(digit + length, " \t\r\n")]) return RF_NONE;
    uint32_t number = 0;
    while (length--) number = 10 * number + (*digit++ - '0');
    return number;
}

static void describe_step(struct rf_text_buffer *buffer, const struct rf_actor *actor) {
#define NAME(kind, text) text,
    static const char *const kinds[] = {RF_OP_KINDS(NAME)};
#undef NAME
    const struct rf_op *op = &actor->op;
    size_t offset = 0, size;
    const char *global = op->address ? rf_global_name(rf_local_address(op->address), &offset, &size, NULL) : NULL;
    rf_text_buffer_add(buffer, "T");
    rf_text_buffer_add_number(buffer, actor->id);
    rf_text_buffer_add(buffer, actor->by_timer ? "  let the time run out in " : "  ");
    rf_text_buffer_add(buffer, kinds[op->kind]);
    if (global) {
        rf_text_buffer_add(buffer, " ");
        rf_text_buffer_add(buffer, global);
    }
    if (global && offset) {
        rf_text_buffer_add(buffer, "+");
        rf_text_buffer_add_number(buffer, offset);
    }
    if (op->site) {
        const char *file = rf_site_place(op->site).file, *slash = strrchr(file, '/');
        rf_text_buffer_add(buffer, " at ");
        rf_text_buffer_add(buffer, slash ? slash + 1 : file);
        rf_text_buffer_add(buffer, ":");
        rf_text_buffer_add_number(buffer, rf_site_place(op->site).line);
        rf_text_buffer_add(buffer, " in ");
        rf_text_buffer_add(buffer, rf_site_place(op->site).function);
    }
    rf_text_buffer_add(buffer, "\n");
}

static void add_prompt(struct rf_text_buffer *buffer, const char *what, uint32_t usual) {
    rf_text_buffer_add(buffer, what);
    rf_text_buffer_add(buffer, ", c to continue alone, s to save the schedule, q to quit [");
    rf_text_buffer_add_number(buffer, usual);
    rf_text_buffer_add(buffer, "] ");
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct interactive *user = self;
    size_t usual = rf_after_delays(ready, n, running, 0);
    if (user->unattended) return usual;
    struct rf_text_buffer buffer = rf_text_buffer(user->text, sizeof user->text);
    rf_text_buffer_add(&buffer, "Step ");
    rf_text_buffer_add_number(&buffer, search->steps + 1);
    rf_text_buffer_add(&buffer, ":\n");
    for (uint32_t id = 0; id < rf_actor_count(); id++) {
        if (rf_index_of(ready, n, rf_actor_at(id)) == n) continue;
        rf_text_buffer_add(&buffer, "  ");
        describe_step(&buffer, rf_actor_at(id));
    }
    add_prompt(&buffer, "Thread", ready[usual]->id);
    for (;;) {
        uint32_t id = read_choice(user, search, ready[usual]->id);
        size_t picked = id < rf_actor_count() ? rf_index_of(ready, n, rf_actor_at(id)) : n;
        if (picked < n) return picked;
    }
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    static const char *const meanings[RF_QUESTION_KIND_COUNT] = {
        [RF_ASK_READ] = "Store to read (newest first)",
        [RF_ASK_PLACE] = "Store to follow (newest first)",
        [RF_ASK_WAITER] = "Waiter to wake (longest waiting first)",
        [RF_ASK_WAKE_UP] = "1 to wake without a signal",
        [RF_ASK_WEAK_CAS] = "1 to fail spuriously",
        [RF_ASK_DATA] = "Value",
        [RF_ASK_REUSE] = "1 to give freed blocks out again at once, 2 only to the thread that freed them",
        [RF_ASK_PHASE] = "1 or 2 to stand just before a new second",
        [RF_ASK_TIMER] = "1 to let the next timer expire first",
        [RF_ASK_FAULT] = "1 or more to make the call fail",
        [RF_ASK_SIGNAL] = "1 or more to have a signal come from outside",
        [RF_ASK_ALONE] = "1 to stop every other thread while this call runs",
    };
    struct interactive *user = self;
    if (question->kind == RF_ASK_SCENARIO) return rf_sampler_answer(&search->sampler, question);
    if (user->unattended) return 0;
    struct rf_text_buffer buffer = rf_text_buffer(user->text, sizeof user->text);
    describe_step(&buffer, question->actor);
    for (uint32_t i = 0; question->offers && i < question->count; i++) {
        if (!rf_is_legal(question, i)) continue;
        rf_text_buffer_add(&buffer, "  ");
        rf_text_buffer_add_number(&buffer, i);
        rf_text_buffer_add(&buffer, "  the value ");
        rf_text_buffer_add_number(&buffer, question->offers[i].value);
        rf_text_buffer_add(&buffer, "\n");
    }
    rf_text_buffer_add(&buffer, meanings[question->kind]);
    rf_text_buffer_add(&buffer, ", at most ");
    rf_text_buffer_add_number(&buffer, question->count - 1);
    add_prompt(&buffer, "", 0);
    for (;;) {
        uint32_t chosen = read_choice(user, search, 0);
        if (rf_is_legal(question, chosen)) return chosen;
    }
}

const struct rf_strategy rf_interactive_strategy = {.create = create, .begin = begin, .pick = pick, .answer = answer};
