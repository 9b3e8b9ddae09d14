/* render_sarif.c: a summary as SARIF 2.1.0. Files inside the working folder are relative to the base SRCROOT. */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/report/summary.h"
#include "supervisor/support/files.h"

#include <inttypes.h>

static void put_uri_path(FILE *out, const char *path) {
    for (; *path; path++) {
        bool letter = (*path | 0x20) >= 'a' && (*path | 0x20) <= 'z';
        fprintf(out, letter || strchr("0123456789-._~/", *path) ? "%c" : "%%%02X", (unsigned char)*path);
    }
}

static void put_artifact(FILE *out, const char *folder, const char *file) {
    const char *inside = *file == '/' ? rf_path_inside(folder, file) : file;
    fprintf(out, "\"artifactLocation\": {\"uri\": \"%s", inside ? "" : "file://");
    put_uri_path(out, inside ? inside : file);
    fputs(inside ? "\", \"uriBaseId\": \"SRCROOT\"}" : "\"}", out);
}

/* A single brace would begin a placeholder. */
static void put_text(FILE *out, const char *name, const char *text) {
    struct rf_pool pool = {0};
    char *doubled = rf_pool_take(&pool, 2 * strlen(text) + 1);
    for (char *to = doubled; *text; *to++ = *text++)
        if (*text == '{' || *text == '}') *to++ = *text;
    fprintf(out, "\"%s\": {\"text\": ", name);
    rf_put_json(out, doubled);
    fputc('}', out);
    rf_pool_empty(&pool);
}

static void put_message(FILE *out, const char *text) { put_text(out, "message", text); }

/* A repair's edits come file by file. */
static void put_fix(FILE *out, const char *folder, const struct rf_fix *fix) {
    put_text(out, "description", fix->description);
    fputs(", \"artifactChanges\": [", out);
    for (const struct rf_edit *edit = fix->edits; edit < fix->edits + fix->count; edit++) {
        bool opens = edit == fix->edits || strcmp(edit->file, edit[-1].file) != 0;
        fputs(!opens ? "," : edit == fix->edits ? "{" : "]}, {", out);
        if (opens) put_artifact(out, folder, edit->file), fputs(", \"replacements\": [", out);
        fprintf(out,
                "\n     {\"deletedRegion\": {\"startLine\": %u, \"startColumn\": %u, \"endColumn\": %u}, "
                "\"insertedContent\": {\"text\": ",
                edit->line, edit->column, edit->end_column);
        rf_put_json(out, edit->text);
        fputs("}}", out);
    }
    fputs("]}]", out);
}

static void put_fixes(FILE *out, const char *folder, const struct rf_summary_finding *finding) {
    unsigned count = 0;
    for (size_t i = 0; i < RF_COUNT(finding->fixes); i++) {
        if (!finding->fixes[i].count) continue;
        fputs(count++ ? "},\n    {" : ",\n   \"fixes\": [{", out);
        put_fix(out, folder, &finding->fixes[i]);
    }
    if (count) fputs("}]", out);
}

static void put_location(FILE *out, const char *folder, const struct rf_place *place) {
    put_message(out, place->label);
    if (*place->file) {
        fputs(", \"physicalLocation\": {", out);
        put_artifact(out, folder, place->file);
        if (place->line) fprintf(out, ", \"region\": {\"startLine\": %u}", place->line);
        fputc('}', out);
    }
    if (*place->function) {
        fputs(", \"logicalLocations\": [{\"kind\": \"function\", \"fullyQualifiedName\": ", out);
        rf_put_json(out, place->function);
        fputs("}]", out);
    }
}

static bool is_first_of_thread(const struct rf_summary_finding *finding, uint32_t index) {
    for (uint32_t i = 0; i < index; i++)
        if (finding->steps[i].thread == finding->steps[index].thread) return false;
    return true;
}

static void put_flows(FILE *out, const char *folder, const struct rf_summary_finding *finding) {
    fputs(",\n   \"codeFlows\": [{\"threadFlows\": [", out);
    for (uint32_t first = 0; first < finding->step_count; first++) {
        if (!is_first_of_thread(finding, first)) continue;
        uint32_t thread = finding->steps[first].thread;
        fprintf(out, "%s\n    {\"id\": \"T%u\", \"locations\": [", first ? "," : "", thread);
        for (uint32_t i = first; i < finding->step_count; i++) {
            if (finding->steps[i].thread != thread) continue;
            fprintf(out, "%s\n     {\"executionOrder\": %u, \"location\": {", i > first ? "," : "", i + 1);
            put_location(out, folder, &finding->steps[i]);
            fputs("}}", out);
        }
        fputs("]}", out);
    }
    fputs("]}]", out);
}

void rf_put_sarif_members(FILE *out, const char *folder, const struct rf_summary_finding *finding) {
    fprintf(out, "\"ruleId\": \"%s\", ", rf_name_of_finding(finding->verdict.kind));
    put_message(out, finding->place.label);
    fprintf(out, ",\n   \"partialFingerprints\": {\"fault/v1\": \"%016" PRIx64 "\"}", finding->identity);
    fputs(", \"properties\": {\"schedule\": ", out);
    rf_put_json(out, finding->schedule);
    fputs("},\n   \"locations\": [{", out);
    put_location(out, folder, &finding->place);
    fputs("}]", out);
    put_fixes(out, folder, finding);
    fputs(",\n   \"relatedLocations\": [", out);
    for (uint32_t i = 0; i < finding->party_count; i++) {
        fprintf(out, "%s\n    {\"id\": %u, ", i ? "," : "", i);
        put_location(out, folder, &finding->parties[i]);
        fputc('}', out);
    }
    fputc(']', out);
    if (finding->step_count) put_flows(out, folder, finding);
}

void rf_open_sarif(FILE *out, const char *folder, const char *error) {
    fputs("{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", \"version\": \"2.1.0\", \"runs\": [{\n"
          " \"tool\": {\"driver\": {\"name\": \"rf\", \"version\": \"" RF_VERSION "\", \"rules\": [",
          out);
    for (unsigned kind = RF_DATA_RACE; kind < RF_FINDING_KIND_COUNT; kind++)
        fprintf(out, "%s{\"id\": \"%s\"}", kind > RF_DATA_RACE ? ", " : "", rf_name_of_finding(kind));
    fputs("]}},\n \"originalUriBaseIds\": {\"SRCROOT\": {\"uri\": \"file://", out);
    put_uri_path(out, folder);
    fprintf(out, "%s\"}},\n \"invocations\": [{\"executionSuccessful\": %s", strcmp(folder, "/") ? "/" : "",
            error ? "false" : "true");
    if (error) {
        fputs(", \"toolExecutionNotifications\": [{\"level\": \"error\", ", out);
        put_message(out, error);
        fputs("}]", out);
    }
    fputs("}],\n \"results\": [", out);
}

void rf_render_sarif(FILE *out, const struct rf_summary *summary) {
    rf_open_sarif(out, summary->folder, summary->error);
    for (size_t i = 0; i < summary->finding_count; i++) {
        fprintf(out, "%s\n  {\"level\": \"error\", ", i ? "," : "");
        rf_put_sarif_members(out, summary->folder, &summary->findings[i]);
        fputc('}', out);
    }
    fputs("]}]}\n", out);
}
