/* sources.c: the text of the source lines that a view shows. Each file is read once, and only a regular one. */
#include "supervisor/report/report_view.h"
#include "supervisor/support/files.h"

#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20 };

struct rf_source {
    struct rf_source *next;
    const char *file;
    struct rf_bytes *lines;
    size_t line_count;
};

static const struct rf_source *find_source(struct rf_report_view *view, const char *file) {
    for (struct rf_source *source = view->sources; source; source = source->next)
        if (!strcmp(source->file, file)) return source;
    struct rf_source *source = rf_pool_take(view->pool, sizeof *source);
    *source = (struct rf_source){.next = view->sources, .file = file};
    view->sources = source;

    const char *path = rf_path_join(view->pool, view->folder, file);
    struct stat status;
    struct rf_bytes text;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || rf_load_file(view->pool, path, LARGEST_SOURCE, &text))
        return source;
    for (text = rf_without_bom(text); text.size;)
        RF_POOL_APPEND(view->pool, source->lines, source->line_count, rf_take_line(&text));
    return source;
}

struct rf_bytes rf_source_line(struct rf_report_view *view, const char *file, uint32_t line) {
    const struct rf_source *source = line && *file ? find_source(view, file) : NULL;
    return source && line <= source->line_count ? source->lines[line - 1] : (struct rf_bytes){0};
}
