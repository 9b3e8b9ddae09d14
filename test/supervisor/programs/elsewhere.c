/* Has its threads where its argument says. With -DLIBRARY it is the part that starts them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void run_in_thread(void (*callback)(void));

#ifdef LIBRARY

static void *call(void *callback) {
    if (callback) ((void (*)(void))callback)();
    return NULL;
}

void run_in_thread(void (*callback)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, call, (void *)callback);
    pthread_join(thread, NULL);
}

#else

int calls;
static void count(void) { calls++; }

int main(int argc, char **argv) {
    const char *where = argv[argc - 1];
    if (!strcmp(where, "library")) run_in_thread(NULL);
    if (!strcmp(where, "callback")) run_in_thread(count);
    if (!strcmp(where, "shell")) return system("./elsewhere callback");
    if (!strcmp(where, "nowhere")) return system("./elsewhere");
    if (!strcmp(where, "exec") && !fork()) execl(argv[0], argv[0], "callback", NULL);
    wait(NULL);
}

#endif
