/* command.c: see command.h. */
#include "supervisor/command.h"
#include "base/markings.h"
#include "protocol/channel.h"
#include "supervisor/options/options.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PADDING_VARIABLE "RF_PADDING"

enum { PADDING_UNIT = 16384 };

const char *rf_find_in_path(struct rf_pool *pool, const char *name) {
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/local/bin:/usr/bin:/bin";
    for (;; folders++) {
        size_t length = strcspn(folders, ":");
        const char *path = rf_path_join(pool, length ? rf_pool_copy(pool, folders, length) : ".", name);
        struct stat status;
        if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK)) return path;
        folders += length;
        if (!*folders) return NULL;
    }
}

static struct rf_markings markings_of(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return (struct rf_markings){0};
    struct rf_markings markings = rf_read_markings(file);
    close(file);
    return markings;
}

bool rf_tests_itself(const char *path) {
    struct rf_markings markings = markings_of(path);
    return markings.runtime && markings.tests;
}

/* These are taken on trust, as scripts are: whether they start an instrumented program shows when they run. */
static bool is_launcher(const char *path) {
    static const char *const launchers[] = {"env",    "sh",      "bash",    "dash",    "zsh",  "nice",   "taskset",
                                            "stdbuf", "timeout", "setarch", "numactl", "perl", "python3"};
    for (size_t i = 0; i < RF_COUNT(launchers); i++)
        if (!strcmp(rf_path_name(path), launchers[i])) return true;
    return false;
}

static const char *check_for_preloading(struct rf_pool *pool, const char *name, struct rf_markings markings,
                                        mode_t mode) {
    if (markings.runtime) return rf_pool_text(pool, "'%s' was built with rf; leave --uninstrumented out", name);
    const char *obstacle = markings.is_foreign          ? "is for another processor"
                           : markings.is_static         ? "is linked statically"
                           : mode & (S_ISUID | S_ISGID) ? "is set-user-ID or set-group-ID"
                                                        : NULL;
    return obstacle ? rf_pool_text(pool, "'%s' %s, so rf cannot load its runtime into it; build it with rf-cc", name,
                                   obstacle)
                    : NULL;
}

static const char *check_program(struct rf_pool *pool, const struct rf_command *command, const char *path) {
    const char *name = command->name;
    struct stat status;
    if (stat(path, &status)) return rf_pool_text(pool, "cannot run '%s': %s", name, strerror(errno));
    if (!S_ISREG(status.st_mode)) return rf_pool_text(pool, "cannot run '%s': it is not a file", name);
    if (access(path, X_OK))
        return rf_pool_text(pool, "cannot run '%s': it is not executable; rf runs a program built with rf-cc", name);

    struct rf_markings markings = markings_of(path);
    if (command->is_uninstrumented) return check_for_preloading(pool, name, markings, status.st_mode);
    if (markings.runtime && markings.version != RF_CHANNEL_VERSION)
        return rf_pool_text(pool, "'%s' was built with %s rf than this one; rebuild it with this rf's rf-cc", name,
                            markings.version > RF_CHANNEL_VERSION ? "a newer" : "an older");
    if (!markings.known || markings.runtime || is_launcher(path)) return NULL;
    if (markings.module)
        return rf_pool_text(pool,
                            "'%s' was compiled with rf's plugin but has no runtime; link it with rf-cc, or add "
                            "librf_rt.a",
                            name);
    return rf_pool_text(pool, "'%s' is not instrumented; build it with rf-cc or rf-c++, or try --uninstrumented", name);
}

static bool same_name(const char *a, const char *b) { return !strncmp(a, b, strcspn(a, "=") + 1); }

static const char *value_of(const struct rf_word_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (same_name(name, list->words[i])) return list->words[i] + strlen(name);
    return NULL;
}

/* The first to set a name wins. */
static void add_variable(struct rf_pool *pool, struct rf_word_list *list, const char *variable) {
    for (size_t i = 0; i < list->count; i++)
        if (same_name(variable, list->words[i])) return;
    if (!rf_begins_with(variable, RF_OPTIONS_VARIABLE "=") && !rf_begins_with(variable, RF_RECORD_VARIABLE "=") &&
        !rf_begins_with(variable, PADDING_VARIABLE))
        RF_POOL_APPEND(pool, list->words, list->count, (char *)variable);
}

