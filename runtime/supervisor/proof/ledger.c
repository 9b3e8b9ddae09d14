/* ledger.c: see ledger.h. */
#include "supervisor/campaign.h"
#include "supervisor/support/files.h"

#define SAVE_EVERY (10 * RF_ONE_SECOND)

static size_t seat_count(const struct rf_campaign *campaign) { return campaign->task.options.jobs; }

static void drop(struct rf_held_part *part) {
    rf_pool_empty(&part->pool);
    *part = (struct rf_held_part){0};
}

void rf_drop_parts(struct rf_proof_file *book) {
    for (size_t i = 0; i < book->part_count; i++) drop(&book->parts[i]);
}

static void hold(struct rf_held_part *part, const char *bytes, size_t size, uint64_t remaining) {
    drop(part);
    if (!size) return;
    part->bytes = (struct rf_bytes){rf_pool_copy(&part->pool, bytes, size), size};
    part->remaining = remaining;
}

/* One that nobody has, and that is empty or not; or null. */
static struct rf_held_part *find_free(const struct rf_campaign *campaign, bool is_empty) {
    const struct rf_proof_file *book = &campaign->ledger.book;
    for (size_t i = seat_count(campaign); i < book->part_count; i++)
        if (!book->parts[i].bytes.size == is_empty) return &book->parts[i];
    return NULL;
}

static void set_free(struct rf_campaign *campaign, struct rf_held_part part) {
    struct rf_proof_file *book = &campaign->ledger.book;
    struct rf_held_part *place = find_free(campaign, true);
    if (place)
        *place = part;
    else
        RF_POOL_APPEND(&campaign->task.pool, book->parts, book->part_count, part);
}

static bool is_busy(const struct rf_ledger *ledger, unsigned seat) {
    return ledger->seats[seat].has_root || ledger->book.parts[seat].bytes.size;
}

static bool has_free_work(const struct rf_campaign *campaign) {
    return campaign->ledger.is_root_free || find_free(campaign, false);
}

static void call_all(struct rf_campaign *campaign) {
    for (unsigned i = 0; i < campaign->count; i++) campaign->children[i].channel->proof.call = RF_PROOF_REPORT;
}

void rf_ledger_begin_round(struct rf_campaign *campaign) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_proof_file *book = &ledger->book;
    if (ledger->state == RF_PROOF_OFF) return;
    rf_drop_parts(book);
    *book = (struct rf_proof_file){book->key, book->program, .points = book->points, .parts = book->parts,
                                   .part_count = book->part_count};
    for (size_t i = 0; i < seat_count(campaign); i++) {
        ledger->seats[i].has_root = false;
        if (i >= campaign->count) ledger->seats[i] = (struct rf_proof_seat){0};
    }
    ledger->state = RF_PROOF_GOING;
    ledger->round++;
    ledger->is_root_free = true;
    ledger->inputs_vary = false;
    campaign->task.summary.proof = (struct rf_proof_summary){0};
    call_all(campaign);
}

void rf_ledger_open(struct rf_campaign *campaign, const char *folder) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_task *task = &campaign->task;
    if (!rf_wants_proof(&task->options.settings)) return;
    ledger->state = RF_PROOF_GOING;
    ledger->path = rf_path_join(&task->pool, folder, "unfinished.proof");
    ledger->report_at = SAVE_EVERY;
    ledger->round = 1;
    ledger->is_root_free = !rf_load_proof(campaign);
    struct rf_proof_file *book = &ledger->book, loaded = *book;
    book->parts = NULL;
    book->part_count = 0;
    while (book->part_count < seat_count(campaign))
        RF_POOL_APPEND(&task->pool, book->parts, book->part_count, (struct rf_held_part){0});
    for (size_t i = 0; i < loaded.part_count; i++) set_free(campaign, loaded.parts[i]);
    task->summary.proof.resumed = book->graphs + book->blocked;
}

static void give_way(struct rf_campaign *campaign, const char *obstacle) {
    struct rf_task *task = &campaign->task;
    campaign->ledger.state = RF_PROOF_OFF;
    task->summary.proof = (struct rf_proof_summary){.obstacle = rf_pool_text(&task->pool, "%s", obstacle)};
    call_all(campaign);
}

/* Returns whether any is new. */
static bool add_points(struct rf_campaign *campaign, const struct rf_proof_points *learned) {
    struct rf_proof_points *points = &campaign->ledger.book.points;
    uint32_t before = points->count;
    for (uint32_t i = 0, known; i < learned->count; i++) {
        for (known = 0; known < points->count && points->ids[known] != learned->ids[i];) known++;
        if (known == RF_MOST_PROOF_POINTS)
            give_way(campaign, "so many scheduling points");
        else if (known == points->count)
            points->ids[points->count++] = learned->ids[i];
    }
    return points->count > before;
}

