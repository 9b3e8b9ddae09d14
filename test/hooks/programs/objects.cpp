// Pairs of actions on strings, streams, containers and paths. See pairs.h.
// cflags: -std=c++17
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory_resource>
#include <mutex>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>

namespace fs = std::filesystem;
using std::string;

static const char *const long_text = "more characters than a string holds in itself";
static string text = long_text, small = "12", other = long_text;
static const char *const characters = text.c_str();
static std::wstring wide = L"more characters than a string holds in itself";
static char bytes[16] = "some bytes";
static int number;
static std::istringstream input("11 22 33\n44 55\n66\n"), second_input("7 8\n9\n");
static std::wistringstream wide_input(L"11 22 33");
static std::ostringstream output;
static std::wostringstream wide_output;
static std::stringstream both("1 2 3");
static std::stringbuf buffer("abcdef");
static std::ifstream zeros("/dev/zero");
static std::ofstream journal("/dev/null");
static std::map<int, int> table = {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}, {6, 6}, {7, 7}};
static const auto first_entry = table.begin();
static std::set<string> names = {"a", "b", "c"};
static std::list<int> list = {1, 2, 3}, other_list = {4};
static std::unordered_map<string, int> hashed = {{long_text, 1}};
static fs::path path = "/a/long/path/that/leads/to/no/file.txt";
static std::error_code error;
static std::locale locale;
static const std::regex pattern("[a-z ]+");
static std::pmr::monotonic_buffer_resource arena;
static std::pmr::unsynchronized_pool_resource pool;
static std::pmr::synchronized_pool_resource shared_pool;
static std::mutex mutex;

template <class T> static void use(const T &value) { __asm__ volatile("" : : "r"(&value) : "memory"); }
template <class T> static T &own() {
    static thread_local T value;
    return value;
}
template <class Action> static void locked(const Action &action) {
    std::lock_guard<std::mutex> guard(mutex);
    action();
}

static struct LockedBuffer : std::streambuf {
    int count = 0;
    int uflow() override {
        return locked([&] { count++; }), 'x';
    }
    int overflow(int c) override {
        return locked([&] { count++; }), c;
    }
} locked_buffer;
static std::ostream to_locked(&locked_buffer);

static void read_all(const string &s) {
    use(string(s)), use(s + s), use(s.substr(2, 3)), use(s.find("in")), use(s.compare(other)), use(s < other);
    use(std::hash<string>()(s)), use(fs::path(s)), use(std::runtime_error(s)), use(std::istringstream(s));
    own<string>() = s, own<string>().append(s), own<string>().insert(1, s), own<std::ostringstream>() << s;
}

static void look_without_const(string &s) {
    use(*s.begin()), use(s.end()), use(*s.rbegin()), use(s.rend()), use(s.data()), use(s[1]), use(s.at(1));
    use(s.front()), use(s.back());
}

static void read_all(const fs::path &p) {
    use(fs::path(p)), use(p / p), use(p.filename()), use(p.extension()), use(p.lexically_normal()), use(p == path);
    use(fs::exists(p, own<std::error_code>())), use(fs::hash_value(p)), use(p.string());
    for (const auto &part : p) use(part);
}

static void use_own_streams() {
    std::stringstream stream("1 two\nthree");
    stream.imbue(locale);
    stream >> own<int>() >> own<string>() >> std::ws;
    std::getline(stream, own<string>());
    std::stringstream moved(std::move(stream));
    moved.swap(stream);
    std::ifstream file("/dev/zero");
    use(file.get());
}

static void print() {
    std::cout << text << 1 << std::endl << std::flush;
    std::cout.write(bytes, 2).flush().rdbuf()->sputc('x');
    std::wcerr << wide << 1.5;
    std::cout.rdbuf()->pubsync();
}

static void borrow_buffer() {
    std::ostream own_stream(&buffer);
    own_stream.clear();
    locked([&] { own_stream << 1; });
}

struct Shape {
    virtual ~Shape() { __asm__ volatile("" : : "r"(this) : "memory"); }
};
static struct Circle : Shape {
} circle;
static Shape *volatile shape = &circle;

static void allocate_from(std::pmr::memory_resource *volatile resource) { use(std::pmr::string(long_text, resource)); }

static void walk() {
    for (auto &entry : table) use(entry.first);
    for (auto at = names.rbegin(); at != names.rend(); ++at) use(string(*at));
    use(table.find(3)), use(hashed.at(text)), use(std::list<int>(list));
}

