// Pairs of actions of which one is libc's. See pairs.h.
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

char text[32] = "123 words, and more", copy[32] = "123 words, and less", word[8], *end, *line;
wchar_t wide[8] = L"wide", wide_copy[8];
int numbers[2];
short halves[2];
unsigned short seed[3];
struct stat status;
size_t capacity;
static _Thread_local volatile long sink;

static void read_line(void) {
    FILE *file = fmemopen((char[]){"one\n"}, 4, "r");
    sink = getline(&line, &capacity, file);
    fclose(file);
}

// clang-format off
#define PAIRS(X) \
    X(racy_digits, text[2] = '4', sink = atoi(text)) \
    X(racy_end, sink = strtol(text, &end, 10), sink = strtol(copy, &end, 10)) \
    X(racy_compared, text[6] = 'R', sink = strcasecmp(text, copy)) \
    X(racy_searched, text[6] = 'R', sink = (long)strstr(text, "more")) \
    X(racy_spanned, text[6] = 'R', sink = strcspn(text, ",;")) \
    X(racy_scanned_number, sscanf("1 2", "%*d %d", &numbers[1]), sink = numbers[1]) \
    X(racy_scanned_word, sscanf("1% ab]", "%hd%% %7[]a-z]", halves, word), sink = (unsigned char)word[2]) \
    X(racy_line, read_line(), read_line()) \
    X(racy_wide, wide[2] = 'x', wmemcpy(wide_copy, wide, 3)) \
    X(racy_seed, sink = nrand48(seed), sink = nrand48(seed)) \
    X(racy_exponent, sink = (long)frexp((double)capacity, numbers), sink = numbers[0]) \
    X(racy_path, strcpy(text, "/"), sink = access(text, F_OK)) \
    X(racy_status, stat("/", &status), sink = status.st_size) \
    X(racy_pipe, sink = pipe(numbers), sink = numbers[1]) \
    X(beyond_digits, text[4] = 'x', sink = atoi(text)) \
    X(beyond_match, text[12] = 'x', sink = (long)strstr(text, "words") + strcspn(text, ",;")) \
    X(not_scanned, sscanf("1 x", "%d %d", &numbers[0], &numbers[1]), sink = numbers[1]) \
    X(beside_scanned, sscanf("1", "%hd", &halves[0]), halves[1] = 1) \
    X(no_status, stat("/no/such/file", &status), sink = status.st_size) \
    X(bad_path, sink = access((char *)-1, F_OK), sink = access((char *)1, F_OK))
// clang-format on
#include "pairs.h"
