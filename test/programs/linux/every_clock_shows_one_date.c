// The old ways to ask for the time, and the raw system calls, show the virtual clock too.
// expect: clean
// cflags: -Wno-deprecated-declarations
// alone: yes
#include <assert.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    struct timeval raw;
    struct timeb old;
    time_t first = time(NULL), stored, second = syscall(SYS_time, &stored);
    assert(!syscall(SYS_gettimeofday, &raw, NULL) && !ftime(&old) && stored == second);
    struct timespec last;
    clock_gettime(CLOCK_REALTIME, &last);
    assert(first <= second && second <= raw.tv_sec && raw.tv_sec <= old.time && old.time <= last.tv_sec);
}
