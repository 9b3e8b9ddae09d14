/* scene.c: the files around a launch, and the scene (protocol/files.h) that brings them back after the command.
 *
 * A script may make a test's input, run the test, and remove both input and output. So a launch notes which names
 * there are in its folder and at the paths that it is given, and copies what it names and what the command has changed.
 *
 * Invariant: a scene holds only differences from the files as the command has left them.
 */
#include "base/trees.h"
#include "protocol/files.h"
#include "supervisor/suite/record.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_NAMES = 20000 };

struct entry {
    const char *path;
    struct stat status;
};

/* What lies at and below a root, each folder before its entries. */
struct survey {
    const char *root;
    struct entry *fresh;
    uint64_t *names;
    size_t fresh_count, name_count;
};

static bool is_fresh(const struct rf_record *record, const struct stat *status) {
    return status->st_ctim.tv_sec > record->begun.tv_sec ||
           (status->st_ctim.tv_sec == record->begun.tv_sec && status->st_ctim.tv_nsec >= record->begun.tv_nsec);
}

/* By levels, so that the limit cuts off what is far away. */
static struct survey survey_of(struct rf_pool *pool, const struct rf_record *record, const char *root) {
    struct survey survey = {.root = root};
    struct rf_word_list queue = {0};
    dev_t device = 0;
    RF_POOL_APPEND(pool, queue.words, queue.count, (char *)root);
    for (size_t i = 0; i < queue.count; i++) {
        struct entry entry = {.path = queue.words[i]};
        if (lstat(entry.path, &entry.status)) continue;
        if (!i) device = entry.status.st_dev;
        bool is_folder = S_ISDIR(entry.status.st_mode);
        if (i && is_folder && (entry.status.st_ino == record->out_inode || entry.status.st_dev != device)) continue;
        RF_POOL_APPEND(pool, survey.names, survey.name_count, rf_path_key(entry.path));
        if (!i || is_fresh(record, &entry.status)) RF_POOL_APPEND(pool, survey.fresh, survey.fresh_count, entry);
        if (!is_folder || queue.count > MOST_NAMES) continue;
        struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, entry.path)};
        for (const struct dirent64 *name; (name = rf_next_entry(&reader));)
            if (queue.count <= MOST_NAMES && !rf_name_is_among(name->d_name, ".git CMakeFiles") &&
                strcmp(rf_path_join(pool, entry.path, name->d_name), record->folder) != 0)
                RF_POOL_APPEND(pool, queue.words, queue.count, (char *)rf_path_join(pool, entry.path, name->d_name));
    }
    if (queue.count > MOST_NAMES) survey.name_count = SIZE_MAX;
    return survey;
}

static const char *version_of(struct rf_pool *pool, const struct stat *status) {
    uint64_t times = rf_combine(rf_stamp_key(status->st_mtim), rf_stamp_key(status->st_ctim));
    return rf_pool_text(pool, "%016" PRIx64, rf_combine(rf_combine(status->st_ino, (uint64_t)status->st_size), times));
}

static const char *copy_path(struct rf_pool *pool, const struct rf_record *record, const char *name) {
    return rf_pool_text(pool, "%s/copies/%s", record->folder, name);
}

/* A runner's log grows with every test, and a build leaves much that no test reads. Only a file that nobody has open
 * for writing can be leased; the signal for its end is made one that does nothing. */
static bool is_byproduct(int file) {
    char magic[8] = {0};
    if (read(file, magic, sizeof magic - 1) > 0 &&
        (rf_begins_with(magic, "\177ELF") || rf_begins_with(magic, "!<arch>")))
        return true;
    fcntl(file, F_SETSIG, SIGURG);
    return fcntl(file, F_SETLEASE, F_RDLCK) && errno == EAGAIN;
}

/* Sets `content` unless the file is left out. */
static int keep_copy(struct rf_pool *pool, const struct rf_record *record, const struct entry *entry, bool is_named,
                     const char **content) {
    const char *version = version_of(pool, &entry->status), *path = copy_path(pool, record, version);
    if (!access(path, F_OK)) return *content = version, 0;
    int from = entry->status.st_size > RF_LARGEST_COPY ? -1 : open(entry->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (from < 0) return 0;
    long error = 0;
    if (is_named || !is_byproduct(from)) {
        fcntl(from, F_SETLEASE, F_UNLCK);
        const char *draft = rf_pool_text(pool, "%s.%d", path, getpid());
        int to = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRWXU);
        error = to < 0 ? -errno : rf_copy_contents(from, (uint64_t)entry->status.st_size, to);
        if (error >= 0 && (ftruncate(to, entry->status.st_size) || rename(draft, path))) error = -errno;
        if (to >= 0) close(to);
        *content = version;
    }
    close(from);
    return error < 0 ? (int)-error : 0;
}

