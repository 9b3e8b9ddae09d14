// Each child must see all that its parent has done in this execution, and nothing of an earlier child or execution.
// The variants have it do what a rewind cannot undo, and map a file.
// expect: clean
// options: --runs=300 --strategy=random
// isolation: rewind
// variant: -DLIMITS
// variant: -DFILE_MAPPING
#include <assert.h>
#include <fcntl.h>
#include <rf/rf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 8, CHILDREN = 3 };

static _Alignas(PAGE) char global[PAGES][PAGE];
static __thread int own;
static volatile sig_atomic_t signalled;

static void note(int number) { signalled = number; }

static int *map_shared(void) {
#ifdef FILE_MAPPING
    int file = open("mapped", O_RDWR | O_CREAT, 0600);
    assert(!ftruncate(file, 2L * PAGE));
    int *mapping = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, PAGE);
    close(file);
    unlink("mapped");
    return mapping;
#else
    return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
#endif
}

int main(void) {
    char *old_block = calloc(1, PAGE);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    int *shared = map_shared();
    for (int round = 1; round <= CHILDREN; round++) {
        int page = (int)rf_choose(PAGES), value = 1 + (int)rf_choose(100), ends[2];
        size_t size = 1 + (size_t)rf_choose(4) * 20000;
        global[page][1] = (char)value;
        volatile int local = own = value;
        char *block = memset(malloc(size), value, size);
        char *mapping = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mapping[7] = (char)value;
        umask((mode_t)value);
        signal(value % 2 ? SIGUSR1 : SIGUSR2, note);
        assert(!pipe(ends));

        pid_t child = fork();
        if (!child) {
            struct rlimit limit;
            getrlimit(RLIMIT_NOFILE, &limit);
            assert(limit.rlim_cur == files.rlim_cur && umask(0) == (mode_t)value && !signalled && !*old_block);
            assert(local == value && own == value && block[size - 1] == value && mapping[7] == value);
            for (int i = 0; i < PAGES; i++) assert(global[i][1] == (i == page ? value : 0) && !global[i][2]);
            char *zeros = calloc(1, 30000);
            assert(!zeros[29999] && *shared == round - 1);
            global[rf_choose(PAGES)][2] = *old_block = zeros[29999] = mapping[7] = block[0] = 1;
            raise(value % 2 ? SIGUSR1 : SIGUSR2);
            assert(signalled);
#ifdef LIMITS
            limit.rlim_cur--;
            if (value % 4 == 0) assert(!setrlimit(RLIMIT_NOFILE, &limit) && !munmap(global[page], PAGE));
#endif
            ++*shared;
            _exit(write(ends[1], "", 1) != 1);
        }
        char byte;
        int status;
        close(ends[1]);
        assert(read(ends[0], &byte, 1) == 1 && read(ends[0], &byte, 1) == 0);
        assert(waitpid(child, &status, 0) == child && !status);
        assert(*shared == round && mapping[7] == value && block[0] == value && umask(0) == (mode_t)value);
        close(ends[0]);
        munmap(mapping, PAGE);
        global[page][1] = 0;
    }
}
