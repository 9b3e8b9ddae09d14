/* worker.c: see worker.h. */
#include "worker/worker.h"

#include "arch/glibc.h"
#include "arch/tcb.h"
#include "diagnose/trace.h"
#include "hooks/interpose.h"
#include "os/files/overlay.h"
#include "program/lazy_sites.h"
#include "sched/execution.h"
#include "sched/orders/overrides.h"
#include "search/search.h"
#include "sync/locks.h"
#include "worker/isolation.h"
#include "worker/joining.h"
#include "worker/link.h"
#include "worker/loop.h"
#include "worker/results.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <string.h>

enum { FILES_SHARE = 8 }; /* the overlay gets so small a part of --search-memory again */

static void out_of_memory(const char *what) {
    rf_worker_leave(RF_MESSAGE_REFUSE, "no memory is left for %s; raise `ulimit -v`, or give the test less to do",
                    what);
}

__attribute__((noreturn)) static void internal_fault(int number) {
    rf_worker_leave(RF_MESSAGE_DESCEND, "the program damages rf's own state (signal %d between executions)", number);
}

static void show_improvement(const struct rf_schedule *schedule) { rf_show_schedule(schedule, rf_found_room); }

/* The link between a search and the campaign. */

static bool receive(struct rf_corpus_entry *entry) { return rf_ring_take(&rf_channel->inbox, entry); }
static void publish(const struct rf_corpus_entry *entry) { rf_ring_put(&rf_channel->outbox, entry); }

static bool prompt(const char *text, char *line, size_t size) {
    rf_channel->found_arena = rf_found_room;
    rf_channel->text_size = strlen(text);
    rf_channel->text = rf_hand_over(text, rf_channel->text_size + 1);
    rf_worker_send(RF_MESSAGE_PROMPT);
    line[0] = 0;
    strncat(line, rf_channel->message, size - 1);
    return !rf_channel->stop;
}

static void await_request(void) { rf_worker_send(RF_MESSAGE_TRIAL); }
static bool may_hurry(void) { return !rf_channel->honest; }
static bool is_stopping(void) { return rf_channel->stop; }

static void report_proof(void) {
    uint64_t program = 0;
    for (const struct link_map *file = _r_debug.r_map; file; file = file->l_next) {
        struct stat status;
        if (!rf_syscall(SYS_newfstatat, AT_FDCWD, *file->l_name ? file->l_name : "/proc/self/exe", &status, 0))
            program = rf_combine(program, rf_file_version(&status));
    }
    rf_channel->proof.report.program = program;
    rf_worker_send(RF_MESSAGE_PROOF);
}

static RF_WORKER struct rf_search_link search_link = {.receive = receive,
                                                      .publish = publish,
                                                      .prompt = prompt,
                                                      .save = rf_request_save,
                                                      .may_hurry = may_hurry,
                                                      .is_stopping = is_stopping,
                                                      .overhead = rf_loop_overhead,
                                                      .report_proof = report_proof};

static struct rf_chooser make_chooser(struct rf_chooser (*trials)(void)) {
    switch (rf_channel->job) {
    case RF_JOB_SEARCH: return rf_campaign_create(&rf_channel->settings, &search_link);
    case RF_JOB_SHRINK:
        return (rf_channel->given.stretch_count ? rf_deep_shrink_create : rf_shrink_create)(
            &rf_channel->settings, &rf_channel->given, show_improvement);
    case RF_JOB_UNHURRY: return rf_unhurry_create(&rf_channel->settings, &rf_channel->given, show_improvement);
    case RF_JOB_PROBE:
        return rf_probe_create(&rf_channel->probe, &rf_channel->orders.files, await_request, show_improvement);
    case RF_JOB_TRIALS: return trials();
    default: return rf_replay_create(&rf_channel->given);
    }
}

/* What the os layer needs of the campaign. */

