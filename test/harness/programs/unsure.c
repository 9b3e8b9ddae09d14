/* One body as a fuzz target, whose input names what it does, and with -DTESTS as tests and an exploration. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static atomic_long total, released;

static void *act(void *name) {
    if (!strcmp(name, "count"))
        while (!released) total++;
    if (!strcmp(name, "long"))
        while (!released && ++total < 100000) continue;
    if (!strcmp(name, "once") && access("seen", F_OK)) {
        fclose(fopen("seen", "w"));
        assert(released);
    }
    return NULL;
}

static void act_in_thread(void *name) {
    pthread_t thread;
    pthread_create(&thread, NULL, act, name);
    pthread_join(thread, NULL);
}

#ifdef TESTS
#define RF_NO_MAIN
#include <rf/rf.h>

RF_TEST(passes) { act_in_thread(""); }
RF_TEST(once) { act_in_thread("once"); }

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "explore"))
        return rf_explore("once", act_in_thread, "once", "--files=keep --runs=5");
    return rf_run_tests(argc, argv);
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char name[8] = "";
    if (size && size < sizeof name) memcpy(name, data, size);
    act_in_thread(name);
    return 0;
}
#endif