/* A saved proof holds only for the files that it was begun with. Other files may also show as an obstacle. */
static bool is_outdated(struct rf_campaign *campaign, const struct rf_proof_report *report) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_proof_file *book = &ledger->book;
    bool is_rebuilt = book->program != report->program;
    book->program = report->program;
    ledger->inputs_vary |= report->inputs_vary || (report->inputs && book->inputs && book->inputs != report->inputs);
    if (report->inputs) book->inputs = report->inputs;
    if (!campaign->task.summary.proof.resumed || !(is_rebuilt || ledger->inputs_vary || *report->obstacle))
        return false;
    if (is_rebuilt || ledger->inputs_vary)
        rf_console_say("%s has changed, so the proof starts again",
                       is_rebuilt ? "the program" : "a file that the program reads");
    return true;
}

static void enter(struct rf_campaign *campaign, unsigned seat, const struct rf_proof_report *report) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_proof_file *book = &ledger->book;
    const struct rf_child *child = &campaign->children[seat];
    const char *room = rf_proof_room(child->channel, child->size).top;
    uint64_t remaining = child->channel->proof.remaining;
    struct rf_held_part spare = {0};
    hold(&spare, room, report->spare_size, remaining);
    if (report->spare_size) set_free(campaign, spare);
    hold(&book->parts[seat], room + report->spare_size, report->kept_size, remaining);
    ledger->seats[seat].has_root = false;
    book->graphs += report->graphs;
    book->blocked += report->blocked;
    book->has_twins |= report->has_twins;
    if (!*book->bound) memcpy(book->bound, report->bound, sizeof book->bound);
    for (unsigned i = 0; i < seat_count(campaign); i++)
        if (is_busy(ledger, i)) return;
    if (has_free_work(campaign)) return;
    /* Without an execution, nothing has shown that a saved proof's files are still the same. */
    if (book->graphs + book->blocked == campaign->task.summary.proof.resumed) return rf_ledger_begin_round(campaign);
    ledger->state = RF_PROOF_DONE;
    call_all(campaign);
}

static void grant(struct rf_campaign *campaign, unsigned seat, struct rf_proof_desk *desk) {
    struct rf_ledger *ledger = &campaign->ledger;
    const struct rf_child *child = &campaign->children[seat];
    struct rf_arena room = rf_proof_room(child->channel, child->size);
    struct rf_held_part *part = find_free(campaign, false);
    desk->remaining = part ? part->remaining : 0;
    desk->grants_root = ledger->seats[seat].has_root = ledger->is_root_free;
    ledger->is_root_free = false;
    if (!part) return;
    if (part->bytes.size > (size_t)(room.end - room.top))
        return give_way(campaign, "more choices than `ulimit -v` allows");
    memcpy(room.top, part->bytes.data, desk->granted_size = part->bytes.size);
    ledger->book.parts[seat] = *part;
    *part = (struct rf_held_part){0};
}

static void answer(struct rf_campaign *campaign, unsigned seat) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_child *child = &campaign->children[seat];
    struct rf_proof_desk *desk = &child->channel->proof;
    desk->grants_root = false;
    desk->granted_size = 0;
    if (ledger->state == RF_PROOF_GOING && !is_busy(ledger, seat)) grant(campaign, seat, desk);
    desk->call = RF_PROOF_NO_CALL;
    desk->state = ledger->state;
    desk->round = ledger->seats[seat].round = ledger->round;
    desk->points = ledger->book.points;
    memcpy(desk->bound, ledger->book.bound, sizeof desk->bound);
    ledger->seats[seat].is_waiting = false;
    rf_child_resume(child);
}

static bool must_wait(const struct rf_campaign *campaign, unsigned seat) {
    return campaign->ledger.state == RF_PROOF_GOING && !is_busy(&campaign->ledger, seat) && !has_free_work(campaign) &&
           !campaign->children[seat].channel->stop;
}

bool rf_ledger_take_report(struct rf_campaign *campaign, unsigned seat) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_proof_report report;
    if (!rf_received_proof_report(&campaign->children[seat], &report)) return false;
    campaign->children[seat].channel->proof.unreported = 0;
    ledger->seats[seat].fits = report.fits;
    if (ledger->state == RF_PROOF_GOING) {
        bool is_current = ledger->seats[seat].round == ledger->round;
        if (is_outdated(campaign, &report))
            rf_ledger_begin_round(campaign);
        else if (*report.obstacle)
            give_way(campaign, report.obstacle);
        else if (add_points(campaign, &report.learned))
            rf_ledger_begin_round(campaign);
        else if (is_current && ledger->state == RF_PROOF_GOING)
            enter(campaign, seat, &report);
    }
    ledger->seats[seat].is_waiting = report.waits && must_wait(campaign, seat);
    if (!ledger->seats[seat].is_waiting) answer(campaign, seat);
    return true;
}