static void before_input(void) {
    if (rf_channel->input_pending) rf_worker_send(RF_MESSAGE_INPUT);
    rf_channel->read_input = true;
}

void rf_note_thread_in_child(void) { rf_channel->threads_in_child = true; }

static void tick(bool stalled) {
    rf_count(&rf_channel->heartbeat, 1);
    if (!rf_channel->abandon) return;
    rf_channel->stuck = rf_is_far_longer();
    if (stalled) return;
    if (!rf_is_threaded()) rf_worker_finish();
    rf_give_up_soon();
}

/* Setting up. */

static void *do_nothing(void *argument) { return argument; }

/* libc and the C++ library take shortcuts until a thread has been created, which a fiber never is. */
static void leave_single_threaded_mode(void) {
    enum { SMALL_STACK = 64 << 10 };
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK + rf_tls_size);
    pthread_attr_setguardsize(&attributes, 0); /* it may be a guard region; see rf_sys_change_pages */
    if (pthread_create(&thread, &attributes, do_nothing, NULL) || pthread_join(thread, NULL))
        rf_worker_refuse("the system allows no thread to be created; raise `ulimit -u`");
}

extern void __msan_init(void) __attribute__((weak)), __lsan_init(void) __attribute__((weak)),
    __asan_init(void) __attribute__((weak));

/* AddressSanitizer has LeakSanitizer inside, and is told to leave it off. */
void rf_refuse_other_sanitizers(void) {
    if (__msan_init)
        rf_worker_refuse("the program was built with -fsanitize=memory, which cannot be combined with rf; rebuild it "
                         "without that flag, and run MemorySanitizer on a build of its own");
    if (__lsan_init && !__asan_init)
        rf_worker_refuse("the program was built with -fsanitize=leak, which cannot be combined with rf; rebuild it "
                         "without that flag, and run LeakSanitizer on a build of its own");
}

static size_t kept_size(void) {
    return rf_align_up(rf_channel->settings.search_memory + rf_channel->settings.search_memory / FILES_SHARE +
                           RF_SPARES_MEMORY + RF_LAZY_MEMORY + ((size_t)4 << 20),
                       RF_PAGE);
}
uint64_t rf_world_offset(void) { return rf_channel->size + kept_size(); }

static void share_tree(struct rf_tree *tree) {
    if (!rf_share_world(RF_CHANNEL_FD, rf_world_offset())) out_of_memory("the state that processes share");
    rf_channel->tree = tree;
}

static void refuse_unseen_heap(const struct rf_settings *settings) {
    const char *option = settings->leaks                           ? "--leaks"
                         : settings->faults >> RF_INJECT_ALLOC & 1 ? "--faults=alloc"
                                                                   : NULL;
    if (option && !rf_uses_own_heap())
        rf_worker_leave(RF_MESSAGE_REFUSE, "%s needs rf's own heap; build the program without %s, or leave that out",
                        option, rf_under_sanitizer() ? "the sanitizer" : "its allocator");
}

bool rf_prepare_process(void) {
    rf_out_of_memory = out_of_memory;
    search_link.coverage = &rf_channel->coverage;
    search_link.proof = &rf_channel->proof;
    search_link.proof_room = rf_proof_room(rf_channel, rf_channel->size);
    if (rf_channel->orders.is_on) rf_order_table = &rf_channel->orders;
    rf_machine_init();
    const char *unknown = rf_check_glibc();
    if (unknown)
        rf_worker_leave(RF_MESSAGE_REFUSE,
                        "rf does not know how glibc %s lays out %s; use a newer rf, or an older system in a container",
                        gnu_get_libc_version(), unknown);
    bool has_fibers = rf_tcb_init();
    rf_resolve_all();
    leave_single_threaded_mode();
    rf_keep_reserve(kept_size(), RF_CHANNEL_FD, rf_channel->size);
    rf_allocation_init();
    refuse_unseen_heap(&rf_channel->settings);
    rf_process_hooks_init();
    rf_instruction_hooks_init();
    rf_binary_hooks_init();
    rf_symbolize = rf_worker_symbolize;
    return has_fibers;
}

