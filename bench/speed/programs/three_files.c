/* Two threads write three small files. With an argument it removes them, as it must under --files=keep. */
#include <pthread.h>
#include <stdio.h>

static void *write_file(void *path) {
    FILE *file = fopen(path, "wx");
    return file && fputs("a line\n", file) >= 0 && !fclose(file) ? NULL : path;
}

int main(int argc, char **argv) {
    (void)argv;
    pthread_t thread;
    void *failed;
    pthread_create(&thread, NULL, write_file, "first");
    if (write_file("second")) return 1;
    pthread_join(thread, &failed);
    return failed || write_file("third") || (argc > 1 && (remove("first") || remove("second") || remove("third")));
}
