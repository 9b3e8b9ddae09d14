// The status is that of the last program, even if it was not built with rf.
// expect: exit-status
// fixed: -DFIXED
// options: --runs=20
#include <unistd.h>

int main(void) {
#ifdef FIXED
    execl("/bin/true", "true", NULL);
#endif
    execl("/bin/false", "false", NULL);
}