static size_t stack_use(char *const *words, size_t *count) {
    size_t size = 0;
    for (; *words; words++, ++*count) size += strlen(*words) + 1 + sizeof *words;
    return size;
}

/* Rounds up what the kernel puts on the stack, so that a replay from another shell has the same addresses too. The
 * kernel aligns strings and pointers apart, hence the even count. */
static void pad(struct rf_pool *pool, struct rf_word_list *list, const struct rf_command *command) {
    size_t count = 0, size = strlen(command->path) + stack_use(command->argv, &count);
    if ((count + list->count) % 2 == 0) RF_POOL_APPEND(pool, list->words, list->count, PADDING_VARIABLE "_2=");
    size_t last = list->count;
    RF_POOL_APPEND(pool, list->words, list->count, PADDING_VARIABLE "=");
    RF_POOL_APPEND(pool, list->words, list->count, NULL);
    size += stack_use(list->words, &count);
    list->words[last] = rf_pool_text(pool, PADDING_VARIABLE "=%*s", (int)(rf_align_up(size, PADDING_UNIT) - size), "");
}

static void put_first(struct rf_pool *pool, struct rf_word_list *list, const struct rf_word_list *user,
                      const char *name, const char *item) {
    const char *rest = value_of(user, name);
    add_variable(pool, list, rf_pool_text(pool, "%s%s%s%s", name, item, rest && *rest ? ":" : "", rest ? rest : ""));
}

/* Null, or a message. */
static const char *find_preloaded(struct rf_pool *pool, const char **path) {
    const char *self = rf_path_real(pool, "/proc/self/exe");
    if (!self) return "rf cannot find its own file through /proc";
    *path = rf_path_join(pool, rf_path_folder(pool, rf_path_folder(pool, self)), "lib/rf/" RF_PRELOADED_NAME);
    if (access(*path, R_OK))
        return rf_pool_text(pool, "cannot read %s: %s; build or install rf again", *path, strerror(errno));
    return strpbrk(*path, ":;") ? rf_pool_text(pool, "the loader cannot take the path %s; move rf", *path) : NULL;
}

static char **make_environment(struct rf_pool *pool, const struct rf_command *command, const char *preloaded) {
    struct rf_word_list user = {0}, list = {0};
    for (char *const *at = command->variables; at && *at; at++) add_variable(pool, &user, *at);
    for (char **at = environ; at && *at; at++) add_variable(pool, &user, *at);

    add_variable(pool, &list, RF_WORKER_VARIABLE "=1");
    add_variable(pool, &list, "LD_BIND_NOW=1"); /* or each execution would bind its symbols again */
    put_first(pool, &list, &user, "ASAN_OPTIONS=", "detect_leaks=0");
    bool has_space = preloaded && strchr(preloaded, ' '); /* which would split LD_PRELOAD */
    if (preloaded) put_first(pool, &list, &user, "LD_PRELOAD=", has_space ? RF_PRELOADED_NAME : preloaded);
    if (has_space) put_first(pool, &list, &user, "LD_LIBRARY_PATH=", rf_path_folder(pool, preloaded));
    for (size_t i = 0; i < user.count; i++) add_variable(pool, &list, user.words[i]);
    add_variable(pool, &list, "OMP_WAIT_POLICY=passive");
    pad(pool, &list, command);
    return list.words;
}

const char *rf_command_prepare(struct rf_pool *pool, struct rf_command *command) {
    const char *name = command->name, *folder = rf_path_real(pool, command->folder ? command->folder : ".");
    if (!folder) return rf_pool_text(pool, "cannot use the working folder: %s", strerror(errno));
    command->folder = folder;
    command->path = strchr(name, '/') ? name : rf_find_in_path(pool, name);
    const char *error = command->path ? check_program(pool, command, rf_path_join(pool, folder, command->path))
                                      : rf_pool_text(pool, "cannot run '%s': it is not in PATH", name);
    if (error && *name && !strchr(name, '/') && !access(rf_path_join(pool, folder, name), F_OK))
        return rf_pool_text(pool, "'%s' names no instrumented program in PATH; did you mean './%s'?", name, name);
    const char *preloaded = NULL;
    if (!error && command->is_uninstrumented) error = find_preloaded(pool, &preloaded);
    if (!error) command->environment = make_environment(pool, command, preloaded);
    return error;
}
