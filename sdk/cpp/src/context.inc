// TestContext, its waits and its input, each handed on to the runtime.

#include <algorithm>
#include <cstdio>
#include <mutex>

namespace gdextest {

using detail::accept;
using detail::is_live;
using detail::state;

static void report(const char *file, int line, const std::string &message) {
    if (state.host) {
        state.host->fail(abi::place(file, line), abi::text(message));
    } else {
        // Before the run, the supervisor reads errors from the output, in the engine's own form.
        std::fprintf(stderr, "ERROR: %s\n   at: gdextest (%s:%d)\n", message.c_str(), file, line);
    }
}

void detail::guard(const char *file, int line, const char *what, const std::function<void()> &code) {
    try {
        code();
    } catch (const EndOfTest &) {
    } catch (...) {
        report(file, line, what + current_exception_text());
    }
}

void detail::accept(abi::Refusal refusal, Here here) {
    if (refusal.length > 0) {
        TestContext::abort_test(here.file, here.line, abi::read(refusal));
    }
}

void TestContext::fail(const char *file, int line, std::string message) {
    static std::mutex any_thread;
    const std::lock_guard lock(any_thread);
    if (is_live(this)) {
        report(file, line, message);
    }
    failures_.push_back({ file ? file : "", line, std::move(message) });
}

void TestContext::abort_test(const char *file, int line, const std::string &message) {
    if (state.context) {
        state.context->fail(file, line, "ABORT: " + message);
    } else {
        report(file, line, "ABORT: " + message);
    }
    throw detail::EndOfTest{};
}

void TestContext::skip(const char *, int, std::string reason) {
    if (state.context) {
        state.host->skip(abi::text(reason));
        state.context->skipped_ = true;
        state.context->skip_reason_ = std::move(reason);
    }
    throw detail::EndOfTest{};
}

void TestContext::expect_error(const std::string &text, Here here) {
    if (is_live(this)) {
        state.host->expect_error(abi::place(here.file, here.line), abi::text(text));
    }
}

void TestContext::add_teardown(Teardown teardown, Here here) {
    teardowns_.push_back(std::move(teardown));
    if (!is_live(this)) {
        return;
    }
    // The runtime calls these in reverse, so each call's own teardown is the last that is left.
    const auto run_last = [](void *data) {
        const std::unique_ptr<Here> origin(static_cast<Here *>(data));
        detail::guard(origin->file, origin->line, "teardown threw an exception", [] {
            const Teardown last = std::move(state.context->teardowns_.back());
            state.context->teardowns_.pop_back();
            if (last) {
                last();
            }
        });
    };
    state.host->add_teardown(run_last, new Here(here));
}

void TestContext::track_object(void *object, Here here) {
    if (object) {
        tracked_objects_.push_back(object);
    }
    if (object && is_live(this)) {
        accept(state.host->track_object(abi::place(here.file, here.line), detail::instance_id(object)), here);
    }
}

void TestContext::track_ref(void *counted, Here here) {
    if (counted) {
        tracked_refs_.push_back(counted);
    }
    if (counted && is_live(this)) {
        accept(state.host->track_ref(abi::place(here.file, here.line), detail::instance_id(counted), 0), here);
    }
}

Awaiter::Awaiter(uint64_t id, uint64_t timeout_ms, std::function<bool()> condition)
    : id_(id), timeout_ms_(timeout_ms), condition_(std::move(condition)) {}

Awaiter::Awaiter(Awaiter &&other) noexcept
    : id_(std::exchange(other.id_, 0)), timeout_ms_(other.timeout_ms_), condition_(std::move(other.condition_)) {}

Awaiter::~Awaiter() {
    if (state.wait == this) {
        state.wait = nullptr;
    }
    if (id_ != 0) {
        state.host->wait_end(id_, nullptr);
    }
}

bool Awaiter::await_ready() { return id_ == 0 || (condition_ && condition_()) || state.host->wait_poll(id_, timeout_ms_); }

void Awaiter::await_suspend(std::coroutine_handle<> waiting) {
    state.wait = this;
    state.waiting = waiting;
}

Awaiter detail::begin_wait(TestContext &context, abi::WaitKind kind, double amount, abi::SignalName signal,
        const std::string &label, int64_t timeout_ms, Here here, std::function<bool()> condition) {
    if (!is_live(&context) || !state.test.async_fn) {
        context.fail(here.file, here.line, label + " used outside an async test run");
        return Awaiter(0, 0);
    }
    // A timer ends by itself, so it has a limit only when it is given one.
    if (timeout_ms <= 0 && kind != abi::WaitKind::WallSeconds) {
        timeout_ms = runtime_config().timeout_ms;
    }
    const abi::Wait wait{ kind, amount, signal, abi::text(label), abi::place(here.file, here.line) };
    uint64_t id = 0;
    accept(state.host->wait_begin(&wait, &id), here);
    return Awaiter(id, static_cast<uint64_t>(std::max<int64_t>(timeout_ms, 0)), std::move(condition));
}

template <class T>
static Awaiter counted_wait(TestContext &context, abi::WaitKind kind, const char *name, T amount, double scale, int64_t timeout_ms, Here here) {
    const std::string label = name + ("(" + stringify(amount) + ")");
    return detail::begin_wait(context, kind, static_cast<double>(amount) * scale, {}, label, timeout_ms, here);
}

Awaiter TestContext::await_frames(int64_t count, int64_t timeout_ms, Here here) {
    return counted_wait(*this, abi::WaitKind::Frames, "await_frames", count, 1, timeout_ms, here);
}

Awaiter TestContext::await_physics_frames(int64_t count, int64_t timeout_ms, Here here) {
    return counted_wait(*this, abi::WaitKind::PhysicsFrames, "await_physics_frames", count, 1, timeout_ms, here);
}

Awaiter TestContext::await_seconds(double seconds, int64_t timeout_ms, Here here) {
    return counted_wait(*this, abi::WaitKind::GameSeconds, "await_seconds", seconds, 1, timeout_ms, here);
}

Awaiter TestContext::await_timer_ms(int64_t ms, int64_t timeout_ms, Here here) {
    return counted_wait(*this, abi::WaitKind::WallSeconds, "await_timer_ms", ms, 0.001, timeout_ms, here);
}

Awaiter TestContext::await_until(std::function<bool()> condition, int64_t timeout_ms, Here here) {
    return detail::begin_wait(*this, abi::WaitKind::Condition, 0, {}, "await_until(..)", timeout_ms, here, std::move(condition));
}

void TestInput::press_action(const std::string &action, float strength, Here here) const {
    accept(state.host->input_action(abi::text(action), strength), here);
}

void TestInput::release_action(const std::string &action, Here here) const { press_action(action, 0, here); }
void TestInput::press_key(int key, Here here) const { accept(state.host->input_key(key, 0, true), here); }
void TestInput::release_key(int key, Here here) const { accept(state.host->input_key(key, 0, false), here); }
void TestInput::move_mouse(float x, float y, Here here) const { accept(state.host->input_move(x, y), here); }
void TestInput::press_mouse(int button, Here here) const { accept(state.host->input_button(button, true), here); }
void TestInput::release_mouse(int button, Here here) const { accept(state.host->input_button(button, false), here); }

void TestInput::click(void *control, Here here) const {
    constexpr int kLeftButton = 1;
    accept(state.host->input_hover(detail::instance_id(control)), here);
    press_mouse(kLeftButton, here);
    release_mouse(kLeftButton, here);
}

} // namespace gdextest
