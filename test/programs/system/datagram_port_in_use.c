// A second UDP socket cannot bind a port that the first has.
// expect: clean
// options: --runs=20
// alone: yes
#include <assert.h>
#include <errno.h>
#include <netinet/in.h>

int main(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int first = socket(AF_INET, SOCK_DGRAM, 0), second = socket(AF_INET, SOCK_DGRAM, 0);
    assert(!bind(first, (struct sockaddr *)&address, sizeof address));
    assert(!getsockname(first, (struct sockaddr *)&address, &(socklen_t){sizeof address}));
    assert(bind(second, (struct sockaddr *)&address, sizeof address) && errno == EADDRINUSE);
}
