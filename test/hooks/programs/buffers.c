// Pairs of actions of which one is libc's. See pairs.h.
#define _GNU_SOURCE
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/epoll.h>
#include <sys/socket.h>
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
sigset_t signals;
pthread_t handle;
void *returned;
struct pollfd polled = {STDOUT_FILENO, POLLOUT, 0};
struct epoll_event events[2];
static _Thread_local volatile long sink;

static void read_line(void) {
    FILE *file = fmemopen((char[]){"one\n"}, 4, "r");
    sink = getline(&line, &capacity, file);
    fclose(file);
}

static void receive_word(void) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    sendto(ends[0], copy, 3, 0, NULL, 0);
    sink = recvfrom(ends[1], word, sizeof word, 0, NULL, NULL);
}

static void print_listed(const char *format, ...) {
    va_list list;
    va_start(list, format);
    sink = vsnprintf(NULL, 0, format, list);
    va_end(list);
}

static void count_of_semaphore(void) {
    sem_t semaphore;
    sem_init(&semaphore, 0, 1);
    sem_getvalue(&semaphore, numbers);
}

static void *read_own_handle(void *own) { return (void *)*(pthread_t *)own; }

static void run_thread(pthread_t *own, void **result) {
    pthread_create(own, NULL, read_own_handle, own);
    pthread_join(*own, result);
}

static time_t moment = 1000000000;
static const struct tm *first_date;
__attribute__((constructor)) static void convert_first(void) { first_date = gmtime(&moment); }
static jmp_buf landing;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void print_in_parts(void) {
    flockfile(stdout);
    fputs_unlocked("ab", stdout);
    putc_unlocked('c', stdout);
    funlockfile(stdout);
    puts("d");
}

static void await_event(void) {
    int set = epoll_create1(0), ends[2];
    sink = pipe(ends);
    epoll_ctl(set, EPOLL_CTL_ADD, ends[1], &(struct epoll_event){.events = EPOLLOUT});
    sink = epoll_wait(set, events, 2, 0);
}

#define NINE_FLOATS 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0

