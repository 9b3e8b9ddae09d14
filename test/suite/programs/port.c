/* Holds a fixed port on loopback while two threads run; fails if another process has it. */
#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int count;
static void *add(void *unused) { return count++, count++, count++, unused; }

int main(int argc, char **argv) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)strtol(argv[1], NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (argc < 2 || bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1)) return 1;
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, add, NULL);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    return 0;
}
