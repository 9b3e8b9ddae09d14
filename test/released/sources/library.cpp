// Cases that go through the C++ library: threads, strings, containers, local statics and exceptions.
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

static std::mutex mutex;
static std::condition_variable changed;
static std::map<std::string, std::shared_ptr<int>> table;
static std::string shared;
static std::atomic<int> failures;

template <class Body> static void twice(Body body) {
    std::thread one(body), other(body);
    one.join();
    other.join();
}

static const std::string &key() {
    static const std::string text = std::string("a key that is too long for the string itself ") + std::to_string(1);
    return text;
}

static bool is_known() {
    std::lock_guard<std::mutex> guard(mutex);
    return table.count(key());
}

static void add() {
    std::lock_guard<std::mutex> guard(mutex);
    if (!table.emplace(key(), std::make_shared<int>(1)).second) throw std::logic_error("twice: " + key());
    changed.notify_all();
}

static void add_if_new() {
    if (!is_known()) add();
}

static void add_and_catch() {
    try {
        add_if_new();
    } catch (const std::exception &error) {
        failures += std::string(error.what()).find("twice") == 0;
    }
    std::unique_lock<std::mutex> lock(mutex);
    changed.wait(lock, [] { return !table.empty(); });
}

int main(int argc, char **argv) {
    std::string name = argc == 2 ? argv[1] : "";
    if (name == "uncaught") twice(add_if_new);
    if (name == "caught") twice(add_and_catch);
    if (name == "string_race") twice([] { shared += 'x'; });
    assert(!failures);
}
