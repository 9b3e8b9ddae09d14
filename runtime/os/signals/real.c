/* real.c: the signals that the kernel really delivers to the process.
 *
 * Invariant: a real handler only notes the arrival. The program learns of it at a step.
 */
#include "os/process/family.h"
#include "os/signals/state.h"
#include "sched/resource.h"

#define RUNTIME_CATCHES                                                                                                \
    (RF_SIGNAL_BIT(SIGSEGV) | RF_SIGNAL_BIT(SIGBUS) | RF_SIGNAL_BIT(SIGFPE) | RF_SIGNAL_BIT(SIGILL) |                  \
     RF_SIGNAL_BIT(SIGTRAP) | RF_SIGNAL_BIT(SIGABRT) | RF_SIGNAL_BIT(SIGSYS) | RF_SIGNAL_BIT(SIGVTALRM))

/* The signals that the kernel hands to note_arrival, and those that it has. It survives a rewind, as handlers do. */
static RF_WORKER struct real_signals {
    uint64_t caught, arrived;
    uint64_t first_mask, first_ignored; /* as the process began */
    siginfo_t latest[RF_LAST_SIGNAL + 1];
} *real;

void rf_catch_signal(int number, void (*handler)(int, siginfo_t *, void *), unsigned long flags) {
    rf_set_signal_action(
        number, (struct rf_signal_action){.handler = handler, .flags = flags | SA_SIGINFO | SA_NODEFER | SA_RESTART});
}

static void note_arrival(int number, siginfo_t *info, void *context) {
    (void)context;
    real->latest[number] = *info;
    __atomic_fetch_or(&real->arrived, RF_SIGNAL_BIT(number), __ATOMIC_RELAXED);
}

void rf_catch_real(uint64_t set) {
    rf_signals.wanted |= set;
    set &= ~(real->caught | RUNTIME_CATCHES | RF_UNBLOCKABLE);
    real->caught |= set;
    for (; set; set &= set - 1) rf_catch_signal(__builtin_ctzl(set) + 1, note_arrival, 0);
}

void rf_signals_init(void) {
    real = rf_worker_alloc(sizeof *real);
    for (int number = 1; number <= RF_LAST_SIGNAL; number++)
        if (rf_get_signal_action(number).handler == SIG_IGN) real->first_ignored |= RF_SIGNAL_BIT(number);
    rf_signals.actions = rf_process_alloc((RF_LAST_SIGNAL + 1) * sizeof *rf_signals.actions);
    rf_catch_real(RF_SIGNAL_BIT(SIGPIPE));
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, &real->first_mask, sizeof(uint64_t));
}

void rf_forget_arrivals(void) { real->arrived = 0; }

void rf_collect_signals(struct rf_thread *self) {
    for (uint64_t set = __atomic_exchange_n(&real->arrived, 0, __ATOMIC_RELAXED); set; set &= set - 1) {
        int number = __builtin_ctzl(set) + 1;
        if (number == SIGCHLD && rf_schedules_children()) continue; /* of a real child, which is not the program's */
        if (self) rf_note_use(self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
        siginfo_t info = real->latest[number];
        if (info.si_code == SI_USER) info.si_pid = rf_visible_pid(info.si_pid);
        rf_send_signal(NULL, number == SIGPIPE ? self : NULL, &info);
    }
    if (self && self->run.signalled) rf_handle_signals(self);
}

void rf_signals_after_fork(void) {
    real->caught = 0; /* a spare's child has the spare's handlers */
    rf_catch_real(rf_signals.wanted);
    rf_signals.pending = NULL;
    rf_signals.installed = (struct rf_stamp){0};
}

/* The kernel has kept the mask, and which signals are ignored. */
void rf_signals_after_exec(struct rf_thread *self) {
    rf_signals_of(self)->blocked = real->first_mask;
    for (int number = 1; number <= RF_LAST_SIGNAL; number++)
        if (real->first_ignored & RF_SIGNAL_BIT(number)) rf_signals.actions[number].handler = SIG_IGN;
    rf_catch_real(RF_TERMINATION);
}

void rf_make_signals_real(struct rf_thread *self) {
    for (int number = 1; number <= RF_LAST_SIGNAL; number++) rf_set_signal_action(number, rf_signals.actions[number]);
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &rf_signals_of(self)->blocked, 0, sizeof(uint64_t));
}
