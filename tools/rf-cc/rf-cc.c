/* rf-cc.c: rf-cc and rf-c++, which run the matching clang with the plugin, and with the runtime when it links a
 * program; and, where RF_GCC_VARIABLE is defined, rf-gcc and rf-g++, which run GCC with tools/gcc/gcc.specs.
 *
 * Invariant: the user's arguments reach the compiler unchanged and in order, and what is added draws no warning.
 * Everything of rf's is found relative to this executable, so the tree can be moved.
 */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NESTED_FILES = 16, MOST_ADDED = 40 };

enum sanitizer { ADDRESS, THREAD, MEMORY, LEAK, FUZZER, SANITIZERS };
static const char *const sanitizer_names[SANITIZERS] = {"address", "thread", "memory", "leak", "fuzzer"};

/* What a command line asks for. */
struct request {
    bool stops_early; /* before linking */
    bool links_library, links_object;
    bool has_input;    /* that would reach the linker */
    bool in_headers;   /* -x names a kind of header */
    bool by_extension; /* no -x is in force */
    bool sanitizes[SANITIZERS];
    bool has_sanitizer, has_ignore_list;
    bool names_fuzzer; /* by its archive, as $LIB_FUZZING_ENGINE may */
    const char *static_flag;
    const char *awaiting; /* the option whose value comes next */
};

static const char *const stopping[] = {
    "-c",           "-S",        "-E",           "-M",        "-MM", "-fsyntax-only", "--compile", "--assemble",
    "--preprocess", "--analyze", "--precompile", "-emit-ast", NULL};
static const char *const library_flags[] = {"-shared", "--shared", "-Bshareable", NULL};
static const char *const object_flags[] = {"-r", "--relocatable", NULL};
static const char *const static_flags[] = {"-static", "--static", "-static-pie", NULL};
static const char *const fuzzing_engines[] = {"libclang_rt.fuzzer.a", "libFuzzer.a", "libFuzzingEngine.a",
                                              "-lFuzzingEngine", NULL};
static const char *const headers[] = {".h", ".hh", ".hpp", ".hxx", ".H", NULL};
static const char *const with_value[] = {"-o",
                                         "-x",
                                         "-I",
                                         "-L",
                                         "-D",
                                         "-U",
                                         "-B",
                                         "-T",
                                         "-u",
                                         "-z",
                                         "-e",
                                         "-MF",
                                         "-MT",
                                         "-MQ",
                                         "-MJ",
                                         "-include",
                                         "-include-pch",
                                         "-imacros",
                                         "-isystem",
                                         "-iquote",
                                         "-idirafter",
                                         "-iprefix",
                                         "-iwithprefix",
                                         "-isysroot",
                                         "--sysroot",
                                         "-target",
                                         "-arch",
                                         "-mllvm",
                                         "-Xclang",
                                         "-Xlinker",
                                         "-Xassembler",
                                         "-Xpreprocessor",
                                         "--param",
                                         "--config",
                                         "--output",
                                         "-rpath",
                                         "-resource-dir",
                                         "--serialize-diagnostics",
                                         NULL};

__attribute__((noreturn, format(printf, 1, 2))) static void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

static char *join(const char *first, const char *second) {
    char *text;
    if (asprintf(&text, "%s%s", first, second) < 0) refuse("out of memory");
    return text;
}

