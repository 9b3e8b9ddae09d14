// Children that were not built with rf take real time, may signal the program, and leave the search incomplete.
// expect: clean
// options: --runs=5
// summary: .complete == false and .isolation == "rewind"
// alone: yes
#include "shared.h"

static volatile sig_atomic_t signals;
static void count(int number) { signals += number == SIGUSR1; }

int main(void) {
    char text[64];
    assert(WEXITSTATUS(system("sleep 0.02; exit 4")) == 4);
    FILE *output = popen("(sleep 0.02; echo late) & echo early", "r");
    assert(fread(text, 1, sizeof text, output) == strlen("early late ") && !pclose(output));
    signal(SIGUSR1, count);
    snprintf(text, sizeof text, "kill -USR1 %d", getpid());
    assert(!system(text));
    while (!signals) usleep(1000);
    pid_t child = fork();
    if (!child) execlp("sleep", "sleep", "100", NULL);
    usleep(10000);
    assert(!kill(child, SIGTERM) && WTERMSIG(status_of(child)) == SIGTERM);
}
