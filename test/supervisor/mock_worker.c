/* mock_worker.c: a worker that follows a script, for what a real one does rarely or only on a bad day.
 *
 * Usage: mock_worker REWIND [FORK [FRESH]], each the act of a search under that isolation; `clean` if left out.
 * It appends its job, isolation, runs, seed, entries and a stack address to the file `log`.
 */
#include "protocol/channel.h"
#include "report/sample.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct rf_channel *channel;
static const char *act;

static bool is(const char *name) { return !strcmp(act, name); }

static void send_message(enum rf_message type, const char *message) {
    char byte = (char)type;
    snprintf(channel->message, sizeof channel->message, "%s", message);
    if (write(RF_MESSAGE_FD, &byte, 1) != 1 || read(RF_MESSAGE_FD, &byte, 1) != 1 || type >= RF_MESSAGE_DESCEND)
        _exit(0);
}

static void *take(size_t size) {
    void *block = channel->found_arena.top;
    channel->found_arena.top += rf_align_up(size, 16);
    return block;
}

static void find(uint32_t turns, enum rf_finding_kind kind) {
    struct rf_schedule *found = &channel->found;
    *found = (struct rf_schedule){.thread_count = 3, .turn_count = turns, .verdict = {kind, true, .signature = 77}};
    found->parents = take(3 * sizeof *found->parents);
    found->turns = take(turns * sizeof *found->turns);
    for (uint32_t i = 0; i < turns; i++) found->turns[i] = (struct rf_turn){i % 3, 1};
}

static void search(void) {
    channel->most_threads = 3;
    channel->instrumented_threads = true;
    channel->finished = 4;
    channel->executions = 5;
    rf_ring_put(&channel->outbox, &(struct rf_corpus_entry){.point = 42});
    if (is("descend")) send_message(RF_MESSAGE_DESCEND, "the program calls fork");
    if (is("refuse")) send_message(RF_MESSAGE_REFUSE, "the program calls io_uring_setup");
    if (is("die")) raise(SIGKILL);
    while (is("hang")) pause();
    if (is("full")) {
        channel->ignored_count = RF_MAX_IGNORED;
    } else if (is("clean")) {
        channel->executions = channel->finished = channel->settings.runs;
    } else {
        channel->finished = 5;
        find(9, RF_DATA_RACE);
        if (is("garbage")) channel->found.turns = (struct rf_turn *)8;
        send_message(RF_MESSAGE_FINDING, "");
    }
}

static void replay(void) {
    bool fails = !is("phantom") && !(is("overshrink") && channel->given.turn_count < 9);
    find(channel->given.turn_count, fails ? RF_DATA_RACE : RF_NO_FINDING);
    channel->report = sample_report(take, is("long") ? 100000 : 0);
    channel->report.verdict = channel->found.verdict;
    if (is("scribble")) {
        channel->report.parties[0].stack = (struct rf_frame *)8;
        channel->report.threads = NULL;
        memset(&channel->report.steps[3], 0xff, sizeof channel->report.steps[3]);
    }
    puts("printed by the mock </script>");
    fflush(stdout);
}

int main(int argc, char **argv) {
    uint64_t place[2];
    if (pread(RF_CHANNEL_FD, place, sizeof place, offsetof(struct rf_channel, address)) != sizeof place) return 3;
    channel = mmap((void *)place[0], place[1], PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, RF_CHANNEL_FD, 0);
    const struct rf_settings *settings = &channel->settings;
    int word = channel->job == RF_JOB_SEARCH ? (int)settings->isolation : 1;
    act = word < argc ? argv[word] : "clean";
    channel->worker_version = RF_CHANNEL_VERSION + is("newer");
    if (is("newer")) return 0;

    FILE *log = fopen("log", "a");
    if (!log) return 3;
    fprintf(log, "job=%d isolation=%d runs=%lu seed=%lu lessons=%u stack=%p\n", channel->job, settings->isolation,
            settings->runs, settings->seed, channel->inbox.written, (void *)argv);
    fclose(log);
    if (channel->job == RF_JOB_SEARCH) search();
    if (channel->job == RF_JOB_SHRINK) find(3, RF_DATA_RACE);
    if (channel->job == RF_JOB_REPLAY) replay();
    send_message(RF_MESSAGE_DONE, "");
}

__attribute__((used, section(RF_MARKER_SECTION))) static const uint32_t marker = RF_CHANNEL_VERSION;
