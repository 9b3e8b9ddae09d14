/* record.c: see record.h. What a program calls here runs before any constructor, and relies on nothing but libc. */
#include "supervisor/suite/record.h"
#include "base/hash.h"
#include "supervisor/support/console.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define LAUNCH_FORMAT ((struct rf_format){"launch", 1})

enum { LARGEST_LAUNCH = 64 << 20 };

static uint64_t hash_of(const char *text) { return rf_hash_bytes(text, strlen(text)); }

static int open_record(struct rf_pool *pool, const char *folder, struct rf_record *record) {
    const char *path = rf_path_join(pool, folder, "begun");
    struct rf_bytes bytes;
    struct stat status;
    int error = stat(path, &status) ? errno : rf_load_file(pool, path, LARGEST_LAUNCH, &bytes);
    if (error || bytes.size < sizeof(uint64_t)) return error ? error : EIO;
    const uint64_t *words = rf_pool_copy(pool, bytes.data, bytes.size);
    *record = (struct rf_record){folder, status.st_mtim, words[0], words + 1, bytes.size / sizeof *words - 1};
    return 0;
}

int rf_record_begin(struct rf_pool *pool, const char *out, struct rf_record *record) {
    struct stat status;
    char *folder = rf_pool_text(pool, "%s/record-XXXXXX", out);
    if (stat(out, &status) || !mkdtemp(folder) || mkdir(rf_path_join(pool, folder, "copies"), S_IRWXU)) return errno;
    uint64_t *words = NULL;
    size_t count = 0;
    RF_POOL_APPEND(pool, words, count, status.st_ino);
    for (char **variable = environ; *variable; variable++) RF_POOL_APPEND(pool, words, count, hash_of(*variable));
    int error =
        rf_store_file(rf_path_join(pool, folder, "begun"), (struct rf_bytes){(char *)words, count * sizeof *words});
    return error ? error : open_record(pool, folder, record);
}

/* Those of shells and make say nothing about the test, and the latter name descriptors that will be gone. */
static bool is_new(struct rf_pool *pool, const struct rf_record *record, const char *variable) {
    for (size_t i = 0; i < record->variable_count; i++)
        if (record->variables[i] == hash_of(variable)) return false;
    const char *name = rf_pool_copy(pool, variable, strcspn(variable, "="));
    return *name && strchr(variable, '=') &&
           !rf_name_is_among(name, "_ SHLVL OLDPWD MAKEFLAGS MFLAGS MAKELEVEL MAKE_TERM* " RF_RECORD_VARIABLE
                                   " " RF_OPTIONS_VARIABLE);
}

static void put_list(FILE *out, const char *key, const struct rf_word_list *list) {
    for (size_t i = 0; i < list->count; i++) rf_put_line(out, key, list->words[i]);
}

static struct rf_bytes print_launch(struct rf_pool *pool, const struct rf_launch *launch) {
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    rf_put_line(out, "program", launch->program);
    rf_put_line(out, "folder", launch->folder);
    rf_put_line(out, "index", launch->files.index);
    if (launch->is_campaign) rf_put_line(out, "under", "rf");
    put_list(out, "argument", &launch->arguments);
    put_list(out, "variable", &launch->variables);
    put_list(out, "option", &launch->options);
    put_list(out, "root", &launch->files.roots);
    for (size_t i = 0; i < launch->files.fresh_count; i++) {
        const struct rf_seen_file *file = &launch->files.fresh[i];
        fprintf(out, "file %u", file->mode);
        rf_put_word(out, rf_bytes_of(file->path));
        rf_put_line(out, "", file->content);
    }
    return rf_seal(pool, LAUNCH_FORMAT, rf_draft_close(&draft, pool));
}

static struct {
    char path[PATH_MAX];
    pid_t pid;
} status_file;

static void note_status(int status, void *unused) {
    (void)unused;
    int file = getpid() == status_file.pid ? open(status_file.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0) return;
    rf_write_fully(file, (struct rf_bytes){&(char){(char)status}, 1});
    close(file);
}