static const char *target_of(struct rf_pool *pool, const char *path) {
    char *target = rf_pool_take(pool, PATH_MAX);
    return readlink(path, target, PATH_MAX - 1) > 0 ? target : NULL;
}

static int note(struct rf_pool *pool, const struct rf_record *record, struct rf_surroundings *files,
                const struct entry *entry, bool is_named) {
    struct rf_seen_file file = {entry->path, S_ISDIR(entry->status.st_mode) ? "" : NULL, entry->status.st_mode};
    if (S_ISLNK(file.mode)) file.content = target_of(pool, file.path);
    int error = S_ISREG(file.mode) ? keep_copy(pool, record, entry, is_named, &file.content) : 0;
    if (file.content) RF_POOL_APPEND(pool, files->fresh, files->fresh_count, file);
    return error;
}

static void note_folders_above(struct rf_pool *pool, const struct rf_record *record, struct rf_surroundings *files,
                               const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        struct entry entry = {.path = rf_pool_copy(pool, path, (size_t)(slash - path))};
        if (!lstat(entry.path, &entry.status) && is_fresh(record, &entry.status))
            note(pool, record, files, &entry, false);
    }
}

/* A word may be a path, or end in one after an equals sign. It need not exist, but its folder must. */
static void add_root(struct rf_pool *pool, struct rf_launch *launch, const char *word) {
    const char *path = rf_path_real(pool, word), *folder = rf_path_real(pool, rf_path_folder(pool, word));
    if (!path && strchr(word, '=')) add_root(pool, launch, strchr(word, '=') + 1);
    if (!path && folder && strchr(word, '/') && *rf_path_name(word))
        path = rf_path_join(pool, folder, rf_path_name(word));
    if (!path || !strcmp(path, "/") || rf_path_inside("/proc", path) || rf_path_inside("/sys", path)) return;
    struct rf_word_list *roots = &launch->files.roots;
    for (size_t i = 0; i < roots->count; i++)
        if (!strcmp(roots->words[i], path)) return;
    RF_POOL_APPEND(pool, roots->words, roots->count, (char *)path);
}

