// The program ends while one child sleeps for good and another ticks for ever. Neither is a hang of the program's.
// expect: clean
// options: --runs=200
// summary: .complete == false
#include "shared.h"

int main(void) {
    if (!fork()) pause();
    if (!fork())
        for (;;) sleep(1);
}
