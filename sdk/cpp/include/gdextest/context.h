// What a test can ask of the runtime.
#pragma once

#include "gdextest/async.h"
#include "gdextest/input.h"
#include "gdextest/screenshot.h"

#ifdef GDEXTEST_ENABLED

#include <memory>
#include <string>
#include <vector>

namespace gdextest {

class SignalMonitor;

namespace detail {
struct GivenContext;
}

struct Failure {
    std::string file;
    int line = 0;
    std::string message;
};

using Teardown = std::function<void()>;

// A handle: a copy is the same context, and a const one can do all the same.
// A test's context may be kept past the test's end, after which a failed check or a request through it
// fails the run. A context that a test makes for itself only collects: nothing that it is given reaches the run.
class TestContext {
public:
    TestContext();
    TestContext(const TestContext &other) : data_(other.data_) {}
    // Does nothing to the `ctx` that a test was given, whose failures must reach that test.
    TestContext &operator=(const TestContext &other);

    void fail(const char *file, int line, std::string message) const;
    bool ok() const { return failure_count() == 0; }
    int failure_count() const;
    const std::vector<Failure> &failures() const;

    // These two end the running test.
    [[noreturn]] static void abort_test(const char *file, int line, const std::string &message);
    [[noreturn]] static void skip(const char *file, int line, std::string reason);
    bool skipped() const;
    const std::string &skip_reason() const;

    // Allows one engine error that contains the text, and fails the test if none comes.
    void expect_error(const std::string &text, Here here = Here()) const;

    // Lets the game call SceneTree::quit during this test, and fails the test if it does not. No frame
    // passes after a quit, so waits for frames or time then end at once.
    void expect_quit(Here here = Here()) const;

    // Teardowns run last in, first out, however the body ended.
    void add_teardown(Teardown teardown, Here here = Here()) const;
    const std::vector<Teardown> &teardowns() const;

    // A godot::Object that must be gone after the teardowns, and a godot::RefCounted that must have
    // no more references than it has now. Null is ignored.
    void track_object(void *object, Here here = Here()) const;
    void track_ref(void *counted, Here here = Here()) const;
    const std::vector<void *> &tracked_objects() const;
    const std::vector<void *> &tracked_refs() const;
    // Always empty: leaks are judged by the runtime, after the test.
    const std::vector<std::string> &resource_failures() const;

    void set_engine(void *node) const;
    void *engine_handle() const;

    // Needs godot-cpp. It is made on first use, and ended by a teardown that is added then.
    SignalMonitor &signals() const;
    TestInput input() const;

    // A timeout of 0 or less is the run's limit for one wait.
    Awaiter await_frames(int64_t count, int64_t timeout_ms = 0, Here here = Here()) const;
    Awaiter await_physics_frames(int64_t count, int64_t timeout_ms = 0, Here here = Here()) const;
    // In game time, until a Timer of this length would have fired.
    Awaiter await_seconds(double seconds, int64_t timeout_ms = 0, Here here = Here()) const;
    // On the wall clock.
    Awaiter await_timer_ms(int64_t ms, int64_t timeout_ms = 0, Here here = Here()) const;
    // Tries the condition now and at each frame.
    Awaiter await_until(std::function<bool()> condition, int64_t timeout_ms = 0, Here here = Here()) const;

    // The next drawn frame of the window, or of a godot::Viewport. The test needs TAG_RENDER.
    ScreenshotAwaiter screenshot(Here here = Here()) const;
    ScreenshotAwaiter screenshot_of(void *viewport, Here here = Here()) const;

    // For the SDK's own use.
    const detail::ContextData &data() const { return *data_; }

private:
    friend struct detail::GivenContext;

    explicit TestContext(detail::ContextData &lasting);

    std::shared_ptr<detail::ContextData> data_;
    bool given_ = false;
};

namespace detail {

// How an aborted or skipped test leaves its body. It is no std::exception, so that tests do not catch it.
struct EndOfTest {};

} // namespace detail

} // namespace gdextest

#endif
