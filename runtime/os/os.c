/* os.c: sets this layer up, offers it to the scheduler, and undoes what an execution did to the kernel's state. */
#include "os/io/descriptors.h"
#include "os/process/family.h"
#include "os/process/tasks.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"

RF_WORKER struct rf_os_settings rf_os;

static void inherit(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes) {
    rf_inherit_signal_mask(parent, child, attributes);
    rf_inherit_task(parent, child, attributes);
}

void rf_os_provide(struct rf_host *host) {
    host->handle_signals = rf_handle_signals;
    host->next_signal = rf_next_signal;
    host->await_outside = rf_await_outside;
    host->adopt_kernel_thread = rf_adopt_kernel_thread;
    host->thread_created = inherit;
    host->space_ending = rf_space_ending;
    host->member_ended = rf_member_ended;
    host->settle_outside = rf_settle_outside;
    host->offer_signal = rf_offer_signal;
    host->each_root = rf_each_root;
    host->each_written_page = rf_each_dirty_page;
}

bool rf_os_init(const struct rf_os_settings *settings) {
    rf_os = *settings;
    rf_descriptors_init();
    rf_file_times_init();
    rf_signals_init();
    rf_tasks_init();
    rf_spares_init();
    bool trapping = rf_traps_init();
    if (!trapping) rf_watch_untrapped_forks();
    return trapping;
}

void rf_os_after_fork(void) {
    rf_forget_arrivals();
    rf_adopt_kernel_thread(rf_thread_at(0)); /* a branch may be on any fiber */
    rf_start_ticking();
}

void rf_os_undo(void) {
    if (rf_has_tree()) {
        rf_end_real_children();
        rf_review_spares();
        rf_use_all_processors();
    }
    rf_undo_limits();
    rf_undo_directory();
    rf_undo_descriptors();
    rf_undo_ipc();
    rf_undo_mappings();
}
