/* signals.c: masks, actions, sending and waiting. No signal that would end the process gets its default action. */
#include "script.h"

#include <stdlib.h>
#include <unistd.h>

enum { REALTIME = 40, RESERVED = 32, NO_SIGNAL = 65 };

static const int used[] = {SIGUSR1,     SIGUSR2, SIGURG, PROCESS_SIGNAL, SIGPIPE, REALTIME, QUEUED_PROCESS_SIGNAL,
                           TIMER_SIGNAL};

int some_signal(void) {
    return (int)ONE_OF(SIGUSR1, SIGUSR1, SIGUSR2, SIGURG, PROCESS_SIGNAL, REALTIME, REALTIME, QUEUED_PROCESS_SIGNAL);
}

static int any_number(void) { return ONE_OF(0, 0, 0, 0, 0, 0, 0, 1) ? (int)ONE_OF(0, -1, NO_SIGNAL) : some_signal(); }

static sigset_t some_set(void) {
    sigset_t set;
    sigemptyset(&set);
    long members = ONE_OF(0, 1, 0x21, 0x23, 0xcc, 0xff, 0xff, 0xff);
    for (size_t i = 0; i < RF_COUNT(used); i++)
        if (members >> i & 1) sigaddset(&set, used[i]);
    return set;
}

static const int process_signals[] = {PROCESS_SIGNAL, QUEUED_PROCESS_SIGNAL};

sigset_t some_signals(void) {
    sigset_t set = some_set();
    for (size_t i = 0; i < RF_COUNT(process_signals) && own_number(); i++) sigdelset(&set, process_signals[i]);
    return set;
}

void leave_process_signals(sigset_t *mask) {
    sigaddset(mask, READ_SIGNAL);
    sigaddset(mask, QUEUED_READ_SIGNAL);
    for (size_t i = 0; i < RF_COUNT(process_signals) && own_number(); i++) sigaddset(mask, process_signals[i]);
}

sigset_t some_mask(void) {
    sigset_t mask = some_set();
    leave_process_signals(&mask);
    return mask;
}

static long members_of(const sigset_t *set) {
    long members = 0;
    for (size_t i = 0; i < RF_COUNT(used); i++) members |= (long)sigismember(set, used[i]) << i;
    return members | sigismember(set, SIGKILL) << RF_COUNT(used);
}

static long blocked(void) {
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    return members_of(&set);
}

/* In digits: the code, then the overrun or whether the sender is this process, then the value. */
static long details_of(const siginfo_t *info) {
    bool by_timer = info->si_code == SI_TIMER, has_value = by_timer || info->si_code == SI_QUEUE;
    if (by_timer) note_timer_signal(info->si_value.sival_int);
    long middle = by_timer ? info->si_overrun : info->si_pid == getpid() && info->si_uid == getuid();
    return abs(info->si_code) * 100L + middle * 10 + (has_value ? info->si_value.sival_int : 0);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    note_event(number, details_of(info));
}

static void on_number(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    note_event(number, sigismember(&mask, number));
}

/* Every other one restarts calls. */
void handle_signals(void) {
    sigset_t mask;
    sigemptyset(&mask);
    leave_process_signals(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    for (size_t i = 0; i < RF_COUNT(used); i++)
        sigaction(used[i],
                  &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | (i % 2 * SA_RESTART)}, NULL);
}

static void note_action(int number) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    note(action.sa_handler == SIG_DFL ? 0 : action.sa_handler == SIG_IGN ? 1 : 2);
    note(!!(action.sa_flags & SA_RESTART));
    note(members_of(&action.sa_mask));
}

/* An ignored signal to the process still interrupts a thread if main blocks it, which no program means. */
static bool may_ignore(int number) { return alone || (number != PROCESS_SIGNAL && number != QUEUED_PROCESS_SIGNAL); }

