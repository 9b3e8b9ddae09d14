/* saved.c: schedule files on disk, and the commands that they remember.
 *
 * Invariant: a schedule that was saved inside a tree finds its program after the tree has moved, and a confirmed
 * finding's schedule is written somewhere even if --out has filled up or gone.
 */
#include "supervisor/support/files.h"
#include "supervisor/task.h"

#include <stdlib.h>
#include <unistd.h>

#define LARGEST_SCHEDULE ((size_t)2 << 30)

/* The first of these that holds the program; an absolute program says nothing, so then the old folder comes first. */
static const char *find_folder(struct rf_pool *pool, const char *path, const struct rf_schedule_file *file) {
    const char *real = rf_path_real(pool, path);
    const char *moved = rf_path_join(pool, rf_path_folder(pool, real ? real : path), file->folder_from_file);
    bool relative = *file->executable != '/' && strchr(file->executable, '/');
    const char *folders[] = {relative ? moved : file->folder, relative ? file->folder : moved, "."};
    for (size_t i = 0; i < RF_COUNT(folders); i++)
        if (!access(rf_path_join(pool, folders[i], relative ? file->executable : "."), F_OK)) return folders[i];
    return NULL;
}

static const char *adopt_command(struct rf_task *task, const char *path, const struct rf_schedule_file *file) {
    struct rf_pool *pool = &task->pool;
    const char *folder = find_folder(pool, path, file);
    if (!folder || (*file->executable == '/' && access(file->executable, F_OK)))
        return rf_pool_text(pool, "the schedule's program '%s' is not in '%s' any more; name it: ... %s -- PROGRAM",
                            file->executable, file->folder, rf_shell_word(pool, path));
    task->command.name = file->executable;
    task->command.argv = file->argv;
    task->command.folder = folder;
    return NULL;
}

bool rf_task_load(struct rf_task *task, const char *path, struct rf_schedule_file *file) {
    struct rf_pool *pool = &task->pool;
    struct rf_bytes bytes;
    int failure = rf_load_file(pool, path, LARGEST_SCHEDULE, &bytes);
    if (failure)
        return rf_task_fail(task, rf_pool_text(pool, "cannot read schedule '%s': %s", path, strerror(failure)));
    const char *error = rf_schedule_parse(pool, bytes, file);
    if (error) return rf_task_fail(task, rf_pool_text(pool, "'%s' %s", path, error));
    error = rf_options_parse_all(pool, &task->options, RF_VERB_STORED, file->options);
    if (error) return rf_task_fail(task, rf_pool_text(pool, "'%s' may be from a newer rf: %s", path, error));
    if (file->version == 1)
        RF_POOL_APPEND(pool, file->schedule.points, file->schedule.point_count, RF_UNSCHEDULED_CHILDREN_POINT);
    if (file->input.data && !task->options.client) task->input = (struct rf_input){file->input, false};
    return task->command.argv || rf_task_fail(task, adopt_command(task, path, file));
}

static int store_in(struct rf_pool *pool, const char *path, struct rf_schedule_file *file) {
    int error = rf_probe_file(path); /* makes the folder */
    const char *home = rf_path_real(pool, rf_path_folder(pool, path));
    file->folder_from_file = home ? rf_path_between(pool, home, file->folder) : ".";
    return error ? error : rf_store_file(path, rf_schedule_print(pool, file));
}

const char *rf_task_save(struct rf_task *task, const struct rf_schedule *schedule, bool read_input, const char *label,
                         uint64_t key, const char *comment) {
    struct rf_pool scratch = {0};
    const struct rf_command *command = &task->command;
    const char *inside = rf_path_inside(command->folder, command->name);
    struct rf_schedule_file file = {
        .comment = comment,
        .folder = command->folder,
        .executable = inside ? rf_path_join(&scratch, ".", inside) : command->name,
        .argv = (char **)command->argv,
        .options = rf_options_stored(&scratch, &task->options),
        .input = read_input ? task->input.bytes : (struct rf_bytes){0},
        .passed = task->passed,
        .passed_count = task->passed_count,
        .schedule = *schedule,
        .overrides = task->overrides,
    };
    if (task->explanation) file.explanation = *task->explanation;

    /* Programs and test cases that share a folder must not overwrite each other's schedules. */
    key = rf_combine(key, schedule->program);
    for (char *const *word = command->argv + 1; *word; word++)
        key = rf_combine(key, rf_hash_bytes(*word, strlen(*word)));
    if (read_input) key = rf_combine(key, rf_hash_bytes(file.input.data, file.input.size));
    const char *name = rf_pool_text(&scratch, "%s-%08x.schedule", label, (uint32_t)rf_mix(key));

    const char *path = rf_path_join(&scratch, task->options.out, name);
    int error = store_in(&scratch, path, &file);
    if (error) {
        rf_console_say("cannot write '%s': %s", path, strerror(error));
        const char *temporary = getenv("TMPDIR");
        char *folder = rf_pool_text(&scratch, "%s/rf-XXXXXX", temporary && *temporary ? temporary : "/tmp");
        path = mkdtemp(folder) ? rf_path_join(&scratch, folder, name) : "";
        if (*path && store_in(&scratch, path, &file)) path = "";
        if (*path) rf_console_say("saved it as '%s' instead", path);
    }
    path = rf_pool_text(&task->pool, "%s", path);
    rf_pool_empty(&scratch);
    return path;
}