static const char *find(const char *word, const char *const *list) {
    while (*list && strcmp(word, *list) != 0) list++;
    return *list;
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool lists(const char *commas, const char *word) {
    for (const char *item = commas; item; item = strchr(item, ',')) {
        item += *item == ',';
        const char *end = after(item, word);
        if (end && (!*end || *end == ',')) return true;
    }
    return false;
}

static void note_language(struct request *request, const char *language) {
    request->by_extension = !strcmp(language, "none");
    request->in_headers = strstr(language, "header");
}

static void note_linker_options(struct request *request, const char *commas) {
    request->has_input = true;
    for (const char *const *flag = library_flags; *flag; flag++) request->links_library |= lists(commas, *flag);
    for (const char *const *flag = object_flags; *flag; flag++) request->links_object |= lists(commas, *flag);
}

static bool is_fuzzing_engine(const char *argument) {
    const char *slash = strrchr(argument, '/'), *name = slash ? slash + 1 : argument;
    return after(name, "libclang_rt.fuzzer-") || find(name, fuzzing_engines);
}

static void note_argument(struct request *request, const char *argument) {
    const char *option = request->awaiting, *rest;
    request->awaiting = option ? NULL : find(argument, with_value);
    request->names_fuzzer |= !option && is_fuzzing_engine(argument);
    if (option) {
        if (!strcmp(option, "-x")) note_language(request, argument);
        if (!strcmp(option, "-Xlinker")) note_linker_options(request, argument);
    } else if (argument[0] != '-' || !argument[1]) {
        const char *extension = strrchr(argument, '.');
        request->has_input |= request->by_extension ? !extension || !find(extension, headers) : !request->in_headers;
    } else if ((rest = after(argument, "-x")) && *rest) {
        note_language(request, rest);
    } else if ((rest = after(argument, "-Wl,"))) {
        note_linker_options(request, rest);
    } else if ((rest = after(argument, "-fsanitize="))) {
        request->has_sanitizer = true;
        for (int i = 0; i < SANITIZERS; i++) request->sanitizes[i] |= lists(rest, sanitizer_names[i]);
    } else if ((rest = after(argument, "-fno-sanitize="))) {
        for (int i = 0; i < SANITIZERS; i++)
            request->sanitizes[i] &= !lists(rest, sanitizer_names[i]) && !lists(rest, "all");
    } else {
        request->has_input |= after(argument, "-l") != NULL;
        request->has_ignore_list |=
            after(argument, "-fsanitize-ignorelist=") || after(argument, "-fsanitize-blacklist=");
        request->stops_early |= find(argument, stopping) != NULL;
        request->links_library |= find(argument, library_flags) != NULL;
        request->links_object |= find(argument, object_flags) != NULL;
        if (!request->static_flag) request->static_flag = find(argument, static_flags);
    }
}

/* Unquotes, in place, the next word of a response file, which is quoted as for GCC. Returns NULL at the end. */
static char *next_word(char **text) {
    char *from = *text, quote = 0;
    while (isspace((unsigned char)*from)) from++;
    if (!*from) return NULL;
    char *word = from, *to = from;
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == quote || (!quote && (*from == '"' || *from == '\''))) {
            quote = quote ? 0 : *from;
        } else {
            from += *from == '\\' && from[1];
            *to++ = *from;
        }
    }
    *text = from + (*from != 0);
    *to = 0;
    return word;
}

/* Only a regular file is looked into, since clang could not read a pipe again. */
static void note_word(struct request *request, const char *word, int depth) {
    struct stat about;
    bool is_file = word[0] == '@' && depth < MOST_NESTED_FILES && !stat(word + 1, &about) && S_ISREG(about.st_mode);
    FILE *file = is_file ? fopen(word + 1, "re") : NULL;
    if (!file) {
        note_argument(request, word);
        return;
    }
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, 0, file) > 0)
        for (char *rest = text, *inner; (inner = next_word(&rest));) note_word(request, inner, depth + 1);
    free(text);
    fclose(file);
}

static char *in_tree(const char *path) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self)) refuse("cannot find its own file through /proc: %s", strerror(errno));
    for (int up = 0; up < 2; up++) {
        char *slash = strrchr(self, '/');
        if (slash) *slash = 0;
    }
    return join(self, path);
}

static char *part_of_rf(const char *path) {
    char *file = in_tree(path);
    if (access(file, R_OK) != 0) refuse("cannot read %s: %s. Build or install rf again.", file, strerror(errno));
    return file;
}

#ifdef RF_GCC_VARIABLE

/* Fortified string functions become built-ins, which GCC expands unchecked. The user may still ask for them. */
static char **add_instrumentation(char **next, const struct request *request) {
    if (request->sanitizes[ADDRESS])
        refuse("GCC cannot combine -fsanitize=address with rf. Remove it: rf checks the heap itself.");
    *next++ = "-B";
    *next++ = in_tree("/lib/rf/gcc/");
    *next++ = join("-specs=", part_of_rf("/lib/rf/gcc/gcc.specs"));
    *next++ = "-idirafter";
    *next++ = in_tree("/include");
    *next++ = "-U_FORTIFY_SOURCE";
    return next;
}

/* Or the driver would link libtsan. */
static char **add_overrides(char **next, const struct request *request) {
    if (request->sanitizes[THREAD]) *next++ = "-fno-sanitize=thread";
    return next;
}

