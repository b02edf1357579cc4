// What a test can ask of the runtime.
#pragma once

#include "gdextest/async.h"

#ifdef GDEXTEST_ENABLED

#include <string>
#include <vector>

namespace gdextest {

class SignalMonitor;

struct Failure {
    std::string file;
    int line = 0;
    std::string message;
};

using Teardown = std::function<void()>;

// The caller's line, as a default argument.
struct Here {
    const char *file;
    int line;

    explicit Here(const char *caller_file = __builtin_FILE(), int caller_line = __builtin_LINE())
        : file(caller_file), line(caller_line) {}
};

// Sends input as a device would. Whatever is still held when the test ends is released.
// Keys and buttons are Godot's constants, such as KEY_SPACE and MOUSE_BUTTON_LEFT.
class TestInput {
public:
    void press_action(const std::string &action, float strength = 1, Here here = Here()) const;
    void release_action(const std::string &action, Here here = Here()) const;
    void press_key(int key, Here here = Here()) const;
    void release_key(int key, Here here = Here()) const;
    void move_mouse(float x, float y, Here here = Here()) const;
    void press_mouse(int button, Here here = Here()) const;
    void release_mouse(int button, Here here = Here()) const;
    // Takes a visible godot::Control.
    void click(void *control, Here here = Here()) const;
};

// A context that a test makes for itself only collects: nothing that it is given reaches the run.
class TestContext {
public:
    void fail(const char *file, int line, std::string message);
    bool ok() const { return failures_.empty(); }
    int failure_count() const { return static_cast<int>(failures_.size()); }
    const std::vector<Failure> &failures() const { return failures_; }

    // These two end the running test.
    [[noreturn]] static void abort_test(const char *file, int line, const std::string &message);
    [[noreturn]] static void skip(const char *file, int line, std::string reason);
    bool skipped() const { return skipped_; }
    const std::string &skip_reason() const { return skip_reason_; }

    // Allows one engine error that contains the text, and fails the test if none comes.
    void expect_error(const std::string &text, Here here = Here());

    // Teardowns run last in, first out, however the body ended.
    void add_teardown(Teardown teardown, Here here = Here());
    const std::vector<Teardown> &teardowns() const { return teardowns_; }

    // A godot::Object that must be gone after the teardowns, and a godot::RefCounted that must have
    // no more references than it has now. Null is ignored.
    void track_object(void *object, Here here = Here());
    void track_ref(void *counted, Here here = Here());
    const std::vector<void *> &tracked_objects() const { return tracked_objects_; }
    const std::vector<void *> &tracked_refs() const { return tracked_refs_; }
    // Always empty: leaks are judged by the runtime, after the test.
    std::vector<Failure> resource_failures() const { return {}; }

    void set_engine(void *node) { engine_ = node; }
    void *engine_handle() const { return engine_; }

    // Needs godot-cpp. It is made on first use, and freed by a teardown that is added then.
    SignalMonitor &signals();
    TestInput input() const { return {}; }

    // A timeout of 0 or less is the run's limit for one wait.
    Awaiter await_frames(int64_t count, int64_t timeout_ms = 0, Here here = Here());
    Awaiter await_physics_frames(int64_t count, int64_t timeout_ms = 0, Here here = Here());
    // In game time, until a Timer of this length would have fired.
    Awaiter await_seconds(double seconds, int64_t timeout_ms = 0, Here here = Here());
    // On the wall clock.
    Awaiter await_timer_ms(int64_t ms, int64_t timeout_ms = 0, Here here = Here());
    // Tries the condition now and at each frame.
    Awaiter await_until(std::function<bool()> condition, int64_t timeout_ms = 0, Here here = Here());

private:
    std::vector<Failure> failures_;
    std::vector<Teardown> teardowns_;
    std::vector<void *> tracked_objects_;
    std::vector<void *> tracked_refs_;
    std::string skip_reason_;
    bool skipped_ = false;
    void *engine_ = nullptr;
    [[maybe_unused]] SignalMonitor *signals_ = nullptr;
};

namespace detail {

// How an aborted or skipped test leaves its body. It is no std::exception, so that tests do not catch it.
struct EndOfTest {};

} // namespace detail

} // namespace gdextest

#endif
