// A server takes for granted that the client which it forked first also connects first.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#include "shared.h"

#include <netinet/in.h>
#include <sys/socket.h>

int main(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert(!bind(listener, (void *)&address, sizeof address) && !listen(listener, 4));
    getsockname(listener, (void *)&address, &(socklen_t){sizeof address});
    for (const char *names = "ab"; *names; names++) {
        char name = *names;
        if (fork()) continue;
        close(listener);
        int server = socket(AF_INET, SOCK_STREAM, 0);
        _exit(connect(server, (void *)&address, sizeof address) || write(server, &name, 1) != 1 ||
              read(server, &name, 1));
    }
    char names[2];
    for (int i = 0; i < 2; i++) {
        int client = accept(listener, NULL, NULL);
        assert(read(client, &names[i], 1) == 1 && !close(client));
    }
    for (int status; wait(&status) > 0;) assert(!status);
#ifdef FIXED
    assert(names[0] + names[1] == 'a' + 'b');
#else
    assert(names[0] == 'a');
#endif
}