// clang-format off
#define PAIRS(X) \
    X(racy_digits, text[2] = '4', sink = atoi(text)) \
    X(racy_end, sink = strtol(text, &end, 10), sink = strtol(copy, &end, 10)) \
    X(racy_compared, text[6] = 'R', sink = strcasecmp(text, copy)) \
    X(racy_searched, text[6] = 'R', sink = (long)strstr(text, "more")) \
    X(racy_spanned, text[6] = 'R', sink = strcspn(text, ",;")) \
    X(racy_scanned_number, sscanf("1 2", "%*d %d", &numbers[1]), sink = numbers[1]) \
    X(racy_scanned_word, sscanf("1% ab]", "%hd%% %7[]a-z]", halves, word), sink = (unsigned char)word[2]) \
    X(racy_date, sink = gmtime(&moment)->tm_year, sink = localtime(&moment)->tm_year) \
    X(racy_date_text, sink = (unsigned char)ctime(&moment)[3], sink = (unsigned char)ctime(&moment)[3]) \
    X(racy_zone, sink = gmtime(&moment) != NULL, sink = first_date->tm_gmtoff) \
    X(nothing_written, sink = fwrite_unlocked(text, 1, capacity, stdout), sink = fwrite_unlocked(text, 1, capacity, stdout)) \
    X(own_dates, sink = gmtime_r(&moment, &(struct tm){0})->tm_year, sink = gmtime(&moment)->tm_year) \
    X(racy_unlocked_output, fputs_unlocked("ab", stdout), fwrite_unlocked(text, 1, 2, stdout)) \
    X(output_under_its_lock, print_in_parts(), print_in_parts()) \
    X(racy_jump_buffer, (void)setjmp(landing), (void)setjmp(landing)) \
    X(racy_once_reset, once = (pthread_once_t)PTHREAD_ONCE_INIT, pthread_once(&once, tzset)) \
    X(once_twice, pthread_once(&once, tzset), pthread_once(&once, tzset)) \
    X(racy_line, read_line(), read_line()) \
    X(racy_wide, wide[2] = 'x', wmemcpy(wide_copy, wide, 3)) \
    X(racy_seed, sink = nrand48(seed), sink = nrand48(seed)) \
    X(racy_exponent, sink = (long)frexp((double)capacity, numbers), sink = numbers[0]) \
    X(racy_path, strcpy(text, "/"), sink = access(text, F_OK)) \
    X(racy_status, stat("/", &status), sink = status.st_size) \
    X(racy_pipe, sink = pipe(numbers), sink = numbers[1]) \
    X(racy_printed, text[6] = 'R', sink = snprintf(NULL, 0, "%.1f%% %*s", 1.5, 3, text)) \
    X(racy_precision, text[6] = 'R', sink = snprintf(NULL, 0, "%g %-9.7s", 1.5, text)) \
    X(racy_given_precision, text[6] = 'R', sink = snprintf(NULL, 0, "%.*s", 7, text)) \
    X(beyond_precision, text[6] = 'R', sink = snprintf(NULL, 0, "%9.6s%.*s", text, 6, text)) \
    X(racy_read_at, sink = pread(open("/dev/zero", O_RDONLY), word, 3, 0), sink = (unsigned char)word[2]) \
    X(racy_written_at, text[2] = '4', sink = pwrite(open("/dev/null", O_WRONLY), text, 3, 0)) \
    X(racy_sent, copy[2] = '4', receive_word()) \
    X(racy_received, receive_word(), sink = (unsigned char)word[2]) \
    X(racy_from_end, text[12] = 'x', sink = (long)memrchr(text, 'w', 19 + capacity)) \
    X(before_last, text[3] = 'x', sink = (long)memrchr(text, 'w', 19 + capacity)) \
    X(racy_bytes_matched, text[8] = 's', sink = (long)memmem(text, 19, "words", 5)) \
    X(beyond_bytes_matched, text[9] = 'x', sink = (long)memmem(text, 19, "words", 5)) \
    X(racy_copied_to_stop, memccpy(word, text, ' ', 8), sink = (unsigned char)word[3]) \
    X(beyond_stop, memccpy(word, text, ' ', 8), word[4] = text[4] = 'x') \
    X(racy_listed, text[6] = 'R', print_listed("%g%g%g%g%g%g%g%g%g %d%d%d%d%d%d %.*s", NINE_FLOATS, 1, 2, 3, 4, 5, 6, 7, text)) \
    X(beyond_listed, text[6] = 'R', print_listed("%.*s %p %s %.6s", 6, text, text, NULL, text)) \
    X(racy_signals, sigaddset(&signals, SIGINT), sigaddset(&signals, SIGHUP)) \
    X(racy_count, count_of_semaphore(), sink = numbers[0]) \
    X(racy_handle, run_thread(&handle, NULL), sink = (long)handle) \
    X(own_handle, run_thread(&handle, NULL), run_thread(&(pthread_t){0}, NULL)) \
    X(racy_returned, run_thread(&handle, &returned), sink = (long)returned) \
    X(racy_asked, sink = poll(&polled, 1, 0), polled.events = POLLOUT) \
    X(racy_answered, sink = poll(&polled, 1, 0), sink = polled.revents) \
    X(beside_answer, sink = poll(&polled, 1, 0), sink = polled.fd + polled.events) \
    X(racy_event, await_event(), sink = events[0].events) \
    X(beyond_events, await_event(), sink = events[1].events) \
    X(beyond_received, receive_word(), sink = (unsigned char)word[3]) \
    X(beyond_digits, text[4] = 'x', sink = atoi(text)) \
    X(beyond_match, text[12] = 'x', sink = (long)strstr(text, "words") + strcspn(text, ",;")) \
    X(not_scanned, sscanf("1 x", "%d %d", &numbers[0], &numbers[1]), sink = numbers[1]) \
    X(beside_scanned, sscanf("1", "%hd", &halves[0]), halves[1] = 1) \
    X(no_status, stat("/no/such/file", &status), sink = status.st_size) \
    X(bad_path, sink = access((char *)-1, F_OK), sink = access((char *)1, F_OK))
// clang-format on
#include "pairs.h"
