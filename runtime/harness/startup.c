/* startup.c: the runtime's entry, before any constructor. The environment says what this process is: a worker, the
 * supervisor of a campaign over itself, a process of some execution, or just the program. */
#include "arch/machine.h"
#include "harness/fuzzer/exchange.h"
#include "harness/harness.h"
#include "hooks/interpose.h"
#include "supervisor/options/options.h"
#include "supervisor/suite/record.h"
#include "worker/joining.h"
#include "worker/link.h"
#include "worker/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const uint32_t marker __attribute__((section(RF_MARKER_SECTION), used, retain)) = RF_CHANNEL_VERSION;

bool rf_is_recorded;

static char *variable(char **envp, const char *name) {
    size_t length = strlen(name);
    for (; *envp; envp++)
        if (!strncmp(*envp, name, length) && (*envp)[length] == '=') return *envp + length + 1;
    return NULL;
}

static void start_up(int argc, char **argv, char **envp) {
    char *worker = variable(envp, RF_WORKER_VARIABLE), *options = variable(envp, RF_OPTIONS_VARIABLE);
    char *record = variable(envp, RF_RECORD_VARIABLE);
    if (record && *record) {
        environ = envp;
        rf_before_native_exit = rf_record_self(record, argv);
        *record = 0; /* its children are part of it */
        rf_is_recorded = true;
        if (options) *options = 0;
    }
    if (worker && *worker == '1') {
        *worker = '0'; /* the program's children are no workers */
        environ = envp;
        rf_become_worker(rf_trials_create);
        rf_take_explored(argc, argv);
    } else if (options && *options && !rf_has_tests() && !rf_is_fuzz_target()) {
        environ = envp;
        _Exit(rf_supervise_self(options, argv));
    } else if (!rf_has_tests() && !rf_is_fuzz_target()) {
        environ = envp;
        rf_join_execution(worker);
    }
    if (argc && argv[argc - 1]) rf_take_case(argc, argv);
}

/* Of the preloaded library, which the loader starts first. A child that was built with rf has its own runtime. */
void rf_start_preloaded(int argc, char **argv, char **envp);
void rf_start_preloaded(int argc, char **argv, char **envp) {
    long file = rf_syscall(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    bool has_runtime = rf_read_markings((int)file).runtime;
    rf_syscall(SYS_close, file);
    if (!has_runtime && variable(envp, RF_WORKER_VARIABLE)) start_up(argc, argv, envp);
}

static void (*const entry)(int, char **, char **) __attribute__((section(".preinit_array"), used)) = start_up;
