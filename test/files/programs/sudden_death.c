// cflags: -D_GNU_SOURCE
/* Preloaded into rf: kills it at call number $DIE_AT of those that change files, counted from the start of a commit. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static int left;

static void count(void) {
    if (left == 1) raise(SIGKILL);
    left -= left > 0;
}

#define COUNTED(name)                                                                                                  \
    int counted_##name(long a, long b, long c, long d) __asm__(#name);                                                 \
    int counted_##name(long a, long b, long c, long d) {                                                               \
        count();                                                                                                       \
        return ((int (*)(long, long, long, long))dlsym(RTLD_NEXT, #name))(a, b, c, d);                                 \
    }
COUNTED(link)
COUNTED(mkdir)
COUNTED(remove)
COUNTED(chmod)
COUNTED(ftruncate)

int rename(const char *from, const char *to) {
    count();
    if (strstr(to, "/staging")) left = atoi(getenv("DIE_AT"));
    return ((int (*)(const char *, const char *))dlsym(RTLD_NEXT, "rename"))(from, to);
}
