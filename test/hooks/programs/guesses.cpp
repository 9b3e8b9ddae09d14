// Pairs of calls into the compiled part of the C++ library. See pairs.h.
// A bounded_* pair races where only the library touches the memory. The others are correct, and easy to prove so.
// cflags: -std=c++17
#include <algorithm>
#include <atomic>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <list>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <sstream>
#include <vector>

using std::string;

static const char *const long_text = "more characters than a string holds in itself";
static char bytes[32] = "12.5 and more";
static string text = long_text, small = "12";
static char *const characters = text.data();
static double number;
static int numbers[] = {9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
static std::ostringstream output;
static std::streambuf *volatile output_buffer = output.rdbuf();
static std::istringstream input("11");
static std::runtime_error error("what went wrong");
static std::filesystem::path path = "/a/long/path/that/leads/to/no/file.txt";
static std::pmr::unsynchronized_pool_resource pool;

template <class T> static void use(const T &value) { __asm__ volatile("" : : "r"(&value) : "memory"); }

static struct Area : std::streambuf {
    char room[8] = "";
    char source[4] = "12 ";
    Area() { setp(room, room + sizeof room); }
    int underflow() override {
        setg(source, source, source + 3);
        return '1';
    }
} area;
static std::ostream to_area(&area), to_tied(output.rdbuf());
static std::istream from_area(&area);
static const auto *const untied = to_tied.tie(&to_area);

static string &(string::*volatile eraser)(size_t, size_t) = &string::erase;
static std::list<int> list = {1, 2, 3};
static const auto middle = std::next(list.begin());

// Its members lie side by side, and are shared by different rules.
static struct Logger {
    string name = "log";
    std::atomic<int> before{0};
    std::ostringstream lines;
    std::mutex mutex;
    std::ofstream file{"/dev/null"};
    std::optional<string> last;
    std::atomic<int> count{0};

    void log(const string &line) {
        count++;
        std::lock_guard<std::mutex> guard(mutex);
        lines << name << ": " << std::setw(3) << line << 1.5 << std::endl;
        file << line << '\n' << std::flush;
        last.emplace(line.c_str());
        use(lines.str());
    }
} logger;

static void read_text() {
    use(text.find("in")), use(text.substr(2, 20)), use(text == small), use(text + small), use(small.compare(bytes));
    use(std::stoi(small)), use(std::hash<string>()(text)), use(string(error.what())), use(path / text);
}

static void use_own_strings() {
    string line = "1 two " + std::to_string(3);
    std::istringstream words(line);
    for (string word; words >> word;) line.insert(line.size(), bytes, 1);
    line.erase(line.begin()), line.replace(0, 2, long_text);
}

static void use_own_arena() {
    char room[256];
    std::pmr::monotonic_buffer_resource arena(room, sizeof room);
    std::pmr::vector<int> sorted(numbers, numbers + 10, &arena);
    std::sort(sorted.begin(), sorted.end());
}

// Its guesses would come to far more than an execution may have, if each counted.
static void search_often() {
    static const string commas(10000, ',');
    for (size_t at = 0; at < 1000; at++) use(commas.find_first_not_of("x", at));
}

static void print() { std::cout << text << small << bytes << 1 << &logger << std::endl; }

static void format_into(int from) { std::to_chars(bytes + from, bytes + from + 8, 1.5); }

// clang-format off
#define PAIRS(X) \
    X(bounded_formatted, format_into(0), use(char(bytes[1]))) \
    X(bounded_message, use(std::runtime_error(bytes)), bytes[1] = '3') \
    X(bounded_message_replaced, error = std::runtime_error("other"), use(error.what())) \
    X(bounded_copied_out, text.copy(bytes, 4, 1), use(char(bytes[1]))) \
    X(bounded_searched, use(text.find_last_not_of("fl")), characters[44] = 'x') \
    X(bounded_compared, use(text.compare(1, 4, bytes)), bytes[0] = 'o') \
    X(bounded_moved_up, text.erase(0, 2), use(char(characters[30]))) \
    X(bounded_state_set, input.clear(std::ios::eofbit), use(input.good())) \
    X(bounded_state_reached, int value; input >> value, use(input.eof())) \
    X(bounded_precision, output.precision(3), output << 1.5) \
    X(bounded_format_copied, output.copyfmt(input), use(output.flags())) \
    X(bounded_virtual_call, output_buffer->sputn("abc", 3), output_buffer->sputn("def", 3)) \
    X(bounded_virtual_text, output_buffer->sputn(bytes, 3), bytes[1] = '3') \
    X(bounded_area, to_area << 12, use(char(area.room[1]))) \
    X(bounded_facet, std::use_facet<std::ctype<char>>(std::locale::classic()).toupper(bytes, bytes + 8), use(char(bytes[6]))) \
    X(bounded_redirected, std::cout.rdbuf(output_buffer), std::cout << 1) \
    X(bounded_new_area, int value; from_area >> value, area.source[1] = '3') \
    X(bounded_tied, to_tied << 1, use(char(area.room[1])); area.room[1] = 'x') \
    X(bounded_by_member_pointer, (text.*eraser)(0, 2), use(char(characters[30]))) \
    X(bounded_reversed, list.reverse(), use(std::next(middle))) \
    X(bounded_manipulated, std::cout << std::setprecision(3), std::cout << 1.5) \
    X(bounded_released, pool.release(), pool.release()) \
    X(bounded_sorted, std::sort(numbers, numbers + 10), use(int(numbers[3]))) \
    LIBSTDCXX(X(bounded_parsed, std::from_chars(bytes, bytes + 4, number), use(double(number)))) \
    X(readers, read_text(), read_text()) \
    X(own_strings, use_own_strings(), use_own_strings()) \
    X(own_arenas, use_own_arena(), use_own_arena()) \
    X(standard_output, print(), print()) \
    LIBSTDCXX(X(neighbours, logger.log(small); logger.before++, logger.log(text); use(logger.name.size()))) \
    LIBSTDCXX(X(joined_by_pointer, std::async(std::launch::async, [] {}).wait(), )) \
    X(short_characters, small[0] = '3', small.at(1) = '4'; use(small.size())) \
    X(searched_often, search_often(), search_often()) \
    X(slices, format_into(0), format_into(8)) \
    X(different_characters, text[1] = 'x'; use(text.size()), text.at(2) = 'y'; use(text.empty()))
// clang-format on
// libc++ has no from_chars for a double, prints a text by a virtual call whose length rf does not see, and
// synchronizes its futures out of sight.
#ifdef _LIBCPP_VERSION
#define LIBSTDCXX(row)
#else
#define LIBSTDCXX(row) row
#endif
#include "pairs.h"