// clang-format off
#define PAIRS(X) \
    X(racy_copy, text = other, use(string(text))) \
    X(racy_assignment, text = other, own<string>() = text) \
    X(racy_small_assignment, small = "3", own<string>() = small) \
    X(racy_appended, text += "x", own<string>().append(text)) \
    X(racy_sum, text.erase(1, 1), use("x" + text)) \
    X(racy_substring, text.insert(0, "x"), use(text.substr(1, 30))) \
    X(racy_swapped, own<string>().swap(text), use(text.find_first_of("xy"))) \
    X(racy_moved, use(string(std::move(text))), own<string>() = text) \
    X(racy_character_copied, text[20] = 'x', own<string>() = text) \
    X(racy_character_assigned, text = other, use(char(characters[3]))) \
    X(racy_character_assigned_literal, text = "four", use(char(characters[3]))) \
    X(racy_wide, wide.append(L"x"), own<std::wstring>() = wide) \
    X(racy_bytes_appended, bytes[3] = 'x', own<string>().append(bytes, 5)) \
    X(racy_bytes_assigned, bytes[3] = 'x', own<string>() = bytes) \
    X(racy_parsed, small[1] = '3'; small.append("4"), use(std::stoi(small))) \
    X(racy_message, text = other, use(std::runtime_error(text))) \
    X(racy_printed, text[3] = 'x', own<std::ostringstream>() << text) \
    X(racy_hashed, text[20] = 'x', use(std::hash<string>()(text))) \
    X(racy_line, std::getline(input, text), own<string>() = text) \
    X(racy_word, input >> text, second_input >> text) \
    X(racy_number, input >> number, second_input >> number) \
    X(racy_block, input.read(bytes, 4), use(char(bytes[3]))) \
    X(racy_extraction, input >> own<int>(), input >> own<double>()) \
    X(racy_lines, std::getline(input, own<string>()), std::getline(input, own<string>())) \
    X(racy_wide_extraction, wide_input >> own<int>(), wide_input >> own<int>()) \
    X(racy_wide_output, wide_output << 1, wide_output << 2) \
    X(racy_seek, input.seekg(1), input.ignore()) \
    X(racy_both_ways, both << 4, both >> own<int>()) \
    X(racy_contents, output << 1, use(output.str())) \
    X(racy_new_contents, input.str(other), use(input.peek())) \
    X(racy_buffer, use(buffer.sbumpc()), buffer.str(other)) \
    X(racy_file_input, use(zeros.get()), use(zeros.get())) \
    X(racy_close, journal.close(), journal.flush()) \
    X(racy_insertion, table[9] = 9, use(table.count(1))) \
    X(racy_iteration, table[9] = 9, use(std::prev(table.end()))) \
    X(racy_erasure, table.erase(7), use(table.count(7))) \
    X(racy_list, list.swap(other_list), own<int>() = list.front()) \
    X(racy_path_appended, path /= "x", use(fs::path(path))) \
    X(racy_path_used, path.replace_extension("o"), use(fs::exists(path))) \
    X(racy_error_code, use(fs::file_size(path, error)), use(fs::file_size(path, error))) \
    X(racy_locale, locale = std::locale::classic(), use(std::locale(locale))) \
    X(racy_cast, shape->~Shape(); new (&circle) Circle, use(dynamic_cast<Circle *>(shape))) \
    X(casts, use(dynamic_cast<Circle *>(shape)), use(dynamic_cast<Circle *>(shape))) \
    X(racy_arena, allocate_from(&arena), allocate_from(&arena)) \
    X(racy_pool, allocate_from(&pool), allocate_from(&pool)) \
    X(synchronized_pool, allocate_from(&shared_pool), allocate_from(&shared_pool)) \
    X(readers, read_all(text); read_all(small), read_all(text); read_all(small)) \
    X(accessors, look_without_const(text); look_without_const(small), look_without_const(text); read_all(small)) \
    X(different_characters, text[1] = 'x'; small[0] = '3', text[2] = 'y'; small[1] = '4') \
    X(character_beside_length, text[30] = 'x', use(text.size()); use(text.substr(0, 3)); use(text.find('m'))) \
    X(bytes_beyond, bytes[5] = 'x', own<string>().append(bytes, 5); own<std::ostringstream>().write(bytes, 5)) \
    X(bytes_not_filled, bytes[15] = 'x', second_input.read(bytes, 16)) \
    X(path_readers, read_all(path), read_all(path)) \
    X(own_streams, use_own_streams(), use_own_streams()) \
    X(standard_output, print(), print()) \
    X(standard_input, std::cin >> own<int>(), std::cin.rdbuf()->sgetc()) \
    X(buffer_with_lock, to_locked << 1; locked_buffer.sbumpc(), to_locked.flush(); locked_buffer.sbumpc()) \
    X(buffer_under_lock, borrow_buffer(), borrow_buffer()) \
    X(open_without_lock, use(journal.is_open()); locked([] { journal << 1; }), locked([] { journal << 2; })) \
    X(contents_twice, use(both.str()), use(both.str())) \
    X(walkers, walk(), walk()) \
    X(value_beside_walk, first_entry->second = 5, walk()) \
    X(one_pattern, use(std::regex_match(text, pattern)), use(std::regex_match(text, pattern)))
// clang-format on
#include "pairs.h"