struct rf_host rf_make_host(bool fibers) {
    struct rf_host host = {&rf_channel->settings, fibers, .refuse = rf_worker_refuse, .is_ignored = rf_is_ignored,
                           .thread_ending = rf_abandon_robust_locks};
    if (rf_channel->job == RF_JOB_REPLAY) host.observer = rf_trace_observer();
    rf_loop_provide(&host);
    rf_os_provide(&host);
    return host;
}

bool rf_start_os(int message_descriptor) {
    return rf_os_init(&(struct rf_os_settings){
        .keep_output =
            rf_channel->job == RF_JOB_REPLAY || (rf_channel->settings.outcomes && rf_channel->job == RF_JOB_SEARCH),
        .own_descriptors = {RF_CHANNEL_FD, message_descriptor},
        .before_input = before_input,
        .before_first_child = rf_lead_process_group,
        .share_tree = share_tree,
        .adopt = rf_adopt_newcomer,
        .on_thread_in_child = rf_note_thread_in_child,
        .tick = tick,
        .internal_fault = internal_fault,
    });
}

/* Children that are not scheduled see real ids, and workers that share their files must not share names. */
static bool shows_real_pid(void) {
    for (uint32_t i = 0; rf_channel->job == RF_JOB_REPLAY && i < rf_channel->given.point_count; i++)
        if (rf_channel->given.points[i] == RF_UNSCHEDULED_CHILDREN_POINT) return true;
    return rf_channel->settings.files == RF_FILES_KEEP;
}

void rf_become_worker(struct rf_chooser (*trials)(void)) {
    rf_attach();
    rf_refuse_other_sanitizers();
    const struct rf_settings *settings = &rf_channel->settings;
    bool rewinds = settings->isolation == RF_ISOLATION_REWIND;
    bool fibers = settings->carrier == RF_CARRIER_AUTO ? rewinds : settings->carrier == RF_CARRIER_FIBERS;
    if (rewinds && !fibers) rf_worker_leave(RF_MESSAGE_DESCEND, "--carrier asks for kernel threads");
    if (rf_under_sanitizer() && fibers) rf_worker_leave(RF_MESSAGE_DESCEND, "the program uses a sanitizer");
    if (!rf_prepare_process() && fibers) rf_worker_leave(RF_MESSAGE_DESCEND, "this libc does not describe its threads");
    rf_results_init();
    rf_lazy_sites_init();
    struct rf_chooser chooser = make_chooser(trials);

    struct rf_host host = rf_make_host(fibers);
    host.pid = shows_real_pid() ? (int)rf_syscall(SYS_getpid) : 0;
    if (host.observer) rf_trace_begin(&rf_channel->report, &rf_channel->found_arena);
    host.trusts_start = rf_channel->job == RF_JOB_REPLAY && rf_channel->given.thread_count > 1;
    rf_sched_init(&host);
    bool sees_all = rf_start_os(RF_MESSAGE_FD);
    if (!sees_all && settings->isolation != RF_ISOLATION_FRESH)
        rf_worker_leave(RF_MESSAGE_DESCEND, "this kernel has no syscall user dispatch, so calls inside libc go unseen");
    if (!sees_all) before_input();
    if (settings->files == RF_FILES_UNDO && sees_all)
        rf_overlay_init(rf_channel->file_folder, &rf_channel->file_marks, settings->search_memory / FILES_SHARE);
    else if (settings->files == RF_FILES_UNDO)
        rf_worker_notify("without syscall user dispatch rf cannot undo changes to files, so this is --files=keep");
    if (settings->files == RF_FILES_UNDO && sees_all) rf_scene_init(&rf_channel->used_scene);
    rf_bind_libraries();
    rf_loop_begin(chooser, fibers);
}
