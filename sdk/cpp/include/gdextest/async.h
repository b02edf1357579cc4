// Coroutines: the Task that an async test returns, and the waits that it can co_await.
#pragma once

#include "gdextest/config.h"

#ifdef GDEXTEST_ENABLED

#include <coroutine>
#include <exception>
#include <functional>
#include <utility>

#include "gdextest/here.h"

namespace gdextest {

namespace detail {
struct ContextData;
}

// Starts only when it is resumed or awaited. One Task may co_await another.
class [[nodiscard]] Task {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct ResumeCaller {
        bool await_ready() const noexcept { return false; }
        std::coroutine_handle<> await_suspend(Handle ended) const noexcept;
        void await_resume() const noexcept {}
    };

    struct promise_type {
        std::exception_ptr exception;
        std::coroutine_handle<> caller = std::noop_coroutine();
        bool has_ended = false;

        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() const noexcept { return {}; }
        ResumeCaller final_suspend() const noexcept { return {}; }
        void return_void() const noexcept {}
        void unhandled_exception() noexcept { exception = std::current_exception(); }
    };

    Task() = default;
    Task(Task &&other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    Task &operator=(Task other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Task() {
        if (handle_) {
            handle_.destroy();
        }
    }

    void resume() {
        if (!done()) {
            handle_.resume();
        }
    }
    bool done() const { return !handle_ || handle_.done(); }
    std::exception_ptr exception() const { return handle_ ? handle_.promise().exception : nullptr; }

    bool await_ready() const { return done(); }
    bool await_suspend(std::coroutine_handle<> caller);
    void await_resume() const {
        if (exception()) {
            std::rethrow_exception(exception());
        }
    }

private:
    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
};

// A wait that began when it was made. If it takes too long, the test fails at its line and ends.
// Awaiting it in a later test fails that test, and does not suspend.
class [[nodiscard]] Awaiter {
public:
    // An id of 0 is a wait that is already over.
    Awaiter(uint64_t id, uint64_t timeout_ms, std::function<bool()> condition = {}, Here here = Here());
    Awaiter(Awaiter &&other) noexcept;
    ~Awaiter();

    // Fails the test at once if the wait has not resolved when a Timer of this length would have fired.
    Awaiter within(double seconds, Here here = Here()) &&;

    bool await_ready();
    void await_suspend(std::coroutine_handle<> waiting);
    void await_resume() const noexcept {}

protected:
    // Whether the runtime still knows this wait.
    bool is_open() const;

    uint64_t id_;

private:
    const detail::ContextData *test_;
    Here origin_;
    uint64_t timeout_ms_;
    std::function<bool()> condition_;
};

using FrameAwaiter = Awaiter;
using TimerAwaiter = Awaiter;

} // namespace gdextest

#endif
