// A reader peeks at a four-byte header with MSG_PEEK | MSG_WAITALL over TCP, while the writer sends it in two halves.
// expect: clean
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

static int client;

static void *send_halves(void *unused) {
    assert(write(client, "ab", 2) == 2);
    usleep(50000);
    assert(write(client, "cd", 2) == 2);
    return unused;
}

int main(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    client = socket(AF_INET, SOCK_STREAM, 0);
    assert(!bind(listener, (struct sockaddr *)&address, size) && !listen(listener, 1));
    assert(!getsockname(listener, (struct sockaddr *)&address, &size));
    assert(!connect(client, (struct sockaddr *)&address, size));
    int server = accept(listener, NULL, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, send_halves, NULL);
    char header[4];
    assert(recv(server, header, sizeof header, MSG_PEEK | MSG_WAITALL) == sizeof header);
    pthread_join(thread, NULL);
}