static long set_action(void) {
    int number = ONE_OF(0, 0, 0, 0, 0, 1) ? (int)ONE_OF(0, SIGKILL, RESERVED, NO_SIGNAL) : some_signal();
    struct sigaction action = {.sa_handler = on_number, .sa_mask = some_signals()};
    sigaddset(&action.sa_mask, SIGKILL);
    action.sa_flags = (int)ONE_OF(0, SA_RESTART, SA_NODEFER, SA_RESETHAND);
    if (number != SIGURG) action.sa_flags &= (int)~SA_RESETHAND;
    if (may_ignore(number) && ONE_OF(false, true)) action.sa_handler = number == SIGURG ? SIG_DFL : SIG_IGN;
    long result = or_errno(sigaction(number, &action, NULL));
    note_action(number);
    return result;
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static long set_handler(void) {
    int number = any_number();
    if (ONE_OF(false, true)) note(or_errno(siginterrupt(number, (int)ONE_OF(false, true))));
    long result =
        signal(number, may_ignore(number) && ONE_OF(false, false, true) ? SIG_IGN : on_number) == SIG_ERR ? -errno : 0;
    note_action(number);
    return result;
}

static long set_mask(void) {
    int how = (int)ONE_OF(SIG_BLOCK, SIG_BLOCK, SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK, 7);
    sigset_t set = how == SIG_SETMASK ? some_mask() : some_signals();
    sigaddset(&set, SIGKILL);
    int error = pthread_sigmask(how, &set, NULL);
    note(blocked());
    return -error;
}

static long pending(void) {
    sigset_t set;
    sigpending(&set);
    return members_of(&set);
}

static long signal_thread(void) {
    int worker = SOME_WORKER, number = any_number();
    enum { KILL, QUEUE, TGKILL, RAISE } how = ONE_OF(KILL, QUEUE, TGKILL, RAISE);
    if (how == TGKILL) return or_errno(tgkill(getpid(), tid_of(worker), number));
    if (how == RAISE) return or_errno(raise(number));
    if (has_ended(worker)) return SKIPPED;
    if (how == KILL) return -pthread_kill(handle_of(worker), number);
    return -pthread_sigqueue(handle_of(worker), number, (union sigval){.sival_int = (int)ONE_OF(1, 2, 3)});
}

long interrupt(void) {
    int worker = SOME_WORKER;
    return has_ended(worker) ? SKIPPED : -pthread_kill(handle_of(worker), (int)ONE_OF(SIGUSR1, SIGUSR2));
}

static long signal_process(void) {
    int number =
        (int)ONE_OF(PROCESS_SIGNAL, PROCESS_SIGNAL, QUEUED_PROCESS_SIGNAL, QUEUED_PROCESS_SIGNAL, 0, NO_SIGNAL);
    if (ONE_OF(false, true)) return or_errno(kill(getpid(), number));
    return or_errno(sigqueue(getpid(), number, (union sigval){.sival_int = (int)ONE_OF(4, 5, 6)}));
}

static long take_signal(void) {
    struct timespec span;
    siginfo_t info;
    sigset_t set = some_signals();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    long result = or_errno(sigtimedwait(&set, &info, some_span_or_none(&span)));
    if (result > 0) note(details_of(&info));
    return result;
}

static long await_signal(void) {
    sigset_t set = some_signals();
    int number = 0;
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    int error = sigwait(&set, &number);
    return error ? -error : number;
}

static long suspend(void) {
    sigset_t set = some_mask();
    long result = or_errno(ONE_OF(false, false, true) ? pause() : sigsuspend(&set));
    note(blocked());
    return result;
}

static long set_alternate_stack(void) {
    static char stacks[WORKERS][1 << 16];
    stack_t stack = {stacks[own_number()], (int)ONE_OF(0, 0, SS_DISABLE, 64), ONE_OF(sizeof *stacks, 16)};
    long result = or_errno(sigaltstack(&stack, NULL));
    sigaltstack(NULL, &stack);
    note(stack.ss_flags);
    note((long)stack.ss_size);
    return result;
}

static void block_some(void) {
    sigset_t set = some_signals();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

const struct family signal_calls = {block_some, (const struct call[]){CALL(set_action, 3),
                                                                      CALL(set_handler, 2),
                                                                      CALL(set_mask, 8),
                                                                      CALL(pending, 3),
                                                                      CALL(signal_thread, 8),
                                                                      CALL(signal_process, 4),
                                                                      CALL(take_signal, 3),
                                                                      CALL(set_alternate_stack, 1),
                                                                      COMPANY_CALL(await_signal, 1),
                                                                      COMPANY_CALL(suspend, 1),
                                                                      {0}}};