static int compare_names(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

int rf_look_around(struct rf_pool *pool, const struct rf_record *record, struct rf_launch *launch) {
    struct rf_surroundings *files = &launch->files;
    for (size_t i = 1; i < launch->arguments.count; i++) add_root(pool, launch, launch->arguments.words[i]);
    for (size_t i = 0; i < launch->variables.count; i++)
        add_root(pool, launch, strchr(launch->variables.words[i], '=') + 1);
    add_root(pool, launch, ".");

    struct entry program = {.path = launch->program};
    int error = !stat(program.path, &program.status) && is_fresh(record, &program.status)
                    ? note(pool, record, files, &program, true)
                    : 0;
    uint64_t *names = NULL;
    size_t count = 0;
    bool has_all = true;
    for (size_t i = 0; i < files->roots.count && !error; i++) {
        struct survey survey = survey_of(pool, record, files->roots.words[i]);
        note_folders_above(pool, record, files, survey.root);
        for (size_t j = 0; j < survey.fresh_count && !error; j++)
            error = note(pool, record, files, &survey.fresh[j], !j);
        has_all &= survey.name_count != SIZE_MAX;
        for (size_t j = 0; has_all && j < survey.name_count; j++) RF_POOL_APPEND(pool, names, count, survey.names[j]);
    }
    files->index = "";
    if (error || !has_all || !count) return error;
    qsort(names, count, sizeof *names, compare_names);
    struct rf_bytes index = {(const char *)names, count * sizeof *names};
    files->index = rf_pool_text(pool, "%016" PRIx64, rf_hash_bytes(index.data, index.size));
    const char *path = copy_path(pool, record, files->index);
    return access(path, F_OK) ? rf_store_file(path, index) : 0;
}

/* After the command. */

struct planner {
    struct rf_pool *pool, scratch;
    const struct rf_record *record;
    struct survey *surveys;
    size_t survey_count;
    struct rf_draft plan;
    struct rf_word_list copies;
};

static const struct survey *final_survey(struct planner *planner, const char *root) {
    for (size_t i = planner->survey_count; i--;)
        if (!strcmp(planner->surveys[i].root, root)) return &planner->surveys[i];
    RF_POOL_APPEND(planner->pool, planner->surveys, planner->survey_count,
                   survey_of(planner->pool, planner->record, root));
    return &planner->surveys[planner->survey_count - 1];
}

static void put_step(struct planner *planner, enum rf_scene_step step, uint32_t mode, const char *path,
                     const char *source) {
    fprintf(planner->plan.out, "%c%o%c%s%c%s%c", step, mode & ALLPERMS, 0, path, 0, source, 0);
}

static void remove_later_files(struct planner *planner, const struct rf_surroundings *files) {
    struct rf_pool *pool = &planner->scratch;
    struct rf_bytes index;
    if (!*files->index || rf_load_file(pool, copy_path(pool, planner->record, files->index), RF_LARGEST_COPY, &index))
        return;
    const uint64_t *names = rf_pool_copy(pool, index.data, index.size);
    for (size_t i = 0; i < files->roots.count; i++) {
        const struct survey *survey = final_survey(planner, files->roots.words[i]);
        for (size_t j = survey->fresh_count; j--;) {
            const struct entry *entry = &survey->fresh[j];
            if (!bsearch(&(uint64_t){rf_path_key(entry->path)}, names, index.size / sizeof *names, sizeof *names,
                         compare_names))
                put_step(planner, RF_SCENE_REMOVE, 0, entry->path, "");
        }
    }
}

static bool is_as_it_was(struct rf_pool *pool, const struct rf_seen_file *file) {
    struct stat status;
    if (lstat(file->path, &status) || (status.st_mode ^ file->mode) & S_IFMT) return false;
    if (S_ISDIR(file->mode)) return true;
    const char *content = S_ISLNK(file->mode) ? target_of(pool, file->path) : version_of(pool, &status);
    return content && !strcmp(content, file->content);
}

/* Returns the program's copy if it has changed. */
static const char *restore_earlier_files(struct planner *planner, const struct rf_launch *launch) {
    const char *program = NULL;
    for (size_t i = 0; i < launch->files.fresh_count; i++) {
        const struct rf_seen_file *file = &launch->files.fresh[i];
        if (is_as_it_was(&planner->scratch, file)) continue;
        if (S_ISREG(file->mode))
            RF_POOL_APPEND(&planner->scratch, planner->copies.words, planner->copies.count, (char *)file->content);
        if (!i && !strcmp(file->path, launch->program)) {
            program = file->content;
            continue;
        }
        enum rf_scene_step step = S_ISDIR(file->mode) ? RF_SCENE_FOLDER : RF_SCENE_FILE;
        put_step(planner, S_ISLNK(file->mode) ? RF_SCENE_LINK : step, file->mode, file->path, file->content);
    }
    return program;
}

static int make_scene(struct planner *planner, const char *home, struct rf_launch *launch) {
    struct rf_pool *pool = &planner->scratch;
    planner->copies = (struct rf_word_list){0};
    rf_draft_open(&planner->plan);
    remove_later_files(planner, &launch->files);
    const char *program = restore_earlier_files(planner, launch);
    if (access(launch->folder, F_OK)) put_step(planner, RF_SCENE_ENTER, 0, launch->folder, "");
    while (access(launch->folder, F_OK) && strcmp(launch->folder, "/") != 0)
        launch->folder = rf_path_folder(planner->pool, launch->folder);
    struct rf_bytes plan = rf_draft_close(&planner->plan, pool);
    if (!plan.size && !program) return 0;

    uint64_t key = rf_combine(rf_hash_bytes(plan.data, plan.size), rf_path_key(program ? program : ""));
    launch->scene = rf_pool_text(planner->pool, "%s/%016" PRIx64, home, key);
    const char *path = rf_path_join(pool, launch->scene, RF_SCENE_PLAN);
    int error = access(path, F_OK) ? rf_store_file(path, plan) : 0;
    for (size_t i = 0; i < planner->copies.count && !error; i++) {
        const char *name = planner->copies.words[i];
        const char *to = rf_path_join(pool, launch->scene, !i && program ? rf_path_name(launch->program) : name);
        if (link(copy_path(pool, planner->record, name), to) && errno != EEXIST) error = errno;
    }
    if (program) launch->program = rf_path_join(planner->pool, launch->scene, rf_path_name(launch->program));
    return error;
}

const char *rf_make_scenes(struct rf_pool *pool, const struct rf_record *record, const char *home,
                           struct rf_launch *launches, size_t count) {
    struct planner planner = {.pool = pool, .record = record};
    int error = 0;
    for (size_t i = 0; i < count && !error; i++) {
        error = make_scene(&planner, home, &launches[i]);
        rf_pool_empty(&planner.scratch);
    }
    return error ? rf_pool_text(pool, "cannot keep the tests' files in '%s': %s", home, strerror(error)) : NULL;
}