static void write_launch(const char *folder, const char *program, char *const *argv, struct rf_word_list options) {
    struct rf_pool pool = {0};
    struct rf_record record;
    struct rf_launch launch = {.program = rf_path_real(&pool, program),
                               .folder = rf_path_real(&pool, "."),
                               .is_campaign = options.words,
                               .options = options};
    int saved = errno, error = launch.program && launch.folder ? open_record(&pool, folder, &record) : ENOENT;
    const char *stem = rf_pool_text(&pool, "%s/%016" PRIx64 "-%d", folder, rf_console_clock(), getpid());
    for (; *argv; argv++) RF_POOL_APPEND(&pool, launch.arguments.words, launch.arguments.count, *argv);
    for (char **at = environ; !error && *at; at++)
        if (is_new(&pool, &record, *at)) RF_POOL_APPEND(&pool, launch.variables.words, launch.variables.count, *at);
    if (!error) error = rf_look_around(&pool, &record, &launch);
    if (!error && !rf_tap_input(rf_pool_text(&pool, "%s.input", stem))) error = errno;
    if (!error) error = rf_store_file(rf_pool_text(&pool, "%s.launch", stem), print_launch(&pool, &launch));
    if (error) {
        rf_console_say("cannot tell rf test of this program, in '%s': %s", folder, strerror(error));
        _Exit(RF_STATUS_ERROR);
    }
    snprintf(status_file.path, sizeof status_file.path, "%s.status", stem);
    status_file.pid = getpid();
    rf_pool_empty(&pool);
    errno = saved;
}

void (*rf_record_self(const char *folder, char *const *argv))(int status, void *unused) {
    write_launch(folder, "/proc/self/exe", argv, (struct rf_word_list){0});
    on_exit(note_status, NULL);
    return note_status;
}

void rf_record_campaign(const char *folder, const char *program, char *const *argv, char *const *options,
                        size_t count) {
    write_launch(folder, program, argv, (struct rf_word_list){(char **)options, count});
    note_status(0, NULL);
}

static void parse_line(struct rf_pool *pool, struct rf_scanner *scanner, struct rf_launch *launch) {
    struct rf_bytes key = rf_next_word(scanner);
    if (rf_bytes_are(key, "file")) {
        struct rf_seen_file file = {.mode = rf_next_number(scanner, "")};
        file.path = rf_next_bytes(scanner, pool).data;
        file.content = rf_next_bytes(scanner, pool).data;
        RF_POOL_APPEND(pool, launch->files.fresh, launch->files.fresh_count, file);
        return;
    }
    char *text = (char *)rf_next_bytes(scanner, pool).data;
    struct rf_word_list *list = NULL;
    if (rf_bytes_are(key, "program")) launch->program = text;
    if (rf_bytes_are(key, "folder")) launch->folder = text;
    if (rf_bytes_are(key, "index")) launch->files.index = text;
    if (rf_bytes_are(key, "under")) launch->is_campaign = true;
    if (rf_bytes_are(key, "argument")) list = &launch->arguments;
    if (rf_bytes_are(key, "variable")) list = &launch->variables;
    if (rf_bytes_are(key, "option")) list = &launch->options;
    if (rf_bytes_are(key, "root")) list = &launch->files.roots;
    if (list) RF_POOL_APPEND(pool, list->words, list->count, text);
}

const char *rf_load_launch(struct rf_pool *pool, const struct rf_record *record, const char *id,
                           struct rf_launch *launch) {
    struct rf_bytes bytes;
    struct rf_scanner scanner;
    *launch = (struct rf_launch){.id = id, .status = RF_NO_EXIT_STATUS};
    int failure = rf_load_file(pool, rf_pool_text(pool, "%s/%s.launch", record->folder, id), LARGEST_LAUNCH, &bytes);
    const char *error = failure ? strerror(failure) : rf_unseal(pool, LAUNCH_FORMAT, bytes, &scanner);
    if (error) return error;
    while (rf_next_line(&scanner)) parse_line(pool, &scanner, launch);
    if (!rf_load_file(pool, rf_pool_text(pool, "%s/%s.status", record->folder, id), 1, &bytes) && bytes.size)
        launch->status = (unsigned char)*bytes.data;
    scanner.failed |= !launch->program || !launch->folder || !launch->files.index || !launch->arguments.count;
    return rf_scanner_error(&scanner, pool);
}
