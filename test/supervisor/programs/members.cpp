// Races on the place that its argument names.
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <pthread.h>

struct Ring {
    std::array<int, 4> slots;
    int tail;
};

struct Base {
    virtual ~Base() = default;
    int inherited = 0;
};

struct Server : Base {
    Ring rings[2] = {};
    int grid[2][3] = {};
    union {
        int halves[2];
        long whole;
    } either = {};
};

struct List {
    long count;
    int items[];
};

Server server;

static void *bump(void *place) {
    ++*static_cast<int *>(place);
    return nullptr;
}

static void race(int *place) {
    pthread_t thread;
    pthread_create(&thread, nullptr, bump, place);
    bump(place);
    pthread_join(thread, nullptr);
}

int main(int argc, char **argv) {
    auto is = [&](const char *name) { return !std::strcmp(argv[argc - 1], name); };
    if (is("server.rings[1].slots[2]")) race(&server.rings[1].slots[2]);
    if (is("server.grid[1][2]")) race(&server.grid[1][2]);
    if (is("server.inherited")) race(&server.inherited);
    if (is("server.either+4")) race(&server.either.halves[1]);
    if (is("heap#1[3].tail")) race(&std::unique_ptr<Ring[]>(new Ring[4]())[3].tail);
    if (is("heap#1.rings[0].tail")) race(&std::make_shared<Server>()->rings[0].tail);
    if (is("heap#1+36")) {
        auto *header = static_cast<Ring *>(std::malloc(sizeof(Ring) + 5 * sizeof(int)));
        race(reinterpret_cast<int *>(header + 1) + 4);
        std::free(header);
    }
    if (is("heap#1.items[5]")) {
        auto *list = static_cast<List *>(std::calloc(1, sizeof(List) + 6 * sizeof(int)));
        race(&list->items[5]);
        std::free(list);
    }
}