static _Noreturn void run_compiler(char **command) {
    char *chosen = getenv(RF_GCC_VARIABLE);
    command[0] = chosen && *chosen ? chosen : RF_COMPILER_NAME;
    execvp(command[0], command);
    refuse("cannot run %s: %s. Install GCC, or name it in " RF_GCC_VARIABLE ".", command[0], strerror(errno));
}

#else

/* Clang then decides which functions are exempt, and the plugin stands in for ThreadSanitizer. */
static char **add_sanitizer_build(char **next) {
    static char *const flags[] = {"-fsanitize=thread", "-fno-sanitize-link-runtime",
                                  "-Xclang",           "-default-function-attr",
                                  "-Xclang",           "rf.sanitizer"};
    return mempcpy(next, flags, sizeof flags);
}

static char **add_instrumentation(char **next, const struct request *request) {
    char *plugin = part_of_rf("/lib/librf.so");
    *next++ = "--start-no-unused-arguments";
    *next++ = join("-fpass-plugin=", plugin);
    *next++ = "-idirafter"; /* -isystem /usr/include would upset the C++ library's #include_next */
    *next++ = in_tree("/include");
#ifdef RF_METADATA_FLAG
    *next++ = RF_METADATA_FLAG;
    *next++ = join(RF_METADATA_LIST_FLAG, part_of_rf(RF_METADATA_LIST));
#endif
    if (request->sanitizes[THREAD] || (request->has_ignore_list && !request->has_sanitizer))
        next = add_sanitizer_build(next);
    *next++ = "--end-no-unused-arguments";
    free(plugin);
    return next;
}

static char **add_overrides(char **next, const struct request *request) {
    (void)request;
    return next;
}

static _Noreturn void run_compiler(char **command) {
    command[0] = access(RF_COMPILER_PATH, X_OK) == 0 ? RF_COMPILER_PATH : RF_COMPILER_NAME "-" RF_LLVM_VERSION;
    execvp(command[0], command);
    refuse("cannot run %s: %s. This rf was built for clang " RF_LLVM_VERSION "; install clang-" RF_LLVM_VERSION ".",
           command[0], strerror(errno));
}

#endif

/* Only objects from GCC take anything from it, and either compiler may link those. */
static char **add_hooks_of_gcc(char **next) {
    *next++ = "-Xlinker";
    *next++ = part_of_rf("/lib/librf_gcc.a");
    return next;
}

/* Last, so that the program's own definitions come first; and through -Xlinker, which no -x can reach. */
static char **add_runtime(char **next) {
    *next++ = RF_LINK_FLAGS;
    *next++ = "-Xlinker";
    *next++ = part_of_rf("/lib/librf_rt.a");
    *next++ = "-pthread";
    return next;
}

int main(int argc, char **argv) {
    struct request request = {.by_extension = true};
    for (int i = 1; i < argc; i++) note_word(&request, argv[i], 0);
    bool links = request.has_input && !request.stops_early && !request.links_object && !request.awaiting;
    bool links_program = links && !request.links_library;
    if (request.sanitizes[THREAD] && request.sanitizes[FUZZER])
        refuse(
            "-fsanitize=thread cannot be combined with both rf and libFuzzer. Remove it: rf finds data races itself.");
    if (request.sanitizes[MEMORY])
        refuse(
            "-fsanitize=memory cannot be combined with rf. Remove it, and run MemorySanitizer on a build of its own.");
    if (request.sanitizes[LEAK] && !request.sanitizes[ADDRESS])
        refuse("-fsanitize=leak cannot be combined with rf. Remove it, and run LeakSanitizer on a build of its own.");
    if (links_program && request.static_flag)
        refuse("%s is not supported, because rf stands between the program and a shared libc. Remove it; "
               "-static-libstdc++ and -static-libgcc do work.",
               request.static_flag);

    char **command = calloc(argc + MOST_ADDED, sizeof *command);
    if (!command) refuse("out of memory");
    char **next = add_instrumentation(command + 1, &request), **given = argv + 1;
    while (*given && strcmp(*given, "--") != 0) *next++ = *given++;
    if (links_program && (request.sanitizes[FUZZER] || request.names_fuzzer)) *next++ = RF_FUZZER_LINK_FLAGS;
    if (!request.awaiting) next = add_overrides(next, &request);
    if (links) next = add_hooks_of_gcc(next);
    if (links_program) next = add_runtime(next);
    while (*given) *next++ = *given++;

    run_compiler(command);
}
