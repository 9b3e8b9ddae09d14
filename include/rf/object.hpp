// object.hpp: rf_check_object for C++11 and later, with types and lambdas. docs/objects.md describes it.
//
//     rf::object<Queue> queue;
//     queue.operation("push", [](Queue &q, long item) { q.push(item); });
//     queue.operation("pop", [](Queue &q) { return q.try_pop(); });
//     queue.check();
#ifndef RF_OBJECT_HPP
#define RF_OBJECT_HPP

#include "rf.h"

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace rf {

// A result is nothing, a number, or something like std::optional that may hold one.
struct results_ {
    template <class Call>
    static auto of(Call call, int) -> typename std::enable_if<std::is_void<decltype(call())>::value, long>::type {
        return call(), RF_VOID_;
    }
    template <class Call> static auto of(Call call, int) -> decltype(static_cast<long>(*call())) {
        auto result = call();
        return result ? static_cast<long>(*result) : RF_NOTHING;
    }
    template <class Call> static long of(Call call, long) {
        static_assert(!std::is_floating_point<decltype(call())>::value, "turn the result into an integer");
        return static_cast<long>(call());
    }
};

template <class T> class object : private rf_object {
  public:
    // What is said of the operation that has just been added.
    class settings {
      public:
        settings keys(long count) { return owner_->operations_[index_].keys = count, *this; }
        settings role(int number) { return owner_->operations_[index_].role = number, *this; }
        settings lock_free() { return owner_->lock_free_.append(owner_->operations_[index_].name).append(","), *this; }

      private:
        friend object;
        settings(object *owner, size_t index) : owner_(owner), index_(index) {}
        object *owner_;
        size_t index_;
    };

    object() : object([] { return new T(); }) {}

    // `make` returns a T * that is to be deleted, or a std::unique_ptr<T>.
    template <class Make>
    explicit object(Make make) : rf_object(), make_([make] { return std::unique_ptr<T>(make()); }) {
        create_ = [](const rf_object *self) -> void * { return static_cast<const object *>(self)->make_().release(); };
        call_ = [](const rf_object *self, void *made, size_t operation, long argument) {
            return static_cast<const object *>(self)->calls_[operation](*static_cast<T *>(made), argument);
        };
        destroy = [](void *made) { delete static_cast<T *>(made); };
    }

    object(const object &) = delete;
    object &operator=(const object &) = delete;

    // `call` takes a T &, and perhaps a number. The name must outlast the check.
    template <class Call> settings operation(const char *name, Call call) {
        add(name, call, 0);
        operations = operations_.data();
        count = operations_.size();
        return settings(this, count - 1);
    }

    template <class Model> object &reference(const object<Model> &model) {
        return rf_object::reference = &model, *this;
    }
    object &max_calls(int most) { return rf_object::max_calls = most, *this; }
    object &max_threads(int most) { return rf_object::max_threads = most, *this; }

    __attribute__((always_inline)) void check() {
        lock_free = lock_free_.c_str();
        rf_check_object(this);
    }

  private:
    template <class> friend class object;

    template <class Call>
    auto add(const char *name, Call call, int) -> decltype(call(std::declval<T &>(), 0L), void()) {
        operations_.push_back({name, nullptr, 0, 0});
        calls_.push_back(
            [call](T &made, long argument) mutable { return results_::of([&] { return call(made, argument); }, 0); });
    }

    template <class Call> void add(const char *name, Call call, long) {
        operations_.push_back({name, nullptr, 1, 0});
        calls_.push_back([call](T &made, long) mutable { return results_::of([&] { return call(made); }, 0); });
    }

    std::function<std::unique_ptr<T>()> make_;
    std::vector<rf_operation> operations_;
    std::vector<std::function<long(T &, long)>> calls_;
    std::string lock_free_;
};

} // namespace rf

#endif
