/* process.c: the ways in which the program begins and ends, and unloads its parts. */
#include "hooks/interpose.h"
#include "hooks/short_exit.h"
#include "os/signals/signals.h"
#include "sched/exact/exact.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/handler.h"
#include "sched/heap/leaks.h"
#include "sched/lifecycle.h"

#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

typedef int main_function(int argc, char **argv, char **envp);

extern void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));
extern void __asan_set_error_report_callback(void (*callback)(const char *)) __attribute__((weak));
extern const char *__asan_get_report_description(void) __attribute__((weak));
extern void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file, unsigned *line,
                                            unsigned *column, char **address) __attribute__((weak));

RF_WORKER void (*rf_before_native_exit)(int status, void *unused);
static RF_PROCESS main_function *program_main;

static int run_main(int argc, char **argv, char **envp) {
    int status = rf_self() ? rf_run_main(program_main, argc, argv, envp) : program_main(argc, argv, envp);
    return &__rf_main_is_void ? 0 : status;
}

RF_EXPORT int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                                rf_finalizer *loader_fini, void *stack_end) {
    if (argc && !argv[argc - 1]) argc--; /* the runtime has taken the last argument as its own */
    if (rf_self()) {
        rf_load_unwinder();
        program_main = main;
        main = run_main;
        loader_fini = rf_short_finalizer(loader_fini);
    }
    return RF_REAL(__libc_start_main)(main, argc, argv, init, fini, loader_fini, stack_end);
}

RF_WEAK int __cxa_atexit(void (*handler)(void *), void *argument, void *module) {
    if (rf_self()) rf_release_to_exit(rf_me);
    return RF_REAL(__cxa_atexit)(handler, argument, module);
}

RF_WEAK void exit(int status) {
    rf_keep_callers(rf_self());
    if (rf_self()) rf_note_exit_call(rf_me);
    if (rf_self()) rf_acquire_at_exit(rf_me);
    RF_REAL(exit)(status);
    __builtin_unreachable();
}

RF_WEAK void _exit(int status) {
    if (rf_self()) rf_exit(rf_me, status);
    if (rf_before_native_exit) rf_before_native_exit(status, NULL);
    _Exit(status);
}

/* Registered first, so it runs last. Ending here spares a trap. */
static void after_exit_handlers(int status, void *unused) {
    (void)unused;
    if (!rf_self()) return;
    if (rf_is_exact() && rf_settings()->outcomes) rf_step_at_output(rf_me, RF_OP_CALL, rf_call_site(rf_me));
    rf_flush_at_exit();
    rf_exit(rf_me, status);
}

RF_WEAK void __assert_fail(const char *expression, const char *file, unsigned line, const char *function) {
    if (rf_self()) (rf_handles_signal(SIGABRT) ? rf_note_handled_assertion : rf_note_assertion)(rf_me, expression);
    RF_REAL(__assert_fail)(expression, file, line, function);
    __builtin_unreachable();
}

RF_WEAK int dlclose(void *library) {
    RF_SCHEDULED(dlclose, library);
    self->life.unloading = true;
    int result = RF_REAL(dlclose)(library);
    self->life.unloading = false;
    return result;
}

static void on_sanitizer_death(void) {
    const char *description = __asan_get_report_description ? __asan_get_report_description() : NULL;
    if (rf_me)
        rf_report_sanitizer(
            rf_me, (struct rf_sanitizer_fault){.description = description && *description ? description : "an error"});
}

/* A sanitizer that is set to recover would go on after its report. */
static void on_address_report(const char *text) {
    (void)text;
    on_sanitizer_death();
}

RF_EXPORT void __ubsan_on_report(void) {
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    if (!rf_self() || !__ubsan_get_current_report_data) return;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    rf_report_sanitizer(rf_me, (struct rf_sanitizer_fault){message, file, line});
}

void rf_process_hooks_init(void) {
    rf_stdio_hooks_init();
    on_exit(after_exit_handlers, NULL);
    if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(on_sanitizer_death);
    if (__asan_set_error_report_callback) __asan_set_error_report_callback(on_address_report);
}