static void take_back(struct rf_campaign *campaign, unsigned seat) {
    struct rf_ledger *ledger = &campaign->ledger;
    struct rf_held_part part = ledger->book.parts[seat];
    ledger->book.parts[seat] = (struct rf_held_part){0};
    if (part.bytes.size) set_free(campaign, part);
    ledger->is_root_free |= ledger->seats[seat].has_root;
    ledger->seats[seat] = (struct rf_proof_seat){.fits = ledger->seats[seat].fits};
}

/* Returns how many workers are left without any. */
static unsigned offer_work(struct rf_campaign *campaign) {
    struct rf_ledger *ledger = &campaign->ledger;
    unsigned idle = 0;
    for (unsigned i = 0; i < campaign->count; i++)
        if (!campaign->children[i].pid && ledger->state == RF_PROOF_GOING) take_back(campaign, i);
    for (unsigned i = 0; i < campaign->count; i++) {
        struct rf_child *child = &campaign->children[i];
        if (!child->pid) continue;
        if (ledger->seats[i].is_waiting && !must_wait(campaign, i)) answer(campaign, i);
        if (ledger->seats[i].is_waiting) child->pulse_at = rf_console_clock();
        bool has_asked = ledger->seats[i].round || ledger->seats[i].is_waiting;
        if (ledger->state != RF_PROOF_GOING || !has_asked || is_busy(ledger, i)) continue;
        if (has_free_work(campaign))
            child->channel->proof.call = RF_PROOF_REPORT;
        else
            idle++;
    }
    return idle;
}

/* Those that have been asked already count, and then those that have the most left. */
static void ask_to_share(struct rf_campaign *campaign, unsigned wanted) {
    while (wanted) {
        struct rf_proof_desk *richest = NULL;
        unsigned asked = 0;
        for (unsigned i = 0; i < campaign->count; i++) {
            struct rf_proof_desk *desk = &campaign->children[i].channel->proof;
            if (!is_busy(&campaign->ledger, i)) continue;
            asked += desk->call == RF_PROOF_SHARE;
            if (desk->call == RF_PROOF_NO_CALL && (!richest || desk->remaining > richest->remaining)) richest = desk;
        }
        if (!richest || asked >= wanted) return;
        richest->call = RF_PROOF_SHARE;
    }
}

static void summarize(struct rf_campaign *campaign) {
    const struct rf_ledger *ledger = &campaign->ledger;
    const struct rf_proof_file *book = &ledger->book;
    struct rf_proof_summary *summary = &campaign->task.summary.proof;
    if (ledger->state == RF_PROOF_OFF) return;
    summary->graphs = book->graphs;
    summary->blocked = book->blocked;
    summary->has_twins = book->has_twins;
    summary->is_done = ledger->state == RF_PROOF_DONE;
    summary->executions = book->graphs + book->blocked;
    uint64_t remaining = 0;
    bool is_known = !ledger->is_root_free;
    for (size_t i = 0; i < book->part_count; i++) {
        const struct rf_proof_desk *desk = i < campaign->count ? &campaign->children[i].channel->proof : NULL;
        if (desk ? !is_busy(ledger, (unsigned)i) : !book->parts[i].bytes.size) continue;
        uint64_t own = desk ? desk->remaining : book->parts[i].remaining;
        summary->executions += desk ? desk->unreported : 0;
        summary->fits |= desk && ledger->seats[i].fits;
        remaining = rf_later_by(remaining, own);
        is_known &= own > 0;
    }
    if (is_known) summary->estimate = rf_later_by(summary->executions, remaining);
    if (summary->estimate) summary->estimate = RF_MAX(summary->estimate, summary->executions);
}

void rf_ledger_tick(struct rf_campaign *campaign) {
    struct rf_ledger *ledger = &campaign->ledger;
    if (!ledger->round) return;
    ask_to_share(campaign, offer_work(campaign));
    summarize(campaign);
    uint64_t now = campaign->task.summary.time;
    if (ledger->state != RF_PROOF_GOING) return;
    if (now >= ledger->report_at) {
        call_all(campaign);
        ledger->report_at = now + SAVE_EVERY;
        ledger->save_at = now + SAVE_EVERY / 100;
    } else if (ledger->save_at && now >= ledger->save_at) {
        rf_save_proof(campaign);
        ledger->save_at = 0;
    }
}

void rf_ledger_close(struct rf_campaign *campaign) {
    struct rf_ledger *ledger = &campaign->ledger;
    if (!ledger->round) return;
    for (unsigned i = 0; i < seat_count(campaign); i++) take_back(campaign, i);
    summarize(campaign);
    rf_save_proof(campaign);
    rf_drop_parts(&ledger->book);
}
