/* outputs.c: see outputs.h. */
#include "supervisor/outputs.h"
#include "supervisor/support/console.h"
#include "supervisor/support/escape.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    size_t offset;
    const char *beginning;
} outputs[RF_OUTPUT_COUNT] = {
    {offsetof(struct rf_options, json), "{\"version\": "},
    {offsetof(struct rf_options, junit), "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"},
    {offsetof(struct rf_options, sarif), "{\"$schema\": \"https://json.schemastore.org/sarif-"},
    {offsetof(struct rf_options, html), "<!DOCTYPE html>\n<html lang=\"en\">\n"},
    {offsetof(struct rf_options, stats), "seconds,executions,"},
};

const char **rf_output_path(struct rf_options *options, size_t index) {
    return (const char **)((char *)options + outputs[index].offset);
}

static bool is_old_output(const char *path, const char *beginning) {
    struct stat status;
    /* The standard streams may be redirected to a file that collects several results. */
    if (!strcmp(path, "-") || rf_begins_with(path, "/dev/") || stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    char text[64] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool matches = read(file, text, sizeof text - 1) > 0 && rf_begins_with(text, beginning);
    close(file);
    return matches;
}

void rf_remove_old_outputs(struct rf_options *options) {
    for (size_t i = 0; i < RF_OUTPUT_COUNT; i++) {
        const char *path = *rf_output_path(options, i);
        struct stat status;
        if (!path || !is_old_output(path, outputs[i].beginning) || lstat(path, &status)) continue;
        /* A link stays, since the new result is written through it. */
        if ((S_ISLNK(status.st_mode) || unlink(path)) && truncate(path, 0))
            rf_console_say("'%s' is from an earlier run, and cannot be removed", path);
    }
}

int rf_reject_options(struct rf_options *options, const char *message) {
    rf_remove_old_outputs(options);
    rf_console_say("%s", message);
    return RF_STATUS_ERROR;
}
