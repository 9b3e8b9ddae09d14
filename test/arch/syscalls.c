/* A legacy call, rewritten, does to the kernel what the original does. */
#include "../base/unit.h"

#include "arch/machine.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static long modern(long number, long a, long b, long c) {
    long legacy = number, arguments[6] = {a, b, c, -1, -1, -1};
    rf_modernize_call(&number, arguments);
    assert_int_not_equal(number, legacy);
    return rf_syscall6(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}
#define MODERN(name, a, b, c) modern(SYS_##name, (long)(a), (long)(b), (long)(c))

static void calls_on_paths_keep_their_meaning(void **state) {
    (void)state;
    char folder[] = "/tmp/rf-XXXXXX", target[8] = "";
    struct stat status = {0};
    assert_int_equal(chdir(mkdtemp(folder)), 0);
    assert_int_equal(MODERN(mkdir, "folder", 0700, 0), 0);
    assert_int_equal(close((int)MODERN(creat, "file", 0600, 0)), 0);
    assert_int_equal(MODERN(chmod, "file", 0400, 0), 0);
    assert_int_equal(MODERN(link, "file", "hard", 0), 0);
    assert_int_equal(MODERN(symlink, "file", "link", 0), 0);
    assert_int_equal(MODERN(rename, "link", "soft", 0), 0);
    assert_int_equal(MODERN(readlink, "soft", target, sizeof target), 4);
    assert_string_equal(target, "file");
    assert_int_equal(MODERN(lstat, "soft", &status, 0), 0);
    assert_true(S_ISLNK(status.st_mode));
    assert_int_equal(MODERN(stat, "soft", &status, 0), 0);
    assert_int_equal(status.st_mode, S_IFREG | 0400);
    assert_int_equal(status.st_nlink, 2);
    assert_int_equal(close((int)MODERN(open, "hard", O_RDONLY, 0)), 0);
    assert_true(rf_failed(MODERN(unlink, "folder", 0, 0)));
    assert_int_equal(MODERN(rmdir, "folder", 0, 0), 0);
    for (const char *const *name = (const char *[]){"file", "hard", "soft", NULL}; *name; name++)
        assert_int_equal(MODERN(unlink, *name, 0, 0), 0);
    assert_true(rf_failed(MODERN(access, "file", F_OK, 0)));
    assert_int_equal(rmdir(folder), 0);
}

static void other_calls_stay_as_they_are(void **state) {
    (void)state;
    for (const long *given = (const long[]){SYS_write, RF_SYS_poll, -1, 100000, 0}; *given; given++) {
        long number = *given, arguments[6] = {1, 2, 3, 4, 5, 6};
        rf_modernize_call(&number, arguments);
        assert_int_equal(number, *given);
        assert_memory_equal(arguments, ((long[]){1, 2, 3, 4, 5, 6}), sizeof arguments);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_on_paths_keep_their_meaning),
        cmocka_unit_test(other_calls_stay_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
