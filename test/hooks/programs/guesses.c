// Pairs of actions of which one gives libc a pointer whose use rf does not know in full. See pairs.h.
// Those called bounded_* could race for all that rf knows.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <locale.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wchar.h>

char text[16] = "shared text", *cursor = text, *block;
struct {
    char name[8];
    long count;
} record = {"0x1f", 0};
wchar_t wide[8] = L"wide";
pthread_mutexattr_t how;
pthread_mutex_t locks[2];
int word, (*volatile lock)(pthread_mutex_t *) = pthread_mutex_lock;
long (*volatile parse)(const char *, char **, int) = strtol;
size_t (*volatile length_of)(const char *) = strlen;
static pthread_key_t key;
static _Thread_local volatile long sink;
static _Thread_local char scratch[8] = "own";

FILE *stream;
char *mapped;
void *tree, *last_node;

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }

__attribute__((constructor)) static void prepare(int argc, char **argv) {
    block = calloc(1, 64);
    pthread_key_create(&key, NULL);
    mapped = strcpy(mmap(NULL, 64, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), text);
    for (char *key = NULL; key < (char *)20; key++) last_node = tsearch(key, &tree, by_address);
    if (argc > 1 && !strcmp(argv[1], "bounded_kept")) stream = fmemopen(text, sizeof text, "w");
}

static void print_listed(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vfprintf(stdout, format, list);
    va_end(list);
}

static void use_own(void) {
    char local[8] = "own", *own = strdup(local);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    sink = (long)memfrob(local, 3) + (long)memfrob(own, 3);
    free(own);
}

static void use_environment(void) {
    if (getenv("NO_SUCH_VARIABLE")) abort();
}

static struct {
    long parts[4];
} wide_atomic, wide_value;

static void take_lock(void) {
    lock(&locks[0]);
    pthread_mutex_unlock(&locks[0]);
}

// clang-format off
#define PAIRS(X) \
    X(bounded_earlier, text[5] = 'x', memfrob(text, 8)) \
    X(bounded_later, memfrob(text, 8), sink = (unsigned char)text[5]) \
    X(bounded_twice, memfrob(block + 40, 8), memfrob(block, 48)) \
    X(bounded_onward, sink = (long)strsep(&cursor, " "), sink = (unsigned char)text[6]) \
    X(bounded_deep, sink = (long)tfind((char *)19, &tree, by_address), *(char **)last_node = (char *)19) \
    X(bounded_mapping, sink = (long)strsep(&(char *){mapped}, " "), sink = (unsigned char)mapped[6]) \
    X(beside_tree, sink = (long)tfind((char *)19, &tree, by_address), text[5] = 'x') \
    X(bounded_by_pointer, sink = (long)length_of(text), text[5] = 'x') \
    X(bounded_rest_of_text, sink = strtol(record.name, NULL, 16), record.name[3] = 'e') \
    X(bounded_wide, printf("%ls", wide), wide[2] = 'x') \
    X(bounded_wide_listed, print_listed("%ls", wide), wide[2] = 'x') \
    X(bounded_kept, (void)fputc(1, stream), sink = (unsigned char)text[0]) \
    X(bounded_environment, setenv("NEW", "1", 1), sink = (long)getenv("PATH")) \
    X(bounded_tokens, sink = (long)strtok(scratch, " "), sink = (long)strtok(scratch, " ")) \
    X(bounded_locale, sink = (long)setlocale(LC_NUMERIC, "C"), sink = snprintf(NULL, 0, "%.1f", (double)sink)) \
    X(bounded_key, pthread_key_delete(key), sink = (long)pthread_getspecific(key)) \
    X(bounded_generator, sink = lrand48(), srand48(1)) \
    X(bounded_atomic_result, __atomic_load(&wide_atomic, &wide_value, __ATOMIC_SEQ_CST), sink = wide_value.parts[3]) \
    X(bounded_atomic_value, __atomic_store(&wide_atomic, &wide_value, __ATOMIC_SEQ_CST), wide_value.parts[3] = 1) \
    X(one_atomic_value, __atomic_store(&wide_atomic, &wide_value, __ATOMIC_SEQ_CST), sink = wide_value.parts[3]) \
    X(environment_read, use_environment(), use_environment()) \
    X(unbuffered, setvbuf(stdout, NULL, _IONBF, 0), puts("")) \
    X(racy_known_part, sink = strtol(record.name, NULL, 16), record.name[0] = '1') \
    X(before_pointer, memfrob(text + 8, 2), text[5] = 'x') \
    X(beyond_text, sink = strtol(record.name, NULL, 16), record.count++) \
    X(parsed_by_pointer, sink = parse(record.name, &cursor, 16), record.count += parse(record.name, NULL, 16)) \
    X(bounded_end, sink = parse(record.name, &cursor, 16), sink = (long)cursor) \
    X(both_read, sink = (long)strstr(text, cursor), sink = strcasecmp(text, record.name)) \
    X(printed, printf("%s %p", record.name, (void *)&record), fprintf(stderr, "%ld", record.count++)) \
    X(printed_by_list, print_listed("%s %p", record.name, (void *)&record), record.count++) \
    X(own_memory, use_own(); sink = (long)strtok(scratch, " "), use_own()) \
    X(shared_attributes, pthread_mutex_init(&locks[0], &how), pthread_mutex_init(&locks[1], &how)) \
    X(lock_by_pointer, take_lock(), take_lock()) \
    X(futex_word, syscall(SYS_futex, &word, FUTEX_WAKE, 1), __atomic_store_n(&word, 1, __ATOMIC_SEQ_CST))
// clang-format on
#include "pairs.h"
